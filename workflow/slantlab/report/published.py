"""Reads the papers' claims from config/claims.yaml."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from slantlab.io.yaml_files import read_yaml

CLASSIFIERS, ATTRIBUTES = ("nb", "svm", "textcnn"), ("propaganda", "evaluative")
ROUNDING = 0.005  # the second paper prints two decimals
NO_EFFECT, SAME_ACCURACY = (-0.05, 0.05), 0.03


@dataclass(frozen=True)
class Claim:
    """That the value lies `within` a range; or else that it has the sign of `paper`, or `sign`."""

    claim: str
    table: str
    where: dict[str, str | int]
    columns: tuple[str, str, str] = ("mean", "low", "high")
    paper: float | None = None
    sign: int = 0
    within: tuple[float, float] | None = None
    rounding: float = 0
    study: str = "embeddings"


def read_claims(path: Path) -> Iterator[Claim]:
    data = read_yaml(path)
    yield from (Claim(**entry, study="news") for entry in data["news"])
    for entry in data["association"]:
        yield from _effects(entry, "association", "effect_size", "attributes", ATTRIBUTES)
    for entry in data["headline_effects"]:
        yield from _effects(entry, "headline_effects", "estimate", "classifier", CLASSIFIERS)
    for entry in data["headline_accuracy"]:
        yield from _accuracies(entry)


def _effects(
    entry: dict[str, Any], table: str, value_column: str, across: str, headings: tuple[str, ...]
) -> Iterator[Claim]:
    keys = {key: entry[key] for key in ("embedding", "reference", "classes") if key in entry}
    title = "{source}: {embedding} against {reference}".format(**entry)
    for category, cells in entry["values"].items():
        for heading, (value, p_value) in zip(headings, cells, strict=True):
            yield Claim(
                f"{title}, {category}, {heading} (paper's p: {p_value:.2f})",
                table,
                keys | {"category": category, across: heading},
                (value_column, "low", "high"),
                paper=value,
                within=None if value else NO_EFFECT,
                rounding=ROUNDING,
            )


def _accuracies(entry: dict[str, Any]) -> Iterator[Claim]:
    prefix = "validation_" * entry.get("validation", False)
    for embedding, values in entry["values"].items():
        for classifier, value in zip(entry.get("classifiers", CLASSIFIERS), values, strict=True):
            measure = "validation accuracy" if prefix else "accuracy"
            classes = f", {entry['classes']} classes" * bool(prefix)
            yield Claim(
                f"{entry['source']}: {measure} of {classifier} on {embedding}{classes}",
                "headline_accuracy",
                {"classes": entry["classes"], "classifier": classifier, "embedding": embedding},
                (f"{prefix}accuracy", f"{prefix}low", f"{prefix}high"),
                paper=value,
                within=(value - SAME_ACCURACY, value + SAME_ACCURACY),
            )
