"""Where a download comes from, and how to tell that it is the right file."""

import re
from urllib.parse import urlsplit

from pydantic import Field, PositiveInt, field_validator, model_validator

from slantlab.io.locations import WORKFLOW
from slantlab.io.settings import Strict
from slantlab.io.yaml_files import read_yaml


class Download(Strict):
    url: str | None = None
    path: str | None = None
    sha256: str | None = Field(None, pattern="^[0-9a-f]{64}$")
    size: PositiveInt | None = None
    shape: tuple[PositiveInt, PositiveInt] | None = None
    token_variable: str | None = Field(None, pattern="^[A-Z_][A-Z0-9_]*$")

    @field_validator("url")
    @classmethod
    def _public(cls, url: str | None) -> str | None:
        parts = urlsplit(url or "http:")
        if parts.scheme not in ("http", "https"):
            raise ValueError("must start with https:// or http://; give a local copy as `path`")
        if "@" in parts.netloc or re.search(
            "token|sig|key|auth|credential|secret", parts.query, re.I
        ):
            raise ValueError("addresses are logged, so pass a secret through `token_variable`")
        return url

    @field_validator("sha256", "size", "shape", mode="before")
    @classmethod
    def _null(cls, value: object) -> object:
        return None if value == "null" else value  # as --config passes it

    @model_validator(mode="after")
    def _somewhere(self) -> "Download":
        if not (self.url or self.path):
            raise ValueError("needs a `url` or a `path`")
        return self


def known_downloads() -> dict[str, Download]:
    listed = read_yaml(WORKFLOW / "config/downloads.yaml")
    return {name: Download(**entry) for name, entry in listed.items()}
