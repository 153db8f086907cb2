"""The articles that a pass has read, so that judging a pair need not ask the server again.

The first stay in memory, and the rest go to a temporary file.
"""

import mmap
import pickle
import shutil
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from pipeline.db.batching import batches
from pipeline.kernels.arrays import Array, offsets_of
from pipeline.kernels.cache import cache_folder
from pipeline.model import Article

MEMORY_CHARACTERS = 100_000_000
ARTICLE_CHARACTERS = 300  # What is kept beside a body.
IN_MEMORY = -1  # As a length. The start is then a place in a list.
DISK_SHARE = 0.25  # Of the free space, at most. Whatever does not fit is read from the server.
CODEC = "utf-16-le", "surrogatepass"  # For Chinese, it is several times as quick as UTF-8.
MAPPED_ARTICLES = 100  # What a map has touched counts as memory until it is closed.


class Spool:
    """Threads may share one. The file has no name, so it goes with the process."""

    def __init__(self) -> None:
        folder = cache_folder("spool")
        self._file, self._lock = tempfile.TemporaryFile(dir=folder, buffering=0), threading.Lock()  # noqa: SIM115
        self._kept: list[Article] = []
        self._characters = 0
        self._size, self._room = 0, DISK_SHARE * shutil.disk_usage(folder).free

    def write(self, articles: Sequence[Article]) -> Array:
        """Where each lies, as a row of a start and a length; which is 0 if it was not kept."""
        characters = sum([len(article.content) for article in articles]) + ARTICLE_CHARACTERS * len(articles)
        with self._lock:
            self._characters += characters
            if self._characters <= MEMORY_CHARACTERS:
                self._kept += articles
                places = np.arange(len(self._kept) - len(articles), len(self._kept))
                return np.column_stack([places, np.full(len(articles), IN_MEMORY)])
        return self._store(articles)

    def settle(self, spans: Array) -> Array:
        """Takes what `write` gave, once all is written. If most went to the file, the rest follow."""
        if self._characters > 2 * MEMORY_CHARACTERS and self._kept:
            moved, in_memory = np.concatenate([*map(self._store, batches(self._kept, 1000))]), spans[:, 1] == IN_MEMORY
            spans[in_memory] = moved[spans[in_memory, 0]]
            self._kept.clear()
        return spans

    def read(self, spans: Array) -> list[Article | None]:
        """Through a map, as a system call for each would hand the GIL to another thread each time."""
        articles: list[Article | None] = [
            self._kept[start] if length == IN_MEMORY else None for start, length in spans.tolist()
        ]
        for some in batches(np.flatnonzero(spans[:, 1] > 0).tolist(), MAPPED_ARTICLES):
            with mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ) as whole:
                for place, (start, length) in zip(some, spans[some].tolist(), strict=True):
                    content, *rest = pickle.loads(whole[start : start + length])
                    articles[place] = Article(str(content, *CODEC), *rest)
        return articles

    def close(self) -> None:
        self._file.close()
        self._kept.clear()

    def _store(self, articles: Sequence[Article]) -> Array:
        packed = [pickle.dumps((content.encode(*CODEC), *rest)) for content, *rest in articles]
        offsets, whole = offsets_of(list(map(len, packed))), b"".join(packed)
        with self._lock, suppress(OSError):
            start = self._file.seek(self._size)
            if start + len(whole) <= self._room and self._file.write(whole) == len(whole):
                self._size += len(whole)
                return np.column_stack([start + offsets[:-1], np.diff(offsets)])
        return not_kept(len(articles))


def not_kept(count: int) -> Array:
    return np.zeros((count, 2), np.int64)
