"""The built-in variants, and each preset's departures from the default settings."""

from slantlab.news.models.settings import Values

# A variant is a model plus overrides, exactly as in a config's `news.variants`.
ABLATIONS: dict[str, Values] = {
    "no_adversary": {"model": "debiased", "alpha": 0},
    "no_orthogonality": {"model": "debiased", "beta": 0},
    "no_decomposition": {"model": "debiased", "decompose": False, "beta": 0},
}

_KEEPING_UP: Values = {"discriminator_rate": 5e-3}  # with a recommender that learns faster
_STEADY: Values = _KEEPING_UP | {
    "alpha": 0,
    "averaging": 0.15,
    "bias_weight": 0.2,
    "checks_per_epoch": 2,
    "trim": True,
}
_FASTER: Values = {"learning_rate": 1e-3, "batch_size": 128}
# A batch encodes each of its histories and news once, so large ones of few users cost least.
_SHARING: Values = {
    "learning_rate": 1e-3,
    "batch_size": 256,
    "by_user": True,
    "epochs": 3,
    "patience": 1,
    "checks_per_epoch": 2,
}

_LIGHT: Values = {
    "learning_rate": 3e-3,
    "batch_size": 128,
    "epochs": 4,
    "averaging": 0.5,
    "bf16": False,
}
_MODERN: dict[str, Values] = {
    "popular": {"max_steps": 20, "epochs": 1},
    "semantic": _LIGHT,
    "hybrid": _LIGHT,
}

# For all models ("*"), then for single ones. NRMS and the models built on it share their schedule,
# so that they differ in debiasing alone.
PRESETS: dict[str, dict[str, Values]] = {
    "paper": {"stabilised": _STEADY, **_MODERN},
    "fast": {"*": _SHARING, "debiased": _KEEPING_UP, "stabilised": _STEADY, **_MODERN},
    "quick": {
        "*": {"learning_rate": 3e-4, "batch_size": 64, "epochs": 4, "alpha": 0.5},
        "debiased": _KEEPING_UP,
        "stabilised": _STEADY,
        "dkn": {"learning_rate": 1e-3, "epochs": 6},
        **dict.fromkeys(["ebnr", "naml", "lstur", "kred"], _FASTER),
        **_MODERN,
    },
}
