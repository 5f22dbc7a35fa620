"""Top lists for many users at once, from files."""

from collections.abc import Sequence

import pandas as pd

from slantlab.errors import InputError
from slantlab.io.tables import Source
from slantlab.news.formats.histories import read_histories
from slantlab.news.formats.tables import read_news
from slantlab.news.models.model import Model
from slantlab.news.numbering import by_hash
from slantlab.news.pools import Lists, Pool
from slantlab.news.spans import Spans
from slantlab.ragged import Ragged


def recommend_all(
    model: Model, news: Sequence[Source], histories: Source, k: int, encoding: str
) -> pd.DataFrame:
    """`user_id news_id rank score`: the best k of all the news, for each user of the histories."""
    table = read_news(news, model.columns, [], encoding)
    pool = Pool(pd.Index(table["news_id"]))
    read = read_histories(histories, pool, encoding)
    read.require_named_times("Rename it to `time`")
    if len(read.outside):
        stranger = read.outside.iloc[0]
        raise InputError(f"{stranger['place']}: news {stranger['news_id']} is not among the news")
    best, scores = model.rank(table, by_hash(table["news_id"]), read.users, read.news, k)
    lists = Lists(
        pd.DataFrame({"user_id": read.users}), Ragged.of_matrix(best), Spans.of(read.news)
    )
    return lists.to_table(pool).assign(score=scores.ravel())
