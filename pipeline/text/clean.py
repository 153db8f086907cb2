"""Folds plain text, so that width, case, accents, script and invisible characters make no difference."""

from collections.abc import Sequence

import numpy as np

from pipeline.kernels.arrays import Array, Ragged
from pipeline.kernels.jit import inline, kernel, signed
from pipeline.text.alphabet import LONGEST_SPELLING, POINT_BITS, SPELT_OUT, load_alphabet

ONE = np.uint64(1)


def clean(texts: Sequence[str], *, fold: bool = True) -> Ragged:
    """The folded code points of each text or, for display, those same places as they were published."""
    alphabet = load_alphabet()
    tables = alphabet.folded, alphabet.spellings, alphabet.pairs, alphabet.composed
    return Ragged(*_clean(*Ragged.from_strings(texts), *tables, fold))


@kernel
def _clean(
    raw: Array, offsets: Array, folded: Array, spellings: Array, pairs: Array, composed: Array, fold: bool
) -> tuple[Array, Array]:
    """Ragged code points in, ragged code points out."""
    out, out_offsets = np.empty(len(raw) + 1000, np.uint32), np.zeros(len(offsets), np.int64)
    size = 0
    for row in range(len(offsets) - 1):
        at, end = offsets[row], offsets[row + 1]
        while True:
            plain = _copy_plain(raw[at:end], folded, out[size:])
            if not fold:
                for step in range(plain):
                    out[size + step] = raw[at + step]
            at, size = at + plain, size + plain
            if at == end:
                break
            if size + LONGEST_SPELLING + len(raw) - at > len(out):
                out = np.concatenate((out, out))
            place = max(signed(folded[raw[at]]) - SPELT_OUT, 0)
            while spellings[place]:
                size = _append(out, out_offsets[row], size, spellings[place], folded, pairs, composed)
                place += 1
            at += 1
        out_offsets[row + 1] = size
    return out[:size], out_offsets


@inline
def _copy_plain(text: Array, folded: Array, out: Array) -> int:
    """Copies the characters that fold to one each, as nearly all do, in a loop of their own. Returns how many."""
    at = np.uint64(0)
    while at < np.uint64(len(text)) and np.uint64(folded[text[at]]) - ONE < np.uint64(SPELT_OUT - 1):
        out[at] = folded[text[at]]
        at += ONE
    return signed(at)


@inline
def _append(out: Array, first: int, size: int, point: int, folded: Array, pairs: Array, composed: Array) -> int:
    """Adds a code point, or composes it with the one before, as a Hangul vowel or a kana's voicing mark is."""
    if size > first:
        before = folded[out[size - 1]] if folded[out[size - 1]] < SPELT_OUT else out[size - 1]
        pair = signed(before) << POINT_BITS | signed(point)
        place = min(signed(np.searchsorted(pairs, pair)), len(pairs) - 1)
        if pairs[place] == pair:
            out[size - 1] = composed[place]
            return size
    out[size] = point
    return size + 1
