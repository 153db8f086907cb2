"""From crawled text to what a reader would see: no tags, scripts, styles, comments or entities.

This is one forward scan and builds no tree, so its time is linear however the markup nests or breaks.
"""

from collections.abc import Sequence

import numpy as np

from pipeline.kernels.arrays import Array, Ragged
from pipeline.kernels.jit import inline, kernel, signed, subroutine
from pipeline.text.alphabet import ENTITY_LETTERS, POINT_BITS, load_alphabet

OPEN, CLOSE, SLASH, BANG, QUERY, DASH, EQUALS, QUOTE, APOSTROPHE = b"<>/!?-=\"'"
AMPERSAND, HASH, SEMICOLON, SPACE, NEWLINE, COLON = b"&#; \n:"
LOWER_CASE, ZERO, NINE, LETTER_A, LETTER_X, LETTER_Z = b" 09axz"
ONE = np.uint64(1)


def _tag_numbers(names: str) -> Array:
    return np.array([int.from_bytes(name[:ENTITY_LETTERS].encode()) for name in names.split()])


HIDDEN = _tag_numbers("script style noscript template title svg")
BLOCKS = _tag_numbers(
    "p br div li ul ol dl dt dd tr td th table h1 h2 h3 h4 h5 h6 hr pre blockquote section article header footer "
    "aside nav main figure figcaption center option"
)
# With no attributes, any other name in angle brackets is text: <ACME> in a wire report, or <Hamlet>.
INLINE = _tag_numbers(
    "a b i u s em strong span font sub sup small big mark code img video audio source iframe embed object html head "
    "body meta link tbody thead tfoot caption col colgroup label form input button select time cite q abbr del ins wbr"
)


def clean(texts: Sequence[str], *, fold: bool = True) -> Ragged:
    """The visible code points of each text, folded unless they are meant for display."""
    points, offsets = Ragged.from_strings(texts)
    alphabet = load_alphabet()
    spelling = alphabet.folded if fold else alphabet.shown
    return Ragged(*_clean(points, offsets[:-1], offsets[1:], spelling, alphabet.entity_names, alphabet.entity_points))


@kernel
def _clean(
    raw: Array, starts: Array, ends: Array, spelling: Array, entities: Array, points: Array
) -> tuple[Array, Array]:
    """Spans of code points in, ragged code points out."""
    out = np.empty(len(raw) + 100_000, np.uint32)
    out_offsets = np.zeros(len(starts) + 1, np.int64)
    size = 0
    for row in range(len(starts)):
        text = raw[starts[row] : ends[row]]
        if size + 3 * len(text) > len(out):  # A character may be spelt as three.
            out = np.concatenate((out[:size], np.empty(size + 3 * len(text), np.uint32)))
        at = 0
        while True:
            plain = _copy_plain(text, np.uint64(at), spelling, out, np.uint64(size))
            at, size = at + plain, size + plain
            if at >= len(text):
                break
            point = signed(text[at])
            at += 1
            if point == OPEN:
                point, at = _markup(text, at)
            elif point == AMPERSAND:
                point, at = _entity(text, at, entities, points)
            packed = spelling[np.uint64(point)]
            while packed:
                out[np.uint64(size)] = packed & np.uint64((1 << POINT_BITS) - 1)
                packed >>= np.uint64(POINT_BITS)
                size += 1
        out_offsets[row + 1] = size
    return out[:size], out_offsets


@inline
def _copy_plain(text: Array, start: np.uint64, spelling: Array, out: Array, size: np.uint64) -> int:
    """Copies the characters that show as one each, as nearly all do, in a loop of their own. Returns how many."""
    at = start
    while at < np.uint64(len(text)):
        point, packed = text[at], spelling[text[at]]
        if packed - ONE >= np.uint64((1 << POINT_BITS) - 1) or (point == OPEN) | (point == AMPERSAND):
            break
        out[size + at - start] = packed
        at += ONE
    return signed(at - start)


@inline
def _markup(text: Array, start: int) -> tuple[int, int]:
    """What the markup opened just before `start` shows as (0 for nothing), and where it ends."""
    if _peek(text, start) == BANG and _peek(text, start + 1) == DASH:
        at = start + 2
        while at < len(text) and not (text[at] == CLOSE and text[at - 1] == DASH and text[at - 2] == DASH):
            at += 1
        return 0, at + 1
    closing = _peek(text, start) == SLASH
    opens_plainly = not closing and _peek(text, start) != BANG and _peek(text, start) != QUERY
    first = start if opens_plainly else start + 1
    if not LETTER_A <= _peek(text, first) | LOWER_CASE <= LETTER_Z:
        return OPEN, start
    name, at = _name(text, first, LOWER_CASE)
    has_attributes, end = _tag_end(text, at)
    known = name in BLOCKS or name in INLINE or name in HIDDEN or _peek(text, at) == COLON
    is_closed = _peek(text, end - 1) == CLOSE
    if not has_attributes:
        is_tag = is_closed and (known or not opens_plainly)
    elif _opens_with_attribute(text, at):
        is_tag = is_closed or known
    else:  # <video controls src=...> is a tag, but "a<b and n=3, so c>d" is prose.
        is_tag = is_closed and known and at - first > 1
    if not is_tag:
        return OPEN, start
    if opens_plainly and name in HIDDEN and text[end - 2] != SLASH:
        while end < len(text):
            if text[end] == OPEN and _peek(text, end + 1) == SLASH and _name(text, end + 2, LOWER_CASE)[0] == name:
                break
            end += 1
    return NEWLINE if name in BLOCKS else 0, end


@inline
def _tag_end(text: Array, at: int) -> tuple[bool, int]:
    """Whether a tag has attributes, and the position after its `>`, or of the `<` or the end that cuts it short."""
    has_attributes = False
    while at < len(text) and text[at] != CLOSE and text[at] != OPEN:
        if text[at] > 127 and not has_attributes:
            break
        if text[at] == EQUALS:
            has_attributes = True
            quote = _peek(text, at + 1)
            if quote in (QUOTE, APOSTROPHE):
                at += 2
                while at < len(text) and text[at] != quote:
                    at += 1
        at += 1
    return has_attributes, min(at + 1, len(text)) if _peek(text, at) == CLOSE else min(at, len(text))


@inline
def _opens_with_attribute(text: Array, at: int) -> bool:
    while 0 < _peek(text, at) <= SPACE or _peek(text, at) == COLON or _peek(text, at) == DASH:
        at += 1
        while _digit(_peek(text, at)) < 36 and text[at - 1] > SPACE:  # The rest of a name such as o:p.
            at += 1
    while _peek(text, at) > SPACE and text[at] not in (EQUALS, CLOSE, OPEN):
        at += 1
    return _peek(text, at) == EQUALS or (_peek(text, at) == SPACE and _peek(text, at + 1) == EQUALS)


@subroutine
def _entity(text: Array, start: int, entities: Array, points: Array) -> tuple[int, int]:
    """The character that the entity opened just before `start` stands for, and where it ends."""
    point, at = 0, start
    if _peek(text, start) == HASH:
        base = 16 if _peek(text, start + 1) | LOWER_CASE == LETTER_X else 10
        at += 2 if base == 16 else 1
        while point < 0x110000 and _digit(_peek(text, at)) < base:
            point = point * base + _digit(text[at])
            at += 1
    else:
        name, at = _name(text, start, 0)
        place = min(signed(np.searchsorted(entities, name)), len(entities) - 1)
        # Pages often leave the semicolon off &nbsp, but "R&reg" or "?a=1&part=2" is no entity.
        if entities[place] == name and (_peek(text, at) == SEMICOLON or points[place] == 0xA0):
            point = points[place]
    if not 0 < point < 0x110000:
        return AMPERSAND, start
    return point, at + 1 if _peek(text, at) == SEMICOLON else at


@inline
def _name(text: Array, start: int, case_bit: int) -> tuple[int, int]:
    """The first ASCII letters and digits from `start` as one number, and where all of them end."""
    name, at = 0, start
    while _digit(_peek(text, at)) < 36:
        if at - start < ENTITY_LETTERS:
            name = name << 8 | text[at] | case_bit
        at += 1
    return name, at


@inline
def _digit(point: int) -> int:
    """The character's value in base 36, or 36 if it has none."""
    if ZERO <= point <= NINE:
        return point - ZERO
    return (point | LOWER_CASE) - LETTER_A + 10 if LETTER_A <= point | LOWER_CASE <= LETTER_Z else 36


@inline
def _peek(text: Array, at: int) -> int:
    return int(text[at]) if at < len(text) else 0
