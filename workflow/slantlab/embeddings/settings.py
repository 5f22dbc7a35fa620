"""The encyclopedia study's settings. The defaults are the paper's and Li et al.'s."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from slantlab.io.settings import Distinct, Encoding, Name, NotEmpty, Strict, distinct, unknown

PLACEBOS = 1000


class Source(Strict):
    """With neither `vectors` nor `corpus`, the name is that of a download."""

    name: Name
    vectors: str | None = None
    corpus: str | None = None
    encoding: Encoding = "utf-8"

    @model_validator(mode="after")
    def _one_kind(self) -> "Source":
        if self.vectors and self.corpus:
            raise ValueError("give `vectors` or `corpus`, not both")
        return self


class SkipGram(Strict):
    dimension: PositiveInt = 300
    window: PositiveInt = 5
    negatives: PositiveInt = 5
    min_count: PositiveInt = 10
    epochs: PositiveInt = 5
    workers: PositiveInt = 1  # with more, gensim's vectors differ from run to run


class Headlines(Strict):
    test: str
    train: str | None = None
    encoding: Encoding = "utf-8"
    classifiers: Annotated[list[Literal["nb", "svm", "textcnn"]], Distinct, NotEmpty] = [
        "nb",
        "svm",
        "textcnn",
    ]
    classes: Annotated[list[Annotated[int, Field(ge=2, le=3)]], Distinct, NotEmpty] = [2, 3]
    vocabulary: Annotated[list[Literal["shared", "own"]], Distinct, NotEmpty] = ["shared"]
    training_size: PositiveInt = 5000
    runs: PositiveInt = 10
    rotations: PositiveInt = 20


class EmbeddingStudy(Strict):
    sources: list[Source] = Field(min_length=2)
    reference: Name = "wikipedia"
    words: str = "paper"
    language: Literal["chinese", "spaced"] = "chinese"
    placebos: int = Field(PLACEBOS, ge=PLACEBOS)
    seed: NonNegativeInt = 0
    skip_gram: SkipGram = SkipGram()
    headlines: Headlines | None = None

    @model_validator(mode="after")
    def _has_reference(self) -> "EmbeddingStudy":
        if self.reference not in (names := distinct([source.name for source in self.sources])):
            raise unknown("reference", self.reference, names)
        return self
