"""Articles that a pass has just read, shared by its threads, so that checking a pair need not read them again."""

import mmap
import threading
from collections.abc import Iterable
from typing import Any

import numpy as np

from pipeline.cleaned import Cleaned
from pipeline.kernels.arrays import Array, Ragged, offsets_of
from pipeline.kernels.jit import kernel

MOST_CHARACTERS = 80_000_000
ROW_COST = 200  # In characters, for what is kept beside a body.
NARROW = np.iinfo(np.uint16).max

# A body's start and length; the body itself, if a character in it needs over two bytes; a title; and a date.
Kept = tuple[int, int, Array | None, str, int | None]


class RecentArticles:
    def __init__(self, is_wanted: bool = False) -> None:
        self._lock = threading.Lock()
        self._points = _untouched(MOST_CHARACTERS if is_wanted else 0)
        self._size = self._offered = 0
        self._rows: dict[Any, Kept] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker on another machine is sent none of them, and keeps none."""
        return RecentArticles, ()

    def __len__(self) -> int:
        return len(self._rows)

    def __contains__(self, key: object) -> bool:
        return key in self._rows

    def keep(self, articles: Cleaned) -> None:
        ids, bodies, titles, published = articles
        with self._lock:
            self._offered += len(bodies.values) + ROW_COST * len(ids)
            if self._offered > 4 * len(self._points):  # They would save little, and a large pass needs the memory.
                self._points, self._rows = _untouched(0), {}
            if self._offered > len(self._points):
                return
            start, self._size = self._size, self._size + len(bodies.values)
            room = self._points[start:]
        highest = _narrow(*bodies, room).tolist()
        wide = [bodies.row(row).copy() if point > NARROW else None for row, point in enumerate(highest)]
        starts, lengths = (start + bodies.offsets[:-1]).tolist(), bodies.lengths.tolist()
        kept = zip(starts, lengths, wide, titles, published, strict=True)
        with self._lock:
            if len(self._points):  # Or all were dropped in the meantime.
                self._rows.update(zip(ids, kept, strict=True))

    def find(self, ids: Iterable[Any]) -> Cleaned | None:
        """Those of the articles that were kept. Call it only once all are read."""
        kept = list(filter(self._rows.__contains__, ids))
        if not kept:
            return None
        starts, lengths, wide, titles, published = zip(*map(self._rows.__getitem__, kept), strict=True)
        offsets = offsets_of(lengths)
        bodies = Ragged(_widen(self._points, np.array(starts), offsets), offsets)
        for row, body in enumerate(wide):
            if body is not None:
                bodies.row(row)[:] = body
        return Cleaned(kept, bodies, titles, published)


def _untouched(characters: int) -> Array:
    """It takes memory as it fills. `np.empty` would ask for huge pages, which a virtual machine is slow to give."""
    room = mmap.mmap(-1, 2 * characters, access=mmap.ACCESS_COPY) if characters else bytearray()
    return np.frombuffer(room, np.uint16)


@kernel
def _narrow(points: Array, offsets: Array, out: Array) -> Array:
    """Copies ragged code points, cutting each to two bytes. Returns each row's highest."""
    highest = np.zeros(len(offsets) - 1, np.uint32)
    for row in range(len(highest)):
        most = np.uint32(0)
        for at in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            out[at], most = points[at], max(most, points[at])
        highest[row] = most
    return highest


@kernel
def _widen(points: Array, starts: Array, offsets: Array) -> Array:
    """The values of ragged rows, each of which is copied from its start in `points`."""
    out = np.empty(offsets[-1], np.uint32)
    for row in range(len(starts)):
        source, target = points[starts[row] :], out[offsets[row] : offsets[row + 1]]
        for at in range(len(target)):
            target[at] = source[at]
    return out
