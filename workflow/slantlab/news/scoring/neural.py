"""Scorers that run a transformer. They are slow, so each title's score is kept in the cache."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from slantlab.errors import InputError
from slantlab.io.hub import Pretrained
from slantlab.io.locations import cache
from slantlab.io.progress import progress
from slantlab.io.writing import checksum, replacing
from slantlab.news.scoring.choice import Scorer
from slantlab.ragged import even_blocks

# scripts/fit_multilingual.py fits these.
WEIGHTS = Path(__file__).with_name("multilingual.json")
WORDS = {"negative": -1, "neg": -1, "neutral": 0, "neu": 0, "positive": 1, "pos": 1}
TITLES_A_FILE = 2048


def neural_scores(
    scorer: Scorer, model: Pretrained, titles: pd.Series, device: str | None
) -> np.ndarray:
    """An empty title is neutral. What a killed job had scored is not scored again."""
    made_by = [scorer.kind, model.revision, checksum(WEIGHTS), checksum(Path(__file__))]
    folder = cache() / "scores" / hashlib.sha256(json.dumps(made_by).encode()).hexdigest()[:16]
    keys = pd.Index(pd.util.hash_array(titles.to_numpy(object)))
    parts = [pd.read_parquet(file)["score"] for file in sorted(folder.glob("[!.]*.parquet"))]
    parts.append(pd.Series(0.0, keys[(titles == "").to_numpy()]))
    new = titles.set_axis(keys)[~keys.isin(pd.concat(parts).index) & ~keys.duplicated()]
    if len(new):
        score = (_multilingual if scorer.kind == "multilingual" else _classifier)(model, device)
        new = new.iloc[new.str.len().argsort(kind="stable")]  # so that batches fill up
        blocks = even_blocks(len(new), TITLES_A_FILE)
        for some in (new.iloc[rows] for rows in progress(blocks, "Scoring titles", whole_job=True)):
            parts.append(pd.Series(score(some.tolist()).astype(float).round(4), some.index))
            with replacing(folder / f"{os.urandom(8).hex()}.parquet") as partial:
                parts[-1].to_frame("score").to_parquet(partial)
    return pd.concat(parts).groupby(level=0).first()[keys].to_numpy()


def _multilingual(model: Pretrained, device: str | None) -> Callable[[Sequence[str]], np.ndarray]:
    from slantlab.nn.text_models import TextModel  # slow to import, and the cache may suffice

    encoder, fitted = TextModel(model, device=device), json.loads(WEIGHTS.read_bytes())
    return lambda titles: np.tanh(
        unit_vectors(encoder.mean_vectors(titles)) @ fitted["weights"] + fitted["intercept"]
    )


def unit_vectors(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _classifier(model: Pretrained, device: str | None) -> Callable[[Sequence[str]], np.ndarray]:
    """The mean of its labels' values, weighted by their probabilities."""
    from slantlab.nn.text_models import TextModel

    config = json.loads((model.folder / "config.json").read_bytes())
    if not any("SequenceClassification" in name for name in config.get("architectures") or []):
        raise InputError(f"{model.name} is not a text classifier")
    labels = config.get("id2label", {"0": "LABEL_0", "1": "LABEL_1"})
    values = label_values([labels[key] for key in sorted(labels, key=int)], model.name)
    classifier = TextModel(model, "AutoModelForSequenceClassification", device)
    return lambda titles: classifier.probabilities(titles) @ values


def label_values(labels: Sequence[str], model: str) -> np.ndarray:
    """The worst label is -1 and the best is 1."""
    values = []
    for label in labels:
        words = re.sub(r"[\W_]+", " ", label.lower()).strip()
        if stars := re.fullmatch(r"(\d+) stars?", words):
            values.append(int(stars[1]) - (len(labels) + 1) / 2)
        else:
            word = words.removeprefix("very ")
            values.append(WORDS.get(word, np.nan) * (1 if word == words else 2))
    found = np.array(values, float)
    if np.isnan(found).any() or not found.min() == -found.max() < 0:
        raise InputError(
            f"{model}: its labels {', '.join(labels[:6])} do not say how positive a text is. They "
            "must be negative, neutral and positive, perhaps with `very`, or stars. In a copy of "
            "the model, rename them under `id2label` in config.json"
        )
    return found / found.max()
