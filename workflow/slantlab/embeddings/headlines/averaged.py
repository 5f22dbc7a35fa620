"""Naive Bayes and SVM on the mean of a headline's word vectors."""

import numpy as np
from scipy.stats import ortho_group
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from slantlab.embeddings.headlines.protocol import Predictions
from slantlab.ragged import Ragged


def _means(matrix: np.ndarray, *texts: Ragged) -> list[np.ndarray]:
    return [text.lookup(matrix).means() for text in texts]


def _predict(
    classifier: GaussianNB | SVC, train: np.ndarray, labels: np.ndarray, test: np.ndarray
) -> np.ndarray:
    return make_pipeline(StandardScaler(), classifier).fit(train, labels).predict(test)


def nb(
    matrix: np.ndarray, train: Ragged, labels: np.ndarray, test: Ragged, seed: int, rotations: int
) -> Predictions:
    """Also predicts after seeded rotations, since Gaussian NB depends on the arbitrary axes."""
    fit, held = _means(matrix, train, test)
    # Each embedding gets its own rotations: its axes owe nothing to another's.
    rng = np.random.default_rng([seed, int(matrix.view(np.uint32).sum())])
    turns = (ortho_group.rvs(matrix.shape[1], random_state=rng) for _ in range(rotations))
    rotated = [_predict(GaussianNB(), fit @ turn, labels, held @ turn) for turn in turns]
    return Predictions(_predict(GaussianNB(), fit, labels, held)[None], np.array(rotated))


def svm(
    matrix: np.ndarray, train: Ragged, labels: np.ndarray, test: Ragged, seed: int
) -> Predictions:
    fit, held = _means(matrix, train, test)
    return Predictions(_predict(SVC(C=1, kernel="rbf"), fit, labels, held)[None])
