"""Builds the networks that a recipe names."""

from pathlib import Path

from slantlab.errors import InputError
from slantlab.io.settings import validated
from slantlab.news.attributes import Attribute
from slantlab.news.data import ClickLog, Vocabulary
from slantlab.news.models.base import Recommender
from slantlab.news.models.catalogue import ARCHITECTURES, OBJECTIVES
from slantlab.news.models.objective import Objective
from slantlab.news.models.own import own_recommender
from slantlab.news.models.settings import Recipe, RecommenderSettings


def build_recommender(recipe: Recipe, vocabulary: Vocabulary, code: Path | None) -> Recommender:
    """`code` is the file of a user's own recommender."""
    if code:
        kind = own_recommender(code)
    elif recipe.architecture in ARCHITECTURES:
        kind = ARCHITECTURES[recipe.architecture].load()
    else:
        raise InputError(
            f"`{recipe.architecture}` is not a built-in model; name its Python file with `code=` "
            "or --code"
        )
    return kind(validated(kind.Settings, recipe.settings, recipe.architecture), vocabulary)  # type: ignore[arg-type, call-arg]


def build_objective(
    recipe: Recipe, log: ClickLog, attribute: Attribute | None, code: Path | None = None
) -> Objective:
    """The recipe's objective around its recommender, untrained."""
    entry, recommender = (
        OBJECTIVES[recipe.objective],
        build_recommender(recipe, log.vocabulary, code),
    )
    size = RecommenderSettings.model_validate(
        {n: value for n, value in recipe.settings.items() if n in RecommenderSettings.model_fields}
    )
    return entry.load()(
        recommender, size, entry.settings(**recipe.objective_settings), log.news, attribute
    )
