"""Reads users' own news and their scores: as tables, or as MIND's files."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from slantlab.errors import InputError
from slantlab.io.chunks import column_names, read_chunks
from slantlab.io.files import open_bytes
from slantlab.io.names import Aliases, Columns
from slantlab.io.signatures import WORKBOOKS
from slantlab.io.tables import Source, Table, read_table
from slantlab.io.times import parse_times
from slantlab.news.formats import ebnerd, mind
from slantlab.news.formats.clicked import only_clicks
from slantlab.news.numbering import by_hash
from slantlab.news.pools import Pool

SIGNS = {"negative": -1, "neutral": 0, "positive": 1}


class Placed(Table):
    """News from several files, whose column `place` says where each is from."""

    def place(self, row: int) -> str:
        return self.cell(row, "place")


def news_sources(sources: Sequence[Source]) -> list[Source]:
    """A folder stands for every news.tsv in it, or for its articles.parquet."""
    found: list[Source] = []
    for source in sources:
        if not (isinstance(source, Path) and source.is_dir()):
            found.append(source)
        elif files := sorted([*source.rglob("news.tsv"), *source.glob("articles.parquet")]):
            found += files
        else:
            raise InputError(f"{source}: holds no news.tsv")
    return found


def is_mind(path: Path, columns: int, encoding: str, aliases: Aliases) -> bool:
    """A table names `news_id` in its header. MIND's files have none, or one without that."""
    with open_bytes(path) as (stream, name):
        first = stream.read(2**16).lstrip().partition(b"\n")[0]
    is_tabbed = not name.endswith(WORKBOOKS) and first.count(b"\t") >= columns - 1
    return is_tabbed and not column_names(path, "news_id", encoding, aliases)


def is_mind_news(path: Path, encoding: str, aliases: Aliases) -> bool:
    is_wide_enough = is_mind(path, len(mind.NEWS_COLUMNS), encoding, aliases)
    return is_wide_enough and mind.has_entity_columns(path)


def read_news(
    sources: Sequence[Source],
    required: Sequence[str],
    optional: Sequence[str],
    encoding: str,
    aliases: Aliases | None = None,
) -> pd.DataFrame:
    """Each news once: its `news_id`, the columns asked for, and the `place` that it is from."""
    parts, aliases = [], aliases or Aliases()
    for source in news_sources(sources):
        if isinstance(source, Path) and is_mind_news(source, encoding, aliases):
            parts.append(mind.read_news([source]))
            continue
        if isinstance(source, Path) and ebnerd.is_articles(source):
            parts.append(ebnerd.read_articles(source, [*required, *optional]))
            continue
        table = read_table(
            source, ["news_id", *required], optional, encoding, called="news", aliases=aliases
        )
        _require_only_news(table)
        part = table.cells.assign(news_id=table.text("news_id"), place=table.places)
        for name in {"title", "abstract"} & set(part):
            part[name] = part[name].str.normalize("NFC")  # an accent joins its letter
        if "sentiment" in part:
            part = part.assign(**parse_sentiments(table))
        parts.append(mind.blank_missing(part))
    news = pd.concat(parts, ignore_index=True)
    if "sentiment" in news and news["sentiment"].isna().any():
        raise InputError("only some of the pool's files have `sentiment`; scales must not mix")
    repeated = news[news["news_id"].duplicated(keep=False)]
    for name in news.columns.intersection(["sentiment", "published", "expires"]):
        if (clash := repeated.groupby("news_id")[name].transform("nunique") > 1).any():
            second = repeated[clash].iloc[-1]
            raise InputError(f"{second['place']}: news {second['news_id']} has two `{name}` values")
    if "title" not in news:
        return news.drop_duplicates("news_id", ignore_index=True)
    return mind.distinct_news(news)


def _require_only_news(table: Table) -> None:
    ids, others = table.cells["news_id"], table.cells.drop(columns="news_id")
    is_total = ids.str.fullmatch(r"(?i)(grand )?(total|sum|average|mean):?")
    table.require_all(~is_total, "a row of totals would count as a news; remove it")
    is_note = ids.str.contains(" ") & (others == "").all(axis=1)
    if not is_note.all():
        table.require_all(~is_note, "a note in the first column would count as a news; remove it")


def parse_sentiments(table: Table) -> dict[str, np.ndarray | bool]:
    """Words leave no doubt about their scale."""
    if (signs := table.cells["sentiment"].str.lower().map(SIGNS)).notna().all():
        return {"sentiment": signs.to_numpy(float), "sentiment_is_signed": True}
    try:
        return {"sentiment": table.numbers("sentiment")}
    except InputError as error:
        raise InputError(f"{error}. Give all as numbers, or all as {', '.join(SIGNS)}") from None


def read_corpus(
    files: list[Path], layout: str, wanted: Sequence[str], encoding: str, columns: Columns | None
) -> pd.DataFrame:
    """A study's news, in the prepared data's order, with the `wanted` columns that they have."""
    news = (
        mind.read_news(files)
        if layout == "mind"
        else read_news(files, ["title"], wanted, encoding, Aliases(columns))
    )
    return news.iloc[by_hash(news["news_id"])].reset_index(drop=True)


def news_rows(table: Table, pool: Pool) -> np.ndarray:
    codes, ids = pd.factorize(table.text("news_id"))
    rows = pool.news_ids.get_indexer(ids)[codes]
    table.require_all(
        rows >= 0, lambda row: f"news {table.cell(row, 'news_id')} is not in the pool of news"
    )
    return rows


def read_clicks(
    path: Path, users: pd.Index, pool: Pool, encoding: str, aliases: Aliases
) -> pd.DataFrame:
    """In the table's order: `user` and `news` as rows (-1 for a stranger), and any `time`."""
    chunks = read_chunks(
        path, ["user_id", "news_id"], ["time", "clicked"], encoding, aliases=aliases
    )
    parts = [
        chunk.cells.drop(columns=["user_id", "news_id"]).assign(
            user=users.get_indexer(chunk.text("user_id")),
            news=news_rows(chunk, pool).astype(np.int32),
        )
        for chunk in map(only_clicks, chunks)
    ]
    table = Table(str(path), pd.concat(parts))
    if "time" not in table.cells:
        return table.cells
    return table.cells.assign(time=parse_times(table, table.text("time")))


def read_scores(path: Path, news_ids: pd.Index, all_of_them: bool = True) -> pd.DataFrame:
    """A scorer's `news_id sentiment`, put in the order of these news."""
    table = read_table(path, ["news_id", "sentiment"])
    given = pd.DataFrame({**parse_sentiments(table), "place": table.places}).set_axis(
        table.text("news_id")
    )
    table.require_all(
        given["sentiment"] == given["sentiment"].groupby(level=0).transform("first"),
        lambda row: f"news {given.index[row]} already has another sentiment",
    )
    aligned = given[~given.index.duplicated()].reindex(news_ids)
    if all_of_them and len(missing := aligned.index[aligned["sentiment"].isna()]):
        raise InputError(
            f"{path}: lacks {len(missing):,} of the corpus's news, such as {missing[0]}"
        )
    return aligned
