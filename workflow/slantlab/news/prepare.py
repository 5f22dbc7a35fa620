"""Turns a MIND folder into Parquet files of integer ids and list columns."""

import json
import re
from collections import Counter, defaultdict
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from slantlab.errors import InputError
from slantlab.news import mind
from slantlab.progress import progress

TITLE_TOKENS, ABSTRACT_TOKENS, HISTORY_CLICKS = 30, 50, 50
TOKEN = re.compile(r"\w+|[.,!?;|]")


def numbering() -> dict[str, int]:
    """Numbers names as they are first looked up; 0 stands for none."""
    return defaultdict(count(1).__next__, {"": 0})


def prepare_news(files: list[Path], news: Path, vocabulary: Path, entities: Path) -> None:
    table = mind.read_news(files)
    # Ties in a ranking go by row, so rows must not follow the files' order.
    table = table.iloc[pd.util.hash_array(table["news_id"].to_numpy(object)).argsort()]
    words, entity_ids, types = numbering(), numbering(), numbering()
    columns = {name: pa.array(table[name]) for name in mind.NEWS_COLUMNS[:4]}
    for name, limit in (("title", TITLE_TOKENS), ("abstract", ABSTRACT_TOKENS)):
        tokens = [[words[w.lower()] for w in TOKEN.findall(text)[:limit]] for text in table[name]]
        columns[f"{name}_words"] = pa.array(tokens, pa.list_(pa.int32()))
    for name in ("category", "subcategory"):
        labels = numbering()
        columns[f"{name}_number"] = pa.array([labels[label] for label in table[name]], pa.int32())
    features = [_entity_features(row, entity_ids, types) for row in table.itertuples()]
    for name in features[0]:
        columns[name] = pa.array([row[name] for row in features], pa.list_(pa.int32()))
    pq.write_table(pa.table(columns), news)
    pq.write_table(pa.table({"name": list(words)}), vocabulary)
    pq.write_table(pa.table({"name": list(entity_ids)}), entities)


def _entity_features(news: Any, ids: dict[str, int], types: dict[str, int]) -> dict[str, list[int]]:
    """The entity under each title word, and each entity's type, position and frequency."""
    spans = [word.span() for word in TOKEN.finditer(news.title)][:TITLE_TOKENS]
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


def prepare_impressions(file: Path, news: Path, impressions: Path, labelled: bool) -> None:
    known = pd.Index(pd.read_parquet(news, columns=["news_id"])["news_id"])
    writer = None
    for lines, chunk in progress(mind.read_impressions(file, labelled), f"Reading {file}"):
        columns = dict(zip(chunk.column_names, chunk.columns, strict=True))
        history = mind.news_numbers(lines, chunk["history"], known)
        columns["history"] = history.last(HISTORY_CLICKS).to_arrow()
        columns["candidates"] = mind.news_numbers(lines, chunk["candidates"], known).to_arrow()
        columns["time"] = mind.parse_times(lines, chunk["time"])
        table = pa.table(columns)
        writer = writer or pq.ParquetWriter(impressions, table.schema, use_dictionary=False)
        writer.write_table(table)
    assert writer
    writer.close()
