"""A stretch of the index: `key << 32 | slot` for each key of some sketches, sorted, with a directory of buckets."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pipeline.kernels.arrays import Array, distinct, offsets_of
from pipeline.kernels.jit import inline, kernel, signed

# Where a bucket's entries start, and a checksum of them, as a segment may have been kept in a file.
BUCKET = np.dtype([("start", "<u8"), ("checksum", "<u8")])
WINDOW_BITS = 8  # A segment can be read and written in this many bits' worth of ranges of keys, one at a time.
BUCKET_ENTRIES = 32
HALF = np.uint64(32)


class DamagedError(Exception):
    """A segment is not as it was made."""


class Segment(NamedTuple):
    entries: Array
    directory: Array  # A `BUCKET` for each value of a key's first bits, and one for the end.
    seed: int  # Of the checksums.

    @classmethod
    def of(cls, entries: Array, seed: int) -> "Segment":
        bits = bucket_bits(len(entries))
        return cls(entries, direct(entries, 0, 0, 1 << bits, bits, seed), seed)

    def holding(self, keys: Array) -> Array:
        """The entries of some distinct, sorted keys."""
        entries, is_intact = _holding(self.entries, self.directory, bucket_bits(len(self.entries)), self.seed, keys)
        if not is_intact:
            raise DamagedError
        return entries

    def window(self, number: int) -> Array:
        """A copy of the entries in one range of keys."""
        bits = bucket_bits(len(self.entries))
        count = 1 << bits - WINDOW_BITS
        stored = self.directory[number * count : (number + 1) * count + 1]
        start, end = (min(int(bucket["start"]), len(self.entries)) for bucket in stored[[0, -1]])
        entries = self.entries[start:end].copy()
        if (direct(entries, start, number * count, count, bits, self.seed)[:-1] != stored[:-1]).any():
            raise DamagedError
        return entries


def holding_few(read: Callable[[Array, Array], Array], size: int, seed: int, keys: Array) -> Array:
    """`Segment.holding`, by reading spans of bytes from a segment's entries followed by its directory."""
    numbers = distinct(keys.astype(np.int64) >> 32 - bucket_bits(size))
    buckets = read(8 * size + BUCKET.itemsize * numbers, np.full(len(numbers), 2 * BUCKET.itemsize)).view(BUCKET)
    bounds = np.minimum(buckets["start"], size).astype(np.int64)
    if (np.diff(bounds) < 0).any():
        raise DamagedError
    starts, ends = bounds[::2], bounds[1::2]
    entries = read(8 * starts, 8 * (ends - starts)).view("<u8")
    if (_checksums(entries, offsets_of(ends - starts), seed + numbers) != buckets["checksum"][::2]).any():
        raise DamagedError
    return Segment.of(entries, seed).holding(keys)


def bucket_bits(entries: int) -> int:
    return max((entries // BUCKET_ENTRIES).bit_length(), WINDOW_BITS)


def entries_of(keys: Array, holders: Array, lengths: Array) -> Array:
    """`key << 32 | holder`, where each holder has so many of the keys in turn."""
    entries = np.empty((len(keys), 2), "<u4")
    entries[:, 0], entries[:, 1] = np.repeat(holders.astype(np.uint32), lengths), keys
    return entries.view("<u8").ravel()


@kernel
def direct(entries: Array, start: int, first_bucket: int, buckets: int, bits: int, seed: int) -> Array:
    """The directory of some sorted entries that will lie from `start` on, with the bucket that ends it."""
    directory, at = np.zeros(buckets + 1, BUCKET), 0
    for number in range(buckets):
        first = at
        while at < len(entries) and signed(entries[np.uint64(at)] >> np.uint64(64 - bits)) <= first_bucket + number:
            at += 1
        directory[number].start = start + first
        directory[number].checksum = _checksum(entries, first, at, seed + first_bucket + number)
    directory[buckets].start = start + at
    return directory


@kernel
def _holding(entries: Array, directory: Array, bits: int, seed: int, keys: Array) -> tuple[Array, bool]:
    """The keys' entries, and whether every bucket that they lie in is intact."""
    spans = np.empty((len(keys), 2), np.int64)
    bucket, at, end, total = -1, 0, 0, 0
    for number in range(len(keys)):
        key = signed(keys[number])
        if key >> 32 - bits != bucket:
            bucket = key >> 32 - bits
            at, end = signed(directory[bucket].start), signed(directory[bucket + 1].start)
            if not 0 <= at <= end <= len(entries):
                return np.empty(0, np.uint64), False
            if _checksum(entries, at, end, seed + bucket) != directory[bucket].checksum:
                return np.empty(0, np.uint64), False
        while at < end and signed(entries[np.uint64(at)] >> HALF) < key:
            at += 1
        spans[number, 0] = at
        while at < end and signed(entries[np.uint64(at)] >> HALF) == key:
            at += 1
        spans[number, 1], total = at, total + at - spans[number, 0]
    found, size = np.empty(total, np.uint64), np.uint64(0)
    for number in range(len(keys)):
        for place in range(np.uint64(spans[number, 0]), np.uint64(spans[number, 1])):
            found[size], size = entries[place], size + np.uint64(1)
    return found, True


@kernel
def _checksums(entries: Array, offsets: Array, seeds: Array) -> Array:
    return np.array([_checksum(entries, offsets[at], offsets[at + 1], seeds[at]) for at in range(len(seeds))])


@inline
def _checksum(entries: Array, start: int, end: int, seed: int) -> np.uint64:
    total = np.uint64(seed + 1)
    for at in range(np.uint64(start), np.uint64(end)):
        total += entries[at]
    return total
