import json
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
import torch
from safetensors.torch import load_file

from helpers import ROOT, recipe
from slantlab.news.trained import train


def arguments(world, folder, name, **settings):
    Path(folder).mkdir(exist_ok=True)
    files = world.files | {"weights": Path(folder, "weights"), "curve": Path(folder, "curve")}
    return files, {"label": name, "recipe": recipe(name, epochs=3, checks_per_epoch=2, **settings)}


def kill_at_first_checkpoint(files, settings):
    call = {"stage": "slantlab.news.trained.train", "files": files, "settings": settings}
    job = subprocess.Popen(
        [
            sys.executable,
            "-P",
            ROOT / "workflow/slantlab/job.py",
            json.dumps(call, default=str),
            "log",
        ]
    )
    while not files["weights"].with_name("checkpoint.safetensors").exists():
        assert job.poll() is None
        time.sleep(0.01)
    job.kill()
    job.wait()
    assert not files["weights"].exists()


# Between them: two players, weight averaging, and a sparse optimizer.
@pytest.mark.parametrize("name", ["stabilised", "lstur"])
def test_killed_training_resumes_to_the_same_result(world, name, caplog):
    caplog.set_level("INFO", "slantlab")
    whole, cut = arguments(world, "whole", name), arguments(world, "cut", name)
    kill_at_first_checkpoint(*cut)
    for files, settings in (whole, cut):
        train(**files, **settings)
    assert caplog.text.count("resuming") == 1
    torch.testing.assert_close(load_file("cut/weights"), load_file("whole/weights"), rtol=0, atol=0)
    curves = [
        pd.read_parquet(f"{folder}/curve").drop(columns="seconds") for folder in ("cut", "whole")
    ]
    pd.testing.assert_frame_equal(*curves, check_exact=True)


def test_a_checkpoint_of_other_settings_code_or_data_is_not_resumed(world, caplog, monkeypatch):
    caplog.set_level("INFO", "slantlab")
    files, settings = arguments(world, "cut", "nrms")
    kill_at_first_checkpoint(files, settings)
    saved = Path("cut/checkpoint.safetensors").read_bytes()

    def resumes(files, settings):
        caplog.clear()
        Path("cut/checkpoint.safetensors").write_bytes(saved)
        train(**files, **settings)
        return "resuming" in caplog.text

    assert resumes(files, settings)
    assert not resumes(*arguments(world, "cut", "nrms", dropout=0.1))
    assert not resumes(files | {"training": world.folder / "dev"}, settings)
    monkeypatch.setattr("slantlab.news.trained.code_fingerprint", lambda *targets: "edited")
    assert not resumes(files, settings)
