"""How much each word of a text tells: its IDF, given for each of its tokens."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from pipeline.kernels.arrays import Array, Ragged
from pipeline.kernels.jit import kernel
from pipeline.text.clean import clean
from pipeline.text.lexicon import Lexicon
from pipeline.text.segment import segment
from pipeline.text.tokens import FIGURE, WORD, tokenize

RAREST = 12.0
PLAIN_WORD = 5.0  # The IDF table is of Chinese. In a spaced script, a capital letter is what marks a name.
FUNCTION_WORDS = "a an and are as at be by for from has have in is it its of on or that the this to was were with"


class Rated(NamedTuple):
    """The openings of some texts. The first three fields are ragged by `offsets`."""

    tokens: Array
    idfs: Array
    lengths: Array  # Of the word that starts at each token, or 0 within a word.
    offsets: Array


def rate(tokens: Ragged, lexicon: Lexicon) -> Rated:
    """A character that stands alone, as those of an unlisted name do, is rated by how seldom it does so."""
    points = np.where(tokens.values < WORD, tokens.values, np.uint32(ord(" ")))
    starts, lengths, numbers, _ = segment(Ragged(points, tokens.offsets), lexicon.trie, 2)
    alone = lexicon.alone["weights"][:, 0]
    idfs, lengths = _spread(tokens.values, lexicon.codes, alone, starts, lengths, numbers, lexicon.idfs)
    spaced = np.flatnonzero(idfs == PLAIN_WORD)
    idfs[spaced[np.isin(tokens.values[spaced], _function_words())]] = 0
    return Rated(tokens.values, idfs, lengths, tokens.offsets)


def capitals(contents: Sequence[str]) -> Ragged:
    """For each token of each text, whether it starts with a capital."""
    cleaned = clean(contents)
    spans = np.empty((len(cleaned.values) + 1, 2), np.int64)
    tokens = tokenize(cleaned, spans)
    initials = clean(contents, fold=False).values[spans[: len(tokens.values), 0]]
    return Ragged(np.strings.isupper(initials.view("U1")), tokens.offsets)


@cache
def _function_words() -> Array:
    return tokenize(clean([FUNCTION_WORDS])).values


@kernel
def _spread(
    tokens: Array, codes: Array, alone: Array, starts: Array, sizes: Array, numbers: Array, idfs: Array
) -> tuple[Array, Array]:
    """Tokens, and the words of two syllables or more among them, in; the `idfs` and `lengths` of `Rated` out."""
    spread, lengths = np.empty(len(tokens), np.float32), np.ones(len(tokens), np.uint8)
    for at, token in enumerate(tokens):
        spread[at] = min(-alone[codes[token]], RAREST) if token < WORD else PLAIN_WORD * (token < FIGURE)
    for word, start in enumerate(starts):
        for at in range(start, start + sizes[word]):
            spread[at], lengths[at] = min(max(idfs[numbers[word]], 0), RAREST), 0
        lengths[start] = sizes[word]
    return spread, lengths
