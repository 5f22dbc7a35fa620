"""Turns the text of news into numbers: afresh for a corpus, or into those that a model knows."""

import json
import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from slantlab.errors import InputError
from slantlab.news import tokens
from slantlab.news.data import News, Vocabulary
from slantlab.ragged import Ragged

TITLE_TOKENS, ABSTRACT_TOKENS, HISTORY_CLICKS = 30, 50, 50
MENTION_FEATURES = ("entities", "entity_types", "entity_positions", "entity_frequencies")
FEW_KNOWN_WORDS = 0.5

logger = logging.getLogger(__name__)


def columns_for(reads: Collection[str]) -> list[str]:
    """The columns of a news table that give what a model reads."""
    columns = ["title", *(c for c in ("abstract", "category", "subcategory") if c in reads)]
    return columns + ["title_entities", "abstract_entities"] * ("entities" in reads)


def by_hash(news_ids: pd.Series) -> np.ndarray:
    """An order of news that owes nothing to a file's. Ties in a ranking go by it."""
    return pd.util.hash_array(news_ids.to_numpy(object)).argsort()


def number_news(table: pd.DataFrame) -> tuple[News, dict[str, pd.Index]]:
    """The features that the table's columns give, and the names behind their numbers.

    Names are numbered from 1 as they first occur. `place` says where a row is from.
    """
    numbers: dict[str, dict[str, int]] = defaultdict(
        lambda: defaultdict(count(1).__next__, {"": 0})
    )
    features: dict[str, Ragged | np.ndarray] = {}
    for column, limit in (("title", TITLE_TOKENS), ("abstract", ABSTRACT_TOKENS)):
        if column in table:
            words = numbers["words"]
            features[f"{column}_words"] = Ragged.from_lists(
                [[words[w.lower()] for w in tokens.tokens(text)[:limit]] for text in table[column]]
            )
    for column in ("category", "subcategory"):
        if column in table:
            labels = numbers[column]
            features[f"{column}_number"] = np.array([labels[x] for x in table[column]], np.int32)
    if "title_entities" in table:
        ids, types = numbers["entities"], numbers["entity_types"]
        rows = [_entity_features(news, ids, types) for news in table.itertuples()]
        for feature in ("title_entities", *MENTION_FEATURES):
            features[feature] = Ragged.from_lists([row[feature] for row in rows])
    return News(features, len(table)), {kind: pd.Index([*names]) for kind, names in numbers.items()}


def _entity_features(news: Any, ids: dict[str, int], types: dict[str, int]) -> dict[str, list[int]]:
    """The entity under each title word, and each entity's type, position and frequency."""
    spans = list(tokens.spans(news.title))[:TITLE_TOKENS]
    aligned = [0] * len(spans)
    found: dict[int, tuple[int, int]] = {}
    frequency: Counter[int] = Counter()
    try:
        for position, text in enumerate([news.title_entities, news.abstract_entities]):
            for mention in json.loads(text or "[]"):
                entity, offsets = ids[mention["WikidataId"]], mention["OccurrenceOffsets"]
                found.setdefault(entity, (types[mention["Type"]], position))
                frequency[entity] += len(offsets)
                for start in offsets if position == 0 else ():
                    forms = [f for f in mention["SurfaceForms"] if news.title.startswith(f, start)]
                    end = start + max(map(len, forms), default=1)
                    for word, (first, last) in enumerate(spans):
                        if first < end and start < last:
                            aligned[word] = entity
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{news.place}: entities are not in MIND's JSON form ({error})") from error
    return {
        "title_entities": aligned,
        "entities": list(found),
        "entity_types": [kind for kind, _ in found.values()],
        "entity_positions": [position for _, position in found.values()],
        "entity_frequencies": [frequency[entity] for entity in found],
    }


def number_with_vocabulary(vocabulary: Vocabulary, table: pd.DataFrame) -> News:
    """Any news in a trained model's numbers.

    Words and entities that it does not know are left out. An unknown label counts as none.
    """
    news, names = number_news(table)
    theirs = {kind: vocabulary.names[kind].get_indexer(own) for kind, own in names.items()}

    def translated(feature: str, kind: str) -> Ragged:
        return news.ragged(feature).lookup(theirs[kind])

    features: dict[str, Ragged | np.ndarray] = {}
    for feature in news.features.keys() & {"title_words", "abstract_words"}:
        words = translated(feature, "words")
        features[feature] = words.filter(words.values >= 0)
    for column in theirs.keys() & {"category", "subcategory"}:
        features[f"{column}_number"] = theirs[column][news.numbers(f"{column}_number")].clip(0)
    if "words" not in theirs:
        return News(features, len(table))
    known = translated("title_words", "words").values >= 0
    if len(known) and known.mean() < FEW_KNOWN_WORDS:
        logger.warning(
            "The model knows only %.0f%% of the words in these titles", 100 * known.mean()
        )
    if "entities" in theirs:
        or_none = {kind: theirs[kind].clip(0) for kind in ("entities", "entity_types")}
        features["title_entities"] = (
            news.ragged("title_entities").lookup(or_none["entities"]).filter(known)
        )
        mentions = {feature: news.ragged(feature) for feature in MENTION_FEATURES}
        mentions["entities"] = entities = translated("entities", "entities")
        mentions["entity_types"] = _types(mentions, or_none["entity_types"], vocabulary)
        features |= {name: each.filter(entities.values >= 0) for name, each in mentions.items()}
    return News(features, len(table))


def _types(mentions: Mapping[str, Ragged], types: np.ndarray, vocabulary: Vocabulary) -> Ragged:
    # Format 1 did not store the types' names. Its models know each entity's usual type instead.
    if (usual := vocabulary.pretrained.get("usual_types")) is not None:
        return mentions["entities"].lookup(usual)
    return mentions["entity_types"].lookup(types)
