"""Counts displays and clicks over time, for the live pool and for `popular` and `hybrid`."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from slantlab.news.activity import COLUMNS, tally
from slantlab.news.formats import prepared


def count_activity(impressions: list[Path], facts: Path, activity: Path) -> None:
    """A log without times has none."""
    non_clicks, parts = json.loads(facts.read_bytes())["non_clicks"], []
    for split in map(prepared.load_impressions, impressions):
        if not np.isnat(split.times).all():
            parts.append(tally(split.times, split.candidates, split.clicked, non_clicks))
    table = pd.concat(parts) if parts else pd.DataFrame(columns=COLUMNS, dtype=np.int32)
    table.groupby(["tick", "news"], as_index=False).sum().to_parquet(activity, index=False)
