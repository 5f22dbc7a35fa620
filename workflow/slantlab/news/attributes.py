"""A property of news that recommendations can lean on, such as sentiment or topic."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

CLASSES = ("very negative", "negative", "neutral", "positive", "very positive")


@dataclass(frozen=True)
class Attribute:
    """A value for each news: a number or, with `levels`, its place among them (-1 if unknown)."""

    name: str
    values: np.ndarray
    levels: tuple[str, ...] = ()

    @classmethod
    def of_labels(cls, name: str, labels: pd.Series) -> "Attribute":
        """An empty label is an unknown one."""
        codes, levels = pd.factorize(labels.mask(labels == ""), sort=True)
        return cls(name, codes, tuple(levels))

    def bias(self, news: np.ndarray) -> float:
        """The mean of these news, repeats included, minus that of all."""
        return float(self.values[news].mean() - self.values.mean())

    def classes(self) -> "Attribute":
        """Its levels, or else the paper's five classes of a number from -1 to 1.

        A number on a boundary goes to the class further from neutral.
        """
        if self.levels:
            return self
        passed = [self.values > -0.6, self.values > -0.2, self.values >= 0.2, self.values >= 0.6]
        return Attribute(self.name, np.sum(passed, axis=0), CLASSES)
