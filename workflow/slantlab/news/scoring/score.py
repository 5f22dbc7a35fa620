"""Gives each news its sentiment. The workflow, audits and `slantlab sentiment` share this."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from slantlab.errors import InputError
from slantlab.io.hub import find_model
from slantlab.io.tables import Source
from slantlab.news.attributes import Attribute
from slantlab.news.formats.tables import read_news, read_scores
from slantlab.news.scoring.choice import Scale, Scorer
from slantlab.news.scoring.language import require_english
from slantlab.news.scoring.vader import vader

STATE_THE_SCALE = "State its scale, with --scale or `news.scale`"


class Scored(NamedTuple):
    """`revision` is that of the scorer's model, if it has one."""

    sentiment: Attribute
    scorer: str
    revision: str = ""

    @property
    def source(self) -> str:
        return self.scorer + f" (revision {self.revision})" * bool(self.revision)


def read_and_score(
    sources: Sequence[Source],
    scorer: str | None,
    scale: Scale | None,
    encoding: str,
    optional: Sequence[str] = (),
) -> tuple[pd.DataFrame, Scored]:
    """Without a scorer, a `sentiment` column wins, and VADER scores the titles if there is none."""
    chosen = Scorer.named(scorer) if scorer else None
    own = ["sentiment"] * (not chosen or chosen.kind == "column")
    news = read_news(sources, ["title"], [*own, *optional], encoding)
    chosen = chosen or Scorer("column" if "sentiment" in news else "vader")
    return news, score_news(news, chosen, scale)


def score_news(
    news: pd.DataFrame,
    scorer: Scorer,
    scale: Scale | None,
    revision: str | None = None,
    device: str | None = None,
) -> Scored:
    if scale and scorer.kind not in ("column", "file"):
        raise InputError(f"a scale is for a column or file of scores, but the scorer is {scorer}")
    revision_used = ""
    if scorer.kind == "column":
        if "sentiment" not in news:
            raise InputError("the scorer is `column`, but the news have no column `sentiment`")
        values = on_unit_scale(news, scale)
    elif scorer.kind == "file":
        values = on_unit_scale(read_scores(Path(scorer.source), pd.Index(news["news_id"])), scale)
    elif (news["title"] == "").all():
        raise InputError(f"the news have no titles for {scorer} to score")
    elif scorer.kind == "vader":
        remedy = "Use `--scorer multilingual`, or in a config `scorer: multilingual`"
        require_english(news["title"], "VADER", remedy)
        values = vader(news["title"])
    else:
        model = find_model(scorer.source, revision)
        from slantlab.news.scoring.neural import neural_scores  # it imports torch

        values, revision_used = neural_scores(scorer, model, news["title"], device), model.revision
    return Scored(Attribute("sentiment", values), str(scorer), revision_used)


def on_unit_scale(scores: pd.DataFrame, scale: Scale | None) -> np.ndarray:
    """A reader adds the column `sentiment_is_signed` where the file itself fixes the scale."""
    values, places = scores["sentiment"].to_numpy(float), scores["place"]
    if "sentiment_is_signed" in scores and scores["sentiment_is_signed"].notna().all():
        return values
    if not scale and values.min() >= 0 and values.max() <= 1:
        raise InputError(
            "every `sentiment` lies within 0 to 1, so 0 could mean neutral or most negative. "
            f"{STATE_THE_SCALE}: 0..1 if 0.5 is neutral, or -1..1 if 0 is"
        )
    worst, best = scale or (-1, 1)
    if (outside := (values < min(worst, best)) | (values > max(worst, best))).any():
        raise InputError(
            f"{places.iloc[outside.argmax()]}: `sentiment` must be on a scale of {worst:g} to "
            f"{best:g}. {STATE_THE_SCALE}, such as 1..5"
        )
    return values if (worst, best) == (-1, 1) else 2 * (values - worst) / (best - worst) - 1
