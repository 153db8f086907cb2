"""Articles that a pass has just read, shared by its threads, so that checking a pair need not read them again."""

import threading
from collections.abc import Iterable, Sequence
from typing import Any

from pipeline.article import Article

MOST_CHARACTERS = 80_000_000
MOST_ROWS = 300_000


class RecentArticles:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._articles: dict[Any, Article] = {}
        self._offered = 0

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker on another machine is sent none of them."""
        return RecentArticles, ()

    def __len__(self) -> int:
        return len(self._articles)

    def keep(self, ids: Sequence[Any], articles: Sequence[Article]) -> None:
        size = sum(len(article.content) + 200 for article in articles)
        with self._lock:
            self._offered += size
            if self._offered <= MOST_CHARACTERS:
                self._articles.update(zip(ids, articles, strict=True))
            elif self._offered > 4 * MOST_CHARACTERS:  # They would save little, and a large pass needs the memory.
                self._articles.clear()

    def expect(self, rows: int) -> None:
        """Memory once used is seldom given back, so a pass that is known to be large keeps none from the start."""
        if rows > MOST_ROWS:
            self._offered = MOST_CHARACTERS

    def find(self, ids: Iterable[Any]) -> dict[Any, Article]:
        with self._lock:
            return {key: self._articles[key] for key in ids if key in self._articles}
