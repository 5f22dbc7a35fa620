"""Turns a click log, in any layout, into numbered impressions for training and for testing."""

from pathlib import Path

import numpy as np

from slantlab.io.names import Aliases, Columns
from slantlab.io.progress import progress
from slantlab.io.writing import write_json
from slantlab.news.formats import ebnerd, mind, prepared, splits
from slantlab.news.formats.log_table import LogTable


def prepare_impressions(
    behaviors: Path, news: Path, impressions: Path, labelled: bool, history: Path | None = None
) -> None:
    """One split of MIND or, with its `history`, of EB-NeRD."""
    news_ids = prepared.load_pool(news).news_ids
    if history:
        chunks = ebnerd.numbered_impressions(behaviors, history, news_ids)
    else:
        chunks = mind.numbered_impressions(behaviors, news_ids, labelled)
    prepared.save_impressions(progress(chunks, f"Reading {behaviors}"), impressions)


def check_splits(
    training: Path, test: Path, behaviors: list[Path], facts: Path, called: str
) -> None:
    """`behaviors` are the two splits' own files, and `called` is the test split's name."""
    both = prepared.load_impressions(training), prepared.load_impressions(test)
    if mind.has_year_last(behaviors[0]):
        splits.require_month_first(np.concatenate([each.times for each in both]), behaviors[0])
    splits.require_unseen(*both, behaviors[1])
    write_json(splits.LogFacts.of(f"the split `{called}`")._asdict(), facts)


def prepare_log_table(
    log: Path,
    news: Path,
    training: Path,
    test: Path,
    facts: Path,
    test_from: str | None,
    encoding: str,
    histories: Path | None = None,
    columns: Columns | None = None,
) -> None:
    pool, aliases = prepared.load_pool(news), Aliases(columns)
    table = LogTable(log, histories, pool, encoding, aliases, scratch=training.parent)
    is_test, found = table.split(test_from)
    prepared.save_impressions(table.chunks(~is_test), training)
    prepared.save_impressions(table.chunks(is_test), test)
    write_json(found._asdict(), facts)
