"""jieba's dictionary and IDF table, laid out as arrays for the kernels."""

import io
import math
import statistics
import sys
import warnings
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pipeline.arrays import Array, Ragged
from pipeline.errors import DedupError
from pipeline.jit import kernel
from pipeline.text.cache import cached_tables
from pipeline.text.clean import clean
from pipeline.text.segment import NODE, ROOT_BITS, UNKNOWN, Trie
from pipeline.text.terms import STOP_WORD, idf_table


class Lexicon(NamedTuple):
    """The arrays of a `Trie`; IDF by a node's `idf`; and a table of IDF by hash, for words that have no node."""

    codes: Array
    nodes: Array
    root_followers: Array
    weights: Array
    idfs: Array
    other_idfs: Array

    @property
    def trie(self) -> Trie:
        return Trie(*self[:4])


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
        idf |= dict.fromkeys(english_stop_words, 0.0)
        idf |= dict.fromkeys(clean(stop_words.split()).strings(), STOP_WORD)
        trie, places, prefixes = _trie(tokenizer.FREQ, tokenizer.total)
        idfs, trie.nodes["idf"][places] = _numbered([idf.get(prefix, unlisted) for prefix in prefixes])
        others = {word: value for word, value in idf.items() if word.isascii() or value == STOP_WORD}
        return Lexicon(*trie, idfs, idf_table(others, unlisted))

    return cached_tables(Lexicon, build, user_dictionary, stop_words)


def import_jieba() -> tuple[Any, Path, set[str]]:
    with warnings.catch_warnings(action="ignore"):
        import jieba.analyse
    return jieba, Path(jieba.__file__).parent / "analyse" / "idf.txt", jieba.analyse.TFIDF.STOP_WORDS


def _trie(frequencies: dict[str, int], total: int) -> tuple[Trie, Array, list[str]]:
    """The trie, and the node and the spelling of each prefix."""
    # Common characters get low codes, which packs the busy nodes close together.
    characters = sorted(set("".join(frequencies)), key=lambda character: (-frequencies.get(character, 0), character))
    roots = ["", "\0", *characters]  # The dead end, and `UNKNOWN`.
    codes = np.full(sys.maxunicode + 1, UNKNOWN, np.uint32)
    codes[Ragged.from_strings(characters).values] = np.arange(UNKNOWN + 1, len(roots))

    prefixes = [*roots, *sorted(sorted(prefix for prefix in frequencies if len(prefix) > 1), key=len)]
    number = {prefix: place for place, prefix in enumerate(prefixes)}
    parents = np.array([number[prefix[:-1]] for prefix in prefixes])
    last_codes = codes[[ord(prefix[-1:] or "\0") for prefix in prefixes]]
    places, bases = _place(parents, last_codes, len(roots))

    nodes, has_parent = np.zeros(places.max() + len(roots), NODE), parents > 0
    nodes["parent"], nodes["base"][places] = len(nodes), bases
    nodes["parent"][places[has_parent]] = places[parents[has_parent]]
    np.bitwise_or.at(nodes["followers"], places[parents[has_parent]], np.uint32(1) << last_codes[has_parent] % 32)
    root_followers, is_pair = np.zeros((len(roots), ROOT_BITS), bool), has_parent & (parents < len(roots))
    root_followers[parents[is_pair], last_codes[is_pair] % ROOT_BITS] = True
    counts = [0, 1, *(frequencies.get(prefix) for prefix in prefixes[2:])]
    weights, nodes["weight"][places] = _numbered(
        [math.log(count) - math.log(total) if count else -math.inf for count in counts]
    )
    return Trie(codes, nodes, np.packbits(root_followers, 1, bitorder="little"), weights), places, prefixes


def _numbered(values: list[float]) -> tuple[Array, Array]:
    """The distinct values in order, and each value's number among them."""
    distinct, numbers = np.unique(values, return_inverse=True)
    if len(distinct) > 1 << 16:
        raise DedupError("The user dictionary has over 60,000 different frequencies. Round them.")
    return distinct, numbers


@kernel
def _place(parents: Array, codes: Array, roots: int) -> tuple[Array, Array]:
    """Each prefix's node and base, by first fit. Prefixes come after their parents, with siblings side by side."""
    places = np.arange(len(parents))
    bases = np.zeros(len(parents), np.int64)
    taken = np.zeros(8 * len(parents) + 2 * roots, np.bool_)
    last_base = np.ones(64, np.int64)  # A family starts its search where the last one of its size fitted.
    first = roots
    while first < len(parents):
        last = first
        while last < len(parents) and parents[last] == parents[first]:
            last += 1
        family = min(last - first, len(last_base) - 1)
        base, child = max(last_base[family], roots), first
        while child < last:
            if taken[base + codes[child]]:
                base, child = base + 1, first
            else:
                child += 1
        for child in range(first, last):
            places[child] = base + codes[child]
            taken[places[child]] = True
        bases[parents[first]] = last_base[family] = base
        first = last
    return places, bases
