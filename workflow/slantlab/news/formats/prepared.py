"""A click log after numbering, as Parquet and safetensors: read and checked once, then reused."""

import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from safetensors.numpy import load_file

from slantlab.news.activity import RecentClicks, tally
from slantlab.news.attributes import Attribute
from slantlab.news.data import ClickLog, Impressions, News, Requests, Vocabulary
from slantlab.news.models.catalogue import reads_words
from slantlab.news.numbering import MENTION_FEATURES
from slantlab.news.pools import Lists, Pool
from slantlab.ragged import Ragged

# For each thing that a model can read: its features, each with the names that it numbers.
FEATURES: dict[str, dict[str, str | None]] = {
    "title": {"title_words": "words"},
    "abstract": {"abstract_words": "words"},
    "category": {"category_number": "category"},
    "subcategory": {"subcategory_number": "subcategory"},
    "entities": {"title_entities": None}
    | dict.fromkeys(MENTION_FEATURES)
    | {"entities": "entities", "entity_types": "entity_types"},
}


def save_news(text: pd.DataFrame, news: News, path: Path) -> None:
    features = {n: f.to_arrow() if isinstance(f, Ragged) else f for n, f in news.features.items()}
    pq.write_table(pa.table({name: pa.array(text[name]) for name in text} | features), path)


def load_news(path: Path, reads: Collection[str], titles: np.ndarray | None = None) -> News:
    """`titles` are their vectors, for a model that reads those."""
    table = pq.read_table(path, columns=[*_features(reads)])
    features = {
        name: Ragged.from_arrow(column) if pa.types.is_list(column.type) else column.to_numpy()
        for name, column in zip(table.column_names, table.columns, strict=True)
    }
    return News(features | ({} if titles is None else {"title_vector": titles}), len(table))


def _features(reads: Collection[str]) -> dict[str, str | None]:
    reads = [*reads, "title"] if reads_words(reads) else reads
    parts = (part for read, part in FEATURES.items() if read in reads)
    return {feature: kind for part in parts for feature, kind in part.items()}


def save_names(names: Mapping[str, pd.Index], path: Path) -> None:
    lists = {kind: pa.array([[*each]], pa.list_(pa.string())) for kind, each in names.items()}
    pq.write_table(pa.table(lists), path)


def load_names(path: Path) -> dict[str, pd.Index]:
    table = pq.read_table(path)
    return {kind: pd.Index(table[kind][0].values.to_pandas()) for kind in table.column_names}


def save_impressions(chunks: Iterable[pa.Table], path: Path) -> None:
    writer = None
    for chunk in chunks:
        writer = writer or pq.ParquetWriter(path, chunk.schema, use_dictionary=False)
        writer.write_table(chunk)
    assert writer
    writer.close()


def load_impressions(path: Path) -> Impressions:
    file = pq.ParquetFile(path)
    candidates, histories = (_load_ragged(file, name) for name in ("candidates", "history"))
    if "clicked" in file.schema_arrow.names:
        clicked = _load_ragged(file, "clicked")
    else:
        clicked = candidates.with_values(np.zeros(len(candidates.values), bool))
    user_ids, times = file.read(["user_id", "time"]).columns
    return Impressions(
        pd.Index(user_ids.to_pandas()), histories, times.to_numpy(), candidates, clicked
    )


def load_earlier_histories(path: Path) -> list[Ragged]:
    """What MIND's histories hold before the clicks that models read. Other logs keep none."""
    file, name = pq.ParquetFile(path), "earlier_history"
    return [_load_ragged(file, name)] if name in file.schema_arrow.names else []


def _load_ragged(file: pq.ParquetFile, name: str) -> Ragged:
    # A group at a time: decoding a whole list column takes several times its size.
    groups = range(file.num_row_groups)
    parts = [Ragged.from_arrow(file.read_row_group(group, [name])[0]) for group in groups]
    return Ragged.concatenate(parts)


def load_pool(news: Path) -> Pool:
    return Pool(pd.Index(pd.read_parquet(news, columns=["news_id"])["news_id"]))


def save_lists(by_split: Mapping[str, Lists], path: Path) -> None:
    tables = []
    for split, lists in by_split.items():
        assert lists.clicks is not None
        columns = {
            "split": [split] * len(lists),
            "user_id": lists.keys["user_id"],
            "time": lists.times,
        }
        nested = {
            "news": lists.news,
            "history": lists.histories.to_ragged(),
            "clicks": lists.clicks,
        }
        tables.append(pa.table(columns | {name: each.to_arrow() for name, each in nested.items()}))
    pq.write_table(pa.concat_tables(tables) if tables else pa.table({}), path)


def load_lists(path: Path, split: str) -> Lists:
    table = pq.read_table(path, filters=[("split", "==", split)])
    news, read, clicks = (Ragged.from_arrow(table[name]) for name in ("news", "history", "clicks"))
    requests = Requests(pd.Index(table["user_id"].to_pandas()), read, table["time"].to_numpy())
    return Lists.of(requests, news, clicks)


def load_sentiment(path: Path) -> Attribute:
    return Attribute("sentiment", pq.read_table(path, columns=["sentiment"])[0].to_numpy())


def save_attributes(attributes: Sequence[Attribute], path: Path) -> None:
    columns = {
        each.name: pd.Categorical.from_codes(each.values, each.levels)
        if each.levels
        else each.values
        for each in attributes
    }
    pd.DataFrame(columns).to_parquet(path)


def load_attributes(path: Path) -> list[Attribute]:
    return [
        Attribute(name, column.cat.codes.to_numpy(int), tuple(column.cat.categories))
        if column.dtype == "category"
        else Attribute(name, column.to_numpy())
        for name, column in pd.read_parquet(path).items()
    ]


def blank_inputs(news: News) -> list[str]:
    """What the model reads, but no news has anything of."""
    blank = []
    for read, features in FEATURES.items():
        columns = [news.features[name] for name in features if name in news.features]
        if columns and not any((c.values if isinstance(c, Ragged) else c).any() for c in columns):
            blank.append(read)
    return blank


def load_log(
    news: Path,
    names: Mapping[str, pd.Index],
    pretrained: Sequence[Path],
    impressions: Path,
    reads: Collection[str],
    non_clicks: bool = True,
) -> ClickLog:
    """Only what the model `reads`, so that nothing else can change it or is stored with it."""
    arrays = {name: array for file in pretrained for name, array in load_file(file).items()}
    features = load_news(news, reads, arrays.pop("titles", None))
    clicks, recent = load_impressions(impressions), None
    sizes: dict[str, int] = {}
    for feature, kind in _features(reads).items():
        if kind:
            column = features.features[feature]
            highest = (column.values if isinstance(column, Ragged) else column).max(initial=0)
            sizes[kind] = max(sizes.get(kind, 0), highest + 1)
    used = {kind: names[kind][:size] for kind, size in sizes.items()}
    if "users" in reads:
        used["users"] = clicks.user_ids.unique()
    if reads_words(reads):
        arrays["words"] = arrays["words"][: sizes["words"]]
    else:
        used["news"] = load_pool(news).news_ids
    if "vectors" in reads:
        arrays["mean_title"] = features.numbers("title_vector").mean(0, np.float32)
    if "clicks" in reads:
        arrays["click_rate"] = np.array(clicks.clicked.values.mean(), np.float32)
        recent = RecentClicks.of(tally(clicks.times, clicks.candidates, clicks.clicked, non_clicks))
    return ClickLog(features, Vocabulary(used, arrays), clicks, recent)


def content_digest(log: ClickLog, attribute: Attribute | None) -> str:
    """Equal for two logs just if a model learns the same from them, however they were saved."""
    clicks, vocabulary = log.impressions, log.vocabulary
    parts: list[Ragged | np.ndarray] = [pd.factorize(clicks.user_ids)[0], clicks.times.view("i8")]
    parts += [clicks.histories, clicks.candidates, clicks.clicked]
    for named in (log.news.features, vocabulary.pretrained):
        parts += [named[name] for name in sorted(named)]
    parts += [attribute.values] if attribute else []
    digest = hashlib.sha256()
    for part in parts:
        for array in (part.lengths, part.values) if isinstance(part, Ragged) else (part,):
            digest.update(f"{array.dtype}{array.shape}".encode())
            digest.update(np.ascontiguousarray(array).data)
    # Not the names of entity types, which format 1 did not store.
    for kind in sorted(vocabulary.names.keys() - {"entity_types"}):
        digest.update("\n".join([kind, *vocabulary.names[kind].tolist()]).encode())
    return digest.hexdigest()
