"""Recognises what slantlab 0.1.0 left in a results folder. `stages/upgrade.py` takes it over."""

import re
from pathlib import Path

from slantlab.pipeline.store import NOTE

# 0.1.0 kept no list of the files that it wrote. These are all the names that it could give them.
PUBLISHED = re.compile(
    r"report\.html|provenance/(news|embeddings)\.json"
    r"|tables/(claims|association(_words)?|headline_(accuracy|effects|disagreements|coverage|counts)"
    r"|news_(sentiment|classes|accuracy|bias|other_bias|profile|users|topics|summary|comparisons"
    r"|training|curves|probe|models))\.csv"
    r"|figures/(association(_words)?|headline_(accuracy|effects_(shared|own)_[23])"
    r"|news_(3_sentiment|4_bias|5_debiasing|6_topics|7_ablations|sweeps|tradeoff|training|probe))"
    r"\.(png|pdf)"
    r"|exports/[^/]+/\d+/(recommendations\.parquet|prediction-(train|dev|test)\.zip)"
)


def published_by_0_1(folder: Path) -> list[str]:
    if not any((folder / study).is_dir() for study in ("news", "embeddings")):
        return []
    names = (str(path.relative_to(folder)) for path in folder.rglob("*"))
    return [name for name in names if PUBLISHED.fullmatch(name)]


def models_of_0_1(folder: Path) -> list[str]:
    """Each as `model/seed`."""
    models = folder / "news/models"
    found = (weights.parent for weights in models.glob("*/*/weights.safetensors"))
    return sorted(str(each.relative_to(models)) for each in found if not (each / NOTE).exists())


def vectors_of_0_1(folder: Path) -> list[str]:
    """The sources whose vectors it trained."""
    names = (tokens.stem for tokens in folder.glob("embeddings/tokens/*.txt"))
    trained = (folder / "embeddings/vectors" / name for name in names)
    return sorted(
        v.name for v in trained if (v / "matrix.npy").exists() and not (v / NOTE).exists()
    )
