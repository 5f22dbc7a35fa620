"""What a user can name as a scorer, and the scale of their own scores."""

import re
from pathlib import Path
from typing import Literal, NamedTuple

from slantlab.errors import InputError
from slantlab.io.signatures import names_a_file

MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
NUMBER = r"([-+]?\d+(?:\.\d+)?)"

Scale = tuple[float, float]


class Scorer(NamedTuple):
    """`source` is the file, or the model's name or folder."""

    kind: Literal["vader", "multilingual", "column", "file", "classifier"]
    source: str = ""

    @classmethod
    def named(cls, name: str) -> Scorer:
        path = Path(name).expanduser()
        match name:
            case "vader" | "column":
                return cls(name)
            case "multilingual":
                return cls(name, MULTILINGUAL_ENCODER)
        if path.is_file():
            return cls("file", str(path))
        is_on_hub = re.fullmatch(r"\w[\w.-]*/[\w.-]+", name) and not names_a_file(path)
        if path.is_dir() or is_on_hub:
            return cls("classifier", name)
        raise InputError(
            f"the scorer `{name}` is no file or folder, no model like `owner/name`, and none of "
            "vader, multilingual and column"
        )

    @property
    def has_model(self) -> bool:
        return self.kind in ("multilingual", "classifier")

    def __str__(self) -> str:
        known = {"vader": "VADER", "column": "the news' own scores", "multilingual": "multilingual"}
        return known.get(self.kind, Path(self.source).name)


def parse_scale(given: object) -> Scale:
    """The most negative and the most positive score, as `0..1`, `0,1` or a pair."""
    text = ",".join(map(str, given)) if isinstance(given, list | tuple) else str(given)
    match = re.fullmatch(rf"\s*{NUMBER}\s*(?:\.\.|to|[,:-])\s*{NUMBER}\s*", text)
    if not match or float(match[1]) == float(match[2]):
        raise InputError(f"the scale {text!r} is not two different numbers, like 0..1")
    return float(match[1]), float(match[2])
