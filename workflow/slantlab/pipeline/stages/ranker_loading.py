"""Every name in the tables as a `Ranker`: a trained model, its calibration, or chance."""

import pkgutil
from pathlib import Path

import pandas as pd
from safetensors.numpy import load_file

from slantlab.news.activity import RecentClicks
from slantlab.news.attributes import Attribute
from slantlab.news.data import News
from slantlab.news.formats import prepared
from slantlab.news.live import live_pool
from slantlab.news.models.folder import read_folder
from slantlab.news.models.model import Model
from slantlab.news.models.settings import CalibrationSettings
from slantlab.news.pools import Pool
from slantlab.news.ranking.rankers import ModelRanker, RandomRanker, Ranker
from slantlab.pipeline.process import choose_device


def load_ranker(
    news: Path,
    activity: Path,
    sentiment: Attribute,
    seed: int,
    calibration: CalibrationSettings | None,
    model_files: dict[str, Path],
) -> tuple[Ranker, Pool]:
    """With the live pool. `model_files` are those of `NewsPlan.model_inputs`; `random` has none."""
    counts = pd.read_parquet(activity)
    live = live_pool(prepared.load_pool(news).news_ids, counts)
    if not model_files:
        return RandomRanker(len(live), seed), live
    model, features = load_model(news, model_files)
    recent = RecentClicks.of(counts) if "clicks" in model.card.recipe.reads else None
    ranker = ModelRanker(model.recommender, model.vocabulary, features, recent)
    return calibrate(ranker, sentiment, live, calibration, model_files), live


def load_model(news: Path, model_files: dict[str, Path]) -> tuple[Model, News]:
    """With what it reads of the corpus."""
    contents = read_folder(model_files["weights"].parent)
    model = Model(contents, model_files.get("own_code"), str(choose_device()))
    reads = model.card.recipe.reads
    titles = load_file(model_files["titles"])["titles"] if "vectors" in reads else None
    return model, prepared.load_news(news, reads, titles)


def calibrate(
    ranker: ModelRanker,
    sentiment: Attribute,
    live: Pool,
    calibration: CalibrationSettings | None,
    model_files: dict[str, Path],
) -> Ranker:
    if not calibration:
        return ranker
    others = prepared.load_attributes(file) if (file := model_files.get("attributes")) else []
    known = {each.name: each for each in (sentiment, *others)}
    # By name, so that the other models' results do not depend on its code.
    calibrated = pkgutil.resolve_name("slantlab.news.ranking.calibrated_ranker.CalibratedRanker")
    return calibrated(ranker, [known[name] for name in calibration.balance], live, calibration)
