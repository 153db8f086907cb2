"""Many pairs of articles, and what is known of them so far. Nothing is worked out until it is asked for."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import Any, TypeVar

import numpy as np

from pipeline.kernels.arrays import Array
from pipeline.settings import Recipe
from pipeline.text.texts import Texts

Found = TypeVar("Found")


@dataclass(frozen=True)
class Pairs:
    texts: Texts
    recipe: Recipe
    shorter: Array  # Rows of `texts`. Which of a pair is which does not depend on the order in which they were given.
    longer: Array
    known: dict[Any, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, texts: Texts, firsts: Array, seconds: Array, recipe: Recipe) -> "Pairs":
        ranks = np.argsort(np.lexsort((texts.digests, texts.sizes)))
        swap = ranks[firsts] > ranks[seconds]
        return cls(texts, recipe, np.where(swap, seconds, firsts), np.where(swap, firsts, seconds))

    def __len__(self) -> int:
        return len(self.shorter)

    def __getitem__(self, some: Array) -> "Pairs":
        known = {finder: found[some] for finder, found in self.known.items()}
        return replace(self, shorter=self.shorter[some], longer=self.longer[some], known=known)

    @cached_property
    def size(self) -> Array:
        """Of the shorter text."""
        return np.asarray(self.texts.sizes[self.shorter])

    @cached_property
    def size_of_longer(self) -> Array:
        return np.asarray(self.texts.sizes[self.longer])

    @property
    def alike_in_size(self) -> Array:
        return np.asarray(2 * self.size > self.size_of_longer)


class Facts:
    """Records, with each field as an attribute. `np.recarray` would make a new view at every look."""

    def __init__(self, records: Any) -> None:
        self._records = records

    def __getitem__(self, some: Any) -> "Facts":
        return Facts(self._records[some])

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, self._records[name])
        return getattr(self, name)


def remembered(finder: Callable[[Pairs], Found]) -> Callable[[Pairs], Found]:
    """For a function with a result for each pair: it runs once, and any selection of the pairs keeps its share."""

    @wraps(finder)
    def find(pairs: Pairs) -> Any:
        if finder not in pairs.known:
            pairs.known[finder] = finder(pairs)
        return pairs.known[finder]

    return find


def record(**meanings: str) -> np.dtype[Any]:
    """The type of a record of numbers, given what each means."""
    return np.dtype([(name, np.float64) for name in meanings])


def share(part: Array, whole: Array) -> Array:
    return np.asarray(np.minimum(part / np.maximum(whole, 1e-9), 1))
