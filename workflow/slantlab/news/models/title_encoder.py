"""Gives a trained model the title vectors of any news, as it had them in training."""

from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from slantlab.errors import InputError
from slantlab.io.hub import Pretrained, find_model
from slantlab.io.progress import progress
from slantlab.news.formats.title_vectors import read_title_vectors, unit_halves, vectors_of
from slantlab.news.models.folder import TITLE_VECTORS, Contents
from slantlab.ragged import even_blocks

TITLES_AT_ONCE = 4096
SAMPLE_TITLE = "The council votes on a new bridge"


class TextEncoder:
    def __init__(self, pretrained: Pretrained, device: str) -> None:
        from slantlab.nn.text_models import TextModel  # slow to import

        self.model = TextModel(pretrained, device=device, bf16=True)
        self.sample = unit_halves(self.model.mean_vectors([SAMPLE_TITLE]))[0].astype(float)

    def __call__(self, titles: pd.Series) -> np.ndarray:
        """Each distinct title is encoded once. An empty one gets zeros."""
        codes, texts = pd.factorize(titles.mask(titles == ""))
        order = texts.str.len().argsort(kind="stable")  # so that batches fill up
        vectors = np.zeros((len(texts) + 1, len(self.sample)), np.float16)
        blocks = even_blocks(len(texts), TITLES_AT_ONCE) if len(texts) else []
        for rows in progress(blocks, "Encoding titles", whole_job=True):
            vectors[order[rows]] = unit_halves(self.model.mean_vectors(texts[order[rows]].tolist()))
        return vectors[codes]


class TitleEncoder:
    """By the text model that the card names, or by id from the vectors that the folder holds.

    `given` is where that text model now is, or a file of further vectors.
    """

    def __init__(self, contents: Contents, given: str | None, device: str) -> None:
        self.contents, self.given, self.device = contents, given, device

    def __call__(self, news: pd.DataFrame) -> np.ndarray:
        if self.contents.card.encoder:
            return self._text_encoder(news["title"])
        remedy = "in this model; give a file of vectors with `encoder=` or --encoder"
        return vectors_of(news["news_id"], *self._by_id, remedy)

    @cached_property
    def _text_encoder(self) -> TextEncoder:
        used = self.contents.card.encoder
        assert used
        pretrained = find_model(self.given) if self.given else find_model(used.name, used.revision)
        encoder = TextEncoder(pretrained, self.device)
        # A copy of a model has another revision than the hub's, so it is known by what it gives.
        if len(encoder.sample) != len(used.sample) or encoder.sample @ used.sample < 0.995:
            raise InputError(f"{pretrained.name} is not the text model of training, {used.name}")
        return encoder

    @cached_property
    def _by_id(self) -> tuple[pd.Index, np.ndarray]:
        ids, matrix = self.contents.vocabulary.names["news"], self.contents.weights[TITLE_VECTORS]
        if not self.given:
            return ids, matrix.numpy()
        further, vectors = read_title_vectors(Path(self.given).expanduser())
        if vectors.shape[1] != matrix.shape[1]:
            raise InputError(f"{self.given}: the model's vectors have {matrix.shape[1]} dimensions")
        is_new = ids.get_indexer(further) < 0
        return ids.append(further[is_new]), np.concatenate([matrix.numpy(), vectors[is_new]])
