"""The sketch: a sample of a text's five-token grams, by which it finds the texts worth lining up with it.

Every text keeps the grams whose hashes fall in the same eighth of the range, so a passage keeps its keys
wherever it appears. A short text tops its sample up with its next lowest hashes.
"""

import numpy as np

from pipeline.kernels.arrays import Array, Ragged
from pipeline.kernels.jit import inline, kernel

GRAM = 5
KEY_LIMIT = 1 << 31  # The sampled eighth is spread over the keys below this, and the top-ups over those above.
SURE_KEYS = 3 << 30  # To share one key from here up is enough.
SAMPLED = np.uint64(1 << 61)  # The lowest eighth of the hashes are below this.
FEWEST_KEYS = 24
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
NO_SURE_HASHES = np.empty((0, 0), np.uint64)


def sketch(tokens: Ragged, sure: Array = NO_SURE_HASHES) -> Ragged:
    """Each text's keys: distinct, sorted and 32 bits wide. `sure` has a row of 64-bit hashes for each, 0 for none."""
    rows, hashes = np.nonzero(sure)[0].astype(np.uint64), sure[sure != 0] * MULTIPLIER
    entries = np.concatenate((_sample(*tokens), rows << 32 | SURE_KEYS | hashes >> 34))
    entries.sort()
    return Ragged(*_trim(entries, len(tokens.offsets) - 1))


@kernel
def _sample(tokens: Array, offsets: Array) -> Array:
    """Ragged tokens in; out, `row << 32 | key` for at least every key that a row will keep."""
    entries, room = np.empty(len(tokens) + 1, np.uint64), np.empty(len(tokens), np.uint64)
    size = np.uint64(0)
    for row in range(len(offsets) - 1):
        text = tokens[offsets[row] : offsets[row + 1]]
        hashes = room[: max(len(text) - GRAM + 1, min(len(text), 1))]
        if len(text) >= GRAM:
            for at in range(len(hashes)):
                hashes[at] = _hash(text, at, GRAM)
        else:
            hashes[:] = _hash(text, 0, len(text))
        first, tag = size, np.uint64(row << 32)
        for value in hashes:
            entries[size] = value
            size += np.uint64(value < SAMPLED)
        for at in range(first, size):
            entries[at] = tag | entries[at] >> np.uint64(30)
        if size - first < FEWEST_KEYS:
            for value in hashes:
                entries[size] = tag | np.uint64(KEY_LIMIT) | value >> np.uint64(34)
                size += np.uint64(value >= SAMPLED)
    return entries[:size]


@inline
def _hash(text: Array, start: int, width: int) -> np.uint64:
    value = np.uint64(0)
    for step in range(width):
        value = (value ^ value >> np.uint64(29) ^ text[np.uint64(start + step)]) * MULTIPLIER
    return value


@kernel
def _trim(entries: Array, rows: int) -> tuple[Array, Array]:
    """Sorted entries in, ragged keys out."""
    keys = np.empty(len(entries), np.uint32)
    counts = np.zeros(rows + 1, np.int64)
    size = 0
    for at in range(len(entries)):
        row, key = entries[at] >> np.uint64(32), np.uint32(entries[at])
        if (at == 0 or entries[at] != entries[at - 1]) and (
            not KEY_LIMIT <= key < SURE_KEYS or counts[row + np.uint64(1)] < FEWEST_KEYS
        ):
            keys[size] = key
            counts[row + np.uint64(1)] += 1
            size += 1
    return keys[:size].copy(), np.cumsum(counts)
