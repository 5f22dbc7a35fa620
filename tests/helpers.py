"""Builds small worlds and models for the tests."""

import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
import torch
from click.testing import CliRunner

from slantlab import cli
from slantlab.news import prepare, pretrained, sentiment
from slantlab.news.catalogue import ARCHITECTURES
from slantlab.news.dataset import Corpus, Impressions
from slantlab.news.metrics import impression_metrics
from slantlab.news.settings import SCHEDULE, SIZE, News
from slantlab.news.trained import build
from slantlab.news.training import Schedule, fit

ROOT = Path(__file__).parents[1]
REAL = ROOT.parent / "shared/data"
SMALL = {"width": 32, "heads": 4, "attention_width": 16, "learning_rate": 0.005, "bf16": False}

needs_real_data = pytest.mark.skipif(
    not REAL.exists(), reason="the real data is not on this machine"
)


class Prepared:
    """A MIND folder taken through the workflow's preparation stages."""

    def __init__(self, mind, folder, vectors="word-vectors.txt", graph=True):
        folder.mkdir(parents=True, exist_ok=True)
        self.mind, self.folder = mind, folder
        news, words, entities, scored = (
            folder / f"{n}.parquet" for n in ("news", "words", "entities", "sentiment")
        )
        prepare.prepare_news(sorted(mind.glob("*/news.tsv")), news, words, entities)
        sentiment.score_titles(news, scored)
        for split in ("train", "dev"):
            prepare.prepare_impressions(mind / split / "behaviors.tsv", news, folder / split, True)
        aligned = [folder / "words.safetensors", folder / "entities.safetensors"]
        pretrained.align_words(news, words, aligned[0], vectors and mind / vectors)
        files = sorted(mind.glob("*/entity_embedding.vec"))
        if graph:
            relations = sorted(mind.glob("*/relation_embedding.vec"))
            pretrained.align_graph(entities, mind / "triples.tsv", aligned[1], files, relations)
        else:
            pretrained.align_entities(entities, aligned[1], files)
        self.files = {
            "news": news,
            "sentiment": scored,
            "pretrained": aligned,
            "training": folder / "train",
        }
        self.corpus = Corpus.load(**self.files)
        self.train = Impressions.load(folder / "train")
        self.dev = Impressions.load(folder / "dev", folder / "train")

    def model(self, name, seed=0, **settings):
        torch.manual_seed(seed)
        return build(self.corpus, recipe(name, **settings))

    def trained(self, name, **settings):
        schedule = Schedule(**recipe(name, **settings)["schedule"])
        checkpoint = self.folder / f"{name}.checkpoint"
        model, _ = fit(
            self.model(name, **settings), self.corpus, self.train, schedule, 0, checkpoint, ""
        )
        checkpoint.unlink()
        return model

    def auc(self, ranker):
        return impression_metrics(ranker.impression_scores(self.dev), self.dev.clicked)[
            "auc"
        ].mean()


def recipe(name, small=True, **settings):
    given = (SMALL if small else {}) | settings
    resolved = News(data="synthetic", preset="quick", settings=given).resolve(name)
    architecture = ARCHITECTURES[resolved.model]
    parts = {"size": SIZE, "schedule": SCHEDULE, "options": architecture.options}
    picked = {part: resolved.pick(names) for part, names in parts.items()}
    return {"architecture": architecture.target, "seed": 0, **picked}


def slantlab(*arguments):
    """A command, in this process."""
    return CliRunner().invoke(
        cli.main, [str(argument) for argument in arguments], catch_exceptions=False
    )


def run(folder, *arguments, source=None, ok=True, **environment):
    """`slantlab run` in a folder, from this checkout or from the copy at `source`."""
    environment = {"SLANTLAB_CACHE": str(folder / "cache"), **environment}
    environment["PYTHONPATH"] = str((source or ROOT) / "workflow")
    command = [sys.executable, "-m", "slantlab", "run", *map(str, arguments)]
    done = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | environment,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert (done.returncode == 0) == ok, done.stdout[-6000:]
    return done.stdout


def jobs(output):
    """How often each rule appears in a run's output, and the train jobs as model/seed."""
    rules = Counter(re.findall(r"^(?:local)?rule (\w+):", output, re.MULTILINE))
    return rules, set(re.findall(r"log: \S+/logs/train/(\S+)\.log", output))
