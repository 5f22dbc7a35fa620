"""The config, the arguments of `slantlab run`, and what rules are made of."""

import json
import re
from pathlib import Path

import jsonschema
import pytest

from helpers import ROOT, run, slantlab
from slantlab.errors import InputError
from slantlab.io.yaml_files import read_yaml
from slantlab.pipeline.arguments import snakemake_arguments
from slantlab.pipeline.config import load_config
from slantlab.pipeline.process import claim
from slantlab.pipeline.rules import Run

SOURCES = [{"name": "wikipedia"}, {"name": "baike"}]


def news(**settings):
    return load_config({"news": {"data": "synthetic", **settings}}).news


def test_the_demo_runs_only_when_no_study_is_named():
    assert load_config({"run": 2024}).news.data == "synthetic"
    assert load_config({"embeddings": {"sources": SOURCES}}).news is None
    real = load_config({"news": {"data": "mind-small"}})
    assert (real.embeddings, real.news.word_vectors, real.news.triples) == (None, "glove", None)


def test_variants_and_sweeps_are_a_model_plus_overrides():
    reported = news(
        settings={"alpha": "0.5", "epochs": "2"},  # as --config passes them
        variants={"wide": {"model": "no_adversary", "width": 800}},
        sweeps={"negatives": ["2"]},
    ).reported
    debiased, wide = reported["debiased"].recipe, reported["wide"].recipe
    assert (debiased.objective_settings["alpha"], debiased.schedule.epochs) == (0.5, 2)
    assert (wide.objective_settings["alpha"], wide.settings["width"], wide.schedule.epochs) == (
        0,
        800,
        2,
    )
    swept = reported["debiased_negatives_2"]
    assert swept.values == reported["debiased"].values | {"negatives": 2}
    assert "alpha" not in reported["nrms"].values


@pytest.mark.parametrize("preset", ["paper", "fast", "quick"])
def test_debiased_is_the_adversarial_objective_around_nrms(preset):
    variants = {
        "narrow": {"model": "naml", "width": 40},
        "fair": {"model": "adversarial", "base": "narrow"},
    }
    study = news(preset=preset, variants=variants)
    assert study.resolve("stabilised", {"base": "lstur"}).recipe.architecture == "lstur"
    assert study.resolve("adversarial").recipe == study.resolve("debiased").recipe
    fair, narrow = study.reported["fair"].recipe, study.reported["narrow"].recipe
    assert (fair.objective, fair.objective_settings) == (
        "adversarial",
        study.reported["debiased"].recipe.objective_settings,
    )
    assert (fair.architecture, fair.settings, fair.schedule) == (
        "naml",
        narrow.settings,
        narrow.schedule,
    )


def test_the_schema_accepts_the_bundled_configs_and_not_a_wrong_type():
    schema = json.loads(slantlab("schema").output)
    for name in ("demo", "small", "paper"):
        jsonschema.validate(read_yaml(ROOT / f"config/{name}.yaml"), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"news": {"data": "x", "settings": {"epochs": 0}}}, schema)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"new": {}}, "unknown key `new`; did you mean `news`"),
        ({"news": None}, "news.data: Field required"),
        ({"news": {"data": "x", "seed": [1]}}, "did you mean `seeds`"),
        ({"news": {"data": "x", "seeds": [1, 1]}}, "`1` is listed twice"),
        ({"news": {"data": "x", "models": ["nrm"]}}, "did you mean `nrms`"),
        ({"news": {"data": "x", "settings": {"heads": 7}}}, "multiple of `heads`"),
        ({"news": {"data": "x", "sweeps": {"alpha": [-1]}}}, "alpha"),
        (
            {"news": {"data": "x", "variants": {"a": {"model": "nrms", "alpha": 1}}}},
            "nrms setting `alpha`",
        ),
        ({"news": {"data": "x", "variants": {"a": {"model": "a"}}}}, "based on itself"),
        ({"news": {"data": "x", "settings": {"widht": 8}}}, "did you mean `width`"),
        ({"news": {"data": "x", "own_models": {"nrms": "my.py"}}}, "`nrms` is taken"),
        ({"news": {"data": "x", "own_models": {"my": "my.py"}}}, "no Python file my.py"),
        (
            {
                "news": {
                    "data": "x",
                    "variants": {"a": {"model": "adversarial", "base": "debiased"}},
                }
            },
            "must be a model that is not debiased",
        ),
        (
            {"embeddings": {"sources": SOURCES, "language": "spaced"}},
            "`language: spaced` needs `words`",
        ),
        (
            {"embeddings": {"reference": "a", "sources": [{"name": n, "model": n} for n in "ab"]}},
            "a `model` takes its vocabulary from the other sources",
        ),
        ({"embeddings": {"sources": SOURCES, "reference": "wiki"}}, "did you mean `wikipedia`"),
        ({"run": "../elsewhere"}, "a name becomes a folder"),
        ({"downloads": {"glove": {"url": "https://me:hunter2@localhost/g.zip"}}}, "token_variable"),
        (
            {"downloads": {"glove": {"url": "https://localhost/g.zip?token=hunter2"}}},
            "token_variable",
        ),
    ],
)
def test_config_faults(config, message):
    with pytest.raises(InputError, match=message) as error:
        load_config(config)
    assert "hunter2" not in str(error.value)


def test_a_config_fault_stops_the_run_before_any_job(tmp_path):
    output = run(tmp_path, "--config", "news={data: nowhere}", ok=False)
    assert "Error: config: news.data: nowhere is not a folder" in output
    assert "Traceback" not in output
    assert not (tmp_path / "results").exists()


def test_snakemakes_traps_are_not_passed_on():
    for name in "abc":
        Path(f"{name}.yaml").write_text("run: x")
    given = (
        "-n --configfile a.yaml news --config x=1 exports --until train --configfile=b.yaml "
        "c.yaml -C y=2"
    )
    command = " ".join(snakemake_arguments(given.split()))
    assert command == (
        f"news exports --snakefile {ROOT}/Snakefile --configfile a.yaml b.yaml c.yaml --config "
        "x=1 y=2 -n --until train"
    )


class InputFiles(list):
    size_mb = 500


def test_resources_grow_with_input_and_attempt_and_a_gpu_is_asked_for():
    needs = Run(load_config({})).needs(mem_mb=(1000, 2), gpu=True)
    Path("texts").mkdir()
    Path("texts/a.txt").write_bytes(bytes(2**20))
    input = InputFiles(["texts"])
    assert [needs["mem_mb"](None, input, attempt) for attempt in (1, 2)] == [2002, 4004]
    assert "gpu" not in needs
    asked = Run(load_config({"gpu": True}))
    assert asked.needs(gpu=True)["gpu"](None) == 1
    assert "gpu" not in asked.needs()


def test_jobs_share_out_the_gpus(tmp_path):
    assert [claim(3, tmp_path / "locks") for _ in range(5)] == [0, 1, 2, 0, 1]


def test_conda_and_pip_pin_the_same_versions():
    pinned = set(
        re.split(r"\s+", (ROOT / "envs/requirements.txt").read_text().lower().replace("_", "-"))
    )
    environment = read_yaml(ROOT / "envs/slantlab.yaml")
    assert set(environment["dependencies"][-1]["pip"]) <= pinned
