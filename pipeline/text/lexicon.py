"""jieba's dictionary and IDF table, laid out as arrays for the kernels."""

import io
import math
import statistics
import warnings
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pipeline.kernels.arrays import Array, Ragged
from pipeline.kernels.jit import kernel
from pipeline.model import DedupError
from pipeline.text.alphabet import DIGIT, LETTER, SEPARATOR, load_alphabet
from pipeline.text.cache import cached_tables
from pipeline.text.clean import clean
from pipeline.text.segment import CODE, FOLLOWERS, IDF, WEIGHT, Trie
from pipeline.text.terms import STOP_WORD, idf_table

ALONE = np.dtype([("weights", np.float64, 2), ("least_score", np.float64)])


class Lexicon(NamedTuple):
    """The arrays of a `Trie`; IDF by a node's number for it; and a table of IDF by hash, for words without a node."""

    codes: Array
    code_ranges: Array
    nodes: Array
    bases: Array
    weights: Array
    alone: Array
    idfs: Array
    other_idfs: Array

    @property
    def trie(self) -> Trie:
        return Trie(*self[:-2])


@cache
def load_lexicon(user_dictionary: str = "", stop_words: str = "") -> Lexicon:
    """The lexicon, given the contents of a user dictionary and of a stop-word list in jieba's formats."""

    def build() -> Lexicon:
        jieba, idf_file, english_stop_words = import_jieba()
        # Filled by hand because jieba's own start-up trusts a cache file in the shared temporary folder.
        tokenizer = jieba.Tokenizer()
        tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
        tokenizer.initialized = True
        tokenizer.load_userdict(io.StringIO("\n".join(clean(user_dictionary.splitlines()).strings())))
        idf = {word: float(value) for word, value in map(str.split, idf_file.read_text("utf-8").splitlines())}
        unlisted = statistics.median_high(idf.values())
        idf |= dict.fromkeys([*english_stop_words, *"".join(tokenizer.FREQ)], 0.0)  # A lone character is no term.
        idf |= dict.fromkeys(clean(stop_words.split()).strings(), STOP_WORD)
        trie, places, prefixes = _trie(tokenizer.FREQ, tokenizer.total)
        idfs, numbers = _numbered([idf.get(prefix, unlisted) if prefix else -math.inf for prefix in prefixes])
        trie.nodes[places] |= numbers << IDF
        others = {word: value for word, value in idf.items() if word.isascii() or value == STOP_WORD}
        return Lexicon(*trie, idfs, idf_table(others, unlisted))

    return cached_tables(Lexicon, build, user_dictionary, stop_words)


def import_jieba() -> tuple[Any, Path, set[str]]:
    with warnings.catch_warnings(action="ignore"):
        import jieba.analyse
    return jieba, Path(jieba.__file__).parent / "analyse" / "idf.txt", jieba.analyse.TFIDF.STOP_WORDS


def _trie(frequencies: dict[str, int], total: int) -> tuple[Trie, Array, list[str]]:
    """The trie, and the node and the spelling of each prefix."""
    roots, codes, code_ranges = _codes(frequencies)
    prefixes = [*roots, *sorted(sorted(prefix for prefix in frequencies if len(prefix) > 1), key=len)]
    number = {prefix: place for place, prefix in enumerate(prefixes)} | {"": 0}
    parents = np.array([number[prefix[:-1]] for prefix in prefixes])
    last_codes = codes[[ord(prefix[-1:] or "\0") for prefix in prefixes]].astype(np.uint64)
    places, prefix_bases = _place(parents, last_codes.astype(np.int64), len(roots))

    def weight(count: int | None) -> float:
        return math.log(count) - math.log(total) if count else -math.inf

    weights, numbers = _numbered([weight(frequencies.get(prefix)) for prefix in prefixes])
    nodes, bases = (np.zeros(places.max() + len(roots), kind) for kind in (np.uint64, np.uint32))
    nodes[places], bases[places] = (last_codes * (parents > 0)) << CODE | numbers << WEIGHT, prefix_bases
    np.bitwise_or.at(nodes, places[parents[parents > 0]], np.uint64(1) << FOLLOWERS + last_codes[parents > 0] % 16)

    # A character that is no word stands alone only where no word starts.
    alone, own = np.empty(len(roots), ALONE), weights[numbers[: len(roots)]]
    alone["weights"] = np.c_[np.where(np.isinf(own), weight(1), own), own]
    alone["least_score"] = np.where(np.arange(len(roots)) < code_ranges[0], 0, -math.inf)
    return Trie(codes, code_ranges, nodes, bases, weights, alone), places, prefixes


def _codes(frequencies: dict[str, int]) -> tuple[list[str], Array, Array]:
    """The character of each code, the code of each code point, and `Trie.code_ranges`.

    The first code of each range stands for its unlisted characters. Common ones come next, close together in memory.
    """
    classes = load_alphabet().classes
    ranges = np.select([classes == SEPARATOR, np.isin(classes, (LETTER, DIGIT))], [0, 1], 2)
    characters = sorted(set("".join(frequencies)), key=lambda character: (-frequencies.get(character, 0), character))
    if len(characters) > 65_000:
        raise DedupError("The user dictionary has over 50,000 different characters. Leave out the rarest.")
    roots: list[str] = []
    firsts = []
    for kind in range(3):
        firsts.append(len(roots))
        roots += ["", *(character for character in characters if ranges[ord(character)] == kind)]
    codes = np.array(firsts, np.uint16)[ranges]
    codes[Ragged.from_strings(roots).values] = [code for code, character in enumerate(roots) if character]
    return roots, codes, np.array(firsts[1:])


def _numbered(values: list[float]) -> tuple[Array, Array]:
    """The distinct values in order, and each value's number among them."""
    distinct, numbers = np.unique(values, return_inverse=True)
    if len(distinct) > 1 << 16:
        raise DedupError("The user dictionary has over 60,000 different frequencies. Round them.")
    return distinct, numbers.astype(np.uint64)


@kernel
def _place(parents: Array, codes: Array, roots: int) -> tuple[Array, Array]:
    """Each prefix's node and base, by first fit. Prefixes come after their parents, with siblings side by side."""
    places = np.arange(len(parents))
    bases = np.zeros(len(parents), np.int64)
    taken = np.zeros(8 * len(parents) + 2 * roots, np.bool_)
    is_base = np.zeros_like(taken)  # No two share one, so a node's code is proof of its parent.
    last_base = np.ones(64, np.int64)  # A family starts its search where the last one of its size fitted.
    first = roots
    while first < len(parents):
        last = first
        while last < len(parents) and parents[last] == parents[first]:
            last += 1
        family = min(last - first, len(last_base) - 1)
        base, child = max(last_base[family], roots), first
        while child < last:
            if is_base[base] or taken[base + codes[child]]:
                base, child = base + 1, first
            else:
                child += 1
        for child in range(first, last):
            places[child] = base + codes[child]
            taken[places[child]] = True
        bases[parents[first]] = last_base[family] = base
        is_base[base], first = True, last
    return places, bases
