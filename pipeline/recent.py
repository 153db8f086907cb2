"""The articles that a pass read last, shared by its threads, so that checking a pair seldom reads one again."""

import threading
from collections import deque
from collections.abc import Iterable, Mapping
from typing import Any

from pipeline.article import Article

MOST_CHARACTERS = 80_000_000


class RecentArticles:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._articles: dict[Any, Article] = {}
        self._pages: deque[tuple[list[Any], int]] = deque()  # The ids and the size of each, oldest first.
        self._size = 0

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker on another machine is sent none of them."""
        return RecentArticles, ()

    def keep(self, articles: Mapping[Any, Article]) -> None:
        size = sum(len(article.content) + 200 for article in articles.values())
        with self._lock:
            self._articles.update(articles)
            self._pages.append((list(articles), size))
            self._size += size
            while self._size > MOST_CHARACTERS:
                ids, size = self._pages.popleft()
                self._size -= size
                for key in ids:
                    self._articles.pop(key, None)

    def find(self, ids: Iterable[Any]) -> dict[Any, Article]:
        with self._lock:
            return {key: self._articles[key] for key in ids if key in self._articles}
