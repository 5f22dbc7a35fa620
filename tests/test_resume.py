"""A run that is killed, and two runs at once."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from helpers import run
from studies import Study


def kill_at_first_checkpoint(study, target, **changes):
    command = [sys.executable, "-m", "slantlab", "run", target, *study.config(**changes)]
    job = subprocess.Popen(command, cwd=study.folder, start_new_session=True)
    while not any(study.results.glob("store/*/checkpoint.safetensors")):
        assert job.poll() is None
        time.sleep(0.005)
    os.killpg(job.pid, signal.SIGKILL)
    job.wait()
    assert not (study.folder / target).exists()
    study.run("--unlock", **changes)


def log(study, name):
    return (study.results / f"logs/train/{name}/0.log").read_text()


# Between them: two players, weight averaging, and a sparse optimizer.
@pytest.mark.parametrize("name", ["stabilised", "lstur"])
def test_killed_training_resumes_to_the_same_result(tmp_path, name):
    target = f"results/tiny/news/models/{name}/0/curve.parquet"
    changes = {"models": [name], "settings": {"epochs": 8, "patience": 8, "checks_per_epoch": 2}}
    cut, whole = Study(tmp_path / "cut"), Study(tmp_path / "whole")
    kill_at_first_checkpoint(cut, target, **changes)
    for study in (cut, whole):
        study.run(target, **changes)
    assert ["Resuming" in log(study, name) for study in (cut, whole)] == [True, False]
    assert cut.weights(f"{name}/0") == whole.weights(f"{name}/0")
    curves = (pd.read_parquet(s.folder / target).drop(columns="seconds") for s in (cut, whole))
    pd.testing.assert_frame_equal(*curves, check_exact=True)


def test_a_checkpoint_waits_for_its_own_settings(tmp_path):
    study, target = Study(tmp_path), "results/tiny/news/models/nrms/0/curve.parquet"
    long = {"epochs": 30, "patience": 30}
    kill_at_first_checkpoint(study, target, settings=long)
    study.run(target, settings=long | {"dropout": 0.1})
    assert "Resuming" not in log(study, "nrms")
    study.run(target, settings=long)
    assert "Resuming" in log(study, "nrms")


def test_two_runs_side_by_side_and_two_names_for_one_training(tmp_path):
    study = Study(tmp_path)
    config = study.config(models=["nrms", "twin"], variants={"twin": {"model": "nrms"}})

    def trained(name):
        weights = [
            f"results/{name}/news/models/{m}/0/weights.safetensors" for m in ("nrms", "twin")
        ]
        run(tmp_path, *weights, *config, "--config", f"run={name}", "--cores", 2)
        assert len(list(tmp_path.glob(f"results/{name}/store/*"))) == 1
        return {(tmp_path / file).read_bytes() for file in weights}

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(trained, ["first", "second"])
    assert len(first | second) == 1
