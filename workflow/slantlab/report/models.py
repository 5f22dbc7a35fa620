"""Which of a run's models the report speaks of."""

from slantlab.io.results import Results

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
