"""Names the recommenders and objectives without importing them, so that none depends on another."""

import pkgutil
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from slantlab.io.settings import Strict
from slantlab.news.models.settings import (
    AdversarialSettings,
    ObjectiveSettings,
    Size,
    StabilisedSettings,
)

# What a recommender can read beside titles. `graph` is there only if the config has triples.
READABLE = ("abstract", "category", "subcategory", "entities", "graph", "users")


@dataclass(frozen=True)
class Entry:
    """A class under `news/models/`, its settings, and for a recommender what it reads."""

    path: str
    settings: type[Strict] = Size
    reads: tuple[str, ...] = ()
    memory: float = 1  # its need for each MB of input, against NRMS's

    @property
    def target(self) -> str:
        return f"{__package__}.{self.path}"

    def load(self) -> Any:
        return pkgutil.resolve_name(self.target)


ARCHITECTURES = {
    "ebnr": Entry("ebnr.EBNR", reads=("category",)),
    "dkn": Entry("dkn.DKN", reads=("entities",)),
    "naml": Entry("naml.NAML", reads=("abstract", "category", "subcategory")),
    "lstur": Entry("lstur.LSTUR", reads=("category", "subcategory", "users"), memory=4),
    "nrms": Entry("nrms.NRMS"),
    "kred": Entry("kred.KRED", reads=("entities", "graph")),
}
OBJECTIVES = {
    "clicks": Entry("objective.Objective", ObjectiveSettings),
    "adversarial": Entry("adversarial.Adversarial", AdversarialSettings),
    "stabilised": Entry("stabilised.Stabilised", StabilisedSettings),
}


def pretrained_for(reads: Collection[str]) -> list[str]:
    """The names of the files of pretrained vectors. The graph's holds the entities' too."""
    return ["words", *[name for name in ("graph", "entities") if name in reads][:1]]
