"""The base of all typed settings: an unknown key is an error that names the nearest known one."""

import codecs
import re
from collections.abc import Collection
from difflib import get_close_matches
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from slantlab.errors import InputError

Model = TypeVar("Model", bound=BaseModel)


def unknown(kind: str, name: object, known: Collection[str]) -> ValueError:
    nearest = get_close_matches(str(name), known, 1, 0.5)
    hint = f"did you mean `{nearest[0]}`?" if nearest else f"choose from {', '.join(known)}"
    return ValueError(f"unknown {kind} `{name}`; {hint}")


def distinct(items: list[Any]) -> list[Any]:
    if repeated := [item for item in items if items.count(item) > 1]:
        raise ValueError(f"`{repeated[0]}` is listed twice")
    return items


def known_encoding(name: str) -> str:
    try:
        codecs.lookup(name)
    except LookupError as error:
        raise ValueError(error) from error
    return name


def file_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise ValueError("a name becomes a folder, so use only letters, digits, `_`, `-` and `.`")
    return name


Name = Annotated[str, AfterValidator(file_name)]
Encoding = Annotated[str, AfterValidator(known_encoding)]
Distinct = AfterValidator(distinct)
NotEmpty = Field(min_length=1)


class Strict(BaseModel):
    # Deferred, since a job uses few of the classes that it imports.
    model_config = ConfigDict(
        extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        for key in data if isinstance(data, dict) else ():
            if key not in cls.model_fields and cls.model_config["extra"] == "forbid":
                raise unknown("key", key, cls.model_fields)
        return data


def validated[Model: BaseModel](kind: type[Model], data: Any, origin: object) -> Model:
    """One message for all faults. It never repeats a value, which could be a secret."""
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        faults = [
            ": ".join(
                filter(None, [".".join(map(str, e["loc"])), e["msg"].removeprefix("Value error, ")])
            )
            for e in error.errors()
        ]
        raise InputError(f"{origin}: " + "; ".join(faults)) from None
