"""Words, by jieba's dictionary and its best-path rule with HMM off.

Whether two characters make a word is close to a coin toss, so the hot loops have no branches. They look things up
in one loop and gather the hits in another, which lets the processor overlap the look-ups.
"""

from typing import NamedTuple

import numpy as np

from pipeline.arrays import Array, Ragged
from pipeline.jit import inline, kernel
from pipeline.text.alphabet import LETTER, SEPARATOR, load_alphabet

ONE = np.uint64(1)
UNKNOWN = 1
FLOORS = np.where(np.arange(8) == SEPARATOR, 0, -np.inf)  # The least score, by class of character.
LONG_WORD = np.dtype([("weight", np.float64), ("length", np.uint32), ("shorter", np.uint32)])


class Trie(NamedTuple):
    """A double array: the child of node `n` by a character is `bases[n] + codes[character]`, if its parent is `n`.

    A word's first character leads to the node numbered by its code. Node 0 is a dead end, and node `UNKNOWN`
    stands for unlisted characters. A node's weight is its word's log-probability, or minus infinity if it is no word.
    """

    codes: Array
    parents: Array
    bases: Array
    weights: Array


class Words(NamedTuple):
    """Text `i` has the words `offsets[i]` to `offsets[i + 1]`; each is a start and a length in code points."""

    starts: Array
    lengths: Array
    offsets: Array


def segment(texts: Ragged, trie: Trie) -> Words:
    return Words(*_segment(*texts, *trie, load_alphabet().classes))


@kernel
def _segment(
    points: Array, offsets: Array, codes: Array, parents: Array, bases: Array, weights: Array, classes: Array
) -> tuple[Array, Array, Array]:
    """Ragged code points in, the arrays of `Words` out."""
    starts, lengths = np.empty(len(points) + 1, np.uint32), np.empty(len(points) + 1, np.uint32)
    word_offsets = np.zeros(len(offsets), np.int64)
    size = np.uint64(0)
    for row in range(len(offsets) - 1):
        text, first = points[offsets[row] : offsets[row + 1]], np.uint64(offsets[row])
        coded, kinds = np.zeros(len(text) + 2, np.uint32), np.zeros(len(text), np.uint8)
        for place in range(len(text)):
            coded[place], kinds[place] = codes[text[place]], classes[text[place]]
        steps = _best_steps(coded, kinds, weights, *_find_words(coded, parents, bases, weights))
        at, end = np.uint64(0), np.uint64(len(text))
        while at < end:
            start = at
            at += steps[at]
            if kinds[start] >= LETTER and at - start == ONE:
                while at < end and kinds[at] >= LETTER and steps[at] == 1:
                    at += ONE
            starts[size], lengths[size] = first + start, at - start
            size += np.uint64(kinds[start] != SEPARATOR)
        word_offsets[row + 1] = size
    return starts[:size], lengths[:size], word_offsets


@kernel
def _find_words(coded: Array, parents: Array, bases: Array, weights: Array) -> tuple[Array, Array, Array]:
    """For each position, the weight of the two-character word there, and the number of the longest `LONG_WORD`."""
    size = len(coded) - 2
    pairs, triples, pair_weights = np.empty(size, np.uint32), np.empty(size, np.uint32), np.empty(size)
    for at in range(size):
        pairs[at] = _child(coded[at], coded[np.uint64(at + 1)], parents, bases)
    for at in range(size):
        pair_weights[at] = weights[pairs[at]]
        triples[at] = _child(pairs[at], coded[np.uint64(at + 2)], parents, bases)
    places, length = _places_of(triples), 3
    nodes = triples[places]
    longest, long_words, found = np.zeros(size, np.uint32), np.empty(size + 2, LONG_WORD), ONE
    while len(places):
        if found + len(places) >= len(long_words):
            long_words = np.concatenate((long_words, long_words))
        for prefix, place in enumerate(places):
            word, node = long_words[found], nodes[prefix]
            word.weight, word.length, word.shorter = weights[node], length, longest[place]
            longest[place] += (found - longest[place]) * np.uint64(word.weight > -np.inf)
            nodes[prefix] = _child(node, coded[place + length], parents, bases)
            found += ONE
        live = _places_of(nodes)
        places, nodes, length = places[live], nodes[live], length + 1
    return pair_weights, longest, long_words


@inline
def _child(node: int, code: int, parents: Array, bases: Array) -> int:
    """The node that a character leads on to, or 0."""
    child = bases[node] + code
    return int(child * (parents[child] == node))


@kernel
def _places_of(flags: Array) -> Array:
    places, count = np.empty(len(flags) + 1, np.uint32), np.uint64(0)
    for place in range(len(flags)):
        places[count] = place
        count += np.uint64(flags[place] != 0)
    return places[:count]


@kernel
def _best_steps(
    coded: Array, kinds: Array, weights: Array, pair_weights: Array, longest: Array, long_words: Array
) -> Array:
    """For each position, the length of the first word on the likeliest path from there. Ties go to the longer."""
    size = len(longest)
    steps, scores = np.empty(size, np.uint32), np.zeros(size + 2)
    next_score = score_after = 0.0
    for back in range(size):
        at = np.uint64(size - 1 - back)
        best, step = pair_weights[at] + score_after, 2
        number = longest[at]
        while number:
            word = long_words[number]
            score = word.weight + scores[at + word.length]
            if score > best or (score == best and step == 2):
                best, step = score, word.length
            number = word.shorter
        alone = weights[coded[at]]
        if alone == -np.inf and best == -np.inf:
            alone = weights[UNKNOWN]
        alone += next_score
        steps[at] = step + (1 - step) * (alone > best)
        # jieba starts afresh after punctuation; so must the sums here, or ties would round differently.
        best = _larger(best, FLOORS[kinds[at]])
        score_after, next_score = next_score, _larger(alone, best)
        scores[at] = next_score
    return steps


@inline
def _larger(a: float, b: float) -> float:
    """One instruction, where `max` takes several to deal with NaN."""
    return a if a > b else b
