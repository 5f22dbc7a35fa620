"""Trains one recommender for one seed, unless the store has that training already."""

import json
from pathlib import Path

from slantlab.news.attributes import Attribute
from slantlab.news.data import ClickLog
from slantlab.news.formats import prepared
from slantlab.news.models.folder import Card, Contents, TrainedOn, write_folder
from slantlab.news.models.model import Model
from slantlab.news.models.settings import Recipe
from slantlab.news.training import loop
from slantlab.nn.device import describe
from slantlab.pipeline.process import choose_device
from slantlab.pipeline.records import Environment
from slantlab.pipeline.store import StoredTraining


def model_entry(store: Path, card: Card, code: str) -> StoredTraining:
    identity = {
        "recipe": card.recipe.model_dump(mode="json"),
        "seed": card.seed,
        "data": card.trained_on.digest,
        "code": code,
    }
    return StoredTraining(store, f"{card.recipe.architecture}-{card.seed}", identity)


def train(
    news: Path,
    names: Path,
    impressions: Path,
    pretrained: list[Path],
    ticket: Path,
    store: Path,
    name: str,
    recipe: Recipe,
    seed: int,
    code: str,
    sentiment: Path | None = None,
    own_code: Path | None = None,
    facts: Path | None = None,
    encoded_by: Path | None = None,
    again: bool = False,
) -> Environment:
    non_clicks = json.loads(facts.read_bytes())["non_clicks"] if facts else True
    log = prepared.load_log(
        news, prepared.load_names(names), pretrained, impressions, recipe.reads, non_clicks
    )
    encoder = json.loads(encoded_by.read_bytes()) if encoded_by else None
    attribute = prepared.load_sentiment(sentiment) if sentiment else None
    card = Card(recipe=recipe, seed=seed, trained_on=TrainedOn.of(log, attribute), encoder=encoder)
    entry = model_entry(store, card, code)
    made = entry.provide(lambda work: _train(card, log, attribute, own_code, work), name, again)
    entry.write_ticket(ticket)
    return made


def _train(
    card: Card, log: ClickLog, attribute: Attribute | None, own_code: Path | None, folder: Path
) -> None:
    checkpoint, device = folder / "checkpoint.safetensors", choose_device()
    best, curve = loop.train(card.recipe, card.seed, log, attribute, checkpoint, device, own_code)
    contents = Contents.of(card, log, best.state_dict())
    if own_code:
        card.sample_scores = Model(contents, own_code).sample_scores()
    write_folder(contents, folder)
    curve.assign(device=describe(device)).to_parquet(folder / "curve.parquet")
    checkpoint.unlink()
