"""Gives each news its sentiment. The workflow, audits and `slantlab sentiment` share this."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from slantlab.errors import InputError
from slantlab.io.hub import find_model
from slantlab.io.names import Aliases
from slantlab.io.tables import Source
from slantlab.news.attributes import Attribute
from slantlab.news.formats.tables import Placed, parse_sentiments, read_news, read_scores
from slantlab.news.scoring.choice import Scale, Scorer
from slantlab.news.scoring.language import require_english
from slantlab.news.scoring.neural import neural_scores
from slantlab.news.scoring.vader import vader

STATE_THE_SCALE = "State its scale, with --scale or `news.scale`"


class Scored(NamedTuple):
    """`revision` is that of the scorer's model, if it has one."""

    sentiment: Attribute
    scorer: Scorer
    revision: str = ""

    @property
    def source(self) -> str:
        return str(self.scorer) + f" (revision {self.revision})" * bool(self.revision)


def read_and_score(
    sources: Sequence[Source],
    scorer: str | None,
    scale: Scale | None,
    encoding: str,
    optional: Sequence[str] = (),
    aliases: Aliases | None = None,
) -> tuple[pd.DataFrame, Scored]:
    """Without a scorer, a `sentiment` column wins, and VADER scores the titles if there is none."""
    chosen = Scorer.named(scorer) if scorer else None
    own = ["sentiment"] * (not chosen or chosen.kind == "column")
    news = read_news(sources, [], ["title", *own, *optional], encoding, aliases)
    chosen = chosen or Scorer("column" if "sentiment" in news else "vader")
    return news, score_news(news, chosen, scale)


def score_further(news: pd.DataFrame, scorer: Scorer, scale: Scale | None) -> np.ndarray:
    """News from outside the pool, on the pool's scale. NaN where the scorer has nothing to read."""
    if scorer.kind == "file":
        news = read_scores(Path(scorer.source), pd.Index(news["news_id"]), all_of_them=False)
    reads = "sentiment" if scorer.kind in ("column", "file") else "title"
    is_known = news.reindex(columns=[reads])[reads].replace("", np.nan).notna().to_numpy()
    values, known = np.full(len(news), np.nan), news[is_known]
    if len(known) and reads == "title":
        values[is_known] = score_news(known, scorer, None).sentiment.values
    elif len(known):
        if scorer.kind == "column":
            known = known.assign(**parse_sentiments(Placed("", known)))
        values[is_known] = on_unit_scale(known, scale or (-1, 1))
    return values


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
    elif "title" not in news or news["title"].isna().any():
        raise InputError(f"the news need a column `title` for {scorer} to score, or `sentiment`")
    elif (news["title"] == "").all():
        raise InputError(f"the news have no titles for {scorer} to score")
    elif scorer.kind == "vader":
        remedy = "Use `--scorer multilingual`, or in a config `scorer: multilingual`"
        require_english(news["title"], "VADER", remedy)
        values = vader(news["title"])
    else:
        model = find_model(scorer.source, revision)
        values, revision_used = neural_scores(scorer, model, news["title"], device), model.revision
    return Scored(Attribute("sentiment", values), scorer, revision_used)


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
