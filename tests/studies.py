"""A tiny study that tests run, change and run again, through the command line."""

import json
import shutil
from pathlib import Path

import pandas as pd

from helpers import RELEASED, run
from slantlab.io.yaml_files import read_yaml

ACCURACY = "results/tiny/tables/news_accuracy.csv"


class Study:
    def __init__(self, folder, source=None):
        self.folder, self.source, self.results = Path(folder), source, Path(folder, "results/tiny")
        shutil.copytree(RELEASED, folder, ignore=shutil.ignore_patterns("tiny"), dirs_exist_ok=True)
        self.released = read_yaml(RELEASED / "config.yaml")

    def copy(self, folder):
        """The results and the data, without .snakemake/ and with new dates."""
        ignore = shutil.ignore_patterns(".snakemake")
        shutil.copytree(self.folder, folder, ignore=ignore, copy_function=shutil.copy)
        return Study(folder, self.source)

    def config(self, settings=(), embeddings=None, **news):
        """NRMS alone, unless told otherwise."""
        study = self.released["news"] | {"models": ["nrms"]} | news
        config = {"run": "tiny", "news": study | {"settings": study["settings"] | dict(settings)}}
        if embeddings is not None:
            config["embeddings"] = self.released["embeddings"] | embeddings
        (self.folder / "now.json").write_text(json.dumps(config))
        return "--configfile", "now.json"

    def run(self, *arguments, ok=True, command=("slantlab", "run"), **changes):
        options = {"source": self.source, "ok": ok, "command": command}
        return run(self.folder, *arguments, *self.config(**changes), **options)

    def trains(self, *targets, **changes):
        """Runs, and returns the jobs that trained, rather than found their training stored."""
        for log in self.results.glob("logs/train*/**/*.log"):
            log.unlink()
        self.run(*targets or [ACCURACY], **changes)
        logs = self.results.glob("logs/train*/**/*.log")
        trained = (log for log in logs if "nothing is trained" not in log.read_text())
        return {str(log.relative_to(self.results / "logs").with_suffix("")) for log in trained}

    def table(self, name):
        return pd.read_csv(self.results / f"tables/{name}.csv")

    def tables(self):
        found = {path.stem: pd.read_csv(path) for path in self.results.glob("tables/*.csv")}
        return {
            name: table.drop(columns="seconds", errors="ignore") for name, table in found.items()
        }

    def weights(self, model="nrms/0"):
        return (self.results / f"news/models/{model}/weights.safetensors").read_bytes()


def assert_same_tables(found, expected, **tolerance):
    assert found.keys() == expected.keys()
    for name, table in found.items():
        pd.testing.assert_frame_equal(table, expected[name], obj=name, **tolerance)
