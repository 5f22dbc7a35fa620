"""Two corpora as one text, with word vectors that owe nothing to which document came from which."""

import logging
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from slantlab.embeddings.association.space import standardised
from slantlab.io.progress import progress
from slantlab.ragged import Ragged, even_blocks

WINDOW, MIN_COUNT, MOST_WORDS, DIMENSION = 5, 10, 30_000, 100
MOST_COUNTED = 50_000_000  # words; beyond that, the vectors come from a sample of the documents
SHORTEST_REPRINT = 8  # words; shorter lines recur by chance
CHUNK = 2**20

logger = logging.getLogger(__name__)


class PooledCorpora:
    """`documents` hold the rows of their words in `words`, which run from frequent to rare.

    The first `sizes[0]` documents are the first corpus's.
    """

    def __init__(self, *corpora: Path) -> None:
        parts = [_read(corpus) for corpus in corpora]
        self.sizes = [len(lengths) for _, lengths in parts]
        tokens = pa.chunked_array(chunk for chunks, _ in parts for chunk in chunks)
        chunks = tokens.unify_dictionaries().chunks
        words = chunks[0].dictionary.cast(pa.string())
        counts = np.sum([np.bincount(c.indices, minlength=len(words)) for c in chunks], 0)
        alphabetical = np.asarray(pc.sort_indices(words), int)
        order = alphabetical[np.argsort(-counts[alphabetical], kind="stable")]
        self.words, self.counts = words.take(order), counts[order]
        rows = order.argsort().astype(np.int32)
        self.documents = Ragged(
            np.concatenate([rows[chunk.indices] for chunk in chunks]),
            np.concatenate([lengths for _, lengths in parts]),
        )

    @cached_property
    def units(self) -> np.ndarray:
        """Of the first words: positive PMI, reduced by SVD (Levy, Goldberg and Dagan 2015).

        That takes a fraction of skip-gram's time, and does no worse on small corpora.
        """
        size = min(MOST_WORDS, int((self.counts >= MIN_COUNT).sum()))
        if size < 3:
            return np.zeros((0, 1), np.float32)
        pairs = self._pairs(size).tocoo()
        totals = pairs.sum(0)
        smoothed = totals**0.75 / (totals**0.75).sum()
        pairs.data = np.log(pairs.data / totals[pairs.row] / smoothed[pairs.col]).clip(0)
        pairs.data /= np.sqrt(np.bincount(pairs.row, pairs.data**2)).clip(1e-9)[pairs.row]
        pairs.eliminate_zeros()
        dimension = min(DIMENSION, size // 2)
        return standardised(randomized_svd(pairs.tocsr(), dimension, n_iter=2, random_state=0)[0])

    def _pairs(self, size: int) -> sparse.csr_array:
        """How often two of the first words stand near each other; nearer counts for more."""
        words = len(self.documents.values)
        sample = np.arange(0, len(self.documents), 1 + words // MOST_COUNTED)
        total = sparse.csr_array((size, size), dtype=np.float32)
        per_block = max(1, 4 * CHUNK * len(self.documents) // words)
        for block in progress(even_blocks(len(sample), per_block), "Counting neighbours"):
            text = self.documents.take(sample[block])
            rows, owners, is_counted = text.values, text.owners, text.values < size
            for gap in range(1, WINDOW + 1):
                kept = is_counted[gap:] & is_counted[:-gap] & (owners[gap:] == owners[:-gap])
                weights = np.full(kept.sum(), WINDOW + 1 - gap, np.float32)
                total += sparse.csr_array(
                    (weights, (rows[gap:][kept], rows[:-gap][kept])), total.shape
                )
        return total + total.T


def _read(corpus: Path) -> tuple[list[pa.DictionaryArray], np.ndarray]:
    """Its words, in chunks, and the length of each document. A reprint is no further evidence."""
    with corpus.open("rb") as file:
        is_repeat = pd.Index(np.fromiter(map(hash, file), np.int64)).duplicated()
    chunks, lengths, done = [], [], 0
    with corpus.open("rb") as file:
        while lines := file.readlines(64 * CHUNK):
            text = pc.ascii_rtrim(pa.array(lines, pa.large_binary()).view(pa.large_string()), "\n")
            words = pc.split_pattern(text, " ")
            sizes = np.asarray(pc.list_value_length(words), int)
            kept = ~is_repeat[done : (done := done + len(lines))] | (sizes < SHORTEST_REPRINT)
            chunks.append(words.filter(kept).flatten().dictionary_encode())
            lengths.append(sizes[kept])
    if repeats := done - sum(map(len, lengths)):
        logger.info("p_resampled leaves out %d repeated documents of %s", repeats, corpus.stem)
    return chunks, np.concatenate(lengths)
