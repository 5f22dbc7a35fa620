"""Tells whether titles are English. A list of English words gives numbers for any language."""

import logging
import re
from collections import Counter

import pandas as pd
import py3langid

from slantlab.errors import InputError

SAMPLE, REFUSED_SHARE, WARNED_SHARE = 500, 0.2, 0.02
# A title is short and full of names, so only clear evidence counts: this much more log-likelihood
# for another language. 1% of English headlines reach it, and over 99% of German ones.
MARGIN = 10
# Words of English grammar that no large language shares. A title with one of them is English.
GRAMMAR = re.compile(
    r"\b(the|and|with|from|that|this|these|what|which|your|their|they|about|could|would|should"
    r"|(some|any|every)(one|body|thing))\b"
)
CODES = re.compile(r"[a-z]*\d[a-z\d]*")  # such as `g20` and `737`, which are of no language

logger = logging.getLogger(__name__)


def require_english(titles: pd.Series, what: str, remedy: str) -> None:
    """A few foreign titles do not stop it. `what` is the thing that needs English."""
    worded = titles[titles != ""].drop_duplicates()
    sample = worded.iloc[pd.util.hash_array(worded.to_numpy(object)).argsort()[:SAMPLE]]
    foreign = {title: language for title in sample if (language := _other_language(title))}
    if (share := len(foreign) / max(1, len(sample))) <= WARNED_SHARE:
        return
    language = Counter(foreign.values()).most_common(1)[0][0]
    example = next(title for title in foreign if foreign[title] == language)
    found = f"{share:.0%} of the titles look foreign, such as {example[:80]!r} ({language})"
    if share > REFUSED_SHARE:
        raise InputError(f"{what} reads only English, but {found}. {remedy}")
    logger.warning("%s reads only English, and %s", what, found)


def _other_language(title: str) -> str | None:
    title = CODES.sub("", title.lower())
    if not title.strip() or GRAMMAR.search(title):
        return None
    (language, best), *_ = ranked = py3langid.rank(title)
    return str(language) if best - dict(ranked)["en"] > MARGIN else None
