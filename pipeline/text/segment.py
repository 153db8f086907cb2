"""Words, by jieba's dictionary and its best-path rule with HMM off.

Whether two characters make a word is close to a coin toss, so the hot loops have no branches. They look things up
in one loop and gather the hits in another, which lets the processor overlap the look-ups.
"""

from typing import NamedTuple

import numpy as np

from pipeline.arrays import Array, Ragged
from pipeline.jit import inline, kernel, signed
from pipeline.text.alphabet import LETTER, SEPARATOR, load_alphabet

ONE = np.uint64(1)
UNKNOWN = 1
ROOT_BITS = 1024
FLOORS = np.where(np.arange(8) == SEPARATOR, 0, -np.inf)  # The least score, by class of character.
NODE = np.dtype([("parent", "u4"), ("base", "u4"), ("followers", "u4"), ("weight", "u2"), ("idf", "u2")])
LONG_WORD = np.dtype([("weight", "f8"), ("node", "u4"), ("length", "u4"), ("shorter", "u4")], align=True)


class Trie(NamedTuple):
    """A double array: the child of node `n` by a character is `nodes[n].base + codes[character]`, if `n` is its parent.

    A word's first character leads to the node numbered by its code. Node 0 is a dead end, and node `UNKNOWN` stands
    for unlisted characters. Time goes on cache misses, so a node is small and the bits of `followers`, set by the
    remainders of its children's codes, save most visits to nodes that would not match.
    """

    codes: Array
    nodes: Array
    root_followers: Array  # A wider set of those bits, in a row of bytes for each code.
    weights: Array  # By a node's `weight`: its word's log-probability, or minus infinity if it is no word.


class Words(NamedTuple):
    """Text `i` has the words `offsets[i]` to `offsets[i + 1]`. Each has a start and a length, in code points."""

    starts: Array
    lengths: Array
    nodes: Array  # 0 for a run of letters and digits.
    offsets: Array


def segment(texts: Ragged, trie: Trie) -> Words:
    return Words(*_segment(*texts, *trie, load_alphabet().classes))


@kernel
def _segment(
    points: Array, offsets: Array, codes: Array, nodes: Array, root_followers: Array, weights: Array, classes: Array
) -> tuple[Array, Array, Array, Array]:
    """Ragged code points in, the arrays of `Words` out."""
    words, size = np.empty((3, len(points) + 1), np.uint32), np.uint64(0)
    starts, lengths, word_nodes = words[0], words[1], words[2]
    word_offsets = np.zeros(len(offsets), np.int64)
    for row in range(len(offsets) - 1):
        text, first = points[offsets[row] : offsets[row + 1]], np.uint64(offsets[row])
        coded, kinds = np.zeros(len(text) + 2, np.uint32), np.empty(len(text), np.uint8)
        for place in range(len(text)):
            coded[place], kinds[place] = codes[text[place]], classes[text[place]]
        pairs, longest, long_words = _find_words(coded, nodes, root_followers, weights)
        if pairs.any():
            steps = _best_steps(coded, kinds, nodes, weights, pairs, longest, long_words)
        else:  # As in English, there is nothing to choose between.
            steps = coded.astype(np.uint64) << np.uint64(32) | ONE
        at, end = np.uint64(0), np.uint64(len(text))
        while at < end:
            start, node = at, steps[at] >> np.uint64(32)
            at += np.uint32(steps[at])
            if kinds[start] >= LETTER and at - start == ONE:
                while at < end and kinds[at] >= LETTER and np.uint32(steps[at]) == 1:
                    at, node = at + ONE, np.uint64(0)
            starts[size], lengths[size], word_nodes[size] = first + start, at - start, node
            size += np.uint64(kinds[start] != SEPARATOR)
        word_offsets[row + 1] = size
    return starts[:size], lengths[:size], word_nodes[:size], word_offsets


@kernel
def _find_words(coded: Array, nodes: Array, root_followers: Array, weights: Array) -> tuple[Array, Array, Array]:
    """For each position, the node of the two characters there, and the number of the longest `LONG_WORD`."""
    size = len(coded) - 2
    may_go_on, pairs, longest = np.empty(size, np.uint32), np.zeros(size, np.uint32), np.zeros(size, np.uint32)
    for at in range(size):
        second = coded[np.uint64(at + 1)] % np.uint32(ROOT_BITS)
        may_go_on[at] = root_followers[coded[at], second >> np.uint32(3)] >> (second & 7) & 1
    places = _places_of(may_go_on)
    reached, length = coded[places], ONE
    long_words, found = np.empty(size + 2, LONG_WORD), ONE
    while len(places):
        count = len(places)
        for prefix in range(count):
            place, parent = places[prefix], reached[prefix]
            child = nodes[parent].base + coded[place + length]
            is_child = nodes[child].parent == parent
            reached[prefix] = child * is_child
            may_go_on[prefix] = nodes[child].followers >> (coded[place + length + ONE] & 31) & is_child
        length += ONE
        if length == 2:
            for prefix in range(count):
                pairs[places[prefix]] = reached[prefix]
        else:
            if found + count >= len(long_words):
                long_words = np.concatenate((long_words, long_words))
            for prefix in range(count):
                word, place, node = long_words[found], places[prefix], reached[prefix]
                word.weight, word.node, word.length, word.shorter = (
                    weights[nodes[node].weight],
                    node,
                    length,
                    longest[place],
                )
                longest[place] += (found - longest[place]) * np.uint64(nodes[node].weight > 0)
                found += ONE
        live = _places_of(may_go_on[:count])
        for prefix in range(len(live)):
            places[prefix], reached[prefix] = places[live[prefix]], reached[live[prefix]]
        places = places[: len(live)]
    return pairs, longest, long_words


@kernel
def _places_of(flags: Array) -> Array:
    places, count = np.empty(len(flags) + 1, np.uint32), np.uint64(0)
    for place in range(len(flags)):
        places[count] = place
        count += flags[place]
    return places[:count]


@kernel
def _best_steps(
    coded: Array, kinds: Array, nodes: Array, weights: Array, pairs: Array, longest: Array, long_words: Array
) -> Array:
    """For each position, `node << 32 | length` of the first word on the likeliest path on. Ties go to the longer."""
    size = len(longest)
    steps, scores = np.empty(size, np.uint64), np.zeros(size + 2)
    pair_weights, lone_weights = np.empty(size), np.empty(size)
    for place in range(size):
        pair_weights[place] = weights[nodes[pairs[place]].weight]
        weight = nodes[coded[place]].weight
        # A character that is no word stands alone only where no word starts.
        if weight == 0 and pair_weights[place] == -np.inf and longest[place] == 0:
            weight = nodes[UNKNOWN].weight
        lone_weights[place] = weights[weight]
    next_score = score_after = 0.0
    for back in range(size):
        at = np.uint64(size - 1 - back)
        best, step = pair_weights[at] + score_after, signed(pairs[at]) << 32 | 2
        number = longest[at]
        while number:
            word = long_words[number]
            score = word.weight + scores[at + word.length]
            if score > best or (score == best and step & 0xFFFFFFFF == 2):
                best, step = score, signed(word.node) << 32 | signed(word.length)
            number = word.shorter
        alone = lone_weights[at] + next_score
        steps[at] = step + ((signed(coded[at]) << 32 | 1) - step) * (alone > best)
        # jieba starts afresh after punctuation; so must the sums here, or ties would round differently.
        best = _larger(best, FLOORS[kinds[at]])
        score_after, next_score = next_score, _larger(alone, best)
        scores[at] = next_score
    return steps


@inline
def _larger(a: float, b: float) -> float:
    """One instruction, where `max` takes several to deal with NaN."""
    return a if a > b else b
