"""Trains skip-gram vectors on a segmented corpus."""

import json
import logging
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from slantlab.embeddings.settings import SkipGram
from slantlab.embeddings.sources import word2vec_script as script
from slantlab.errors import InputError
from slantlab.io.gensim_python import gensim_python
from slantlab.io.progress import progress
from slantlab.io.vectors import Vectors

logger = logging.getLogger(__name__)


def skip_gram(tokens: Path, settings: SkipGram, seed: int) -> Vectors:
    if settings.workers > 1:
        logger.warning("With %d workers, gensim's vectors differ from run to run", settings.workers)
    options = {
        "vector_size": settings.dimension,
        "window": settings.window,
        "negative": settings.negatives,
        "min_count": settings.min_count,
        "epochs": settings.epochs,
        "workers": settings.workers,
        "seed": seed,
    }
    # Beside the corpus, since a cluster node's own temporary folder can be small.
    with TemporaryDirectory(prefix=".", dir=tokens.parent) as folder:
        command = [*gensim_python(), script.__file__, str(tokens), folder, json.dumps(options)]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as gensim:
            assert gensim.stdout
            for _ in progress(range(settings.epochs), "Training", whole_job=True):
                gensim.stdout.readline()
        if gensim.returncode:
            raise subprocess.CalledProcessError(gensim.returncode, command)
        if not (words := json.loads(Path(folder, script.WORDS).read_bytes())):
            raise InputError(f"{tokens}: no word occurs {settings.min_count} times (`min_count`)")
        return Vectors(words, np.load(Path(folder, script.MATRIX)))


def words_by_frequency(tokens: Path, settings: SkipGram) -> list[str]:
    return skip_gram(tokens, settings.model_copy(update={"epochs": 0}), seed=0).words
