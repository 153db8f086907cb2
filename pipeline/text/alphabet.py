"""What each Unicode character is, and what it counts as once width, case and script are set aside."""

import sys
import unicodedata
from collections.abc import Callable
from functools import cache
from html.entities import html5
from typing import NamedTuple

import numpy as np

from pipeline.kernels.arrays import Array
from pipeline.text.cache import cached_tables

# A SYLLABLE is a token by itself, as in scripts that put no spaces between words.
SEPARATOR, SYLLABLE, NUMERAL, LETTER, DIGIT = range(5)
NUMERALS = dict(zip("〇一二三四五六七八九十", range(11), strict=True)) | {"零": 0, "两": 2}
POINT_BITS = 21
ENTITY_LETTERS = 8

_UNSPACED = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "HANGUL", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")


class Alphabet(NamedTuple):
    """The first four are indexed by code point. `folded` and `shown` pack up to three code points, or none."""

    folded: Array
    shown: Array  # As long as `folded` but spelt as published, so that positions in one hold in the other.
    classes: Array
    variants: Array  # Merges 乾 with 干, which `folded` cannot, as both are simplified too. A numeral's value.
    entity_names: Array  # Sorted; each is a name's bytes read as a number.
    entity_points: Array


@cache
def load_alphabet() -> Alphabet:
    return cached_tables(Alphabet, _build)


def _build() -> Alphabet:
    folded, shown = np.zeros((2, sys.maxunicode + 1), np.uint64)
    classes = np.zeros(sys.maxunicode + 1, np.uint8)
    variants = np.arange(sys.maxunicode + 1, dtype=np.uint32)
    simplify = _simplifier()
    for point in range(sys.maxunicode + 1):
        character = chr(point)
        if unicodedata.category(character) in ("Cn", "Co", "Cs"):
            continue
        plain = _plain(character)
        classes[point] = _class_of(character)
        if classes[point] == SYLLABLE and len(plain) == 1:
            simple = simplify(plain)
            variants[point] = ord(simple)
            if not plain.encode("gb2312", "ignore"):
                plain = simple
        folded[point] = sum(ord(part) << POINT_BITS * place for place, part in enumerate(plain))
        shown[point] = point if len(plain) == 1 else folded[point]
    for numeral, value in NUMERALS.items():
        classes[ord(numeral)], variants[ord(numeral)] = NUMERAL, ord("0") + value
    entities = sorted(
        (int.from_bytes(name[:-1].encode()), ord(text[0]))
        for name, text in html5.items()
        if name.endswith(";") and len(name) <= ENTITY_LETTERS + 1
    )
    names, points = np.array(entities, np.int64).T.copy()
    return Alphabet(folded, shown, classes, variants, names, points)


def _plain(character: str) -> str:
    """The character without width, case or accent; nothing if it is invisible."""
    if character.isspace():
        return "\n" if character in "\r\n" else " "
    if unicodedata.category(character) in ("Cc", "Cf") or "VARIATION SELECTOR" in unicodedata.name(character, ""):
        return ""
    if character.isdecimal():
        return str(int(character))
    parts = unicodedata.normalize("NFKD", character).casefold()
    plain = unicodedata.normalize("NFC", "".join(part for part in parts if not "\u0300" <= part <= "\u036f"))
    expands_to_signs = len(plain) > 1 and not any(part.isalnum() for part in plain)
    return character if len(plain) > 3 or expands_to_signs else plain


def _class_of(character: str) -> int:
    if character.isdecimal():
        return DIGIT
    if unicodedata.category(character)[0] not in "LM":
        return SEPARATOR
    return SYLLABLE if unicodedata.name(character, "").startswith(_UNSPACED) else LETTER


def _simplifier() -> Callable[[str], str]:
    from opencc import OpenCC

    converters = [OpenCC(script) for script in ("t2s", "tw2s", "hk2s", "t2s")]

    def simplify(character: str) -> str:
        for converter in converters:
            character = converter.convert(character)[0]
        return character

    return simplify
