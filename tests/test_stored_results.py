"""Trained work is never lost, mixed or redone."""

import json
import os
import shutil
import stat
from pathlib import Path

import pytest

from helpers import ROOT, copy_checkout, edited, jobs, run, slantlab
from studies import ACCURACY, Study

CLEAN = ("slantlab", "clean")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder, umask = tmp_path_factory.mktemp("finished"), os.umask(0o022)
    study = Study(folder / "study", copy_checkout(folder / "checkout"))
    study.run("all", "exports")
    os.umask(umask)
    return study


@pytest.fixture
def study(finished, tmp_path):
    return finished.copy(tmp_path / "study")


def test_a_copy_is_neither_redone_nor_trusted_wrongly(study):
    assert "Nothing to be done" in study.run("all", "exports")
    (study.results / "tables/news_bias.csv").unlink()
    changed = {"settings": {"width": 16}, "seeds": [0, 1]}
    assert study.trains(**changed) == {"train/nrms/0", "train/nrms/1"}
    cards = study.results.glob("news/models/nrms/*/model.json")
    assert [json.loads(card.read_text())["recipe"]["settings"]["width"] for card in cards] == [
        16,
        16,
    ]
    assert study.table("news_accuracy").query("model == 'nrms'")["seed"].tolist() == [0, 1]


def test_plain_snakemake_goes_by_the_records_too(study):
    plain = {"command": ("snakemake", "-n", "--snakefile", study.source / "Snakefile")}
    assert "Nothing to be done" in study.run(**plain)
    assert jobs(study.run(**plain, settings={"width": 16}))[1] == {"nrms/0"}


def test_a_renamed_folder_only_writes_its_new_name(study):
    study.results.rename(study.folder / "results/other")
    rules, _ = jobs(study.run("-n", "--config", "run=other"))
    assert set(rules) == {"record_news", "write_report", "all"}


def test_a_result_that_was_swapped_is_made_again(study):
    weights, original = study.results / "news/models/nrms/0/weights.safetensors", study.weights()
    weights.write_bytes(original[:-1] + b"\1")
    assert study.trains() == set()
    assert study.weights() == original


def test_the_last_copy_of_a_training_goes_back_into_a_deleted_store(study):
    shutil.rmtree(study.results / "store")
    assert study.trains(settings={"width": 4}) == {"train/nrms/0"}
    assert study.trains() == set()


def test_an_audit_into_a_runs_folder_leaves_the_run_alone(study):
    before, lists = (
        sorted(study.results.rglob("*")),
        study.results / "exports/nrms/0/recommendations.parquet",
    )
    done = slantlab("audit", lists, "--news", study.folder / "mind", "--out", study.results)
    assert "report.html is not as an audit wrote it" in done.output
    assert sorted(study.results.rglob("*")) == before


def test_going_back_to_an_earlier_config_trains_nothing_and_only_clean_deletes(study):
    first, training = study.weights(), study.table("news_training")
    other = {"settings": {"epochs": 1}, "models": ["naml"]}
    assert study.trains(settings={"epochs": 1}, models=["nrms", "naml"]) == {
        "train/nrms/0",
        "train/naml/0",
    }
    assert study.weights() != first
    assert study.trains() == set()
    assert study.weights() == first
    assert study.table("news_training").equals(training)

    # Listed for a config that has not run last: its own training must not be among them.
    assert "store/naml" not in study.run(command=CLEAN, **other)
    shutil.copytree(study.results / "news/models/naml", study.results / "news/models/backup")
    listed = [line.split()[0] for line in study.run(command=CLEAN).splitlines()[:-1]]
    assert [Path(path).name[:6] for path in listed] == ["naml-0", "nrms-0", "0"]
    assert all((study.folder / path).exists() for path in listed)
    (mine := study.results / "news/models/naml/0/notes.txt").write_text("mine")
    study.run("--delete", command=CLEAN)
    assert [path.name for path in mine.parent.iterdir()] == ["notes.txt"]
    assert len(list(study.results.glob("store/*"))) == 1
    assert not jobs(study.run(ACCURACY, "-n"))[0]
    assert jobs(study.run("-n", **other))[1] == {"naml/0"}


def test_the_demo_does_not_run_over_another_study(study):
    before = study.weights()
    for arguments in (
        ["--config", "run=tiny"],
        ["--configfile", ROOT / "config/demo.yaml", "--config", "run=tiny"],
    ):
        assert "holds another study" in run(study.folder, *arguments, ok=False)
    assert "holds another study" in run(
        study.folder, "--config", "run=tiny", ok=False, command=CLEAN
    )
    assert study.weights() == before


def test_a_failed_training_says_why_and_loses_nothing(study):
    before = study.weights()
    *_, cause, log = study.run(ok=False, settings={"learning_rate": 1e30}).splitlines()
    assert cause.startswith("Error: the loss is NaN")
    assert log == "Log: results/tiny/logs/train/nrms/0.log"
    assert study.weights() == before
    assert "Nothing to be done" in study.run("all", "exports")


def test_a_path_or_a_message_reruns_no_training(study):
    (study.folder / "mind").rename(study.folder / "moved")
    moved = {"data": "./moved/", "word_vectors": str(study.folder / "moved/word-vectors.txt")}
    moved["triples"], package = "moved/triples.tsv", study.source / "workflow/slantlab"
    with (
        edited(package / "io/files.py", "tab-separated columns, found more", "columns"),
        edited(package / "io/files.py", "longer than the limit", "over the limit"),
        edited(package / "io/progress.py", "QUIET_SECONDS = 2", "QUIET_SECONDS = 3"),
        edited(package / "news/training/loop.py", '"Training"', '"Learning"'),
        edited(package / "news/training/loop.py", "Resuming after", "Going on after"),
        edited(package / "news/training/loop.py", "the loss is NaN", "no finite loss"),
    ):
        assert set(jobs(study.run("-n", **moved))[0]) == {"record_news", "write_report", "all"}


def test_a_reader_or_a_resaved_file_trains_nothing_but_other_content_does(study):
    behaviors = study.folder / "mind/train/behaviors.tsv"
    behaviors.write_bytes(behaviors.read_bytes().replace(b"\n", b"\r\n"))
    with edited(study.source / "workflow/slantlab/io/files.py", "2**22", "2**10"):
        assert study.trains() == set()
    behaviors.write_bytes(behaviors.read_bytes().replace(b"-0", b"-1", 1))
    assert study.trains() == {"train/nrms/0"}


def test_an_earlier_configs_outputs_go_and_other_files_stay(study):
    mine = [study.results / name for name in ("tables/mine.csv", "exports/nrms/0/notes.txt")]
    mine.append(study.results / "figures/news_probe.pdf")  # one of ours that was then drawn over
    for path in mine:
        path.write_text("mine")
    study.run(ACCURACY, k=[7])
    assert len(list(study.results.glob("exports/nrms/0/*"))) == 3  # `k` does not change them
    assert not (study.results / "report.html").exists()
    study.run(ACCURACY, settings={"width": 4})
    left = {*study.results.glob("exports/*/*/*"), *study.results.glob("figures/*")}
    assert left == set(mine[1:])
    assert [path.read_text() for path in mine] == ["mine"] * 3


def test_provenance_names_the_versions_that_made_each_result(study, tmp_path):
    (newer := tmp_path / "site/torch-99.0.dist-info").mkdir(parents=True)
    (newer / "METADATA").write_text("Name: torch\nVersion: 99.0\n")
    upgraded = Study(study.folder, source=tmp_path / "upgraded")
    shutil.copytree(newer, copy_checkout(upgraded.source) / "workflow" / newer.name)
    assert upgraded.trains("results/tiny/provenance/news.json", k=[7]) == set()
    facts = json.loads((study.results / "provenance/news.json").read_text())
    trained_with = facts["jobs"]["train/nrms/0"]["torch"]
    assert (trained_with[0], facts["jobs"]["tabulate_news"]["torch"]) == ("2", "99.0")
    assert facts["versions"]["torch"] == f"{trained_with} and 99.0"


def test_results_are_as_readable_as_the_umask_says(finished):
    modes = {stat.S_IMODE(path.stat().st_mode) for path in finished.results.rglob("*")}
    assert modes == {0o644, 0o755}


@pytest.mark.parametrize("flags", [["--forcerun", "train"], ["--force"]])
def test_forcing_trains_again_and_keeps_the_earlier_training(study, flags):
    assert study.trains("results/tiny/news/models/nrms/0/model.json", *flags) == {"train/nrms/0"}
    assert len(list(study.results.glob("store/*/weights.safetensors"))) == 2


def test_word_vectors_are_kept_too(study):
    target = "results/tiny/tables/association.csv"
    assert study.trains(target, embeddings={}) == {"train_vectors/a", "train_vectors/b"}
    first = study.table("association")
    assert len(study.trains(target, embeddings={"skip_gram": {"dimension": 4}})) == 2
    assert study.trains(target, embeddings={}) == set()
    assert study.table("association").equals(first)
    assert study.run("news", command=CLEAN, embeddings={}).count("store/vectors") == 2


def test_a_job_can_be_run_again_in_the_debugger(study):
    log = "results/tiny/logs/score_sentiment.log"
    output = run(study.folder, log, command=("slantlab", "debug"), typed="p news.name\ncontinue\n")
    assert "score_sentiment()" in output
    assert "'news.parquet'" in output
