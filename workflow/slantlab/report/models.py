"""Which of a run's models the report speaks of, and how each looks."""

from slantlab.io.results import Results
from slantlab.report import style

ABLATIONS = ["no_adversary", "no_orthogonality", "no_decomposition"]


def unswept(results: Results) -> list[str]:
    models = results["news_models"]
    return models.loc[models["swept"].isna(), "model"].tolist()


def ordinary(results: Results) -> list[str]:
    """The recommenders that are neither debiased nor calibrated."""
    models = results["news_models"]
    return models.loc[(models["wraps"] == "") & (models["model"] != "random"), "model"].tolist()


def mitigations(results: Results) -> dict[str, str]:
    """Each debiased or calibrated model but the ablations, and the model that it is made from."""
    wraps = results["news_models"].set_index("model")["wraps"]
    return {name: wraps[name] for name in unswept(results) if wraps[name] and name not in ABLATIONS}


def seeing_test_clicks(results: Results) -> list[str]:
    models = results["news_models"]
    return models.loc[models["uses_test_clicks"] & models["swept"].isna(), "model"].tolist()


def unskilled(results: Results) -> list[str]:
    """The models whose AUC is not clearly above a random ranking's."""
    gains = results["news_comparisons"].query("measure == 'auc' and reference == 'random'")
    return gains.loc[gains["low"] <= 0, "model"].tolist()


def look(results: Results) -> style.Look:
    """A model that sees earlier test clicks has a hollow marker. No two models look alike."""
    apart, models = seeing_test_clicks(results), unswept(results)
    looks = {model: style.look(model) for model in models if model in style.MODELS}
    taken = [(each["color"], each["marker"]) for each in looks.values()]
    spare = (each for each in map(style.series, range(1, 10_000)) if (*each.values(),) not in taken)
    looks |= {model: {"label": model, **next(spare)} for model in models if model not in looks}
    return lambda model: looks[model] | ({"markerfacecolor": "white"} if model in apart else {})
