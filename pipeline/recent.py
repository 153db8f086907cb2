"""Articles that a pass has just read, shared by its threads, so that checking a pair need not read them again."""

import mmap
import threading
from collections.abc import Iterable
from typing import Any

import numpy as np

from pipeline.arrays import Array, Ragged, offsets_of
from pipeline.cleaned import Cleaned
from pipeline.jit import kernel

MOST_CHARACTERS = 80_000_000
MOST_ROWS = 300_000
ROW_COST = 200  # In characters, for what is kept beside a body.
NARROW = np.iinfo(np.uint16).max

# A body's start and length; the body itself, if a character in it needs over two bytes; a title; and a date.
Kept = tuple[int, int, Array | None, str, int | None]


class RecentArticles:
    def __init__(self, expected_rows: int) -> None:
        """Memory once used is seldom given back, so a pass that is known to be large keeps none from the start."""
        self._lock = threading.Lock()
        self._offered = MOST_CHARACTERS if expected_rows > MOST_ROWS else 0
        # It takes memory as it fills. `np.empty` would ask for huge pages, which a virtual machine is slow to give.
        self._points = np.frombuffer(mmap.mmap(-1, 2 * MOST_CHARACTERS + 2, access=mmap.ACCESS_COPY), np.uint16)
        self._size = 0
        self._rows: dict[Any, Kept] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker on another machine is sent none of them, and keeps none."""
        return RecentArticles, (MOST_ROWS + 1,)

    def __len__(self) -> int:
        return len(self._rows)

    def __contains__(self, key: object) -> bool:
        return key in self._rows

    def keep(self, articles: Cleaned) -> None:
        ids, bodies, titles, published = articles
        with self._lock:
            self._offered += len(bodies.values) + ROW_COST * len(ids)
            if self._offered > 4 * MOST_CHARACTERS:  # They would save little, and a large pass needs the memory.
                self._points, self._rows = np.empty(0, np.uint16), {}
            if self._offered > MOST_CHARACTERS:
                return
            start, self._size = self._size, self._size + len(bodies.values)
            room = self._points[start:]
        highest = _narrow(*bodies, room).tolist()
        wide = [bodies.row(row).copy() if point > NARROW else None for row, point in enumerate(highest)]
        kept = zip(
            (start + bodies.offsets[:-1]).tolist(), bodies.lengths.tolist(), wide, titles, published, strict=True
        )
        with self._lock:
            if len(self._points):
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
