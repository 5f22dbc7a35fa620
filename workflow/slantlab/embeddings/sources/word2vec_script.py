"""Runs gensim for skip_gram.py. It runs in gensim's own Python, so it cannot import slantlab."""

import json
import sys
from pathlib import Path

import numpy as np

WORDS, MATRIX = "words.json", "matrix.npy"


def train(tokens: str, folder: Path, epochs: int, **options: int) -> None:
    """Prints a line as each epoch ends. With no epochs, it only counts the words."""
    from gensim.models import Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec

    class Announcer(CallbackAny2Vec):
        def on_epoch_end(self, model: Word2Vec) -> None:
            print(flush=True)

    model = Word2Vec(sg=1, **options)
    model.build_vocab(corpus_file=tokens)
    if epochs and len(model.wv):
        model.train(
            corpus_file=tokens,
            total_examples=model.corpus_count,
            total_words=model.corpus_total_words,
            epochs=epochs,
            callbacks=[Announcer()],
        )
    (folder / WORDS).write_text(json.dumps(model.wv.index_to_key))
    np.save(folder / MATRIX, model.wv.vectors)


if __name__ == "__main__":
    train(sys.argv[1], Path(sys.argv[2]), **json.loads(sys.argv[3]))
