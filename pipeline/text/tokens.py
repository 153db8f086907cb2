"""Tokens, the units in which two texts are lined up.

A token is a 32-bit number: a syllable's code point, a word's hash under `WORD`, or a figure's value under `FIGURE`.
A negative value counts down from the top.
"""

from functools import cache

import numpy as np

from pipeline.kernels.arrays import Array, Ragged
from pipeline.kernels.jit import inline, kernel, signed
from pipeline.text.alphabet import DIGIT, LETTER, NUMERAL, SEPARATOR, SYLLABLE, load_alphabet

WORD, FIGURE = 1 << 30, 1 << 31
POINT, COMMA, NEWLINE, ZERO, SEMICOLON, BRACKET, SPACE, MINUS, PERCENT = b".,\n0;) -%"
CODE_SIGNS = tuple(b"{}=")
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
NO_SPANS = np.empty((0, 2), np.int64)

NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
CALENDAR_WORDS = (
    "january february march april may june july august september october november december "
    "monday tuesday wednesday thursday friday saturday sunday"
)
CALENDAR = FIGURE | WORD  # Months and weekdays are figures from here up.
SPELT_PLACES = 509  # A size of table at which none of those words collide.


def tokenize(texts: Ragged, spans: Array = NO_SPANS) -> Ragged:
    """The tokens of each cleaned text. `spans`, if given, receives each token's start and end."""
    alphabet = load_alphabet()
    return Ragged(*_tokenize(*texts, alphabet.classes, alphabet.variants, _spelt_figures(), spans))


def letters(texts: Ragged) -> Ragged:
    """Each cleaned text without its spacing and punctuation."""
    alphabet = load_alphabet()
    return Ragged(*_letters(*texts, alphabet.classes, alphabet.variants))


def same_letters(texts: Ragged, firsts: Array, seconds: Array) -> Array:
    """For each pair of rows, whether their `letters` are equal."""
    alphabet = load_alphabet()
    return _same_letters(*texts, firsts, seconds, alphabet.classes, alphabet.variants)


def digests(texts: Ragged) -> Array:
    """A 64-bit hash of each cleaned text's `letters`."""
    alphabet = load_alphabet()
    return _digests(*texts, alphabet.classes, alphabet.variants)


@kernel
def sizes(tokens: Ragged) -> Array:
    """Each text's length in syllables, a word of a spaced script counting as two."""
    counts = np.diff(tokens.offsets)
    for row in range(len(counts)):
        text, words = tokens.values[tokens.offsets[row] : tokens.offsets[row + 1]], np.uint32(0)
        for at in range(len(text)):
            words = np.uint32(words + (text[at] & (FIGURE | WORD) == WORD))
        counts[row] += words
    return counts


@cache
def _spelt_figures() -> Array:
    """Rows of a word's token and the figure that it stands for, placed by the token's remainder."""
    alphabet, table = load_alphabet(), np.zeros((SPELT_PLACES, 2), np.uint32)
    for words, first in ((NUMBER_WORDS, FIGURE), (CALENDAR_WORDS, CALENDAR)):
        tokens, _ = _tokenize(*Ragged.from_strings([words]), alphabet.classes, alphabet.variants, table, NO_SPANS)
        table[tokens % SPELT_PLACES] = np.c_[tokens, first + np.arange(len(tokens))]
    return table


@kernel
def _tokenize(
    points: Array, offsets: Array, classes: Array, variants: Array, spelt: Array, spans: Array
) -> tuple[Array, Array]:
    """Ragged code points in, ragged tokens out."""
    tokens = np.empty(len(points) + 1, np.uint32)
    token_offsets = np.zeros(len(offsets), np.int64)
    size = 0
    for row in range(len(offsets) - 1):
        at, end = offsets[row], offsets[row + 1]
        prose_until = at
        while at < end:
            if not len(spans):
                at, size = _copy_syllables(
                    points, np.uint64(at), np.uint64(end), classes, variants, tokens, np.uint64(size)
                )
                if at == end:
                    break
            start, point = at, points[np.uint64(at)]
            kind, token = classes[point], signed(variants[point])
            at += 1
            if kind > SYLLABLE:
                if point < 128 and start >= prose_until:
                    is_code, prose_until = _ascii_stretch(points, start, end)
                    if is_code:
                        at = prose_until
                        continue
                if kind == LETTER:
                    while at < end and classes[points[np.uint64(at)]] == LETTER:
                        token = (token * 1_000_003 + variants[points[np.uint64(at)]]) & (WORD - 1)
                        at += 1
                    token |= WORD
                    place = np.uint32(token) % np.uint32(SPELT_PLACES)
                    if spelt[place, 0] == token:
                        token = signed(spelt[place, 1])
                else:
                    token, at = _figure(points, start, end, classes, variants)
                    if (
                        kind == DIGIT
                        and token != FIGURE
                        and _is_negative(points, offsets[row], start, at, end, classes)
                    ):
                        token ^= WORD - 1
            tokens[np.uint64(size)] = token
            if len(spans):
                spans[size, 0], spans[size, 1] = start, at
            size += kind != SEPARATOR
        token_offsets[row + 1] = size
    return tokens[:size], token_offsets


@inline
def _copy_syllables(
    points: Array, at: np.uint64, end: np.uint64, classes: Array, variants: Array, tokens: Array, size: np.uint64
) -> tuple[int, int]:
    while at < end:
        point = points[at]
        kind = classes[point]
        if kind > SYLLABLE:
            break
        tokens[size], size = variants[point], size + kind
        at += np.uint64(1)
    return signed(at), signed(size)


@inline
def _ascii_stretch(points: Array, start: int, end: int) -> tuple[bool, int]:
    """Whether the ASCII from `start` to the end of its line is a script or style that lost its tags; and its end."""
    at = start
    while at < end and (points[np.uint64(at)] < 128) & (points[np.uint64(at)] != NEWLINE):
        at += 1
    signs = semicolons = spaces = np.uint32(0)
    for place in range(np.uint64(start), np.uint64(at)):
        point = points[place]
        signs = np.uint32(signs + ((point == CODE_SIGNS[0]) | (point == CODE_SIGNS[1]) | (point == CODE_SIGNS[2])))
        semicolons = np.uint32(semicolons + (point == SEMICOLON))
        spaces = np.uint32(spaces + (point == SPACE))
    if at - start > 300 * (spaces + 1):  # Data, such as an inline image in Markdown.
        return True, at
    is_statement = at - start > 20 and points[at - 1] == SEMICOLON and (signs > 0 or points[at - 2] == BRACKET)
    is_dense = signs > 0 and signs + semicolons > 1 and (signs + semicolons) * 40 > at - start
    return bool(is_statement or is_dense), at


@inline
def _figure(points: Array, start: int, end: int, classes: Array, variants: Array) -> tuple[int, int]:
    """The token of the figure at `start`, the same for 1,200.00 as for 1200 and for 二十三 as for 23; and its end."""
    kind, at, value, previous = classes[points[start]], start, 0, 0
    while at < end:
        point = points[np.uint64(at)]
        digit = signed(variants[point]) - ZERO
        if classes[point] == kind:
            if digit == 10:
                value = max(value, 1) * 10
            elif previous == 10:
                value += digit
            else:
                value = value * 10 + digit
        elif kind == DIGIT and point == POINT and _digits_at(points, at + 1, end, classes) > 0:
            zeros = _zeros_to_the_end(points, at + 1, end, classes)
            if zeros:
                at += 1 + zeros
                break
            value = value * 1_000_003 + 999_983
        elif not (kind == DIGIT and point == COMMA and _digits_at(points, at + 1, end, classes) == 3):
            break
        if value >= WORD - 1:
            value %= WORD - 1
        previous = digit if kind == NUMERAL else 0
        at += 1
    return FIGURE | value, at


@inline
def _is_negative(points: Array, first: int, start: int, after: int, end: int, classes: Array) -> bool:
    """Whether a minus sign precedes the figure from `start` to `after`, unlike in G-20, 5-1, 1日-3日 or 6亿元-8亿元."""
    sign = start - 1
    if sign < first or points[sign] != MINUS:
        return False
    if sign > first and (classes[points[sign - 1]] > NUMERAL or points[sign - 1] in (MINUS, PERCENT)):
        return False
    unit = sign
    while unit > max(first, sign - 4) and classes[points[unit - 1]] == SYLLABLE:
        unit -= 1
    follows_a_figure = first < unit < sign and classes[points[unit - 1]] == DIGIT
    is_percentage = after < end and points[after] == PERCENT
    same_unit = after < end and points[after] == points[unit]
    return not (follows_a_figure and (same_unit or (sign - unit == 1 and not is_percentage)))


@inline
def _zeros_to_the_end(points: Array, start: int, end: int, classes: Array) -> int:
    """How many digits there are from `start`, if all are zeros and no further part follows, as one does in 2.0.1."""
    after = start + _digits_at(points, start, end, classes)
    for at in range(start, after):
        if points[at] != ZERO:
            return 0
    has_more = after < end and points[after] == POINT and _digits_at(points, after + 1, end, classes) > 0
    return 0 if has_more else after - start


@inline
def _digits_at(points: Array, start: int, end: int, classes: Array) -> int:
    at = start
    while at < end and classes[points[at]] == DIGIT:
        at += 1
    return at - start


@kernel
def _letters(points: Array, offsets: Array, classes: Array, variants: Array) -> tuple[Array, Array]:
    """Ragged code points in, ragged code points out."""
    kept = np.empty(len(points) + 1, np.uint32)
    kept_offsets = np.zeros(len(offsets), np.int64)
    size = 0
    for row in range(len(offsets) - 1):
        for point in points[offsets[row] : offsets[row + 1]]:
            kept[np.uint64(size)] = _letter(point, classes, variants)
            size += classes[point] != SEPARATOR
        kept_offsets[row + 1] = size
    return kept[:size], kept_offsets


@kernel
def _digests(points: Array, offsets: Array, classes: Array, variants: Array) -> Array:
    hashes = np.zeros(len(offsets) - 1, np.uint64)
    for row in range(len(hashes)):
        value = np.uint64(0)
        for point in points[offsets[row] : offsets[row + 1]]:
            mixed = (value ^ value >> np.uint64(29) ^ np.uint64(_letter(point, classes, variants))) * MULTIPLIER
            value = mixed if classes[point] != SEPARATOR else value
        hashes[row] = value
    return hashes


@kernel
def _same_letters(
    points: Array, offsets: Array, firsts: Array, seconds: Array, classes: Array, variants: Array
) -> Array:
    same = np.empty(len(firsts), np.bool_)
    for pair in range(len(firsts)):
        (a, end_a), (b, end_b) = offsets[firsts[pair] :][:2], offsets[seconds[pair] :][:2]
        while True:
            while a < end_a and classes[points[a]] == SEPARATOR:
                a += 1
            while b < end_b and classes[points[b]] == SEPARATOR:
                b += 1
            if (
                a == end_a
                or b == end_b
                or _letter(points[a], classes, variants) != _letter(points[b], classes, variants)
            ):
                break
            a, b = a + 1, b + 1
        same[pair] = a == end_a and b == end_b
    return same


@inline
def _letter(point: int, classes: Array, variants: Array) -> int:
    return point if classes[point] == NUMERAL else int(variants[point])


@kernel
def figure_bits(tokens: Array, offsets: Array) -> Array:
    """Ragged tokens in; out, for each row, a bit for each of its figures. 一 is too often no figure."""
    bits = np.zeros(len(offsets) - 1, np.uint64)
    for row in range(len(bits)):
        text, found = tokens[offsets[row] : offsets[row + 1]], np.uint64(0)
        for at in range(len(text)):
            is_figure = np.uint64((text[at] >= FIGURE) & (text[at] != FIGURE + 1))
            found |= is_figure << (np.uint64(text[at]) * MULTIPLIER >> np.uint64(58))
        bits[row] = found
    return bits
