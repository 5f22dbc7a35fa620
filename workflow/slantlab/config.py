"""The typed config of a run."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from pydantic import Field, PositiveInt, field_validator, model_validator

from slantlab.embeddings.settings import Embeddings
from slantlab.locations import WORKFLOW
from slantlab.news.settings import News
from slantlab.strict import Name, Strict, read_yaml, validated


class Download(Strict):
    url: str | None = None
    path: str | None = None
    sha256: str | None = Field(None, pattern="^[0-9a-f]{64}$")
    size: PositiveInt | None = None
    shape: tuple[PositiveInt, PositiveInt] | None = None
    token_variable: str | None = Field(None, pattern="^[A-Z_][A-Z0-9_]*$")

    @property
    def origin(self) -> dict[str, Any]:
        """What fetching needs; `shape` is checked later, when the vectors are read."""
        return self.model_dump(exclude={"shape"})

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
    def _null(cls, value: Any) -> Any:
        return None if value == "null" else value  # as --config passes it

    @model_validator(mode="after")
    def _somewhere(self) -> "Download":
        if not (self.url or self.path):
            raise ValueError("needs a `url` or a `path`")
        return self


class Config(Strict):
    run: Name = "default"
    gpu: bool = False
    news: News | None = None
    embeddings: Embeddings | None = None
    downloads: dict[Name, Download] = {}

    @field_validator("news", "embeddings", mode="before")
    @classmethod
    def _named(cls, study: Any) -> Any:
        return {} if study is None else study  # a bare `news:` still names the study


def load_config(given: Mapping[str, Any]) -> Config:
    """The demo stands in only when no study is named, so synthetic data never joins a real run."""
    data = dict(given)
    if not {"news", "embeddings"} & set(data):
        data = read_yaml(WORKFLOW / "config/demo.yaml") | data
    if isinstance(own := data.get("downloads") or {}, dict):
        downloads = read_yaml(WORKFLOW / "config/downloads.yaml")
        data["downloads"] = downloads | {
            name: downloads.get(name, {}) | entry if isinstance(entry, dict) else entry
            for name, entry in own.items()
        }
    return validated(Config, data, "config")
