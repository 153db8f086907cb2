"""A share of the index, made from the journal's sketches. What is large lies in files, which are only ever a cache."""

import mmap
import os
import re
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from pipeline.group.segment import BUCKET, WINDOW_BITS, DamagedError, Segment, bucket_bits, direct, holding_few
from pipeline.kernels.arrays import Array
from pipeline.kernels.files import read_spans
from pipeline.model import DedupError

MEMORY_ENTRIES = 8_000_000  # A segment with more goes to a file.
FEW_KEYS = 1000
GROWTH = 4  # A segment is merged with the later ones unless it is this many times their size.

# From places in the catalog's pages to the shard's entries in each of those pages, unsorted.
ReadPages = Callable[[range], Iterable[Array]]


class Held(NamedTuple):
    """The segment of the pages from `first` up to `end`. A pass's token and a place name all the pages up to there."""

    first: int
    end: int
    token: int
    size: int
    home: Segment | IO[bytes]  # An open file can be read even after another process has removed it.

    def holding(self, keys: Array) -> Array:
        """A map takes in up to 2 MB around each place that it touches, so a few keys are read without one."""
        if isinstance(self.home, Segment) or len(keys) > FEW_KEYS:
            return self.open().holding(keys)
        return holding_few(partial(read_spans, self.home.fileno()), self.size, self.token, keys)

    def open(self) -> Segment:
        """A file counts as memory only until the segment is dropped, so this is called for each stretch of keys."""
        if isinstance(self.home, Segment):
            return self.home
        buckets = (1 << bucket_bits(self.size)) + 1
        if os.fstat(self.home.fileno()).st_size != 8 * self.size + BUCKET.itemsize * buckets:
            raise DamagedError
        contents = mmap.mmap(self.home.fileno(), 0, access=mmap.ACCESS_READ)
        entries, directory = (
            np.frombuffer(contents, "<u8", self.size),
            np.frombuffer(contents, BUCKET, offset=8 * self.size),
        )
        return Segment(entries, directory, self.token)


class Shard:
    """Threads may share one. It may run ahead of the pages that a caller knows."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._state: tuple[Array, list[Held]] = np.empty(0, np.int64), []

    def segments(self, tokens: Array, read: ReadPages) -> list[Held]:
        """They cover the pages whose tokens are given."""
        known, segments = self._state
        if _is_prefix(tokens, known):  # With no lock, so that a check need not wait for a pass.
            return segments
        with self._lock:
            if not _is_prefix(tokens, self._state[0]):
                self._state = tokens.copy(), self._follow(tokens, read)
            return self._state[1]

    def discard(self) -> None:
        with self._lock:
            self._state = np.empty(0, np.int64), []
            self._remove_all_but([])

    def _follow(self, tokens: Array, read: ReadPages) -> list[Held]:
        known = [held for held in self._state[1] if held.end <= len(tokens) and tokens[held.end - 1] == held.token]
        segments = max(known, self._from_files(tokens), key=lambda some: some[-1].end if some else 0)
        first = len(segments)
        segments += self._make(segments[-1].end if segments else 0, tokens, read)
        while 0 < first < len(segments) and segments[first - 1].size < GROWTH * sum(
            held.size for held in segments[first:]
        ):
            first -= 1
        if len(segments) - first > 1:
            segments[first:] = [self._merge(segments[first:])]
        if first < len(segments) and not isinstance(segments[-1].home, Segment):
            self._remove_all_but(segments)
        return segments

    def _make(self, first: int, tokens: Array, read: ReadPages) -> Iterator[Held]:
        parts: list[Array] = []
        size = 0
        for end, entries in enumerate(read(range(first, len(tokens))), first + 1):
            parts.append(entries)
            size += len(entries)
            if size > MEMORY_ENTRIES or end == len(tokens):
                yield self._seal(first, end, int(tokens[end - 1]), parts)
                first, size = end, 0

    def _seal(self, first: int, end: int, token: int, parts: list[Array]) -> Held:
        """It empties `parts`."""
        whole = np.concatenate(parts)
        parts.clear()
        whole.sort()
        held = Held(first, end, token, len(whole), Segment.of(whole, token))
        return self._merge([held]) if held.size > MEMORY_ENTRIES else held

    def _merge(self, segments: Sequence[Held]) -> Held:
        merged = segments[-1]._replace(first=segments[0].first, size=sum(held.size for held in segments))
        windows = (
            np.sort(np.concatenate([held.open().window(number) for held in segments]))
            for number in range(1 << WINDOW_BITS)
        )
        if merged.size > MEMORY_ENTRIES:
            return merged._replace(home=self._write(merged, windows))
        return merged._replace(
            home=Segment.of(np.sort(np.concatenate([held.open().entries for held in segments])), merged.token)
        )

    def _write(self, held: Held, windows: Iterable[Array]) -> IO[bytes]:
        bits, start = bucket_bits(held.size), 0
        buckets = 1 << bits - WINDOW_BITS
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            descriptor, draft = tempfile.mkstemp(dir=self._folder)
            file = os.fdopen(descriptor, "w+b")
            for number, entries in enumerate(windows):
                file.seek(8 * start)
                file.write(entries.data)
                file.seek(8 * held.size + BUCKET.itemsize * buckets * number)
                file.write(direct(entries, start, buckets * number, buckets, bits, held.token).tobytes())
                start += len(entries)
            file.flush()
            with suppress(FileNotFoundError):
                Path(draft).replace(self._folder / _name(held))
        except OSError as error:
            self._remove_all_but([])
            raise DedupError(
                f"Cannot keep the index in {self._folder}: {error.strerror}. Make room, or set XDG_CACHE_HOME."
            ) from None
        return file

    def _from_files(self, tokens: Array) -> list[Held]:
        names = (re.fullmatch(r"(\d+)-(\d+)-(\d+)-(\d+)", path.name) for path in self._folder.glob("*"))
        stored = [tuple(map(int, name.groups())) for name in names if name]
        segments: list[Held] = []
        for first, end, token, size in sorted(stored, key=lambda numbers: (numbers[0], -numbers[1])):
            if (
                first == (segments[-1].end if segments else 0)
                and first < end <= len(tokens)
                and tokens[end - 1] == token
            ):
                with suppress(OSError):
                    segments.append(
                        Held(first, end, token, size, (self._folder / f"{first}-{end}-{token}-{size}").open("rb"))
                    )
        with suppress(OSError):
            os.utime(self._folder)  # It is still in use.
        return segments

    def _remove_all_but(self, segments: Sequence[Held]) -> None:
        for path in set(self._folder.glob("*")) - {self._folder / _name(held) for held in segments}:
            with suppress(OSError):
                path.unlink()


def _name(held: Held) -> str:
    return f"{held.first}-{held.end}-{held.token}-{held.size}"


def _is_prefix(tokens: Array, known: Array) -> bool:
    return len(tokens) <= len(known) and (not len(tokens) or bool(known[len(tokens) - 1] == tokens[-1]))
