"""The typed config of a run."""

from collections.abc import Mapping

from pydantic import JsonValue, field_validator, model_validator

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
    gpu_partition: str | None = None
    cpu_only: bool = False
    news: NewsStudy | None = None
    embeddings: EmbeddingStudy | None = None
    downloads: dict[Name, Download] = {}

    @field_validator(*STUDIES, mode="before")
    @classmethod
    def _named(cls, study: object) -> object:
        return {} if study is None else study  # a bare `news:` still names the study

    @model_validator(mode="after")
    def _one_device(self) -> Config:
        if self.gpu and self.cpu_only:
            raise ValueError("give `gpu` or `cpu_only`, not both")
        if self.gpu_partition and not self.gpu:
            raise ValueError("`gpu_partition` needs `gpu: true`")
        return self

    def given(self, *keys: str) -> dict[str, JsonValue]:
        """What the user wrote under these keys."""
        return self.model_dump(mode="json", include=set(keys), exclude_unset=True)


def demo_config() -> dict[str, JsonValue]:
    return dict(read_yaml(WORKFLOW / "config/demo.yaml"))


def _overridden(known: dict[str, object], own: dict[str, object]) -> dict[str, object]:
    """Whoever names an address of their own does not want the usual ones tried."""
    return known | ({"mirrors": []} if "url" in own else {}) | own


def load_config(given: Mapping[str, object]) -> Config:
    """The demo stands in only when no study is named, so synthetic data never joins a real run."""
    data = dict(given) if given.keys() & STUDIES else {**demo_config(), **given}
    if isinstance(own := data.get("downloads") or {}, dict):
        known = {name: each.model_dump() for name, each in known_downloads().items()}
        data["downloads"] = known | {
            name: _overridden(known.get(name, {}), entry) if isinstance(entry, dict) else entry
            for name, entry in own.items()
        }
    return validated(Config, data, "config")
