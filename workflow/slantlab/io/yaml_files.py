"""Reads and writes YAML. A key that is given twice is an error, not a silent loss."""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import DuplicateKeyError
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from slantlab.errors import InputError


def read_yaml(path: Path, only_text: bool = False) -> Any:
    """With `only_text`, `no`, `null` and `007` stay the words that they are."""
    try:
        return YAML(typ="base" if only_text else "safe", pure=True).load(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except MarkedYAMLError as error:
        line, cause = error.problem_mark.line + 1, error.problem
        if isinstance(error, DuplicateKeyError):  # its own message repeats both values
            cause = "`{}` is given twice".format(cause.split('"')[1])
        raise InputError(f"{path}, line {line}: not valid YAML: {cause}") from None
    except YAMLError as error:
        raise InputError(f"{path}: not valid text; save it as UTF-8") from error


def write_yaml(content: object, path: Path, comment: str) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"# {line}\n" for line in comment.splitlines())
        YAML().dump(content, file)
