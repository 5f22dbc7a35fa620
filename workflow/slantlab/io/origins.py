"""Where a download comes from, and how to tell that it is the right file."""

import math
import re
from pathlib import Path
from typing import Annotated
from urllib.parse import unquote, urlsplit

from pydantic import AfterValidator, Field, PositiveInt, field_validator, model_validator

from slantlab.io.locations import WORKFLOW, cache
from slantlab.io.settings import Strict
from slantlab.io.writing import short_hash
from slantlab.io.yaml_files import read_yaml


def _public(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https"):
        raise ValueError("must start with https:// or http://; give a local copy as `path`")
    if "@" in parts.netloc or re.search("token|sig|key|auth|credential|secret", parts.query, re.I):
        raise ValueError("addresses are logged, so pass a secret through `token_variable`")
    return url


Address = Annotated[str, AfterValidator(_public)]


class Download(Strict):
    """`mirrors` are tried in turn if `url` fails. They never get its token."""

    url: Address | None = None
    mirrors: list[Address] = []
    path: str | None = None
    sha256: str | None = Field(None, pattern="^[0-9a-f]{64}$")
    size: PositiveInt | None = None
    shape: tuple[PositiveInt, PositiveInt] | None = None
    token_variable: str | None = Field(None, pattern="^[A-Z_][A-Z0-9_]*$")

    @field_validator("sha256", "size", "shape", mode="before")
    @classmethod
    def _null(cls, value: object) -> object:
        return None if value == "null" else value  # as --config passes it

    @model_validator(mode="after")
    def _somewhere(self) -> Download:
        if not (self.url or self.path):
            raise ValueError("needs a `url` or a `path`")
        return self

    @property
    def addresses(self) -> list[str]:
        return [*filter(None, [self.url, *self.mirrors])]

    @property
    def file_name(self) -> str:
        return Path(self.path or unquote(urlsplit(self.url or "").path)).name or "download"

    @property
    def expected_bytes(self) -> int:
        """0 if nothing tells. Vectors take about 3.5 bytes a value, compressed."""
        return self.size or (int(3.5 * math.prod(self.shape)) if self.shape else 0)

    def cached(self, name: str) -> Path:
        return cache() / f"{name}-{(self.sha256 or short_hash(self.url or ''))[:16]}"

    def is_here(self, name: str) -> bool:
        return bool(self.path) or self.cached(name).exists()


def known_downloads() -> dict[str, Download]:
    listed = read_yaml(WORKFLOW / "config/downloads.yaml")
    return {name: Download(**entry) for name, entry in listed.items()}
