"""A property of news that recommendations can lean on, such as sentiment or topic."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

CLASSES = ("very negative", "negative", "neutral", "positive", "very positive")
FIFTHS = ("lowest", "low", "middle", "high", "highest")


@dataclass(frozen=True)
class Attribute:
    """A value for each news: a float or, with `levels`, its place among them.

    An unknown value is NaN or -1.
    """

    name: str
    values: np.ndarray
    levels: tuple[str, ...] = ()

    @classmethod
    def of_labels(cls, name: str, labels: pd.Series) -> Attribute:
        """An empty label is an unknown one."""
        codes, levels = pd.factorize(labels.mask(labels == ""), sort=True)
        return cls(name, codes, tuple(levels))

    def bias(self, news: np.ndarray) -> float:
        """The mean of these news, repeats included, minus that of all."""
        return float(self.values[news].mean() - self.values.mean())

    def classes(self, among: int | None = None) -> Attribute:
        """Its levels, sentiment's five classes from the paper, or another number's fifths.

        With `among`, the fifths are those of that many first news.
        """
        values = self.values
        if self.levels or values.dtype.kind == "i":
            return self
        if self.name == "sentiment":  # a score on a boundary goes further from neutral
            passed = [values > -0.6, values > -0.2, values >= 0.2, values >= 0.6]
            return Attribute(self.name, np.sum(passed, axis=0) - np.isnan(values), CLASSES)
        rising = pd.Series(values[:among]).dropna().sort_values()
        ranks = rising.rank(method="dense")
        if ranks.max() > len(FIFTHS):  # by their middle rank, so that equal values stay together
            ranks = np.ceil(len(FIFTHS) * rising.rank(pct=True))
        fifths = ranks.to_numpy(int).take(rising.searchsorted(values), mode="clip")
        return Attribute(self.name, np.where(np.isnan(values), 0, fifths) - 1, FIFTHS)


def topics_of(news: pd.DataFrame) -> Attribute:
    """The subcategories, as in the paper; or the categories of news that have no subcategories."""
    labels = news.reindex(columns=["subcategory", "category"]).astype("str").fillna("")
    has_subcategories = (labels["subcategory"] != "").any()
    return Attribute.of_labels("topic", labels["subcategory" if has_subcategories else "category"])
