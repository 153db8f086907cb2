"""Articles that a pass has just read, shared by its threads, so that checking a pair need not read them again."""

import threading
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pipeline.fetched import CleanPage, CleanRow

MOST_CHARACTERS = 80_000_000
MOST_ROWS = 300_000


class RecentArticles:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._rows: dict[Any, CleanRow] = {}
        self._offered = 0

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker on another machine is sent none of them."""
        return RecentArticles, ()

    def __len__(self) -> int:
        return len(self._rows)

    def keep(self, ids: Sequence[Any], page: "CleanPage") -> None:
        with self._lock:
            self._offered += len(page.bodies.values) + 200 * len(ids)
            if self._offered > 4 * MOST_CHARACTERS:  # They would save little, and a large pass needs the memory.
                self._rows.clear()
            if self._offered > MOST_CHARACTERS:
                return
        rows = page.rows()
        with self._lock:
            self._rows.update(zip(ids, rows, strict=True))

    def expect(self, rows: int) -> None:
        """Memory once used is seldom given back, so a pass that is known to be large keeps none from the start."""
        if rows > MOST_ROWS:
            self._offered = MOST_CHARACTERS

    def find(self, ids: Iterable[Any]) -> "list[CleanRow | None]":
        with self._lock:
            return list(map(self._rows.get, ids))
