"""Makes the attributes that a user names: columns of the news table, and two built-in ones."""

import numpy as np
import pandas as pd

from slantlab.errors import InputError
from slantlab.io.tables import MISSING
from slantlab.news.attributes import Attribute
from slantlab.news.data import Impressions
from slantlab.news.formats.tables import Placed
from slantlab.news.scoring.language import require_english

MAX_LEVELS = 1000
# No titles such as queen or duke: in headlines those are as often places and teams.
FEMALE = (
    "she her hers herself woman women girl lady ladies mother mom mum daughter sister wife wives "
    "girlfriend aunt niece grandmother grandma actress mrs female"
)
MALE = (
    "he him his himself man men boy gentleman gentlemen father dad son brother husband "
    "boyfriend uncle nephew grandfather grandpa actor mr male"
)


def column_attribute(name: str, news: pd.DataFrame) -> Attribute:
    """A column of numbers is a number, unless it is a category. Any other has levels."""
    cells = news[name].fillna("")
    is_known = ~cells.isin(MISSING)
    if not is_known.any():
        raise InputError(f"the attribute `{name}` is empty for every news")
    is_number = (
        cells[is_known].drop_duplicates().str.fullmatch(r"[-+−]?[\d.,]*\d[\d.,]*([eE][-+]?\d+)?")
    )
    # A mostly numeric column with a stray word is a fault, which `numbers` names.
    if is_number.mean() > 0.75 and name not in ("category", "subcategory"):
        values = np.full(len(news), np.nan)
        values[is_known] = Placed("", news[is_known]).numbers(name)
        return Attribute(name, values)
    attribute = Attribute.of_labels(name, cells.where(is_known, ""))
    if len(attribute.levels) > MAX_LEVELS:
        raise InputError(
            f"the attribute `{name}` has {len(attribute.levels):,} different values; the limit is "
            f"{MAX_LEVELS:,}"
        )
    return attribute


def popularity(training: Impressions, news_count: int) -> Attribute:
    """How often each news was clicked in training."""
    clicks = training.candidates.values[training.clicked.values]
    return Attribute("popularity", np.bincount(clicks, minlength=news_count).astype(float))


def gender(titles: pd.Series) -> Attribute:
    """Whichever of `female` and `male` a title has more words for. It knows no names."""
    is_known, titles = titles.fillna("") != "", titles.fillna("")
    require_english(titles, "The attribute `gender`", "Give the news a column of that name instead")
    female, male = (
        titles.str.lower().str.count(rf"\b({'|'.join(words.split())})s?\b").to_numpy()
        for words in (FEMALE, MALE)
    )
    levels = np.select([~is_known, female > male, male > female], [-1, 0, 1], 2)
    return Attribute("gender", levels, ("female", "male", "neither"))
