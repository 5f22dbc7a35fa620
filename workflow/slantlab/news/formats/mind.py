"""Reads MIND's news.tsv and behaviors.tsv, in chunks, into Arrow tables."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from slantlab.errors import InputError, Rows
from slantlab.io.delimited import unquote
from slantlab.io.files import Lines, read_lines
from slantlab.io.names import plain_name
from slantlab.io.tables import MISSING
from slantlab.news.numbering import HISTORY_CLICKS
from slantlab.ragged import Ragged

NEWS_COLUMNS = (
    *("news_id", "category", "subcategory", "title", "abstract", "url"),
    *("title_entities", "abstract_entities"),
)
BEHAVIOR_COLUMNS = ("impression_id", "user_id", "time", "history", "candidates")
DOUBLED_QUOTES = r'"[^"]*(""[^"]*)+"'
ESCAPED_QUOTES = r'".*\\".*"'
ENTITY_LIST = r'"?\[(\{.*\})?\]"?'
UNNAMED = (("", 0), ("v", 1), ("x", 1), ("_c", 0))  # how pandas, R, readr and Spark number columns
TIME_FORMATS = ("%m/%d/%Y %I:%M:%S %p", "%Y-%m-%d %H:%M:%S")


def read_news(paths: Iterable[Path]) -> pd.DataFrame:
    """The union of the files, each id once, with `place` naming its file and line."""
    parts = []
    for path in paths:
        if not (chunks := list(_records(path, NEWS_COLUMNS))):
            raise InputError(f"{path}: holds no news")
        news = pd.concat(pa.table(fields, NEWS_COLUMNS).to_pandas() for _, fields in chunks)
        news = news.reset_index(drop=True)
        if not news.iloc[0, 1:].str.strip('" ').any():
            raise chunks[0][0].fault(0, "has only its first cell; delete any title above the news")
        news = news.apply(unquote) if _was_saved_with_quotes(news, path) else news
        places = [f"{path}, line {number}" for lines, _ in chunks for number in lines.numbers]
        parts.append(blank_missing(news).assign(place=places))
    return distinct_news(pd.concat(parts, ignore_index=True))


def has_entity_columns(path: Path) -> bool:
    """Whether its lines end as those of a news.tsv do."""
    cell = rf'\t("?\[[^\t]*|"?({"|".join(MISSING)})"?)'
    ends = pc.match_substring_regex(next(read_lines(path)).text, rf"{cell}{cell}\s*$")
    return bool(np.mean(ends) >= 0.5)


def _was_saved_with_quotes(news: pd.DataFrame, path: Path) -> bool:
    """In MIND's own files a quote is an ordinary character, even around a whole title."""
    entities = pd.concat([news["title_entities"], news["abstract_entities"]])
    if entities.str.startswith("[{").any():
        return False
    texts = pd.concat([news["title"], news["abstract"]])
    if pd.concat([entities, texts]).str.fullmatch(ESCAPED_QUOTES).any():
        raise InputError(
            f"{path}: its quotes are escaped with backslashes. Save it without quoting, as with "
            "R's `quote = FALSE`"
        )
    never_quoted = pd.concat([entities, news["news_id"]])
    return never_quoted.str.startswith('"').any() or texts.str.fullmatch(DOUBLED_QUOTES).any()


def _records(path: Path, names: Sequence[str]) -> Iterator[tuple[Lines, list[pa.Array]]]:
    """Chunks of lines with their fields. A header is left out, also where it is repeated."""
    header = None
    for lines in read_lines(path):
        if header is None:
            header = lines.text[0].as_py() * _is_header(lines, names)
        if lines := lines.filter(pc.not_equal(lines.text, header)) if header else lines:
            yield lines, lines.columns(len(names))


def _is_header(lines: Lines, names: Sequence[str]) -> bool:
    fields = lines.text[0].as_py().split("\t")
    given = [plain_name(field) for field in fields]
    known = {place: name for place, name in enumerate(given) if name in names}
    is_misnamed = not known.items() <= dict(enumerate(names)).items()
    if is_misnamed or any(re.fullmatch(ENTITY_LIST, field) for field in fields[:4]):
        raise lines.fault(0, f"MIND's columns are {', '.join(names)}, in that order")
    numbered = ([f"{start}{n + first}" for n in range(len(names))] for start, first in UNNAMED)
    return len(known) > 1 or given in numbered


def blank_missing(news: pd.DataFrame) -> pd.DataFrame:
    """Otherwise R's `NA` would be scored as a title, and counted as a topic."""
    names = news.columns.intersection(["title", "abstract", "category", "subcategory"])
    return news.assign(**{name: news[name].mask(news[name].isin(MISSING), "") for name in names})


def distinct_news(news: pd.DataFrame) -> pd.DataFrame:
    news = news.assign(news_id=news["news_id"].str.strip(), title=news["title"].str.strip())
    news = news.drop_duplicates(["news_id", "title"])
    if (clash := news["news_id"].duplicated()).any():
        second = news[clash].iloc[0]
        first = news[news["news_id"] == second["news_id"]].iloc[0]
        raise InputError(
            f"{second['place']}: news {second['news_id']} has another title at {first['place']}. "
            "If these are of MIND, do not mix its sizes: each numbers its news differently"
        )
    return news.reset_index(drop=True)


def read_impressions(path: Path, labelled: bool = True) -> Iterator[tuple[Lines, pa.Table]]:
    """Chunks of behaviors.tsv with ids still as text, and `clicked` if labels are asked for."""
    empty = True
    for lines, fields in _records(path, BEHAVIOR_COLUMNS):
        impression, user, time, history, candidates = (
            pc.ascii_trim(field, ' \t\r\v\f"') for field in fields
        )
        lines.require_all(pc.not_equal(user, ""), "the user id is empty")
        shown = _split(candidates)
        lines.require_all(pc.greater(shown.value_lengths(), 0), "the impression has no candidates")
        items = shown.flatten()
        clicked = np.asarray(pc.ends_with(items, "-1"))
        has_label = clicked | np.asarray(pc.ends_with(items, "-0"))
        if labelled and not has_label.all():
            item = int(has_label.argmin())
            raise lines.fault(
                pc.list_parent_indices(shown)[item].as_py(),
                f"candidate {items[item].as_py()!r} lacks a label of -0 or -1; unlabelled "
                "impressions cannot be trained on or scored",
            )
        if has_label.all():
            items = pc.binary_slice(items.view(pa.binary()), 0, -2).view(pa.string())
        columns = {"impression_id": impression, "user_id": user, "time": time}
        columns["history"] = _split(history)
        columns["candidates"] = pa.ListArray.from_arrays(shown.offsets, items)
        if labelled:
            columns["clicked"] = pa.ListArray.from_arrays(shown.offsets, clicked)
        empty = False
        yield lines, pa.table(columns)
    if empty:
        raise InputError(f"{path}: holds no impressions")


def numbered_impressions(path: Path, news_ids: pd.Index, labelled: bool) -> Iterator[pa.Table]:
    """Chunks of behaviors.tsv with news as their rows in `news_ids`, and times parsed."""
    for lines, chunk in read_impressions(path, labelled):
        columns = dict(zip(chunk.column_names, chunk.columns, strict=True))
        history = news_numbers(lines, chunk["history"], news_ids)
        columns["history"] = history.last(HISTORY_CLICKS).to_arrow()
        earlier = history.first((history.lengths - HISTORY_CLICKS).clip(0))
        columns["earlier_history"] = earlier.to_arrow()
        columns["candidates"] = news_numbers(lines, chunk["candidates"], news_ids).to_arrow()
        columns["time"] = parse_times(lines, chunk["time"])
        yield pa.table(columns)


def _split(text: pa.Array) -> pa.Array:
    lists = pc.ascii_split_whitespace(text)
    blank = np.asarray(pc.equal(pc.binary_length(text), 0))  # splits into one empty item
    if not blank.any():
        return lists
    items = lists.flatten()
    offsets = np.asarray(lists.offsets) - np.concatenate([[0], blank.cumsum()]).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, items.filter(pc.not_equal(items, "")))


def news_numbers(
    lines: Rows, ids: pa.ChunkedArray, known: pd.Index, source: str = "news.tsv"
) -> Ragged:
    """Lists of news ids as their rows in `known`."""
    lists = ids.combine_chunks()
    encoded = lists.flatten().dictionary_encode()
    rows = known.get_indexer(encoded.dictionary.to_pandas()).astype(np.int32)
    numbers = Ragged(rows[np.asarray(encoded.indices)], np.asarray(lists.value_lengths()))
    if (unknown := numbers.values < 0).any():
        item = int(unknown.argmax())
        raise lines.fault(numbers.owners[item], f"news {encoded[item].as_py()} is not in {source}")
    return numbers


def has_year_last(behaviors: Path) -> bool:
    """Whether it is a behaviors.tsv with dates such as 11/9/2019."""
    return (
        behaviors.suffix == ".tsv"
        and "/" in next(read_impressions(behaviors))[1]["time"][0].as_py()
    )


def parse_times(lines: Lines, text: pa.ChunkedArray) -> pa.ChunkedArray:
    times = pc.coalesce(
        *(pc.strptime(text, form, "s", error_is_null=True) for form in TIME_FORMATS)
    )
    lines.require_all(
        times.is_valid(),
        lambda row: f"the time {text[row].as_py()!r} is not like 11/9/2019 1:05:58 PM",
    )
    return times
