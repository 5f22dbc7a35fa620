"""The sentiment that a model's own news vectors suggest."""

import numpy as np


def tone_direction(vectors: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A ridge regression of the values on the vectors. A news's tone is its vector times this.

    Tone tells apart the good and bad news to which a lexicon gives the same score, such as 0.
    """
    centred = vectors - vectors.mean(0)
    gram = (centred.T @ centred).astype(float)
    ridge = (1e-3 * gram.diagonal().mean() or 1) * np.eye(len(gram))
    return np.linalg.solve(gram + ridge, centred.T @ values.astype(vectors.dtype)).astype(
        vectors.dtype
    )
