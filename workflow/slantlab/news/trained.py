"""The stage that trains one model for one seed, and the file that it leaves."""

import hashlib
import json
import pkgutil
from pathlib import Path
from typing import Any

import pandas as pd
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from slantlab.device import choose_device, describe
from slantlab.fingerprint import code_fingerprint, file_digest
from slantlab.news.dataset import Corpus, Impressions
from slantlab.news.models.base import Recommender, Size
from slantlab.news.training import Schedule, fit

FORMAT = 1


def build(corpus: Corpus, recipe: dict[str, Any]) -> Recommender:
    device = choose_device()
    architecture = pkgutil.resolve_name(recipe["architecture"])
    return architecture(corpus, Size(**recipe["size"]), **recipe["options"]).to(device)


def train(
    news: Path,
    sentiment: Path,
    pretrained: list[Path],
    training: Path,
    weights: Path,
    curve: Path,
    label: str,
    recipe: dict[str, Any],
) -> None:
    corpus, impressions = (
        Corpus.load(news, sentiment, pretrained, training),
        Impressions.load(training),
    )
    torch.manual_seed(recipe["seed"])
    model = build(corpus, recipe)
    data = [file_digest(file) for file in (news, sentiment, training, *pretrained)]
    state = [recipe, data, code_fingerprint(__name__, recipe["architecture"]), torch.__version__]
    key = hashlib.sha256(json.dumps(state, sort_keys=True).encode()).hexdigest()
    # Not a declared output: Snakemake would delete it before the retry that needs it.
    checkpoint = weights.with_name("checkpoint.safetensors")
    schedule = Schedule(**recipe["schedule"])
    best, rows = fit(model, corpus, impressions, schedule, recipe["seed"], checkpoint, key, label)
    save_file(best.state_dict(), weights, {"slantlab": json.dumps({"format": FORMAT, **recipe})})
    pd.DataFrame(rows).assign(device=describe(next(best.parameters()).device)).to_parquet(curve)
    checkpoint.unlink()


def load_model(weights: Path, corpus: Corpus) -> Recommender:
    with safe_open(weights, "pt") as file:
        model = build(corpus, json.loads(file.metadata()["slantlab"]))
    model.load_state_dict(load_file(weights))
    return model
