"""The articles that a pass has read, in a temporary file, so that judging a pair need not ask the server again."""

import mmap
import pickle
import shutil
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from pipeline.kernels.arrays import Array, offsets_of
from pipeline.kernels.cache import cache_folder
from pipeline.model import Article

DISK_SHARE = 0.25  # Of the free space, at most. Whatever does not fit is read from the server.
MAPPED_ARTICLES = 100  # What a map has touched counts as memory until it is closed.


class Spool:
    """Threads may share one. The file has no name, so it goes with the process."""

    def __init__(self) -> None:
        folder = cache_folder("spool")
        self._file, self._lock = tempfile.TemporaryFile(dir=folder, buffering=0), threading.Lock()  # noqa: SIM115
        self._size, self._room = 0, DISK_SHARE * shutil.disk_usage(folder).free

    def write(self, articles: Sequence[Article]) -> Array:
        """Where each lies, as a row of a start and a length; which is 0 if it was not kept."""
        packed = list(map(pickle.dumps, map(tuple, articles)))
        offsets, whole = offsets_of(list(map(len, packed))), b"".join(packed)
        with self._lock, suppress(OSError):
            start = self._file.seek(self._size)
            if start + len(whole) <= self._room and self._file.write(whole) == len(whole):
                self._size += len(whole)
                return np.column_stack([start + offsets[:-1], np.diff(offsets)])
        return not_kept(len(articles))

    def read(self, spans: Array) -> list[Article | None]:
        """Through a map, as a system call for each would hand the GIL to another thread each time."""
        if not spans[:, 1].any():
            return [None] * len(spans)
        packed = []
        for first in range(0, len(spans), MAPPED_ARTICLES):
            with mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ) as whole:
                packed += [whole[start : start + length] for start, length in spans[first:][:MAPPED_ARTICLES].tolist()]
        return [Article(*pickle.loads(one)) if one else None for one in packed]

    def close(self) -> None:
        self._file.close()


def not_kept(count: int) -> Array:
    return np.zeros((count, 2), np.int64)
