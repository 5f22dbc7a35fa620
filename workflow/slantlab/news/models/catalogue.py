"""Names the recommenders and objectives without importing them, so that none depends on another."""

import pkgutil
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from slantlab.io.settings import Strict
from slantlab.news.models.settings import (
    AdversarialSettings,
    ObjectiveSettings,
    RecommenderSettings,
    SemanticSettings,
    StabilisedSettings,
)

# What a recommender can read beside titles. `graph` is there only if the config has triples.
READABLE = ("abstract", "category", "subcategory", "entities", "graph", "users")


@dataclass(frozen=True)
class Component:
    """A class under `news/models/`, with what a config needs to know of it before torch is loaded.

    A recommender's `settings` and `reads` repeat the class's own, and a test holds them equal.
    """

    path: str
    settings: type[Strict] = RecommenderSettings
    reads: tuple[str, ...] = ()
    memory: float = 1  # its need for each MB of input, against NRMS's

    @property
    def target(self) -> str:
        return f"{__package__}.{self.path}"

    def load(self) -> Any:
        return pkgutil.resolve_name(self.target)


ARCHITECTURES = {
    "ebnr": Component("ebnr.EBNR", reads=("category",)),
    "dkn": Component("dkn.DKN", reads=("entities",)),
    "naml": Component("naml.NAML", reads=("abstract", "category", "subcategory")),
    "lstur": Component("lstur.LSTUR", reads=("category", "subcategory", "users"), memory=4),
    "nrms": Component("nrms.NRMS"),
    "kred": Component("kred.KRED", reads=("entities", "graph")),
    "popular": Component("popular.Popular", reads=("clicks",)),
    "semantic": Component("semantic.Semantic", SemanticSettings, ("vectors", "category")),
    "hybrid": Component("hybrid.Hybrid", SemanticSettings, ("vectors", "category", "clicks")),
}
OBJECTIVES = {
    "clicks": Component("objective.Objective", ObjectiveSettings),
    "adversarial": Component("adversarial.Adversarial", AdversarialSettings),
    "stabilised": Component("stabilised.Stabilised", StabilisedSettings),
}


def reads_words(reads: Collection[str]) -> bool:
    """The models that read titles' `vectors`, or recent `clicks`, do without their words."""
    return not {"vectors", "clicks"} & {*reads}


def pretrained_for(reads: Collection[str]) -> list[str]:
    """The names of the files of pretrained vectors. The graph's holds the entities' too."""
    if not reads_words(reads):
        return ["titles"] * ("vectors" in reads)
    return ["words", *[name for name in ("graph", "entities") if name in reads][:1]]
