"""Measures how slant enters news systems. The manual's page on this API is docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING

from slantlab.errors import InputError

if TYPE_CHECKING:
    from slantlab.embeddings.association.compare import compare
    from slantlab.news.audit import audit
    from slantlab.news.models.model import load
    from slantlab.news.predictions import score
    from slantlab.news.reranker import Reranker

__version__ = "0.2.0"
__all__ = ["InputError", "Reranker", "audit", "compare", "load", "score"]

# Each is imported on first use, since pandas and torch take seconds.
_MODULES = {
    "Reranker": "news.reranker",
    "audit": "news.audit",
    "compare": "embeddings.association.compare",
    "load": "news.models.model",
    "score": "news.predictions",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'slantlab' has no attribute {name!r}")
    return getattr(import_module(f"slantlab.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
