"""Many sequences in two flat arrays: the form in which compiled kernels take and give a page of texts."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Ragged(NamedTuple):
    """Row `i` is `values[offsets[i]:offsets[i + 1]]`."""

    values: Array
    offsets: Array

    @classmethod
    def from_strings(cls, strings: Sequence[str]) -> "Ragged":
        """One row of code points for each string."""
        return cls(code_points("".join(strings)), offsets_of(list(map(len, strings))))

    @classmethod
    def join(cls, parts: Sequence["Ragged"]) -> "Ragged":
        values, lengths = zip(*((part.values, part.lengths) for part in parts), strict=True)
        return cls(np.concatenate(values), offsets_of(np.concatenate(lengths)))

    def strings(self) -> list[str]:
        whole = str(self.values.data, "utf-32-le")
        return [whole[start:end] for start, end in pairwise(self.offsets.tolist())]

    def row(self, number: int) -> Array:
        return self.values[self.offsets[number] : self.offsets[number + 1]]

    @property
    def lengths(self) -> Array:
        return np.diff(self.offsets)


def code_points(string: str) -> Array:
    return np.array([string]).view(np.uint32)[: len(string)]


def offsets_of(lengths: Sequence[int] | Array) -> Array:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def distinct(*arrays: Array) -> Array:
    """The numbers from 0 up that they hold, in order. `np.unique` would hash them first, which takes far longer."""
    numbers = np.sort(np.concatenate(arrays))
    return np.asarray(numbers[np.diff(numbers, prepend=-1) > 0])


def extend(array: Array, more: Sequence[Any] | Array) -> None:
    """Appends in place. The allocator remaps a large array instead of copying it, so no view of it may be alive."""
    size = len(array)
    array.resize(size + len(more), refcheck=False)
    array[size:] = more
