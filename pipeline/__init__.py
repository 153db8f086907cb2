"""Finds near-duplicate articles in MySQL. `docs/python-api.md` describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pipeline.api import Checker
    from pipeline.judge.comparison import compare
    from pipeline.model import Article, DedupError
    from pipeline.text.public import keywords, simhash, words

__all__ = ["Article", "Checker", "DedupError", "compare", "keywords", "simhash", "words"]

_HOMES = {"Article": "model", "Checker": "api", "DedupError": "model", "compare": "judge.comparison"}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that a command that only reads results never loads the compiler."""
    if name == "metrics":
        return import_module("pipeline.metrics")
    if name not in __all__:
        raise AttributeError(f"module 'pipeline' has no attribute {name!r}")
    return getattr(import_module(f"pipeline.{_HOMES.get(name, 'text.public')}"), name)
