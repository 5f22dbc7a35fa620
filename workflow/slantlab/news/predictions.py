"""The accuracy of anyone's click predictions."""

import logging

import pandas as pd

from slantlab.errors import InputError
from slantlab.io.chunks import has_column
from slantlab.io.tables import Given, as_source
from slantlab.news.formats.leaderboard import is_submission, ranked_impressions
from slantlab.news.formats.score_table import ScoreTable
from slantlab.news.measures.accuracy import METRICS, impression_metrics
from slantlab.news.measures.clustered import Clusters

logger = logging.getLogger(__name__)


def score(prediction: Given, behaviors: Given) -> pd.DataFrame:
    """Scores click predictions by MIND's official metrics.

    Args:
        prediction: A table or frame of `impression_id news_id score`. Or a leaderboard file, as
            text or zipped: a line like `7 [2,3,1]` for each impression, in their order.
        behaviors: The labelled behaviors.tsv. Beside a table of scores, it may also be a table or
            frame of `impression_id user_id news_id clicked`.

    Returns:
        `metric value low high` for `auc`, `mrr`, `ndcg@5` and `ndcg@10`, with 95% intervals
        clustered by user.
    """
    prediction, behaviors = as_source(prediction), as_source(behaviors)
    if isinstance(prediction, pd.DataFrame) or (
        not is_submission(prediction) and has_column(prediction, "news_id")
    ):
        chunks = ScoreTable(prediction).match(behaviors)
    elif isinstance(behaviors, pd.DataFrame):
        raise InputError(f"{prediction}: a leaderboard file needs its behaviors.tsv")
    else:
        chunks = ranked_impressions(prediction, behaviors)
    metrics = pd.concat(
        impression_metrics(scores, clicked).assign(user=users) for users, scores, clicked in chunks
    )
    if (left_out := metrics["auc"].isna().sum()) == len(metrics):
        raise InputError("no impression has both a click and a non-click")
    if left_out:
        logger.warning(
            "Left out %d of %d impressions that lack a click or a non-click", left_out, len(metrics)
        )
    estimate = Clusters(pd.factorize(metrics["user"])[0]).mean(metrics[METRICS].to_numpy())
    value, low, high = estimate.summary()[:, :3].clip(0, 1).T
    return pd.DataFrame({"metric": METRICS, "value": value, "low": low, "high": high})
