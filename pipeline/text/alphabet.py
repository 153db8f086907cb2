"""What each Unicode character is, and what it counts as once width, case and script are set aside."""

import sys
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from pipeline.kernels.arrays import Array
from pipeline.text.cache import cached_tables

# A SYLLABLE is a token by itself, as in scripts that put no spaces between words.
SEPARATOR, SYLLABLE, NUMERAL, LETTER, DIGIT = range(5)
NUMERALS = dict(zip("〇一二三四五六七八九十", range(11), strict=True)) | {"零": 0, "两": 2}
POINT_BITS = 21
SPELT_OUT = 1 << POINT_BITS
LONGEST_SPELLING = 18  # Unicode promises that no character decomposes into more.

_UNSPACED = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "HANGUL", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
# Combining classes of the marks that writers may leave off: Hebrew and Arabic vowels, overlays and accents.
_OPTIONAL_MARKS = {1, *range(10, 37), *range(200, 241)}
# Unicode decomposes none of these: the minus sign, the tatweel, Persian letters, and radicals that PDFs put for Han.
_SAME = str.maketrans(
    "−یىکۀ⺠⻁⻄⻅⻆⻉⻋⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻬⻮⻰⻳",
    "-ييكه民虎西见角贝车长门青韦页风飞食马骨鬼鱼鸟卤麦黄齐齿龙龟",
    "\u0640",
)
# The simplified character set has these, but nearly every use of them is in traditional text.
_SELDOM_SIMPLIFIED = "於後徵夥菸麽"
# OpenCC converts these only within certain words.
_TRADITIONAL_BY_WORD = str.maketrans("瞭藉覆甦彷摺", "了借复苏仿折")
# Cyrillic and Greek letters that are put into Latin words to defeat a comparison.
_LOOK_ALIKES = dict(zip("авекмнорстухіјѕαεικορτχ", "abekmhopctyxijsaeikoptx", strict=True))


class Alphabet(NamedTuple):
    """The first three are indexed by code point."""

    folded: Array  # A code point; 0 for none; or `SPELT_OUT` plus a place in `spellings`.
    classes: Array
    variants: Array  # Merges 乾 with 干, which `folded` cannot, as both are simplified too. A numeral's value.
    spellings: Array  # Runs of code points, each ended by 0: those of several, and those that may compose.
    pairs: Array  # Sorted; two code points in each.
    composed: Array  # What each pair makes.


@cache
def load_alphabet() -> Alphabet:
    return cached_tables(Alphabet, _build)


def _build() -> Alphabet:
    folded, variants = np.tile(np.arange(sys.maxunicode + 1, dtype=np.uint32), (2, 1))
    classes, spellings = np.zeros(sys.maxunicode + 1, np.uint8), [0]
    # Han that is newer than this Python's tables, and the private characters that rare names are written with.
    classes[0x20000:0x40000] = classes[0xE000:0xF000] = SYLLABLE
    folded[0xD800:0xE000] = 0
    known = [c for c in map(chr, range(sys.maxunicode + 1)) if unicodedata.category(c) not in ("Cn", "Co", "Cs")]
    compositions, simplify = _compositions(known), _simplifier()
    followers = {second for _, second in compositions}
    for character in known:
        point, plain = ord(character), _plain(character)
        classes[point] = _class_of(character)
        if classes[point] == SYLLABLE or (len(plain) == 1 and _class_of(plain) == SYLLABLE):
            plain, merged = simplify(plain) if len(plain) == 1 else (plain, character)
            variants[point] = ord(merged)
        if len(plain) > 1 or plain in followers:
            folded[point] = SPELT_OUT + len(spellings)
            spellings += [*map(ord, plain), 0]
        else:
            folded[point] = ord(plain or "\0")
    for numeral, value in NUMERALS.items():
        classes[ord(numeral)], variants[ord(numeral)] = NUMERAL, ord("0") + value
    for letter, latin in _LOOK_ALIKES.items():
        variants[ord(letter)] = ord(latin)
    table = sorted((ord(first) << POINT_BITS | ord(second), ord(one)) for (first, second), one in compositions.items())
    pairs, composed = np.array(table, np.int64).T.copy()
    return Alphabet(folded, classes, variants, np.array(spellings, np.uint32), pairs, composed)


def _plain(character: str) -> str:
    """The character without width, case or accent; nothing if it is invisible."""
    if character.isspace():
        return "\n" if character in "\r\n\x85\u2028\u2029" else " "
    if unicodedata.category(character) in ("Cc", "Cf") or "VARIATION SELECTOR" in unicodedata.name(character, ""):
        return ""
    if character.isdecimal():
        return str(int(character))
    parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold()).translate(_SAME)
    plain = unicodedata.normalize("NFC", "".join(p for p in parts if unicodedata.combining(p) not in _OPTIONAL_MARKS))
    expands_to_signs = len(plain) > 1 and not any(part.isalnum() for part in plain)
    return character if expands_to_signs else plain


def _compositions(characters: list[str]) -> dict[tuple[str, str], str]:
    """The two parts of each folded character that may also be written as two."""
    parted = ((character, unicodedata.normalize("NFD", character)) for character in characters)
    return {
        (unicodedata.normalize("NFC", parts[:-1]), parts[-1]): character
        for character, parts in parted
        if len(parts) > 1 and _plain(character) == character
    }


def _class_of(character: str) -> int:
    if character.isdecimal():
        return DIGIT
    if unicodedata.category(character)[0] not in "LM" and character != "〇":
        return SEPARATOR
    return SYLLABLE if unicodedata.name(character, "").startswith(_UNSPACED) else LETTER


def _simplifier() -> Callable[[str], tuple[str, str]]:
    from opencc import OpenCC

    converters = [OpenCC(script) for script in ("t2s", "tw2s", "hk2s", "t2s")]

    def simplify(character: str) -> tuple[str, str]:
        """Its first form that is in everyday simplified use, and its last: Taiwan's table takes 么 on to 幺."""
        forms = [character]
        for converter in converters:
            forms.append(converter.convert(forms[-1])[0])
        everyday = (form for form in forms if form.encode("gb2312", "ignore") and form not in _SELDOM_SIMPLIFIED)
        return next(everyday, forms[-1]), forms[-1].translate(_TRADITIONAL_BY_WORD)

    return simplify
