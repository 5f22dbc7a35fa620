"""The config, the arguments of `slantlab run`, and what rules are made of."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from helpers import ROOT, run
from slantlab import fingerprint
from slantlab.config import load_config
from slantlab.device import claim
from slantlab.errors import InputError
from slantlab.launch import snakemake_command
from slantlab.rules import Run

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
    assert reported["debiased"].pick(("alpha", "epochs")) == {"alpha": 0.5, "epochs": 2}
    assert reported["wide"].pick(("alpha", "width", "epochs")) == {
        "alpha": 0,
        "width": 800,
        "epochs": 2,
    }
    assert reported["debiased_negatives_2"].settings == reported["debiased"].settings | {
        "negatives": 2
    }
    assert "alpha" not in reported["nrms"].settings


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
    command = " ".join(snakemake_command(given.split())[3:])
    assert command == (
        f"news exports --snakefile {ROOT}/Snakefile --configfile a.yaml b.yaml c.yaml --config "
        "x=1 y=2 -n --until train"
    )


def test_resources_grow_with_input_and_attempt_and_a_gpu_is_asked_for():
    needs = Run(load_config({})).needs(mem_mb=(1000, 2), gpu=True)
    assert [needs["mem_mb"](None, SimpleNamespace(size_mb=500), attempt) for attempt in (1, 2)] == [
        2000,
        4000,
    ]
    assert "gpu" not in needs
    asked = Run(load_config({"gpu": True}))
    assert asked.needs(gpu=True)["gpu"](None) == 1
    assert "gpu" not in asked.needs()


def test_jobs_share_out_the_gpus(tmp_path):
    assert [claim(3, tmp_path / "locks") for _ in range(5)] == [0, 1, 2, 0, 1]


def imported(module):
    pending, found = [fingerprint._module(f"slantlab.{module}")], set()
    while pending:
        found.add(path := pending.pop())
        pending += set(fingerprint._parse(path)[1]) - found
    return {path.parent.name for path in found}


def test_the_studies_and_the_report_keep_apart():
    others = {
        "news": {"embeddings", "report"},
        "embeddings": {"news", "report"},
        "report": {"news", "embeddings"},
    }
    for part, banned in others.items():
        modules = [
            f"{part}.{path.stem}" for path in (ROOT / "workflow/slantlab" / part).glob("*.py")
        ]
        # The plans read the whole config, which holds both studies' settings.
        assert not any(
            imported(module) & banned for module in modules if not module.endswith(".plan")
        )
    assert "news" in imported("audit")


def test_conda_and_pip_pin_the_same_versions():
    pinned = set(
        re.split(r"\s+", (ROOT / "envs/requirements.txt").read_text().lower().replace("_", "-"))
    )
    environment = yaml.safe_load((ROOT / "envs/slantlab.yaml").read_text())
    assert set(environment["dependencies"][-1]["pip"]) <= pinned
