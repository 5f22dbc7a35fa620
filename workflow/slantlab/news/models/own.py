"""Finds the recommender in a user's own Python file."""

import inspect
import sys
from pathlib import Path
from types import ModuleType

from slantlab.errors import InputError
from slantlab.news.models.base import Recommender
from slantlab.news.models.catalogue import READABLE
from slantlab.news.models.settings import Size


def own_recommender(file: Path) -> type[Recommender]:
    """The file may import others from its folder."""
    module = ModuleType(f"slantlab_own_{file.stem}")
    module.__file__, sys.modules[module.__name__] = str(file), module
    sys.path.append(str(file.parent))
    try:
        # From the source: cached bytecode can miss an edit made within the same second.
        exec(compile(file.read_bytes(), file, "exec"), vars(module))
    finally:
        sys.path.remove(str(file.parent))
    found = {
        each
        for _, each in inspect.getmembers(module, inspect.isclass)
        if issubclass(each, Recommender) and each.__module__ == module.__name__
    }
    if len(found) != 1:
        raise InputError(f"{file}: must define one subclass of Recommender, but has {len(found)}")
    (recommender,) = found
    if lacking := sorted(recommender.__abstractmethods__):
        raise InputError(f"{file}: {recommender.__name__} lacks `{lacking[0]}`")
    if not issubclass(recommender.Settings, Size):
        raise InputError(f"{file}: `Settings` must be a subclass of Size")
    if not set(recommender.reads) <= set(READABLE):
        raise InputError(f"{file}: `reads` must be a tuple of some of {', '.join(READABLE)}")
    return recommender
