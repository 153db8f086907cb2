"""Finds the pairs of articles whose sketches overlap enough to be worth checking on their texts.

Whether two sketches overlap enough depends on those two alone. The index only saves trying every pair.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from pipeline.kernels.arrays import Array, Ragged, extend
from pipeline.kernels.jit import inline, kernel, prefetch, signed, subroutine
from pipeline.text.sketch import FEWEST_KEYS, KEY_LIMIT

CROWD = 100  # A key that more originals than this hold, such as a footer's, is crowded and casts no votes.
HEADS = 3  # An article of mostly crowded keys is flooded. It meets only this many earliest holders of each.
HAMPERED, FLOODED = 1, 2  # Crowded keys may have hidden a candidate; or they are most of the sketch.
SCANNED = 128  # Up to this many sorted values are sooner compared all at once than searched by halves.
SLOT = np.uint64(0xFFFFFFFF)
# Where a bucket of keys starts within its run; and a bit, by a key's last five, for each that several slots hold.
BUCKET = np.dtype([("start", np.uint32), ("shared", np.uint32)])


class Standing(NamedTuple):
    """For each slot: its original's slot (negative if it takes no part), then the two parts of its place in time."""

    originals: Array
    published: Array
    tiebreaks: Array


class Candidates(NamedTuple):
    asking: Array
    found: Array
    alike: Array  # The sketches overlap by half of the larger, so the two are probably duplicates.
    crowding: Array  # For each slot that was searched: 0, `HAMPERED` or `FLOODED`.


class Index:
    """Sketches by slot, and the same keys as `key << 32 | slot`, sorted in a few runs of falling size."""

    def __init__(self) -> None:
        self._keys = np.empty(0, np.uint32)
        self._offsets = np.zeros(1, np.int64)
        self._entries = np.empty(0, np.uint64)
        self._directory = np.empty(0, BUCKET)
        self._runs = np.empty((0, 4), np.int64)  # First slot, first entry, first bucket, bits of key within a bucket.
        self._sorted_slots = 0

    def add(self, sketches: Ragged) -> None:
        extend(self._offsets, len(self._keys) + sketches.offsets[1:])
        extend(self._keys, sketches.values)

    def sizes(self, slots: Array) -> Array:
        return np.asarray(self._offsets[slots + 1] - self._offsets[slots])

    def sort(self) -> None:
        """Makes the added sketches searchable. Small runs are merged, so that each key is sorted but a few times."""
        first, runs, buckets = self._sorted_slots, self._runs.tolist(), len(self._directory)
        self._sorted_slots = len(self._offsets) - 1
        if self._offsets[first] == len(self._keys):
            return
        while runs and self._offsets[first] - runs[-1][1] < 4 * (len(self._keys) - self._offsets[first]):
            first, _, buckets, _ = runs.pop()
        start = int(self._offsets[first])
        if not runs:
            self._entries = np.empty(len(self._keys), np.uint64)
        self._entries.resize(len(self._keys), refcheck=False)
        _enter(self._keys, self._offsets, first, self._entries)
        self._entries[start:].sort()
        shift = 32 - ((len(self._keys) - start) // 16).bit_length()
        self._directory.resize(buckets + (1 << 32 - shift) + 1, refcheck=False)
        _direct(self._entries[start:], shift, self._directory[buckets:])
        self._runs = np.array([*runs, (first, start, buckets, shift)], np.int64)

    def search(self, slots: Array, standing: Standing, first_new: int) -> Candidates:
        """The originals that each of the slots may resemble, and the members that it may take from a later one.

        Every slot from `first_new` on must be searched in its turn, as each of those looks only at lower slots.
        """
        tables = self._keys, self._offsets, self._entries, self._directory, self._runs
        return Candidates(*_search(slots, first_new, *tables, *standing))

    def probe(self, sketch: Ragged, standing: Standing) -> Array:
        """The slots that an outside text may resemble. Every slot must stand as an original."""
        self.add(sketch)
        try:
            return self.search(np.array([len(self._offsets) - 2]), standing, 0).found
        finally:
            self._offsets.resize(len(self._offsets) - 1, refcheck=False)
            self._keys.resize(self._offsets[-1], refcheck=False)


def are_candidates(a: bytes, b: bytes) -> bool:
    return _are_candidates(*(np.frombuffer(sketch, "<u4") for sketch in (a, b)))


@kernel
def _are_candidates(a: Array, b: Array) -> bool:
    return _overlap(a, b, _shared(a, b))[0]


@kernel
def _enter(keys: Array, offsets: Array, first: int, entries: Array) -> None:
    for slot in range(first, len(offsets) - 1):
        for at in range(offsets[slot], offsets[slot + 1]):
            entries[at] = np.uint64(keys[at]) << np.uint64(32) | np.uint64(slot)


@kernel
def _direct(entries: Array, shift: int, directory: Array) -> None:
    at, previous = np.uint64(0), -1
    for bucket in range(len(directory)):
        start, shared = at, 0
        while at < len(entries) and signed(entries[at] >> np.uint64(32)) >> shift == bucket:
            key = signed(entries[at] >> np.uint64(32))
            shared |= (key == previous) << (key & 31)
            at, previous = at + np.uint64(1), key
        directory[bucket].start, directory[bucket].shared = start, shared


@kernel
def _search(
    slots: Array, first_new: int, keys: Array, offsets: Array, entries: Array, directory: Array, runs: Array,
    originals: Array, published: Array, tiebreaks: Array,
) -> tuple[Array, Array, Array, Array]:  # fmt: skip
    """The arrays of `Candidates`."""
    pairs = [0][:0]
    crowding, votes = np.zeros(len(slots), np.int8), np.zeros(len(originals), np.uint16)
    # The originals that hold each key with many holders.
    busy_keys: dict[Any, Any] = {np.uint32(0): np.empty(0, np.uint32)}
    busy_keys.clear()
    room = 1
    for slot in slots:
        room = max(room, offsets[slot + 1] - offsets[slot] + 1)
    held, crowded, ballots = np.empty(room, np.uint32), np.empty(room, np.uint32), np.empty(CROWD * room, np.uint32)
    spans, counts = np.empty((len(runs), room, 2), np.int64), np.empty(CROWD * room, np.uint16)
    for number, slot in enumerate(slots):
        own, cast, crowds = keys[offsets[slot] : offsets[slot + 1]], 0, 0
        is_entered = slot < len(originals) and len(runs) == 1
        wanted = held[: _held_by_others(own, directory, runs[0, 3], held)] if is_entered else own
        _look_up(wanted, entries, directory, runs, spans)
        below = slot if slot >= first_new else len(originals)
        for at, key in enumerate(wanted):
            holders = 0
            for run in range(len(runs)):
                holders += spans[run, at, 1] - spans[run, at, 0]
            if holders <= CROWD:
                for run in range(len(runs)):
                    entry, end = np.uint64(spans[run, at, 0]), np.uint64(spans[run, at, 1])
                    while entry < end and np.uint32(entries[entry]) < below:
                        ballots[np.uint64(cast)], cast, entry = entries[entry], cast + 1, entry + np.uint64(1)
                continue
            if key not in busy_keys:
                busy_keys[key] = _earliest_originals(spans[:, at], entries, originals, published, tiebreaks)
            earliest = busy_keys[key]
            if len(earliest) > CROWD:
                crowded[crowds], crowds = key, crowds + 1
            else:
                cast = _cast(earliest, ballots, cast)
        sampled = np.searchsorted(own, KEY_LIMIT)
        crowding[number] = FLOODED if 2 * crowds > len(own) else HAMPERED * (6 * crowds > sampled)
        if crowding[number] == FLOODED:
            for key in crowded[:crowds]:
                cast = _cast(busy_keys[key][:HEADS], ballots, cast)
        for place in range(_tally(ballots[:cast], votes, 1 if crowds else min(len(own), 2), counts)):
            other, count = signed(ballots[place]), signed(counts[place])
            size = offsets[other + 1] - offsets[other]
            fewest = min(signed(sampled), size if size > FEWEST_KEYS else 0)
            if other == slot or 8 * count < fewest or count + crowds < _needed(fewest) or originals[other] < 0:
                continue
            if originals[other] == other or _before(slot, originals[other], published, tiebreaks):
                others = keys[offsets[other] : offsets[other + 1]]
                # An original has a vote from each key that it shares, bar the crowded ones.
                is_counted = originals[other] == other and other < below and crowding[number] != FLOODED
                shared = count + _shared(crowded[:crowds], others) if is_counted else _shared(own, others)
                enough, alike = _overlap(own, others, shared)
                if enough:
                    pairs.extend((signed(slot), other, signed(alike)))
    table = np.array(pairs, np.int64).reshape(-1, 3)
    return table[:, 0].copy(), table[:, 1].copy(), table[:, 2] > 0, crowding


@inline
def _cast(slots: Array, ballots: Array, cast: int) -> int:
    for slot in slots:
        ballots[cast], cast = slot, cast + 1
    return cast


@inline
def _tally(ballots: Array, votes: Array, least: int, counts: Array) -> int:
    """Moves the slots with enough votes to the front, and returns how many. `votes` is all zeros before and after."""
    for slot in ballots:
        votes[slot] += 1
    kept = np.uint64(0)
    for slot in ballots:
        ballots[kept], counts[kept] = slot, votes[slot]
        kept += np.uint64(votes[slot] >= max(least, 1))
        votes[slot] = 0
    return signed(kept)


@inline
def _held_by_others(keys: Array, directory: Array, shift: int, held: Array) -> int:
    """Of a slot's keys in the only run, puts those that other slots may hold in `held`, and returns how many."""
    for at in range(len(keys)):
        held[at] = directory[np.uint64(keys[at] >> shift)].shared >> (keys[at] & 31) & 1
    count = np.uint64(0)
    for at in range(len(keys)):
        held[count], count = keys[at], count + held[at]
    return signed(count)


@inline
def _look_up(keys: Array, entries: Array, directory: Array, runs: Array, spans: Array) -> None:
    """Fills in, for each run and key, its first entry and the entry after its last."""
    for run in range(len(runs)):
        _, start, first_bucket, shift = runs[run]
        # Two loops, so that the cache misses of one key overlap those of the next.
        for at, key in enumerate(keys):
            bucket = np.uint64(first_bucket + (signed(key) >> shift))
            spans[run, at, 0] = start + directory[bucket].start
            spans[run, at, 1] = start + directory[bucket + np.uint64(1)].start
            for line in range(0, 64, 8):
                prefetch(entries, min(spans[run, at, 0] + line, spans[run, at, 1]))
        for at, key in enumerate(keys):
            lowest, low, high = np.uint64(key) << np.uint64(32), spans[run, at, 0], spans[run, at, 1]
            spans[run, at, 0], spans[run, at, 1] = _span(entries, low, high, lowest, lowest | SLOT)


@inline
def _span(ordered: Array, low: int, high: int, least: Any, most: Any) -> tuple[int, int]:
    """Where the values from `least` to `most` start and end, given that they lie between `low` and `high`."""
    if high - low > SCANNED:
        some = ordered[low:high]
        return low + signed(np.searchsorted(some, least)), low + signed(np.searchsorted(some, most, "right"))
    before = through = np.uint32(0)
    for at in range(np.uint64(low), np.uint64(high)):
        before, through = np.uint32(before + (ordered[at] < least)), np.uint32(through + (ordered[at] <= most))
    return low + signed(before), low + signed(through)


@subroutine
def _earliest_originals(spans: Array, entries: Array, originals: Array, published: Array, tiebreaks: Array) -> Array:
    """The originals in the spans of entries, up to one more than a crowd, with the very earliest at the front."""
    kept, size = np.empty(CROWD + 1, np.uint32), 0
    for run in range(len(spans)):
        for entry in entries[spans[run, 0] : spans[run, 1]]:
            slot = np.uint32(entry)
            if originals[slot] != slot:
                continue
            if size < HEADS or _before(slot, kept[HEADS - 1], published, tiebreaks):
                for head in range(min(HEADS, size)):
                    if _before(slot, kept[head], published, tiebreaks):
                        slot, kept[head] = kept[head], slot
            kept[min(size, CROWD)] = slot
            size += 1
    return kept[: min(size, CROWD + 1)]


@inline
def _before(a: Any, b: Any, published: Array, tiebreaks: Array) -> bool:
    return bool(published[a] < published[b] or (published[a] == published[b] and tiebreaks[a] < tiebreaks[b]))


@subroutine
def _shared(a: Array, b: Array) -> int:
    shared = 0
    for key in a:
        first, after = _span(b, 0, len(b), key, key)
        shared += after - first
    return shared


@subroutine
def _overlap(a: Array, b: Array, shared: int) -> tuple[bool, bool]:
    """Whether two sketches that share so many keys overlap enough to be candidates, and enough to be alike."""
    # Only keys that both texts would have kept can be counted.
    highest = min(max(signed(a[-1]), KEY_LIMIT - 1), max(signed(b[-1]), KEY_LIMIT - 1))
    size_a = len(a) if a[-1] <= highest else _span(a, 0, len(a), 0, highest)[1]
    size_b = len(b) if b[-1] <= highest else _span(b, 0, len(b), 0, highest)[1]
    enough = shared >= max(_needed(signed(min(size_a, size_b))), min(len(a), len(b), 2))
    return enough, bool(2 * shared >= max(size_a, size_b))


@inline
def _needed(keys: int) -> float:
    """How many of the smaller sketch's keys must be shared. A small sample is a rough guide, so less is asked of it."""
    return max(0.4 * keys - 0.6 * math.sqrt(keys), 0.25 * keys)
