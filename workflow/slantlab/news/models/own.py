"""Finds the recommender in a user's own Python file."""

import inspect
import sys
from pathlib import Path
from types import ModuleType

from slantlab.errors import InputError
from slantlab.news.models.base import Recommender
from slantlab.news.models.catalogue import READABLE
from slantlab.news.models.settings import RecommenderSettings


def _run(file: Path) -> ModuleType:
    if not file.is_file():
        raise InputError(f"there is no file {file}")
    folder, loaded = file.resolve().parent, set(sys.modules)
    module = sys.modules[f"slantlab_own_{file.stem}"] = ModuleType(f"slantlab_own_{file.stem}")
    module.__file__ = str(file)
    sys.path.insert(0, str(folder))
    try:
        # From the source: cached bytecode can miss an edit made within the same second.
        exec(compile(file.read_bytes(), file, "exec"), vars(module))
    finally:
        sys.path.remove(str(folder))
        # Forget its neighbours, since another model may have its own of the same names.
        for name in sys.modules.keys() - loaded:
            top = folder / name.partition(".")[0]
            source = Path(getattr(sys.modules[name], "__file__", None) or top)
            if top.with_suffix(".py") == source or (top.is_dir() and source.is_relative_to(top)):
                del sys.modules[name]
    return module


def own_recommender(file: Path) -> type[Recommender]:
    """The file may import others from its folder."""
    module = _run(file)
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
    if not issubclass(recommender.Settings, RecommenderSettings):
        raise InputError(f"{file}: `Settings` must be a subclass of RecommenderSettings")
    if not set(recommender.reads) <= set(READABLE):
        raise InputError(f"{file}: `reads` must be a tuple of some of {', '.join(READABLE)}")
    return recommender
