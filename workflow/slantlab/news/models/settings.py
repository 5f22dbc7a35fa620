"""Each model's settings. The defaults are the paper's, or else its released code's.

They stand apart from the models so that a config can be checked without importing torch.
"""

from typing import Annotated

from pydantic import (
    AfterValidator,
    ConfigDict,
    Field,
    JsonValue,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
)

from slantlab.io.names import plain_name
from slantlab.io.settings import Distinct, NotEmpty, Strict

KS = (10, 50, 100, 500)  # the lengths of list that are always reported

Values = dict[str, JsonValue]


def _is_off(value: object) -> bool:
    """Such a setting stays out of a recipe, so that adding one retrains no stored model."""
    return not value


class ModelSettings(Strict):
    model_config = ConfigDict(validate_default=True)  # so a default of 1 equals a given 1.0


class RecommenderSettings(ModelSettings):
    """A recommender that takes further settings has a subclass of this."""

    width: int = Field(400, ge=4)
    heads: PositiveInt = 20
    attention_width: PositiveInt = 200
    dropout: float = Field(0.2, ge=0, le=0.9)
    user_dropout: float = Field(0, ge=0, le=0.9, exclude_if=_is_off)


class SemanticSettings(RecommenderSettings):
    penalty: NonNegativeFloat = 0.005  # on the squares of what it learns beside its few factors


class Schedule(ModelSettings):
    learning_rate: PositiveFloat = 1e-4
    batch_size: PositiveInt = 30
    by_user: bool = Field(False, exclude_if=_is_off)  # keep a user's clicks in one batch
    negatives: PositiveInt = 4
    epochs: PositiveInt = 5
    patience: PositiveInt = 2  # epochs without a better checkpoint
    checks_per_epoch: PositiveInt = 1  # validations, each with a checkpoint
    check_steps: PositiveInt | None = Field(None, exclude_if=_is_off)  # in place of that
    max_steps: PositiveInt | None = None
    averaging: NonNegativeFloat = 0  # the memory, in epochs, of a moving average of the weights
    bias_weight: NonNegativeFloat = 0  # keep the best of validation AUC - this × |bias|
    bf16: bool = True  # where the hardware gains from it


class ObjectiveSettings(ModelSettings):
    """Learning from clicks alone has none."""


class AdversarialSettings(ObjectiveSettings):
    alpha: NonNegativeFloat = 0.3
    beta: NonNegativeFloat = 1
    decompose: bool = True
    discriminator_rate: PositiveFloat = 2e-4
    discriminator_width: NonNegativeInt = 0  # 0 is equation 2; the released code has 400


class StabilisedSettings(AdversarialSettings):
    discriminator_steps: PositiveInt = 5
    warmup: NonNegativeFloat = 1  # epochs over which the debiasing terms rise to full weight
    exposure_weight: NonNegativeFloat = 10
    trim: bool = False  # take out the bias that is left at each check


class CalibrationSettings(ModelSettings):
    strength: float = Field(1, ge=0, le=1)
    strata: int = Field(5, ge=2, le=100)
    by_tone: bool = True
    balance: Annotated[list[Annotated[str, AfterValidator(plain_name)]], Distinct, NotEmpty] = [
        "sentiment"
    ]


class Recipe(Strict):
    """All that a training takes but its data and its seed. It names no file and no import.

    `settings` and `objective_settings` are kept as plain values, so that a recipe can be read
    without its recommender's code. They get their types again when it is built.
    """

    architecture: str
    reads: tuple[str, ...]
    settings: Values
    objective: str
    objective_settings: Values
    schedule: Schedule

    @property
    def needs_attribute(self) -> bool:
        return self.objective != "clicks" or self.schedule.bias_weight > 0
