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


def as_tables(mind):
    """A MIND folder as a shuffled log table, its histories, and the start of its test set."""
    columns = ["impression_id", "user_id", "time", "history", "news_id"]
    splits = [
        pd.read_csv(mind / s / "behaviors.tsv", sep="\t", names=columns, dtype=str)
        for s in ("train", "dev")
    ]
    both = pd.concat(splits).fillna("")
    log = (
        both.assign(news_id=both["news_id"].str.split()).explode("news_id").drop(columns="history")
    )
    log = log.assign(clicked=log["news_id"].str[-1], news_id=log["news_id"].str[:-2])
    read = both.drop_duplicates("user_id").assign(news_id=lambda t: t["history"].str.split())
    histories = read[["user_id", "news_id"]].explode("news_id").dropna().to_csv(index=False)
    start = pd.to_datetime(splits[1]["time"], format="%m/%d/%Y %I:%M:%S %p").min()
    return log.sample(frac=1, random_state=0).to_csv(index=False), histories, str(start)
