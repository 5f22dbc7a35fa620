"""The cases of the embedding study, in the form of cases.py."""

import subprocess

import numpy as np

from timing import command, timed

HEADLINES = 5000


def read_vectors(data):
    from slantlab.io.vectors import read_vectors

    return timed(read_vectors, data.vectors[0])


def read_with_gensim(data):
    from slantlab.io.gensim_python import gensim_python

    code = f"""from timeit import timeit
from gensim.models import KeyedVectors
read = lambda: KeyedVectors.load_word2vec_format("{data.vectors[0]}", limit=30_000)
print(timeit(read, number=1))"""
    seconds = float(subprocess.check_output([*gensim_python(), "-c", code]))
    return seconds * data.vector_rows / 30_000


def read_glove(data):
    from slantlab.io.vectors import read_vectors

    return timed(read_vectors, data.glove, {f"词{n}" for n in range(0, 2_200_000, 22)})


def compare(data):
    return command(
        "compare", *data.vectors, "--words", data.words, "--out", data.scratch / "compare.csv"
    )


def headlines(dimension):
    import torch

    from slantlab.pipeline.process import choose_device
    from slantlab.ragged import Ragged

    rng = np.random.default_rng(0)
    lengths, vectors = (
        rng.integers(4, 17, HEADLINES),
        torch.randn(12_000, dimension, device=choose_device()),
    )
    return (
        vectors,
        Ragged(rng.zipf(1.1, lengths.sum()) % 12_000, lengths),
        rng.integers(2, size=HEADLINES),
        rng,
    )


def textcnn(data, dimension=None):
    from slantlab.embeddings.headlines.textcnn import fit

    given = dimension or data.headline_dimension
    return min(timed(fit, *headlines(given)) for _ in range(2))  # a job does many runs


def textcnn_padded(data):
    import torch

    import plain
    from slantlab.embeddings.headlines.textcnn import BATCH, EPOCHS, TextCNN

    vectors, texts, labels, _ = headlines(data.headline_dimension)
    optimizer = torch.optim.AdamW((model := TextCNN(vectors, 2)).parameters())

    def steps(count):
        for rows in np.arange(count * BATCH).reshape(count, -1):
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(
                plain.textcnn_logits(model, texts.take(rows)), torch.tensor(labels[rows])
            ).backward()
            optimizer.step()

    steps(2)
    return timed(steps, 16) / 16 * EPOCHS * 4000 / BATCH
