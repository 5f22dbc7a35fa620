"""Fits the weights of the `multilingual` scorer: python scripts/fit_multilingual.py RATED_SENTENCES

It is a ridge regression from a multilingual encoder's vectors to human ratings of English words and
sentences, both by Hutto and Gilbert (2014) and under the MIT licence. The words are VADER's
lexicon. RATED_SENTENCES is nytEditorialSnippets_GroundTruth.txt, from their repository
github.com/cjhutto/vaderSentiment.
"""

import json
import sys
from itertools import product
from pathlib import Path

import numpy as np
from scipy.optimize import brentq
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from slantlab.io.hub import find_model
from slantlab.news.scoring.choice import MULTILINGUAL_ENCODER
from slantlab.news.scoring.neural import WEIGHTS, unit_vectors
from slantlab.news.scoring.vader import vader
from slantlab.nn.text_models import TextModel

PENALTIES, SENTENCE_WEIGHTS = (0.3, 1, 3, 10, 30), (1, 3, 10)


def main(rated: Path) -> None:
    rows = [line.split("\t") for line in rated.read_text("utf-8").splitlines() if line.strip()]
    ids, ratings, sentences = zip(*rows, strict=True)
    lexicon = {w: v for w, v in SentimentIntensityAnalyzer().lexicon.items() if w.isalpha()}
    encoder = find_model(MULTILINGUAL_ENCODER)
    vectors = unit_vectors(TextModel(encoder).mean_vectors([*sentences, *lexicon]))
    targets = np.array([*map(float, ratings), *lexicon.values()])
    words = np.arange(len(sentences), len(targets))

    def fit(some: np.ndarray, penalty: float, weight: float) -> Ridge:
        used = np.concatenate([some, words])
        weights = np.where(used < len(sentences), weight, 1)
        return Ridge(penalty).fit(vectors[used], targets[used], weights)

    def held_out_correlation(choice: tuple[float, float]) -> float:
        predicted, articles = np.zeros(len(sentences)), [each.split("_")[0] for each in ids]
        for some, held in GroupKFold(5).split(sentences, groups=articles):
            predicted[held] = fit(some, *choice).predict(vectors[held])
        return np.corrcoef(predicted, targets[: len(sentences)])[0, 1]

    choice = max(product(PENALTIES, SENTENCE_WEIGHTS), key=held_out_correlation)
    print(f"Penalty and weight {choice}: r = {held_out_correlation(choice):.3f} on unseen articles")
    ridge = fit(np.arange(len(sentences)), *choice)
    # As spread out as VADER's scores of the same sentences, so that the five classes carry over.
    predicted, spread = ridge.predict(vectors[: len(sentences)]), vader(sentences).std()
    stretch = brentq(lambda factor: np.tanh(factor * predicted).std() - spread, 0.01, 10)
    fitted = {
        "encoder": encoder.name,
        "revision": encoder.revision,
        "intercept": round(float(stretch * ridge.intercept_), 5),
        "weights": (stretch * ridge.coef_).astype(float).round(5).tolist(),
    }
    WEIGHTS.write_text(json.dumps(fitted) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
