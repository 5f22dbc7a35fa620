"""Times as logs write them."""

import pandas as pd
import pytest

from slantlab.io.tables import Table
from slantlab.io.times import parse_times


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (["1700000000", "1700000060.5"], ["2023-11-14 22:13:20", "2023-11-14 22:14:20.5"]),
        (["1700000000000"], ["2023-11-14 22:13:20"]),
        (["2024-03-01T01:00:00+02:00"], ["2024-02-29 23:00"]),
        (["01/02/2024 12:30 AM", "13/02/2024 12:30 pm"], ["2024-02-01 00:30", "2024-02-13 12:30"]),
        (["01/02/2024", "01/13/2024"], ["2024-01-02", "2024-01-13"]),
        (["20191109", "20191109130558"], ["2019-11-09", "2019-11-09 13:05:58"]),
        (["2019110913", "2019111000"], ["2019-11-09 13:00", "2019-11-10"]),
        (["201911091305"], ["2019-11-09 13:05"]),
        (["2019110913", "2019119999"], ["2033-12-25 08:08:33", "2033-12-25 10:39:59"]),
        (["01.02.2024 17:05"], ["2024-02-01 17:05"]),
    ],
)
def test_times(text, expected):
    times = parse_times(Table("log", pd.DataFrame(index=range(len(text)))), pd.Series(text))
    assert [*map(pd.Timestamp, times)] == [*map(pd.Timestamp, expected)]
