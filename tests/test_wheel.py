"""The package as users install it."""

import os
import subprocess
import sys

import pandas as pd

from helpers import ROOT


def test_an_installed_wheel_finds_its_workflow(tmp_path):
    def python(*arguments, **options):
        return subprocess.run(
            [sys.executable, *map(str, arguments)],
            check=True,
            capture_output=True,
            text=True,
            **options,
        )

    python("-m", "build", "--wheel", "--no-isolation", "--outdir", "dist", ROOT)
    python(
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--target",
        "site",
        *tmp_path.glob("dist/*.whl"),
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    done = python(
        "-m",
        "slantlab",
        "run",
        "results/demo/tables/association.csv",
        "-p",
        "--verbose",
        env=environment,
    )
    assert f"{tmp_path}/site/slantlab/pipeline/job.py" in done.stderr
    assert len(pd.read_csv("results/demo/tables/association.csv")) == 3
    planned = python(
        "-m", "slantlab", "run", "-n", "--configfile", "config/small.yaml", env=environment
    )
    assert "write_report" in planned.stdout
