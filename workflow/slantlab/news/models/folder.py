"""A model's folder: `model.json`, `vocabulary.parquet` and `weights.safetensors`."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file
from torch import Tensor

from slantlab.errors import InputError
from slantlab.io.settings import Strict, validated
from slantlab.io.signatures import require_no_pointer
from slantlab.io.writing import replacing, write_json
from slantlab.news.attributes import Attribute
from slantlab.news.data import ClickLog, Vocabulary
from slantlab.news.formats import prepared
from slantlab.news.models.settings import Recipe, Values
from slantlab.nn.tensors import save_tensors

FORMAT = 2
CARD, NAMES, WEIGHTS = "model.json", "vocabulary.parquet", "weights.safetensors"
KNOWN = "vocabulary."  # the prefix, among the weights, of what was known before training
# Also among the weights: the latest click counts, and title vectors that came from a file.
RECENT, TITLE_VECTORS = "recent.", "title_vectors"


class TrainedOn(Strict):
    """The training impressions, validation included. `digest` stands for their whole content."""

    news: int
    users: int
    impressions: int
    clicks: int
    first: str | None
    last: str | None
    digest: str
    blank: list[str]  # what the recommender could read, but the news did not have

    @classmethod
    def of(cls, log: ClickLog, attribute: Attribute | None) -> TrainedOn:
        impressions = log.impressions
        first, last = np.datetime_as_string([impressions.times.min(), impressions.times.max()], "s")
        return cls(
            news=len(log.news),
            users=impressions.user_ids.nunique(),
            impressions=len(impressions),
            clicks=impressions.clicked.values.sum(),
            first=None if first == "NaT" else first,
            last=None if last == "NaT" else last,
            blank=prepared.blank_inputs(log.news),
            digest=prepared.content_digest(log, attribute),
        )


class TextModelUsed(Strict):
    """What gave the titles their vectors. `sample` is its vector of a fixed title."""

    name: str
    revision: str
    sample: list[float]


class Card(Strict):
    """What a model is, and where it came from."""

    format: int = FORMAT
    recipe: Recipe
    seed: int
    trained_on: TrainedOn
    # Of a user's own model, to tell whether a file of code is still the one that it was.
    sample_scores: list[float] = []
    encoder: TextModelUsed | None = None


@dataclass(frozen=True)
class Contents:
    """`weights` are the recommender's under `recommender.`, and its objective's beside them."""

    card: Card
    vocabulary: Vocabulary
    weights: dict[str, Tensor]

    @classmethod
    def of(cls, card: Card, log: ClickLog, weights: dict[str, Tensor]) -> Contents:
        """Adds what the model reads of its log, and could not compute again."""
        arrays = {RECENT + n: a for n, a in vars(log.recent.latest()).items()} if log.recent else {}
        if "vectors" in card.recipe.reads and not card.encoder:
            arrays[TITLE_VECTORS] = log.news.numbers("title_vector")
        return cls(card, log.vocabulary, weights | {n: torch.tensor(a) for n, a in arrays.items()})


def write_folder(contents: Contents, folder: Path) -> None:
    # The weights hold the trained form of the pretrained vectors, so their shapes are enough.
    arrays = contents.vocabulary.pretrained
    shapes = {name: array.shape for name, array in arrays.items() if array.dtype.kind == "f"}
    known = {KNOWN + name: torch.tensor(arrays[name]) for name in arrays.keys() - shapes.keys()}
    card = contents.card.model_dump(mode="json")
    header = {"slantlab": json.dumps(card | {"pretrained": shapes}, sort_keys=True)}
    with replacing(folder / NAMES) as partial:
        prepared.save_names(contents.vocabulary.names, partial)
    write_json(card, folder / CARD)
    save_tensors(contents.weights | known, folder / WEIGHTS, header)


def read_header(folder: Path) -> Values:
    """What the weights' file says of itself. Every format has its number there."""
    if not (folder / WEIGHTS).is_file():
        raise InputError(f"{folder}: not a model's folder, since it has no {WEIGHTS}")
    require_no_pointer(folder / WEIGHTS)
    try:
        with safe_open(folder / WEIGHTS, "pt") as file:
            return dict(json.loads(file.metadata()["slantlab"]))
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{folder / WEIGHTS}: damaged, or not written by slantlab") from error


def read_folder(folder: Path) -> Contents:
    header = read_header(folder)
    _require_format(header, folder)
    for name in (CARD, NAMES):
        if not (folder / name).is_file():
            raise InputError(f"{folder}: lacks its {name}; copy the whole folder")
    try:
        card, names = json.loads((folder / CARD).read_bytes()), prepared.load_names(folder / NAMES)
    except ValueError as error:
        raise InputError(f"{folder}: {CARD} or {NAMES} is damaged ({error})") from error
    _require_format(card, folder)
    shapes = header.pop("pretrained")
    assert isinstance(shapes, dict)
    if card != header:
        raise InputError(f"{folder}: {CARD} does not describe these weights; was it edited?")
    weights = load_file(folder / WEIGHTS)
    # NaN, so that a model which uses these vectors without storing them fails rather than misleads.
    arrays = {name: np.full(shape, np.nan, np.float32) for name, shape in shapes.items()}  # type: ignore[arg-type]
    for name in [name for name in weights if name.startswith(KNOWN)]:
        arrays[name.removeprefix(KNOWN)] = weights.pop(name).numpy()
    return Contents(validated(Card, card, folder / CARD), Vocabulary(names, arrays), weights)


def _require_format(card: Values, folder: Path) -> None:
    if card.get("format") != FORMAT:
        raise InputError(
            f"{folder}: stored in format {card.get('format')}, but this version of slantlab reads "
            f"formats 1 to {FORMAT}; upgrade slantlab"
        )
