"""How much of an attribute is left in a model's news vectors."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

PROBE_NEWS = 20_000


def probe_accuracy(vectors: np.ndarray, classes: np.ndarray) -> dict[str, float]:
    """How well a fresh linear classifier, fitted on half of some news, reads the rest's classes."""
    fit, held = np.array_split(np.random.default_rng(0).permutation(len(classes))[:PROBE_NEWS], 2)
    if len(np.unique(classes[fit])) < 2:
        return {}
    # Whitened, so that the fit converges and finds the classes in however faint a direction.
    centre = vectors[fit].mean(0)
    variances, axes = np.linalg.eigh(np.cov(vectors[fit].T))
    whiten = axes / np.sqrt(variances.clip(0) + 1e-6 * variances.max() + 1e-30)
    probe = LogisticRegression(alpha=10, max_iter=1000).fit(
        (vectors[fit] - centre) @ whiten, classes[fit]
    )
    right = pd.Series(probe.predict((vectors[held] - centre) @ whiten) == classes[held])
    return {
        "accuracy": right.mean(),
        "balanced_accuracy": right.groupby(classes[held]).mean().mean(),
        "majority": (classes[held] == np.bincount(classes[fit]).argmax()).mean(),
    }
