"""Every name in the tables as a `Ranker`: a trained model, its calibration, or chance."""

import pkgutil
from pathlib import Path

from slantlab.news.attributes import Attribute
from slantlab.news.formats import prepared
from slantlab.news.models.folder import read_folder
from slantlab.news.models.model import Model
from slantlab.news.models.settings import CalibrationSettings
from slantlab.news.ranking.rankers import ModelRanker, RandomRanker, Ranker
from slantlab.pipeline.process import choose_device


def load_ranker(
    news: Path,
    attribute: Attribute,
    seed: int,
    calibration: CalibrationSettings | None,
    model_files: dict[str, Path],
) -> Ranker:
    """`model_files` are those of `NewsPlan.model_inputs`; `random` has none."""
    if not model_files:
        return RandomRanker(len(attribute.values), seed)
    contents = read_folder(model_files["weights"].parent)
    model = Model(contents, model_files.get("own_code"), str(choose_device()))
    features = prepared.load_news(news, model.card.recipe.reads)
    ranker = ModelRanker(model.recommender, model.vocabulary, features)
    if not calibration:
        return ranker
    # By name, so that the other models' results do not depend on its code.
    calibrated = pkgutil.resolve_name("slantlab.news.ranking.calibrated_ranker.CalibratedRanker")
    return calibrated(ranker, attribute, calibration)
