"""Which of the two bodies and two titles of a pair hold each term.

A term is a word, a figure or two syllables in a row, so that terms need no dictionary and a typo spoils few of them.
One table serves every pair in turn: an entry holds a pair's stamp, and that pair's flags.
"""

import numpy as np

from pipeline.kernels.arrays import Array
from pipeline.kernels.jit import inline, subroutine
from pipeline.text.tokens import WORD

IN_A, IN_TITLE_A, IN_B, IN_TITLE_B, COUNTED = 1, 2, 4, 8, 16
FLAG_BITS = 5
TABLE_BITS = 18  # A term of a short text is then taken for another once in a thousand times.
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@subroutine
def new_table() -> Array:
    return np.zeros(1 << TABLE_BITS, np.uint32)


@inline
def term_count(text: Array) -> int:
    return len(text) - int(len(text) > 0 and text[-1] < WORD)


@inline
def term(text: Array, at: int) -> np.uint64:
    """The place in the table of the term that starts at `at`."""
    return _place(text[np.uint64(at)], text[np.uint64(min(at + 1, len(text) - 1))])


@inline
def _place(token: int, following: int) -> np.uint64:
    value = np.uint64(token) << np.uint64(32) | np.uint64(following) * np.uint64(token < WORD)
    return value * MULTIPLIER >> np.uint64(64 - TABLE_BITS)


@inline
def mark(table: Array, pair: int, place: np.uint64, flag: int) -> int:
    """Sets a flag, and returns those that were set before. Pairs must come in rising order."""
    entry = max(table[place], (pair + 1) << FLAG_BITS)
    table[place] = entry | flag
    return int(entry & ((1 << FLAG_BITS) - 1))


@inline
def mark_all(
    table: Array, pair: int, a: int, b: int, bodies: Array, offsets: Array, titles: Array, starts: Array
) -> None:
    """Marks every term of rows `a` and `b` of some ragged bodies and titles."""
    _mark_text(table, pair, bodies[offsets[a] : offsets[a + 1]], IN_A)
    _mark_text(table, pair, bodies[offsets[b] : offsets[b + 1]], IN_B)
    _mark_text(table, pair, titles[starts[a] : starts[a + 1]], IN_TITLE_A)
    _mark_text(table, pair, titles[starts[b] : starts[b + 1]], IN_TITLE_B)


@inline
def _mark_text(table: Array, pair: int, text: Array, flag: int) -> None:
    following = text[1:]
    for at in range(len(following)):
        mark(table, pair, _place(text[at], following[at]), flag)
    if term_count(text) > len(following):
        mark(table, pair, term(text, len(following)), flag)
