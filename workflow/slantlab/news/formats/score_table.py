"""Lines a table of raw scores up with the impressions that they are for."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from slantlab.io.chunks import has_column, read_chunks
from slantlab.io.coded import codes, distinct, read_coded
from slantlab.io.tables import Source, Table
from slantlab.news.formats.clicked import parse_clicked, require_one_row_each
from slantlab.news.formats.mind import read_impressions
from slantlab.ragged import Ragged


class Predicted(NamedTuple):
    """Some impressions' users, and a score for each of `clicked.values`."""

    users: pd.Series
    scores: np.ndarray
    clicked: Ragged


class ScoreTable:
    """`impression_id news_id score`, in any order."""

    def __init__(self, source: Source) -> None:
        columns = ["impression_id", "news_id", "score"]
        self.table = read_coded(read_chunks(source, columns, called="prediction"), ["score"])
        impressions, self.impression_ids = codes(self.table, "impression_id")
        news, self.news_ids = codes(self.table, "news_id")
        keys = impressions.astype(int) * len(self.news_ids) + news
        self.order = keys.argsort()
        self.keys, self.scores = keys[self.order], self.table.cells["score"].to_numpy()[self.order]
        # MIND shows a few news twice in one impression, so an equal score may repeat.
        repeats = np.flatnonzero(self.keys[1:] == self.keys[:-1]) + 1
        if len(clashes := repeats[self.scores[repeats] != self.scores[repeats - 1]]):
            raise self.table.fault(self.order[clashes[0]], "this candidate has another score too")
        self.is_used = np.zeros(len(keys), bool)
        self.is_used[repeats] = True

    def match(self, behaviors: Source) -> Iterator[Predicted]:
        """Every candidate must have a score, and every score a candidate."""
        is_table = isinstance(behaviors, pd.DataFrame) or has_column(behaviors, "news_id")
        yield from self._of_table(behaviors) if is_table else self._of_mind(Path(behaviors))
        if not self.is_used.all():
            row = self.order[~self.is_used].min()
            impression, news = (self.table.cell(row, name) for name in ("impression_id", "news_id"))
            raise self.table.fault(row, f"no impression {impression} has the candidate {news}")

    def _of_mind(self, behaviors: Path) -> Iterator[Predicted]:
        for lines, chunk in read_impressions(behaviors):
            clicked = Ragged.from_arrow(chunk["clicked"])
            news = chunk["candidates"].combine_chunks().flatten().dictionary_encode().to_pandas()
            ids = pd.Categorical(chunk["impression_id"].to_pandas()).repeat(clicked.lengths)
            cells = pd.DataFrame({"impression_id": ids, "news_id": news})
            shown = Table(str(behaviors), cells.set_axis(lines.numbers.repeat(clicked.lengths)))
            yield Predicted(chunk["user_id"].to_pandas(), self._look_up(shown), clicked)

    def _of_table(self, behaviors: Source) -> Iterator[Predicted]:
        columns = ["impression_id", "user_id", "news_id", "clicked"]
        shown = read_coded(read_chunks(behaviors, columns, called="behaviors"))
        impressions, users = codes(shown, "impression_id")[0], codes(shown, "user_id")[0]
        rows = Ragged(impressions.argsort(kind="stable"), np.bincount(impressions))
        first = users[rows.values.take(rows.offsets[:-1])]
        shown.require_all(users == first[impressions], "this impression has another user too")
        clicked = parse_clicked(distinct(shown, "clicked"))[codes(shown, "clicked")[0]]
        news = rows.lookup(codes(shown, "news_id")[0])
        require_one_row_each(shown.origin, news, rows.lookup(clicked))
        yield Predicted(pd.Series(first), self._look_up(shown)[rows.values], rows.lookup(clicked))

    def _look_up(self, shown: Table) -> np.ndarray:
        impressions, news = (
            ids.get_indexer(own)[numbers]
            for ids, (numbers, own) in (
                (self.impression_ids, codes(shown, "impression_id")),
                (self.news_ids, codes(shown, "news_id")),
            )
        )
        keys = impressions * len(self.news_ids) + news
        found = self.keys.searchsorted(keys).clip(max=len(self.keys) - 1)
        shown.require_all(
            (self.keys[found] == keys) & (news >= 0),
            lambda row: (
                f"{self.table.origin} has no score for news {shown.cell(row, 'news_id')} in "
                f"impression {shown.cell(row, 'impression_id')}"
            ),
        )
        self.is_used[found] = True
        return self.scores[found]
