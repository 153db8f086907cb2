"""Keys of which one is enough to make two articles candidates, for the copies that a sample of grams would miss."""

from functools import cache

import numpy as np

from pipeline.kernels.arrays import Array, Ragged
from pipeline.kernels.jit import inline, kernel
from pipeline.text.alphabet import SEPARATOR, load_alphabet
from pipeline.text.titles import FEWEST_SYLLABLES
from pipeline.text.tokens import MULTIPLIER, digests, sizes

NEWLINE, STOP, POINT, BRACKET, SPACE = map(ord, "\n。.( ")
LINE_ENDS, LABEL_ENDS, CLAUSE_ENDS = (tuple(map(ord, marks)) for marks in ("\n", ":", ",)】 "))
LONGEST_CREDIT, LONGEST_PREFIX = 80, 20  # Characters; the second for a credit that does not end its line.
# Roughly the bits of surprise in each mark. A window holds as many marks as make up `WINDOW_BITS`.
MARKS = {",": 1, "。.0123456789": 2, '、;:?!“(《"%': 3}
WINDOW_BITS, FEWEST_BITS = 62, 12
RHYTHMS = 3
NO_KEY = np.uint64(0)


def sure_hashes(cleaned: Ragged, bodies: Array, titles: Ragged, title_tokens: Ragged, keywords: Array) -> Array:
    """A row of 64-bit hashes for each article, with `NO_KEY` for those that it lacks.

    `bodies` are the texts' digests, and `keywords` the hashes of `RHYTHMS` terms of each.
    """
    headlines = digests(titles)
    return np.column_stack(
        [
            bodies + headlines * MULTIPLIER,  # With no title this is the body's digest, which another's title may have.
            headlines * (sizes(title_tokens) >= FEWEST_SYLLABLES),
            _without_credits(*cleaned, load_alphabet().classes),
            _rhythms(*cleaned, _mark_bits(), keywords),
        ]
    )


@kernel
def _without_credits(points: Array, offsets: Array, classes: Array) -> Array:
    """Ragged code points in; out, hashes of each text whole and without what may be a credit at either end.

    Among thousands of notices in one wording, these are the only keys that tell a repost's source from the rest.
    """
    hashes = np.zeros((len(offsets) - 1, 8), np.uint64)
    for row in range(len(hashes)):
        text = points[offsets[row] : offsets[row + 1]]
        whole, reach = _sum(text, classes), min(LONGEST_CREDIT, len(text) // 2)
        first, opening = _opening(text[:reach], LINE_ENDS, classes), text[: min(reach, LONGEST_PREFIX)]
        label, clause = _opening(opening, LABEL_ENDS, classes), _opening(opening, CLAUSE_ENDS, classes)
        last, line, lines = _endings(text[len(text) - reach :], classes)
        for place, cut in enumerate((first, label, clause, last, line, lines, first + line)):
            hashes[row, place] = whole - cut if cut else NO_KEY
        hashes[row, -1] = whole
    return hashes


@inline
def _sum(text: Array, classes: Array) -> np.uint64:
    """A hash of the pairs of letters. Cut a text at a separator, and its parts' hashes add up to its own."""
    total = previous = np.uint64(0)
    for point in text:
        letter = np.uint64(point) * np.uint64(classes[point] != SEPARATOR)
        mixed = (letter << np.uint64(21) | previous) * MULTIPLIER
        total, previous = total + (mixed ^ mixed >> np.uint64(32)) * letter, letter
    return total


@inline
def _opening(text: Array, ends: tuple[int, ...], classes: Array) -> np.uint64:
    """The `_sum` up to the first of some marks, if the text has one."""
    for at in range(1, len(text)):
        if text[at] in ends and text[at - 1] > SPACE:
            return _sum(text[:at], classes)
    return NO_KEY


@inline
def _endings(text: Array, classes: Array) -> tuple[np.uint64, np.uint64, np.uint64]:
    """The `_sum` of the last sentence or bracket, of the last line and of the last two, if they start in the text."""
    last = line = lines = NO_KEY
    for at in range(len(text) - 2, -1, -1):
        is_break = text[at] in (NEWLINE, STOP, BRACKET) or (text[at] == POINT and text[at + 1] == SPACE)
        if is_break and not last:
            last = _sum(text[at:], classes)
        if text[at] == NEWLINE and not line:
            line = _sum(text[at:], classes)
        elif text[at] == NEWLINE and lines in (NO_KEY, line):
            lines = _sum(text[at:], classes)
    return last, line, lines


@cache
def _mark_bits() -> Array:
    bits = np.zeros(len(load_alphabet().classes), np.uint8)
    for marks, count in MARKS.items():
        bits[list(map(ord, marks))] = count
    return bits


@kernel
def _rhythms(points: Array, offsets: Array, bits: Array, keywords: Array) -> Array:
    """Ragged code points in; out, min-hashes of each text's runs of punctuation and digits, which no synonym changes.

    A text with few windows or none may have a common rhythm, so that is joined to each of its keywords.
    """
    hashes = np.zeros((len(offsets) - 1, 2 * RHYTHMS), np.uint64)
    for row in range(len(hashes)):
        window, filled, previous = np.uint64(0), 0, np.uint32(0)
        for point in points[offsets[row] : offsets[row + 1]]:
            if bits[point]:
                width = 1 if point == previous else bits[point]
                window = (window << np.uint64(width)) + (np.uint64(point) * MULTIPLIER >> np.uint64(7))
                filled, previous = filled + width, point
                if filled >= WINDOW_BITS:
                    value = _mixed(window << np.uint64(64 - WINDOW_BITS))
                    part = value % np.uint64(RHYTHMS)
                    hashes[row, part] = max(hashes[row, part], value)
        if FEWEST_BITS <= filled < WINDOW_BITS + 16:
            for place in range(RHYTHMS):
                hashes[row, RHYTHMS + place] = _mixed(window) * keywords[row, place]
    return hashes


@inline
def _mixed(value: np.uint64) -> np.uint64:
    value = (value ^ value >> np.uint64(32)) * MULTIPLIER
    return value ^ value >> np.uint64(29)
