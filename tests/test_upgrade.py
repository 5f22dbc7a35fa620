"""A results folder of 0.1.0, and what a release must declare to keep users' trainings."""

import json
import shutil

import pandas as pd
import pytest
from safetensors.numpy import load_file, save_file

from helpers import RELEASED, ROOT, jobs, run
from slantlab import load
from slantlab.io.locations import PACKAGE
from slantlab.io.yaml_files import read_yaml
from slantlab.news.models.catalogue import ARCHITECTURES, OBJECTIVES
from slantlab.pipeline import fingerprint
from studies import Study, assert_same_tables

ADOPTED = "results/tiny/store/upgraded-models.txt"


@pytest.fixture
def study(tmp_path):
    study = Study(tmp_path)
    shutil.copytree(RELEASED / "tiny", study.results)
    return study


def _as_in(old, table, is_new=True):
    """Without `calibrated` and the placebos, which work in other ways now, or what is new."""
    if "n_placebos" in old:
        old = old.drop(columns=["note", *old.filter(like="placebo")])
    if "model" in table:
        table = table[~table["model"].isin(["calibrated", *["stabilised"] * is_new])]
        table = table.replace({"model": {"former": "stabilised"}})
    keys = [*old.columns.intersection(["model", "reference", "measure", "topic", "stage", "claim"])]
    if keys:
        table = table.merge(old[keys].drop_duplicates()).sort_values(keys, kind="stable")
    return table[old.columns].reset_index(drop=True)


def test_a_finished_folder_upgrades_with_nothing_trained(study):
    shutil.copytree(RELEASED / "snakemake-metadata", study.folder / ".snakemake/metadata")
    (mine := study.results / "exports/nrms/0/notes.txt").write_text("mine")
    before, seconds = study.tables(), study.table("news_training")["seconds"]
    before["claims"] = before["claims"].query("verdict != 'not run'")  # these held no result
    # The changelog's step for keeping `stabilised` as it was.
    former = {
        "model": "stabilised",
        "alpha": 0.5,
        "averaging": 0.5,
        "bias_weight": 1,
        "trim": False,
    }
    config = {"models": None, "variants": {"former": former}, "embeddings": {}}
    assert study.trains("all", **config) == {"train/stabilised/0"}
    assert {*seconds} < {*study.table("news_training")["seconds"]}
    # The rows and columns of 0.1.0, to what another processor may round differently.
    after = {name: _as_in(table, study.table(name)) for name, table in before.items()}
    added = "; a model is not clearly more accurate than a random ranking"
    after["claims"]["note"] = after["claims"]["note"].str.removesuffix(added)
    assert_same_tables(after, {name: _as_in(t, t, False) for name, t in before.items()}, atol=1e-3)
    assert list(study.results.glob("exports/*/*/*")) == [mine]
    assert "Nothing to be done" in study.run(**config)
    versions = json.loads((study.results / "provenance/news.json").read_text())["jobs"]
    assert versions["train/nrms/0"] == {"slantlab": "0.1.0"}
    shutil.copytree(study.results / "news/models/lstur/0", "elsewhere")
    assert load("elsewhere").card.format == 2


def test_a_model_of_other_settings_is_kept_but_not_used(study):
    original = load(study.results / "news/models/nrms/0").contents.weights
    assert study.trains(settings={"width": 16}) == {"train/nrms/0"}
    assert study.trains() == set()
    kept = load(study.results / "news/models/nrms/0").contents.weights
    assert all(kept[name].equal(tensor) for name, tensor in original.items())


def swap_clicks(data):
    log = pd.read_parquet(file := data / "impressions-train.parquet")
    log.assign(clicked=log["clicked"].map(lambda row: row[::-1])).to_parquet(file)


def add_a_click(data):
    log = pd.read_parquet(file := data / "impressions-train.parquet")
    clicked = log.loc[first := log["time"].idxmin(), "clicked"].copy()
    clicked[clicked.argmin()] = True
    log.at[first, "clicked"] = clicked
    log.to_parquet(file)


def cut_sentiment(data):
    pd.read_parquet(file := data / "sentiment.parquet")[:20].to_parquet(file)


def swap_vectors(data):
    save_file({"words": load_file(file := data / "words.safetensors")["words"][::-1].copy()}, file)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (swap_clicks, "validates differently"),
        (add_a_click, "another number of clicks"),
        (swap_vectors, "other word vectors"),
        (cut_sentiment, "does not fit the prepared data"),
    ],
)
def test_a_model_beside_other_data_is_set_aside_whole(study, change, cause):
    for model in study.results.glob("news/models/*"):
        if model.name not in ("nrms", "stabilised"):
            shutil.rmtree(model)
    change(study.results / "news/data")
    before = study.weights()
    assert study.run(ADOPTED).count(cause) == 2
    aside = study.results / "store/0.1.0/news/models/nrms/0"
    assert (aside / "weights.safetensors").read_bytes() == before
    assert load(aside).card.seed == 0
    assert not list(study.results.glob("store/nrms-*"))


def test_word_vectors_that_nothing_vouches_for_are_set_aside(study):
    target = "results/tiny/embeddings/vectors/a/matrix.npy"
    before = (study.folder / target).read_bytes()
    assert study.trains(target, embeddings={}) == {"train_vectors/a"}
    assert (study.results / "store/0.1.0/vectors/a/matrix.npy").read_bytes() == before


def test_word_vectors_of_an_earlier_corpus_are_set_aside(study):
    """Snakemake notes no checksum of a large file."""
    for note in shutil.copytree(
        RELEASED / "snakemake-metadata", study.folder / ".snakemake/metadata"
    ).iterdir():
        note.write_text(json.dumps(json.loads(note.read_text()) | {"input_checksums": {}}))
    shutil.copy(
        study.results / "embeddings/tokens/b.txt", study.results / "embeddings/tokens/a.txt"
    )
    output = study.run("results/tiny/store/upgraded-vectors.txt", embeddings={})
    assert output.count("are not those of the corpus") == 1
    assert [path.name for path in study.results.glob("store/0.1.0/vectors/*")] == ["a"]


def test_models_that_cannot_be_checked_stay_where_they_are(study):
    (study.results / "news/data/impressions-train.parquet").unlink()
    assert "cannot be checked" in study.run(ok=False)
    assert len(list(study.results.glob("news/models/*/0/weights.safetensors"))) == 11


def test_the_demo_keeps_off_it_and_a_dry_run_changes_nothing(study):
    assert "holds another study" in run(study.folder, "--config", "run=tiny", ok=False)
    before = sorted(study.results.rglob("*"))
    assert jobs(study.run("-n"))[0]["upgrade_news"] == 1
    assert sorted(study.results.rglob("*")) == before


def test_every_change_to_the_training_code_is_declared():
    targets = [entry.target for entry in (*ARCHITECTURES.values(), *OBJECTIVES.values())]
    targets += ["slantlab.news.training.loop", "slantlab.embeddings.sources.skip_gram"]
    found = fingerprint.fingerprints(tuple(targets), fingerprint.INERT_IN_TRAINING)
    declared = {name: hashed for name, (_, hashed) in read_yaml(fingerprint.RELEASED).items()}
    assert declared == {str(path.relative_to(PACKAGE)): hashed for path, hashed in found.items()}


def test_a_release_keeps_trainings_unless_it_raises_their_version(monkeypatch):
    released = dict(fingerprint._released())
    nrms, naml = (ARCHITECTURES[name].target for name in ("nrms", "naml"))
    file = ROOT / "workflow/slantlab/news/models/naml.py"

    def codes(declared):
        monkeypatch.setattr(fingerprint, "_released", lambda: released | {file: declared})
        return [
            fingerprint.fingerprint.__wrapped__(fingerprint.Code((t,), True)) for t in (nrms, naml)
        ]

    now = released[file][1]
    assert codes((1, now)) == ["1", "1"]
    assert codes((2, now)) == ["1", "2"]
    assert codes((1, "as it was before an edit")) == ["1", f"1+{now}"]
