"""An attribute in the log itself: in the corpus, in what was shown, and in what was clicked."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from slantlab.news.attributes import Attribute
from slantlab.news.data import Impressions
from slantlab.ragged import Ragged, even_blocks
from slantlab.stats import around, welch_from_moments

BLOCK = 100_000


def class_table(
    impressions: Impressions, attribute: Attribute, non_clicks: bool = True
) -> pd.DataFrame:
    """Shares and click rates. `excess` is over the next class's rate, by the paper's t-test.

    A log without `non_clicks` of its own has no rates.
    """
    levelled = attribute.classes()
    classes, names = levelled.values.astype(np.int8), levelled.levels
    shown = classes[impressions.candidates.values]
    counted = {"news": classes, "shown": shown, "clicks": shown[impressions.clicked.values]}
    table = pd.DataFrame({"class": names})
    for name, values in counted.items():
        table[name] = [np.count_nonzero(values == number) for number in range(len(names))]
    table["shown"] = table["shown"] if non_clicks else np.nan
    rate, count = table["clicks"] / table["shown"], table["shown"]
    variance = rate * (1 - rate) * count / (count - 1)
    intervals = pd.DataFrame(map(around, rate, np.sqrt(variance / count), count - 1, strict=True))
    pairs = (slice(first, first + 2) for first in range(len(names) - 1))
    tests = pd.DataFrame(welch_from_moments(rate[p], variance[p], count[p]) for p in pairs)
    tests.columns = ["excess", "excess_low", "excess_high", "p_value"]
    return table.assign(share=table["news"] / len(classes), click_rate=rate).join(
        [intervals, tests]
    )


def stage_table(
    impressions: Impressions,
    attribute: Attribute,
    non_clicks: bool = True,
    histories: Sequence[Ragged] = (),
) -> pd.DataFrame:
    """`change` is from the stage before. Intervals treat users as independent, not their clicks.

    `histories` are further news of each impression, which count as both displayed and clicked.
    """
    users, _ = pd.factorize(impressions.user_ids)
    values, column = attribute.values, f"mean_{attribute.name}"
    rows = [{"stage": "corpus", column: values.mean()}]
    before = np.zeros(users.max() + 1)
    stages = {"displayed": impressions.candidates} if non_clicks else {}
    stages["clicked"] = impressions.candidates.filter(impressions.clicked.values)
    for stage, news in stages.items():
        sums = np.bincount(users, sum(_sums(part, values) for part in (news, *histories)))
        counts = np.bincount(users, sum(part.lengths for part in (news, *histories)))
        mean = sums.sum() / counts.sum()
        # How far each user moves the mean. The norm of these is its standard error.
        influence = (sums - mean * counts) / counts.sum()
        change = mean - rows[-1][column]
        changed = around(change, float(np.linalg.norm(influence - before)), len(sums) - 1)
        rows.append(
            {"stage": stage, column: mean}
            | around(mean, float(np.linalg.norm(influence)), len(sums) - 1)
            | {"change": change, "change_low": changed["low"], "change_high": changed["high"]}
        )
        before = influence
    return pd.DataFrame(rows)


def _sums(news: Ragged, values: np.ndarray) -> np.ndarray:
    blocks = map(news.take, even_blocks(len(news), BLOCK))
    return np.concatenate([block.lookup(values).sums() for block in blocks])
