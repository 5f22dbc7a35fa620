"""Names the recommenders without importing them, so that none depends on another's code."""

from dataclasses import dataclass
from typing import Any

ADVERSARIAL = ("alpha", "beta", "decompose", "discriminator_rate", "discriminator_width")
STEADYING = ("discriminator_steps", "warmup", "exposure_weight")


@dataclass(frozen=True)
class Architecture:
    """A class under `news/models/`, the settings that it takes, and what it reads beside words."""

    path: str
    options: tuple[str, ...] = ()
    reads: str | None = None
    memory: float = 1  # its need for each MB of input, against NRMS's

    @property
    def target(self) -> str:
        return f"slantlab.news.models.{self.path}"


ARCHITECTURES = {
    "ebnr": Architecture("ebnr.EBNR"),
    "dkn": Architecture("dkn.DKN", reads="entities"),
    "naml": Architecture("naml.NAML"),
    "lstur": Architecture("lstur.LSTUR", memory=4),
    "nrms": Architecture("nrms.NRMS"),
    "kred": Architecture("kred.KRED", reads="graph"),
    "debiased": Architecture("debiased.Debiased", ADVERSARIAL),
    "stabilised": Architecture("stabilised.Stabilised", ADVERSARIAL + STEADYING),
}

# A variant is a model plus overrides, exactly as in a config's `news.variants`.
VARIANTS: dict[str, dict[str, Any]] = {
    "no_adversary": {"model": "debiased", "alpha": 0},
    "no_orthogonality": {"model": "debiased", "beta": 0},
    "no_decomposition": {"model": "debiased", "decompose": False, "beta": 0},
}

_STEADY = {"discriminator_rate": 5e-3, "averaging": 0.5, "bias_weight": 1, "checks_per_epoch": 2}
_FASTER = {"learning_rate": 1e-3, "batch_size": 128}

# Each preset's departures from the defaults: for all models ("*"), then for single ones. NRMS and
# the models built on it share their schedule, so that they differ in debiasing alone.
PRESETS: dict[str, dict[str, dict[str, Any]]] = {
    "paper": {"stabilised": _STEADY},
    "quick": {
        "*": {"learning_rate": 3e-4, "batch_size": 64, "epochs": 4, "alpha": 0.5},
        "debiased": {"discriminator_rate": 5e-3},
        "stabilised": _STEADY,
        "dkn": {"learning_rate": 1e-3, "epochs": 6},
        **dict.fromkeys(["ebnr", "naml", "lstur", "kred"], _FASTER),
    },
}
