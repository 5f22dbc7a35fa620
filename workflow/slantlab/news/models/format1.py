"""Reads a model that 0.1.0 stored. It is weights alone; the rest is in its run's prepared data."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import BaseModel
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from slantlab.errors import InputError
from slantlab.news.attributes import Attribute
from slantlab.news.data import ClickLog, News
from slantlab.news.formats import prepared
from slantlab.news.models.catalogue import ARCHITECTURES, OBJECTIVES, pretrained_for
from slantlab.news.models.folder import WEIGHTS, Card, Contents, TrainedOn, read_header
from slantlab.news.models.settings import Recipe, RecommenderSettings, Schedule, Values

# Format 1 held import paths. They are only looked up here, never imported.
MODELS = {
    "slantlab.news.models.ebnr.EBNR": ("ebnr", "clicks"),
    "slantlab.news.models.dkn.DKN": ("dkn", "clicks"),
    "slantlab.news.models.naml.NAML": ("naml", "clicks"),
    "slantlab.news.models.lstur.LSTUR": ("lstur", "clicks"),
    "slantlab.news.models.nrms.NRMS": ("nrms", "clicks"),
    "slantlab.news.models.kred.KRED": ("kred", "clicks"),
    "slantlab.news.models.debiased.Debiased": ("nrms", "adversarial"),
    "slantlab.news.models.stabilised.Stabilised": ("nrms", "stabilised"),
}
# KRED's tables of positions and frequencies ended at the highest that its corpus had.
FULL_ROWS = {"recommender.context_vectors.0": 2, "recommender.context_vectors.1": 21}


class MissingDataError(InputError):
    """The run's prepared data is not beside the model."""


class Header(BaseModel):
    architecture: str
    seed: int
    size: RecommenderSettings
    schedule: Schedule
    options: Values


def read_format_1(folder: Path) -> tuple[Contents, ClickLog, Attribute]:
    """The model in today's form, and its run's log and sentiment."""
    header, weights = Header.model_validate(read_header(folder)), load_file(folder / WEIGHTS)
    if header.architecture not in MODELS:
        raise InputError(
            f"{folder}: {header.architecture} was added to slantlab 0.1.0 by hand; the changelog "
            "says how to move it into a file of your own"
        )
    architecture, objective = MODELS[header.architecture]
    has_graph = "graph.relations" in weights
    recipe = Recipe(
        architecture=architecture,
        reads=tuple(r for r in ARCHITECTURES[architecture].reads if r != "graph" or has_graph),
        settings=header.size.model_dump(),
        objective=objective,
        objective_settings=OBJECTIVES[objective].settings(**header.options).model_dump(),
        schedule=header.schedule,
    )
    try:
        log, sentiment = _read_data(folder.resolve().parents[2] / "data", recipe.reads)
    except (FileNotFoundError, IndexError) as error:
        raise MissingDataError(
            f"{folder}: a model of slantlab 0.1.0 needs its run's news/data/. Load it where it was "
            "trained, and `save` it: that copy loads anywhere"
        ) from error
    trained_on = TrainedOn.of(log, sentiment if recipe.needs_attribute else None)
    vocabulary = log.vocabulary
    if "entities" in recipe.reads:
        usual = {"usual_types": _usual_types(log.news, len(vocabulary.names["entities"]))}
        vocabulary = replace(vocabulary, pretrained={**vocabulary.pretrained, **usual})
    card = Card(recipe=recipe, seed=header.seed, trained_on=trained_on)
    return Contents(card, vocabulary, _renamed(weights)), log, sentiment


def _read_data(data: Path, reads: tuple[str, ...]) -> tuple[ClickLog, Attribute]:
    news = pd.read_parquet(data / "news.parquet", columns=["category", "subcategory"])
    names = {column: pd.Index(["", *news[column]]).unique() for column in news}
    for kind, file in (("words", "vocabulary"), ("entities", "entities")):
        names[kind] = pd.Index(pd.read_parquet(data / f"{file}.parquet")["name"])
    types = prepared.load_news(data / "news.parquet", ["entities"]).ragged("entity_types")
    names["entity_types"] = pd.RangeIndex(types.values.max(initial=0) + 1).astype("str")
    files = [data / f"{name}.safetensors" for name in pretrained_for(reads)]
    impressions = data / "impressions-train.parquet"
    log = prepared.load_log(data / "news.parquet", names, files, impressions, reads)
    return log, prepared.load_sentiment(data / "sentiment.parquet")


def _usual_types(news: News, entities: int) -> np.ndarray:
    types = news.ragged("entity_types").values
    counts = np.zeros((entities, types.max(initial=0) + 1), int)
    np.add.at(counts, (news.ragged("entities").values, types), 1)
    return counts.argmax(1)


def _renamed(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """A debiased model was one network. Now its objective's parts stand beside the recommender."""
    parts = {"sentiment": "branch", "discriminator": "discriminator"}
    renamed = {}
    for name, tensor in weights.items():
        part, dot, rest = name.partition(".")
        renamed[parts.get(part, f"recommender.{part}") + dot + rest] = tensor
    for name in FULL_ROWS.keys() & renamed.keys():
        missing = FULL_ROWS[name] - len(renamed[name])
        renamed[name] = functional.pad(renamed[name], (0, 0, 0, missing))
    return renamed
