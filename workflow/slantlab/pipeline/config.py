"""The typed config of a run."""

from collections.abc import Mapping

from pydantic import JsonValue, field_validator

from slantlab.embeddings.settings import EmbeddingStudy
from slantlab.io.locations import WORKFLOW
from slantlab.io.origins import Download, known_downloads
from slantlab.io.settings import Name, Strict, validated
from slantlab.io.yaml_files import read_yaml
from slantlab.pipeline.news_config import NewsStudy

STUDIES = ("news", "embeddings")


class Config(Strict):
    run: Name = "default"
    gpu: bool = False
    news: NewsStudy | None = None
    embeddings: EmbeddingStudy | None = None
    downloads: dict[Name, Download] = {}

    @field_validator(*STUDIES, mode="before")
    @classmethod
    def _named(cls, study: object) -> object:
        return {} if study is None else study  # a bare `news:` still names the study

    def given(self, *keys: str) -> dict[str, JsonValue]:
        """What the user wrote under these keys."""
        return self.model_dump(mode="json", include=set(keys), exclude_unset=True)


def demo_config() -> dict[str, JsonValue]:
    return dict(read_yaml(WORKFLOW / "config/demo.yaml"))


def load_config(given: Mapping[str, object]) -> Config:
    """The demo stands in only when no study is named, so synthetic data never joins a real run."""
    data = dict(given) if given.keys() & STUDIES else {**demo_config(), **given}
    if isinstance(own := data.get("downloads") or {}, dict):
        known = {name: each.model_dump() for name, each in known_downloads().items()}
        data["downloads"] = known | {
            name: known.get(name, {}) | entry if isinstance(entry, dict) else entry
            for name, entry in own.items()
        }
    return validated(Config, data, "config")
