"""The encyclopedia study's settings. The defaults are the paper's and Li et al.'s."""

from datetime import date
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt, model_validator

from slantlab.io.settings import Distinct, Encoding, Name, NotEmpty, Strict, distinct, unknown

PLACEBOS, TRAINING_SIZE = 1000, 5000

Classes = Annotated[int, Field(ge=2, le=3)]


def _as_texts(given: object) -> list[object]:
    values = given if isinstance(given, list) else [given]
    return [str(value) if isinstance(value, bool | date) else value for value in values]


class Source(Strict):
    """With no `vectors`, `corpus` or `model`, the name is that of a download."""

    name: Name
    vectors: str | None = None
    corpus: str | None = None
    model: str | None = None
    encoding: Encoding = "utf-8"
    text: str | None = None
    where: dict[str, Annotated[list[str], BeforeValidator(_as_texts), NotEmpty]] = {}

    @model_validator(mode="after")
    def _one_kind(self) -> Source:
        if sum(map(bool, (self.vectors, self.corpus, self.model))) > 1:
            raise ValueError("give only one of `vectors`, `corpus` and `model`")
        if (self.text or self.where) and not self.corpus:
            raise ValueError("`text` and `where` choose from a `corpus`")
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
    classes: Annotated[list[Classes], Distinct, NotEmpty] = [2, 3]
    vocabulary: Annotated[list[Literal["shared", "own"]], Distinct, NotEmpty] = ["shared"]
    leave_out: list[str] = []
    training_size: PositiveInt | dict[Classes, PositiveInt] = TRAINING_SIZE
    runs: PositiveInt = 10
    rotations: PositiveInt = 20

    def size_for(self, classes: int) -> int:
        size = self.training_size
        return size.get(classes, TRAINING_SIZE) if isinstance(size, dict) else size


class EmbeddingStudy(Strict):
    sources: list[Source] = Field(min_length=2)
    reference: Name = "wikipedia"
    words: str = "paper"
    language: Literal["chinese", "spaced"] = "chinese"
    frequent_words: str | None = None
    placebos: int = Field(PLACEBOS, ge=PLACEBOS)
    seed: NonNegativeInt = 0
    skip_gram: SkipGram = SkipGram()
    headlines: Headlines | None = None

    @model_validator(mode="after")
    def _fits_together(self) -> EmbeddingStudy:
        if self.reference not in (names := distinct([source.name for source in self.sources])):
            raise unknown("reference", self.reference, names)
        if self.language == "spaced" and self.words == "paper":
            raise ValueError("`language: spaced` needs `words`, since the paper's are Chinese")
        if all(source.model for source in self.sources) and not self.frequent_words:
            raise ValueError(
                "a `model` takes its vocabulary from the other sources, so add one with `vectors` "
                "or a `corpus`; or give `frequent_words`, a file with a word a line"
            )
        return self
