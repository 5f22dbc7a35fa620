"""A log of a few rows, and the impressions that it is prepared into."""

from pathlib import Path

import pandas as pd

from helpers import with_ids
from slantlab.pipeline.stages import log as stages
from slantlab.pipeline.stages.prepare import prepare_news

NEWS = pd.DataFrame({"news_id": [*"abcdefg"], "title": "A title"})
LOG = """user_id,news_id,time,clicked
ann,a,2024-03-13 09:00:00,1
ann,b,2024-03-13 09:00:00,0
bob,a,2024-03-13 10:00:00,0
bob,c,2024-03-13 10:00:00,1
ann,d,2024-03-14 08:00:00,1
ann,c,2024-03-14 08:00:00,0
ann,e,2024-03-15 08:00:00,1
ann,f,2024-03-15 08:00:00,0
"""


def prepare(log, news=NEWS, histories=None, test_from="2024-03-15", encoding="utf-8"):
    """Each split's impressions with their real ids."""
    news.to_csv("news.csv", index=False)
    if isinstance(log, str):
        Path("log.csv").write_bytes(log.encode(encoding))
    if histories:
        Path("histories.csv").write_text(histories)
    names, splits = Path("names"), [Path("train"), Path("test")]
    prepare_news([Path("news.csv")], Path("news"), names, "table", "utf-8")
    file, given = (
        Path("log.csv") if isinstance(log, str) else log,
        histories and Path("histories.csv"),
    )
    stages.prepare_log_table(file, Path("news"), *splits, Path("facts"), test_from, encoding, given)
    return [with_ids(split, Path("news")) for split in splits]
