"""Each case as two functions that return seconds: slantlab's, and its baseline's.

Baselines do a part of the work, and their time is scaled up to the whole.
"""

import subprocess
import sys
from functools import partial

import numpy as np

import embedding_cases as embedding
from estimates import full_run
from inputs import Inputs
from timing import command, timed
from training_cases import loaded, train, train_padded, train_to_auc, usual

USERS, DEPTH = 10_000, 500
TEXT_MODEL, TITLES = "sentence-transformers/all-MiniLM-L6-v2", 10_000


def ranking(name, data):
    from slantlab.news.ranking.rankers import ModelRanker

    sentiment, log, model = loaded(data, usual(name))
    users = log.impressions.sample_users(USERS)
    ranker = ModelRanker(model.recommender, log.vocabulary, log.news)
    return sentiment, users.take(np.arange(USERS) % len(users)), ranker


def rank(name, data):
    _, users, ranker = ranking(name, data)
    return timed(ranker.top, users, DEPTH)


def rank_calibrated(data):
    import pandas as pd

    from slantlab.news.models.settings import CalibrationSettings
    from slantlab.news.pools import Pool
    from slantlab.news.ranking.calibrated_ranker import CalibratedRanker

    sentiment, users, ranker = ranking("nrms", data)
    given = ranker, [sentiment], Pool(pd.RangeIndex(len(sentiment.values))), CalibrationSettings()
    return timed(lambda: CalibratedRanker(*given).lists(users, DEPTH))


def rank_each_user(data):
    _, users, ranker = ranking("nrms", data)
    some = users.take(np.arange(300))
    vectors = ranker.recommender.encode_histories(ranker.vectors, some.histories, None).detach()
    seconds = timed(
        lambda: [
            (ranker.vectors @ user).argsort(descending=True)[:DEPTH].tolist() for user in vectors
        ]
    )
    return seconds * USERS / len(some)


def titles(data):
    import pandas as pd

    return pd.read_parquet(data.prepared / "news.parquet")["title"].drop_duplicates()[:TITLES]


def encode_titles(data):
    from slantlab.io.hub import find_model
    from slantlab.news.models.title_encoder import TextEncoder
    from slantlab.pipeline.process import choose_device

    return timed(TextEncoder(find_model(TEXT_MODEL), str(choose_device())), titles(data))


def encode_with_sentence_transformers(data):
    from sentence_transformers import SentenceTransformer

    return timed(SentenceTransformer(TEXT_MODEL, device="cpu").encode, titles(data).tolist())


def score(data):
    return command(
        "score",
        data.prediction,
        data.mind / "dev/behaviors.tsv",
        "--out",
        data.scratch / "score.csv",
    )


def score_each_impression(data):
    from sklearn.metrics import ndcg_score, roc_auc_score

    def metrics(predicted, behavior):
        scores = [-int(rank) for rank in predicted.split()[1].strip("[]").split(",")]
        labels = [int(item[-1]) for item in behavior.split("\t")[4].split()]
        return roc_auc_score(labels, scores), [ndcg_score([labels], [scores], k=k) for k in (5, 10)]

    lines = data.prediction.read_text().splitlines()
    with (data.mind / "dev/behaviors.tsv").open() as behaviors:
        some = map(metrics, lines[:1000], behaviors, strict=False)
        return timed(list, some) * len(lines) / 1000


def audit(lists, flags, data):
    files = data.newsroom / f"{lists}.csv", "--news", data.newsroom / "news.csv"
    return command("audit", *files, "--rerank", *flags, "--out", data.scratch / lists)


def rerank_one(data):
    """A request of 200 candidates, balanced for two attributes in the pool of its time."""
    import pandas as pd

    import slantlab

    news, rng = pd.read_csv(data.newsroom / "news.csv"), np.random.default_rng(0)
    reranker = slantlab.Reranker(news, ["sentiment", "category"], window="2d")
    requests = (
        (news["news_id"][row : row + 200].tolist(), rng.random(200), news["published"][row + 200])
        for row in range(1000, 3000)
    )
    return np.median([timed(reranker.rerank, *request) for request in requests])


def prepare(data):
    from slantlab.pipeline.stages.log import prepare_impressions

    files = (
        data.mind / "train/behaviors.tsv",
        data.prepared / "news.parquet",
        data.scratch / "log.parquet",
    )
    return timed(prepare_impressions, *files, True)


def prepare_table(data):
    from slantlab.pipeline.stages.log import prepare_log_table

    log, histories = (data.log_tables / f"{name}.csv" for name in ("log", "histories"))
    made = (data.scratch / name for name in ("train.parquet", "test.parquet", "facts.json"))
    return timed(
        prepare_log_table, log, data.prepared / "news.parquet", *made, None, "utf-8", histories
    )


def recommend(data):
    files = ("--news", data.mind, "--histories", data.mind / "dev/behaviors.tsv")
    return command("recommend", data.model, *files, "--out", data.scratch / "recommended.csv")


def recommend_one(data):
    """A request of 50 read news and 200 candidates, once the model is loaded."""
    import slantlab
    from slantlab.news.formats.mind import read_news

    model, news = slantlab.load(data.model), read_news([data.mind / "dev/news.tsv"])
    starts = range(0, 5000, 250)
    return np.median(
        [timed(model.recommend, news[n : n + 50], news[n + 50 : n + 250]) for n in starts]
    )


def import_package(data):
    """With the start of Python itself."""
    return timed(partial(subprocess.run, [sys.executable, "-c", "import slantlab"], check=True))


def noop(data):
    return command("run")  # `make bench` finishes the demo first


MODELS = ("nrms", "ebnr", "dkn", "naml", "lstur", "kred")
CASES = {
    **{f"train_{name}": (partial(train, name), partial(train_padded, name)) for name in MODELS},
    "train_debiased": (partial(train, "debiased"), partial(train, "nrms")),
    "train_fast": (partial(train_to_auc, "fast"), partial(train_to_auc, "paper")),
    "small.yaml": (lambda data: full_run("small", data.tastes), None),
    "paper.yaml": (lambda data: full_run("paper", Inputs("large")), None),
    "encode_titles": (encode_titles, encode_with_sentence_transformers),
    "rank": (partial(rank, "nrms"), rank_each_user),
    "rank_dkn": (partial(rank, "dkn"), None),
    "rank_calibrated": (rank_calibrated, None),
    "recommend": (recommend, None),
    "recommend_one": (recommend_one, None),
    "score": (score, score_each_impression),
    "audit": (partial(audit, "long", []), None),
    "audit_live": (partial(audit, "live", ["--window", "2d"]), None),
    "rerank_one": (rerank_one, None),
    "read_vectors": (embedding.read_vectors, embedding.read_with_gensim),
    "read_glove": (embedding.read_glove, None),
    "compare": (embedding.compare, None),
    "prepare": (prepare, None),
    "prepare_table": (prepare_table, None),
    "textcnn": (embedding.textcnn, embedding.textcnn_padded),
    "noop": (noop, None),
    "import": (import_package, None),
    "help": (lambda data: command("--help"), None),
}
