"""Words, by jieba's dictionary and its best-path rule with HMM off."""

from typing import NamedTuple

import numpy as np

from pipeline.arrays import Array, Ragged
from pipeline.jit import kernel
from pipeline.text.alphabet import LETTER, SEPARATOR, load_alphabet

ONE = np.uint64(1)


class Words(NamedTuple):
    """Text `i` has the words `offsets[i]` to `offsets[i + 1]`; each is a start and a length in code points."""

    starts: Array
    lengths: Array
    offsets: Array


def segment(texts: Ragged, codes: Array, nodes: Array) -> Words:
    return Words(*_segment(*texts, codes, nodes, load_alphabet().classes))


@kernel
def _segment(points: Array, offsets: Array, codes: Array, nodes: Array, classes: Array) -> tuple[Array, Array, Array]:
    """Ragged code points in, the arrays of `Words` out."""
    starts, lengths = np.empty(len(points) + 1, np.uint32), np.empty(len(points) + 1, np.uint32)
    word_offsets = np.zeros(len(offsets), np.int64)
    size = np.uint64(0)
    for row in range(len(offsets) - 1):
        text = points[offsets[row] : offsets[row + 1]]
        steps = _best_steps(text, codes, nodes, classes)
        at = np.uint64(0)
        while at < len(text):
            start, kind = at, classes[text[at]]
            at += steps[at]
            if kind >= LETTER and at - start == ONE:
                while at < len(text) and classes[text[at]] >= LETTER and steps[at] == 1:
                    at += ONE
            starts[size], lengths[size] = offsets[row] + start, at - start
            size += np.uint64(kind != SEPARATOR)
        word_offsets[row + 1] = size
    return starts[:size], lengths[:size], word_offsets


@kernel
def _best_steps(text: Array, codes: Array, nodes: Array, classes: Array) -> Array:
    """For each position, the length of the first word on the likeliest path from there."""
    size = len(text)
    coded = np.zeros(size + 2, np.uint32)
    for at in range(size):
        coded[at] = codes[text[at]]

    # Two-character words are looked up everywhere without a branch, so that the cache misses overlap.
    pair_weights = np.empty(size, np.float64)
    pair_nodes = np.empty(size + 1, np.uint32)
    for at in range(size):
        pair = nodes[coded[at]].base + coded[at + 1]
        found = nodes[pair].parent == coded[at]
        weight = nodes[pair].weight
        pair_weights[at] = weight if found else -np.inf
        pair_nodes[at] = pair if found else 0
    deeper = np.empty(size, np.bool_)
    for at in range(size):
        deeper[at] = nodes[nodes[pair_nodes[at]].base + coded[at + 2]].parent == pair_nodes[at]

    steps = np.empty(size, np.uint32)
    scores = np.zeros(size + 2, np.float64)
    next_score = 0.0
    for back in range(size):
        here = np.uint64(size - 1 - back)
        best, step = pair_weights[here] + scores[here + np.uint64(2)], 2
        if deeper[here]:
            node, length = np.uint64(pair_nodes[here]), 2
            while True:
                child = nodes[node].base + coded[np.uint64(here + np.uint64(length))]
                if nodes[child].parent != node:
                    break
                node, length = child, length + 1
                score = nodes[node].weight + scores[here + np.uint64(length)]
                if score >= best:
                    best, step = score, length
        alone = nodes[coded[here]].weight
        if alone == -np.inf and best == -np.inf:
            alone = nodes[0].weight
        alone += next_score
        steps[here] = 1 if alone > best else step
        # jieba starts afresh after punctuation; so must the sums here, or ties would round differently.
        next_score = max(alone, best) if classes[text[here]] != SEPARATOR else 0.0
        scores[here] = next_score
    return steps
