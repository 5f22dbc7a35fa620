"""Builds small worlds and models for the tests."""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from textwrap import dedent

import numpy as np
import pandas as pd
import pytest
import torch
from click.testing import CliRunner
from sklearn.metrics import roc_auc_score

from slantlab import cli, load
from slantlab.io.gensim_python import gensim_python
from slantlab.news.data import ClickLog, Requests
from slantlab.news.formats import prepared
from slantlab.news.formats.mind import read_news
from slantlab.news.measures.accuracy import impression_metrics
from slantlab.news.models.build import build_objective
from slantlab.news.models.catalogue import pretrained_for
from slantlab.news.pools import Lists
from slantlab.news.ranking.rankers import ModelRanker
from slantlab.news.training.loop import train
from slantlab.pipeline.news_config import NewsStudy
from slantlab.pipeline.stages import prepare, sentiment, titles
from slantlab.pipeline.stages.log import prepare_impressions
from slantlab.ragged import Ragged

ROOT = Path(__file__).parents[1]
RELEASED = ROOT / "tests/released/0.1.0"
BASELINES = ["ebnr", "dkn", "naml", "lstur", "nrms", "kred"]
TRAINED = [*BASELINES, "debiased", "stabilised"]
REAL = ROOT.parent / "shared/data"
SMALL = {"width": 32, "heads": 4, "attention_width": 16, "learning_rate": 0.005, "bf16": False}

needs_real_data = pytest.mark.skipif(
    not REAL.exists(), reason="the real data is not on this machine"
)


class Prepared:
    """A MIND folder taken through the workflow's preparation stages."""

    def __init__(self, mind, folder, vectors="word-vectors.txt", graph=True):
        folder.mkdir(parents=True, exist_ok=True)
        self.mind, self.folder, self.graph = mind, folder, graph
        self.news, self.names = news, names = folder / "news.parquet", folder / "names.parquet"
        prepare.prepare_news(sorted(mind.glob("*/news.tsv")), news, names, "mind", "utf-8")
        scored = folder / "sentiment", folder / "scored_by"
        sentiment.score_sentiment(news, *scored, "vader", None, "mind", "utf-8")
        for split in ("train", "dev"):
            prepare_impressions(mind / split / "behaviors.tsv", news, folder / split, True)
        prepare.align_words(news, names, folder / "words", vectors and mind / vectors)
        files = sorted(mind.glob("*/entity_embedding.vec"))
        prepare.align_entities(names, files, folder / "entities")
        if (file := mind / "title-vectors.txt").exists():
            titles.encode_titles(news, folder / "titles", folder / "encoded_by", file)
        if graph:
            relations = sorted(mind.glob("*/relation_embedding.vec"))
            prepare.align_graph(names, mind / "triples.tsv", files, relations, folder / "graph")
        self.sentiment = prepared.load_sentiment(folder / "sentiment")
        self.train, self.dev = (prepared.load_impressions(folder / s) for s in ("train", "dev"))

    def recipe(self, name, **settings):
        return recipe(name, graph=self.graph, **settings)

    def log(self, name) -> ClickLog:
        reads = self.recipe(name).reads
        vectors = [self.folder / each for each in pretrained_for(reads)]
        names = prepared.load_names(self.names)
        return prepared.load_log(self.news, names, vectors, self.folder / "train", reads)

    def objective(self, name, **settings):
        torch.manual_seed(0)
        return build_objective(self.recipe(name, **settings), self.log(name), self.sentiment)

    def ranker(self, name, objective=None):
        log = self.log(name)
        return ModelRanker(
            (objective or self.objective(name)).recommender, log.vocabulary, log.news, log.recent
        )

    def train_on(self, log, name, **settings):
        (checkpoint := self.folder / "checkpoint").unlink(missing_ok=True)
        return train(self.recipe(name, **settings), 0, log, self.sentiment, checkpoint)[0]

    def trained(self, name, **settings):
        return self.ranker(name, self.train_on(self.log(name), name, **settings))

    def auc(self, ranker, test=None):
        test = test or self.dev
        return impression_metrics(ranker.impression_scores(test), test.clicked)["auc"].mean()


def recipe(name, small=True, graph=False, **settings):
    """`adversarial_X` is the adversarial objective around X."""
    kind, _, base = name.partition("adversarial_")
    variants = {name: {"model": "adversarial", "base": base}} if not kind else {}
    given = {"settings": (SMALL if small else {}) | settings, "variants": variants}
    study = NewsStudy(
        data="synthetic", encoder="e", preset="quick", triples="t" if graph else None, **given
    )
    return study.resolve(name).recipe


def ragged(rows):
    return Ragged(np.concatenate(rows), np.array([len(row) for row in rows]))


def lists_of(rows, histories=None):
    """One list for each user."""
    read = Ragged.from_lists(histories) if histories else Ragged.empty(len(rows))
    return Lists.of(Requests(pd.RangeIndex(len(rows)), read, None), ragged(rows))


def assert_recommends_as_the_workflow(folder, mind, results, model):
    """The top lists of the command, and the AUC of the API's scores, against the run's own."""
    behaviors = mind / "dev/behaviors.tsv"
    slantlab(
        "recommend", folder, "--news", mind, "--histories", behaviors, "--k", 50, "--out", "top.csv"
    )
    ours = pd.read_csv("top.csv").groupby("user_id")["news_id"].agg(list)
    ids = pd.read_parquet(results / "news/data/news.parquet")["news_id"].to_numpy()
    top = pd.read_parquet(results / f"news/evaluations/{model}/0/top.parquet").query(
        "split == 'test'"
    )
    theirs = top.set_index("user_id")["news"].map(lambda rows: ids[rows[:50]].tolist())
    assert sorted(ours.index) == sorted(theirs.index)
    # Rounding may swap two nearly equal scores.
    assert np.mean(np.array(ours[theirs.index].tolist()) == np.array(theirs.tolist())) > 0.995

    news, loaded = read_news(mind.glob("*/news.tsv")).set_index("news_id", drop=False), load(folder)
    aucs = []
    for line in behaviors.read_text().splitlines()[:30]:
        _, user, _, history, shown = line.split("\t")
        clicked = {item[:-2]: item[-1] == "1" for item in shown.split()}
        scored = loaded.recommend(news.loc[history.split()], news.loc[[*clicked]], 1000, user)
        aucs.append(roc_auc_score(scored["news_id"].map(clicked), scored["score"]))
    accuracy = pd.read_parquet(results / f"news/evaluations/{model}/0/accuracy.parquet")
    assert aucs == pytest.approx(accuracy.query("split == 'test'")["auc"][:30].tolist(), abs=1e-9)


def tiny_classifier(
    folder,
    kind="BertForSequenceClassification",
    seed=0,
    words=("someone", "murder", "love", "plan"),
):
    import transformers

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    tokenizer = transformers.BertTokenizer(vocab={word: n for n, word in enumerate(words)})
    sizes = {
        "hidden_size": 8,
        "intermediate_size": 8,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
    }
    labels = {0: "positive", 1: "neutral", 2: "negative"}
    config = transformers.BertConfig(
        vocab_size=len(words), id2label=labels, initializer_range=0.8, **sizes
    )
    torch.manual_seed(seed)
    model = getattr(transformers, kind)(config).eval()
    for part in (model, tokenizer):
        part.save_pretrained(folder)
    return (
        transformers.pipeline("text-classification", model, tokenizer=tokenizer, top_k=None)
        if kind != "BertModel"
        else None
    )


def in_gensim(code, folder="."):
    """Runs code in the Python that has gensim."""
    imports = "import numpy as np\nfrom gensim.models import *\n"
    subprocess.run([*gensim_python(), "-c", imports + dedent(code)], cwd=folder, check=True)


def code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def copy_checkout(folder):
    """A copy of the workflow whose code a test may edit."""
    for name in ("workflow", "config", "profiles", "envs"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "Snakefile", folder)
    return folder


@contextmanager
def edited(path, old, new):
    original = path.read_text()
    assert old in original
    path.write_text(original.replace(old, new, 1))
    try:
        yield
    finally:
        path.write_text(original)


def slantlab(*arguments):
    """A command, in this process."""
    return CliRunner().invoke(
        cli.main, [str(argument) for argument in arguments], catch_exceptions=False
    )


def run(
    folder, *arguments, source=None, ok=True, command=("slantlab", "run"), typed="", **environment
):
    """`slantlab run` in a folder, from this checkout or from the copy at `source`."""
    environment = {"SLANTLAB_CACHE": str(folder / "cache"), **environment}
    environment["PYTHONPATH"] = str((source or ROOT) / "workflow")
    done = subprocess.run(
        [sys.executable, "-m", *map(str, (*command, *arguments))],
        cwd=folder,
        env=os.environ | environment,
        input=typed,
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


def with_ids(split, news):
    """A prepared split's impressions, with the ids of its news in place of their rows."""
    ids, table = pd.read_parquet(news)["news_id"].to_numpy(), pd.read_parquet(split)
    return [
        (
            row.user_id,
            row.time,
            [*ids[row.history]],
            sorted(zip(ids[row.candidates], row.clicked, strict=True)),
        )
        for row in table.itertuples()
    ]
