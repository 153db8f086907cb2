"""Words, by jieba's dictionary and its best-path rule with HMM off.

Whether two characters make a word is close to a coin toss, so the hot loops have no branches. Each does one kind of
step for a whole text, which lets the processor overlap the look-ups; it overlaps most when they are prefetched.
"""

from typing import NamedTuple

import numpy as np

from pipeline.kernels.arrays import Array, Ragged
from pipeline.kernels.jit import inline, kernel, prefetch, signed, subroutine

ONE = np.uint64(1)
# A node is four 16-bit fields, at these shifts. Time goes on cache misses, so it is small.
CODE = 0  # Of the character that leads to it.
WEIGHT = 16  # The number of its word's log-probability; 0, for minus infinity, if it is no word.
IDF = 32  # The number of its word's IDF; 0 if that must be looked up by the word's hash.
FOLLOWERS = 48  # A bit for each child, by its code's remainder, which saves most visits to nodes that would not match.
LONG_WORD = np.dtype([("node", "u8"), ("length", "u4"), ("shorter", "u4")])


class Trie(NamedTuple):
    """A double array: the child of node `n` by a character is `bases[n] + codes[character]`, if it has that `CODE`.

    A word's first character leads to the node numbered by its code.
    """

    codes: Array
    code_ranges: Array  # Separators have the codes below the first, and letters and digits the rest below the second.
    nodes: Array
    bases: Array
    weights: Array
    # By code: the character's weight as a word where no longer word starts, and where one does; and the least score.
    alone: Array


class Words(NamedTuple):
    """Text `i` has the words `offsets[i]` to `offsets[i + 1]`. Each has a start and a length, in code points."""

    starts: Array
    lengths: Array
    idf_numbers: Array
    offsets: Array


@kernel
def segment(texts: Ragged, trie: Trie, shortest: int) -> Words:
    """The words of at least `shortest` characters."""
    points, offsets = texts
    starts, lengths = np.empty(len(points) + 1, np.uint32), np.empty(len(points) + 1, np.uint32)
    idf_numbers, word_offsets = np.empty(len(points) + 1, np.uint16), np.zeros(len(offsets), np.int64)
    room = np.diff(offsets).max() + 2 if len(points) else 2
    coded, found, scores = np.empty(room, np.uint16), np.empty(room, np.uint64), np.empty(room)
    steps, longest, codes, nodes = np.empty(room, np.uint32), np.empty(room, np.uint32), trie.codes, trie.nodes
    for row in range(len(offsets) - 1):
        text, first = points[offsets[row] : offsets[row + 1]], word_offsets[row]
        size = len(text)
        _encode(text, codes, nodes, trie.bases, coded)
        may_go_on = steps[:size]  # The room is free until the steps are chosen.
        if _find_pairs(size, coded, nodes, trie.bases, found, may_go_on):
            long_words = _find_long_words(_places_of(may_go_on), coded, nodes, trie.bases, longest[:size])
            _choose_steps(size, coded, found, longest, long_words, trie.weights, trie.alone, scores, steps)
        else:  # As in English, there is nothing to choose between.
            steps[:size] = 1
        last = first + _walk(size, coded, steps, trie.code_ranges, shortest, starts[first:], lengths[first:], found)
        for word in range(np.uint64(first), np.uint64(last)):
            start = starts[word]
            node = found[start] + (nodes[coded[start]] - found[start]) * np.uint64(lengths[word] == 1)
            starts[word], idf_numbers[word] = start + offsets[row], _field(node, IDF)
        word_offsets[row + 1] = last
    size = word_offsets[-1]
    return Words(starts[:size], lengths[:size], idf_numbers[:size], word_offsets)


@inline
def _encode(text: Array, codes: Array, nodes: Array, bases: Array, coded: Array) -> None:
    """Each character's code, and two zeros. It also sends for the nodes that `_find_pairs` will want."""
    base = bases[0]
    for at in range(len(text)):
        coded[at] = code = codes[text[at]]
        prefetch(nodes, base + code)
        base = bases[code]
    coded[len(text)] = coded[len(text) + 1] = 0


@inline
def _find_pairs(size: int, coded: Array, nodes: Array, bases: Array, found: Array, may_go_on: Array) -> bool:
    """For each position, the node of the two characters there, or 0; and whether a third may follow. True if any."""
    seconds, thirds, any_found = coded[1:], coded[2:], np.uint64(0)
    for at in range(size):
        found[at] = nodes[bases[coded[at]] + seconds[at]]
    for at in range(size):
        found[at] = node = _if_reached_by(found[at], seconds[at])
        may_go_on[at] = _may_lead_to(node, thirds[at])
        any_found |= node
    return bool(any_found)


@subroutine
def _find_long_words(places: Array, coded: Array, nodes: Array, bases: Array, longest: Array) -> Array:
    """The words of three characters or more. `longest` numbers each position's first, and `shorter` the next."""
    longest[:] = 0
    count, length = len(places), np.uint64(2)
    reached = np.empty(count, np.uint32)
    for prefix in range(count):
        reached[prefix] = pair = bases[coded[places[prefix]]] + coded[places[prefix] + ONE]
        prefetch(bases, pair)
    long_words, number = np.empty(2 * count + 2, LONG_WORD), ONE
    while count:
        for prefix in range(count):
            reached[prefix] = child = bases[reached[prefix]] + coded[places[prefix] + length]
            prefetch(nodes, child)
            prefetch(bases, child)
        length += ONE
        if number + count >= len(long_words):
            long_words = np.concatenate((long_words, long_words))
        live = np.uint64(0)
        for prefix in range(count):
            word, place = long_words[number], places[prefix]
            node = _if_reached_by(nodes[reached[prefix]], coded[place + length - ONE])
            word.node, word.length, word.shorter = node, length, longest[place]
            longest[place] += (number - longest[place]) * np.uint64(_field(node, WEIGHT) > 0)
            places[live], reached[live] = place, reached[prefix]
            number, live = number + ONE, live + _may_lead_to(node, coded[place + length])
        count = signed(live)
    return long_words


@subroutine
def _places_of(flags: Array) -> Array:
    places, count = np.empty(len(flags) + 1, np.uint32), np.uint64(0)
    for place in range(len(flags)):
        places[count] = place
        count += flags[place]
    return places[:count]


@inline
def _choose_steps(
    size: int, coded: Array, found: Array, longest: Array, long_words: Array, weights: Array, alone: Array,
    scores: Array, steps: Array,
) -> None:  # fmt: skip
    """For each position, the length of the first word on the likeliest path on, and its node. Ties go to the longer."""
    scores[size] = next_score = score_after = 0.0
    for back in range(size):
        at = np.uint64(size - 1 - back)
        code, weight, number = coded[at], _field(found[at], WEIGHT), longest[at]
        best, step, has_word = weights[weight] + score_after, np.uint32(2), np.uint64((weight | number) > 0)
        while number:
            word = long_words[number]
            score = weights[_field(word.node, WEIGHT)] + scores[at + word.length]
            wins = (score > best) | ((score == best) & (step == 2))
            step = np.uint32(step + (word.length - step) * wins)
            found[at] += (word.node - found[at]) * np.uint64(wins)
            best, number = _larger(score, best), word.shorter
        lone = alone[code].weights[has_word] + next_score
        steps[at] = 1 + (step - 1) * (lone <= best)
        # jieba starts afresh after punctuation; so must the sums here, or ties would round differently.
        score_after, next_score = next_score, _larger(lone, _larger(best, alone[code].least_score))
        scores[at] = next_score


@inline
def _walk(
    size: int,
    coded: Array,
    steps: Array,
    code_ranges: Array,
    shortest: int,
    starts: Array,
    lengths: Array,
    found: Array,
) -> int:
    """Follows the steps, making one word of each run of letters and digits. Returns the number of words."""
    first_letter, letters = np.uint64(code_ranges[0]), np.uint64(code_ranges[1] - code_ranges[0])
    at, end, count = np.uint64(0), np.uint64(size), np.uint64(0)
    while at < end:
        start, code = at, coded[at]
        at += steps[at]
        if code - first_letter < letters and at - start == ONE:
            while at < end and coded[at] - first_letter < letters and steps[at] == 1:
                at += ONE
            found[start] = 0  # Such a run has no node.
        starts[count], lengths[count] = start, at - start
        count += np.uint64((code >= first_letter) & (at - start >= np.uint64(shortest)))
    return signed(count)


@inline
def _field(node: np.uint64, shift: int) -> np.uint64:
    return node >> np.uint64(shift) & np.uint64(0xFFFF)


@inline
def _if_reached_by(node: np.uint64, code: np.uint16) -> np.uint64:
    return node * np.uint64(_field(node, CODE) == code)


@inline
def _may_lead_to(node: np.uint64, code: np.uint16) -> np.uint64:
    return node >> np.uint64(FOLLOWERS + (code & 15)) & ONE


@inline
def _larger(a: float, b: float) -> float:
    """One instruction, where `max` takes several to deal with NaN."""
    return a if a > b else b
