"""Trains skip-gram vectors on a segmented corpus."""

import logging
from pathlib import Path

from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from slantlab.embeddings.settings import SkipGram
from slantlab.errors import InputError
from slantlab.io.progress import progress
from slantlab.io.vectors import Vectors

logger = logging.getLogger(__name__)


class EpochProgress(CallbackAny2Vec):
    def __init__(self, epochs: int) -> None:
        self.epochs = iter(progress(range(epochs), "Training", whole_job=True))

    def on_epoch_begin(self, model: Word2Vec) -> None:
        next(self.epochs)


def counted(tokens: Path, settings: SkipGram, seed: int) -> Word2Vec:
    """An untrained model that knows the corpus's words."""
    model = Word2Vec(
        sg=1,
        vector_size=settings.dimension,
        window=settings.window,
        negative=settings.negatives,
        min_count=settings.min_count,
        workers=settings.workers,
        seed=seed,
    )
    model.build_vocab(corpus_file=str(tokens))
    if not len(model.wv):
        raise InputError(f"{tokens}: no word occurs {settings.min_count} times (`min_count`)")
    return model


def skip_gram(tokens: Path, settings: SkipGram, seed: int) -> Vectors:
    if settings.workers > 1:
        logger.warning("With %d workers, gensim's vectors differ from run to run", settings.workers)
    model = counted(tokens, settings, seed)
    model.train(
        corpus_file=str(tokens),
        total_examples=model.corpus_count,
        total_words=model.corpus_total_words,
        epochs=settings.epochs,
        callbacks=[EpochProgress(settings.epochs)],
    )
    return Vectors(model.wv.index_to_key, model.wv.vectors)
