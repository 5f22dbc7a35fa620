"""The benchmarks' inputs, each made when first needed and kept under results/bench/."""

import json
from pathlib import Path

import generate
import tastes
from timing import command

HOME = Path("results/bench")


def made(path, write):
    if not path.exists():
        write(partial := path.with_suffix(".partial"))
        partial.rename(path)
    return path


class Inputs:
    """`large` has the papers' sizes. `small` has a tenth of them, or the MIND folder given."""

    def __init__(self, size, mind=None):
        self.large, self.given = size == "large", mind if size == "small" else None
        self.name = self.given.name if self.given else size
        self.scratch = HOME / self.name
        self.scratch.mkdir(parents=True, exist_ok=True)
        self.vector_rows = 350_000 if self.large else 35_000
        self.headline_dimension = 300 if self.large else 100
        self.results = Path("results", f"bench-{self.name}")

    @property
    def mind(self):
        share = 1 if self.large else 0.1
        return self.given or made(
            self.scratch / "mind", lambda path: generate.write_mind(path, share)
        )

    def run(self, *targets):
        """The workflow, with NRMS capped at 200 steps."""
        vectors = next(map(str, self.mind.glob("word-vectors.txt*")), "random")
        news = {"data": str(self.mind), "word_vectors": vectors, "models": ["nrms"], "seeds": [0]}
        config = {"run": self.results.name, "news": news | {"settings": {"max_steps": 200}}}
        (self.scratch / "config.json").write_text(json.dumps(config))
        return command("run", *targets, "--configfile", self.scratch / "config.json")

    @property
    def prepared(self):
        names = (
            "sentiment.parquet",
            "impressions-train.parquet",
            "activity.parquet",
            "words.safetensors",
            "entities.safetensors",
        )
        files = [self.results / "news/data" / name for name in names]
        if not all(file.exists() for file in files):
            self.run(*files)
        return self.results / "news/data"

    @property
    def tastes(self):
        """The inputs of a log of MINDsmall's shape, with something to learn."""
        data = Inputs("small", made(HOME / "tastes-log", tastes.write_tastes))
        assert data.prepared
        return data

    @property
    def log_tables(self):
        assert self.prepared  # the case numbers the log by the prepared news
        return made(
            self.scratch / "tables", lambda path: generate.write_log_tables(path, self.mind)
        )

    @property
    def model(self):
        self.run((folder := self.results / "news/models/nrms/0") / "weights.safetensors")
        return folder

    @property
    def prediction(self):
        behaviors = self.mind / "dev/behaviors.tsv"
        return made(
            self.scratch / "prediction.txt", lambda path: generate.write_prediction(path, behaviors)
        )

    @property
    def newsroom(self):
        rows = 5_000_000 if self.large else 500_000
        return made(self.scratch / "newsroom", lambda path: generate.write_newsroom(path, rows))

    @property
    def vectors(self):
        return [
            made(
                self.scratch / f"vectors{n}.txt",
                lambda path, n=n: generate.write_vectors(path, self.vector_rows, n),
            )
            for n in range(2)
        ]

    @property
    def glove(self):
        rows = 2_200_000 if self.large else 220_000
        return made(
            self.scratch / "glove.txt",
            lambda path: generate.write_vectors(path, rows, 0, header=False),
        )

    @property
    def words(self):
        return made(
            self.scratch / "words.yaml", lambda path: generate.write_words(path, self.vector_rows)
        )
