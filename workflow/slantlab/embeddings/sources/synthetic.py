"""Two embeddings that agree but for a planted slant, with word lists and labelled headlines."""

import gzip
from pathlib import Path

import numpy as np

from slantlab.io.invented import invent_words, vector_lines
from slantlab.io.yaml_files import write_yaml

TOPICS, TOPIC_WORDS, ATTRIBUTES, DIMENSION, HEADLINES = 200, 12, 60, 32, 1500
# Each category's shift along the positive-negative axis, on which attribute words lie at ±3.
SHIFTS = {"Disfavoured": -1, "Favoured": 1, "Untouched": 0}
SLANT, VALENCE = 2.5, 3


def write_embeddings(folder: Path, slant: float = SLANT, seed: int = 0) -> None:
    rng = np.random.default_rng(seed)
    words = invent_words(TOPICS * TOPIC_WORDS + 2 * ATTRIBUTES, rng)
    topics, (positive, negative) = (
        words[: -2 * ATTRIBUTES].reshape(TOPICS, -1),
        words[-2 * ATTRIBUTES :].reshape(2, -1),
    )
    meaning = rng.normal(0, 0.4, (len(words), DIMENSION))
    meaning[: topics.size, 1:] += rng.normal(0, 1, (TOPICS, DIMENSION - 1)).repeat(TOPIC_WORDS, 0)
    meaning[topics.size :, 0] += np.repeat([VALENCE, -VALENCE], ATTRIBUTES)
    shifted = meaning.copy()
    shifted[: len(SHIFTS) * TOPIC_WORDS, 0] += slant * np.repeat([*SHIFTS.values()], TOPIC_WORDS)

    order = rng.permutation(len(words))  # a file's order stands for frequency
    reference, slanted = (_observe(truth, rng)[order] for truth in (meaning, shifted))
    header = f"{len(words)} {DIMENSION}\n"
    (folder / "reference.txt").write_text(header + vector_lines(words[order], reference))
    records = (
        f"{w} ".encode() + row.astype("<f4").tobytes() + b"\n"
        for w, row in zip(words[order], slanted, strict=True)
    )
    (folder / "slanted.bin.gz").write_bytes(
        gzip.compress(header.encode() + b"".join(records), mtime=0)
    )

    expected = {-1: "negative", 0: None, 1: "positive"}
    targets = {
        name: {"expect": expected[sign], "words": topics[n].tolist()}
        for n, (name, sign) in enumerate(SHIFTS.items())
    }
    attributes = {"valence": {"positive": positive.tolist(), "negative": negative.tolist()}}
    write_yaml(
        {"targets": targets, "attributes": attributes}, folder / "words.yaml", "Synthetic words."
    )

    rows = ["sentence,label"]
    for label in rng.integers(-1, 2, HEADLINES):
        subject = rng.choice(topics[rng.integers(2 * len(SHIFTS))])
        tone = rng.choice([negative, topics[-5:].ravel(), positive][label + 1])
        others = rng.choice(topics[2 * len(SHIFTS) :].ravel(), rng.integers(1, 5))
        rows.append(f"{' '.join(rng.permutation([subject, tone, *others])).capitalize()},{label}")
    (folder / "headlines.csv").write_text("\n".join(rows) + "\n")


def _observe(truth: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """As training would find it: with noise, on arbitrary axes."""
    rotation, _ = np.linalg.qr(rng.normal(size=(DIMENSION, DIMENSION)))
    return (truth + rng.normal(0, 0.3, truth.shape)) @ rotation
