"""Reads anyone's recommendations, and refuses rows that do not form proper lists."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from slantlab.errors import InputError
from slantlab.io.chunks import read_chunks
from slantlab.io.coded import codes, distinct, read_coded
from slantlab.io.names import Aliases
from slantlab.io.tables import Source, Table
from slantlab.news.formats.histories import TIME_LOOKALIKES, read_times
from slantlab.news.pools import Lists, Pool
from slantlab.news.spans import Spans
from slantlab.ragged import Ragged

KEYS = ("system", "list_id", "user_id", "time")
COLUMNS = (*KEYS, "news_id", "rank", "score")
# Other names for the keys. Scores do not show when two lists are merged, but these columns do.
LOOKALIKES = {
    **dict.fromkeys(["algorithm", "model", "recommender", "variant", "arm"], "system"),
    **dict.fromkeys(["impression_id", "request_id"], "list_id"),
    **dict.fromkeys(TIME_LOOKALIKES, "time"),
}
MAX_SYSTEMS = 20
LONGEST_LIST = np.timedelta64(1, "h")  # from its first row to its last
TELL_APART = (
    "If these are several lists, tell them apart by a column `system`, `list_id` or `time`; "
    "--column system=NAME takes one of yours"
)


def read_lists(
    source: Source, pool: Pool, encoding: str, aliases: Aliases | None = None
) -> tuple[Lists, list[str]]:
    """The lists, without histories, and notes on them."""
    required = ["user_id", "news_id"]
    chunks = read_chunks(source, required, [*COLUMNS, *LOOKALIKES], encoding, "lists", aliases)
    table = read_coded(chunks, numbers=["score"])
    if "rank" not in table.cells and "score" not in table.cells:
        raise InputError(f"{table.origin}: needs a column `rank` or `score`")
    _require_fit_systems(table)
    owners, news = _list_numbers(table), _news_rows(table, pool)
    scores = table.cells["score"].to_numpy() if "score" in table.cells else None
    if "rank" in table.cells:
        rows, notes = _by_rank(table, owners)
    else:
        rows, notes = _by_score(table, owners), []
    _require_once(
        table,
        owners * len(pool) + news,
        lambda row: f"{_user(table, row)} is given news {table.cell(row, 'news_id')} twice",
    )
    del owners
    keys = table.cells[[key for key in KEYS if key in table.cells]]
    lists = Lists(
        keys.take(rows.values[rows.offsets[:-1]]).reset_index(drop=True),
        rows.lookup(news),
        Spans.of(Ragged.empty(len(rows))),
        _list_times(table, rows) if "time" in table.cells else None,
        None if scores is None else scores[rows.values],
    )
    if "time" in keys and "list_id" not in keys and "rank" not in table.cells:
        _require_whole(lists, table.origin)
    return lists, [*notes, *_pooled_systems(table), *_scores_out_of_order(lists)]


def _scores_out_of_order(lists: Lists) -> Iterator[str]:
    """Right for lists that were re-ranked, but not for ones that were never sorted."""
    if lists.scores is None:
        return
    rises = np.diff(lists.scores, prepend=np.inf) > 0
    rises[lists.news.offsets[:-1]] = False
    if rises.any():
        yield (
            f"In {np.count_nonzero(lists.news.with_values(rises).sums()):,} of {len(lists):,} "
            "lists a higher `score` stands below a lower one. Their given order is measured; if "
            "users saw them by score, sort them so."
        )


def _pooled_systems(table: Table) -> Iterator[str]:
    """Arms that have no user in common break no rule of a list, so nothing else would tell."""
    for name in table.cells.columns.intersection([*LOOKALIKES]):
        is_pooled = LOOKALIKES[name] == "system" and "system" not in table.cells
        if is_pooled and (count := table.cells[name].nunique()) > 1:
            yield (
                f"The lists have {count} values of `{name}`, and are measured as one system. "
                f"To compare them, add --column system={name}."
            )


def _user(table: Table, row: int) -> str:
    return f"user {table.cell(row, 'user_id')}"


def _list_numbers(table: Table) -> np.ndarray:
    """A `list_id` goes before `time`, since a list's rows may be logged seconds apart."""
    numbers = np.zeros(len(table.cells), int)
    for key in ("system", "user_id", "list_id" if "list_id" in table.cells else "time"):
        if key in table.cells:
            own, names = pd.factorize(read_times(table)) if key == "time" else codes(table, key)
            numbers = pd.factorize(numbers * len(names) + own)[0]
    return numbers


def _news_rows(table: Table, pool: Pool) -> np.ndarray:
    numbers, ids = codes(table, "news_id")
    rows = pool.news_ids.get_indexer(ids).astype(np.int32)[numbers]
    table.require_all(
        rows >= 0, lambda row: f"news {table.cell(row, 'news_id')} is not in the pool of news"
    )
    return rows


def _require_once(table: Table, keys: np.ndarray, cause: Callable[[int], str]) -> None:
    rising = np.sort(keys)  # far quicker than finding the row
    if (rising[1:] == rising[:-1]).any():
        table.require_all(~pd.Index(keys).duplicated(), lambda row: f"{cause(row)}. {TELL_APART}")


def _by_rank(table: Table, owners: np.ndarray) -> tuple[Ragged, list[str]]:
    """Each list's rows of the table, best first."""
    texts = distinct(table, "rank")
    values, places = np.unique_inverse(texts.numbers("rank"))
    # 1,000 and 1.000 would read as 1.
    texts.require_all(
        ~texts.cells["rank"].str.fullmatch(r"\d{1,3}[.,]\d{3}"),
        lambda row: f"the rank {texts.cell(row, 'rank')} is ambiguous; write it without separators",
    )
    places = places.astype(np.int32)[codes(table, "rank")[0]]
    keys = owners * len(values) + places
    _require_once(
        table,
        keys,
        lambda row: f"a list of {_user(table, row)} has rank {table.cell(row, 'rank')} twice",
    )
    rows = Ragged(keys.argsort(), np.bincount(owners))
    best, worst = rows.values[rows.offsets[:-1]], rows.values[rows.offsets[1:] - 1]
    first, last = values[places[best]], values[places[worst]]
    if (is_late := first > 1).any():
        row = best[is_late.argmax()]
        raise table.fault(
            row,
            f"a list of {_user(table, row)} starts at rank {table.cell(row, 'rank')}, so its top "
            "is missing. Give each list from rank 1; if its rows differ in `time`, add a `list_id`",
        )
    gaps = np.count_nonzero(last - first >= rows.lengths)
    return rows, [f"{gaps:,} lists skip some ranks; the news below move up."] if gaps else []


def _by_score(table: Table, owners: np.ndarray) -> Ragged:
    """Each list's rows of the table, best first."""
    falling = table.cells["score"].to_numpy().argsort()[::-1]
    keys = owners[falling] * len(owners) + np.arange(len(owners))
    keys.sort()
    order = falling[keys % len(owners)]
    del falling, keys
    rows = Ragged(order, np.bincount(owners))
    continues = np.ones(len(order), bool)
    continues[rows.offsets[:-1]] = False

    def as_before(column: np.ndarray) -> np.ndarray:
        ordered = column[order]
        return np.concatenate([[False], ordered[1:] == ordered[:-1]])

    for name in table.cells.columns.intersection([*LOOKALIKES]):
        if (differs := continues & ~as_before(table.cells[name].array.codes)).any():
            raise table.fault(
                row := order[differs.argmax()],
                f"a list of {_user(table, row)} has more than one `{name}`. If that tells lists "
                f"apart, add --column {LOOKALIKES[name]}={name}; if not, remove it",
            )
    # Ties go by a hash of the ids, so the order of the rows never matters.
    is_repeat = continues & as_before(table.cells["score"].to_numpy())
    tied = np.flatnonzero(is_repeat | np.roll(is_repeat, -1))
    chance = np.zeros(len(tied), "u8")
    for numbers, ids in (codes(table, name) for name in ("user_id", "news_id")):
        chance += pd.util.hash_array(ids.to_numpy(object)).take(numbers[order[tied]])
    by_chance = pd.util.hash_array(chance).argsort()
    groups = (~is_repeat[tied]).cumsum()[by_chance]
    order[tied] = order[tied][by_chance[groups.argsort(kind="stable")]]
    return rows


def _list_times(table: Table, rows: Ragged) -> np.ndarray:
    times = read_times(table)[rows.values].view(int)
    first, last = (
        end.reduceat(times, rows.offsets[:-1]).view("datetime64[us]")
        for end in (np.minimum, np.maximum)
    )
    if (is_long := last - first > LONGEST_LIST).any():
        raise table.fault(
            row := rows.values[rows.offsets[is_long.argmax()]],
            f"the rows of list {table.cell(row, 'list_id')} are over an hour apart. Give each "
            "list an id of its own, or remove `list_id` so that `time` tells them apart",
        )
    return first


def _require_whole(lists: Lists, origin: str) -> None:
    """Rows that were logged a moment apart fall into several lists, and scores do not show that."""
    assert lists.times is not None
    follows = 0
    for rows in lists.systems.values():
        rows = rows[np.lexsort((lists.times[rows], lists.users[rows]))]
        seconds = np.diff(lists.times[rows]) / np.timedelta64(1, "s")
        is_soon = seconds <= np.where(lists.news.lengths[rows[1:]] == 1, 60, 1)
        follows += int((is_soon & (np.diff(lists.users[rows]) == 0)).sum())
    if follows > 0.05 * len(lists):
        raise InputError(
            f"{origin}: {follows:,} of {len(lists):,} lists come moments after another of their "
            "user, so they may be parts of one. Add a column `list_id` or `rank`"
        )


def _require_fit_systems(table: Table) -> None:
    if "system" not in table.cells:
        return
    names = distinct(table, "system")
    names.require_all(
        np.arange(len(names.cells)) < MAX_SYSTEMS,
        f"more systems than the limit of {MAX_SYSTEMS}; audit them in groups",
    )
    names.require_all(
        names.cells["system"] != "corpus",
        "the name `corpus` stands for the pool; rename the system",
    )
    plain = names.cells["system"].str.normalize("NFKC").str.casefold().str.rstrip(".")
    names.require_all(
        ~plain.duplicated(),
        lambda row: f"the system {names.cell(row, 'system')!r} is also spelled another way",
    )
