"""Lines up two texts, passage by passage and in any order.

Every figure counts as the same token here, so two bulletins in the same words line up completely, and the
figures that they disagree on end up facing each other.
"""

from dataclasses import dataclass

import numpy as np

from pipeline.kernels.arrays import Array, Ragged, offsets_of
from pipeline.kernels.jit import inline, kernel, signed, subroutine
from pipeline.text.tokens import FIGURE

SEED = 3  # Tokens that must agree before a match is considered.
PASSAGE = 7  # Tokens that make a match by themselves. A shorter one must continue a passage.
REACH = 16  # How far past the end of a passage a shorter match may lie.
TRIES = 8  # Places tried for each seed, which keeps repetitive texts linear.
UNMATCHED = -1


@dataclass(frozen=True)
class Runs:
    """The unbroken matches. Pair `i` has `rows[spans[i, 0]:spans[i, 1]]`: a start in each text, and a length."""

    rows: Array
    spans: Array

    def __getitem__(self, some: Array) -> "Runs":
        return Runs(self.rows, self.spans[some])


def find_runs(tokens: Ragged, firsts: Array, seconds: Array) -> Runs:
    order = np.argsort(seconds, kind="stable")  # A second text is then indexed once for all its pairs.
    return Runs(*_runs(*align(tokens, firsts[order], seconds[order]), order))


def align(tokens: Ragged, firsts: Array, seconds: Array) -> Ragged:
    """For each pair of rows, and each token of the first, the position of its partner in the second."""
    offsets = offsets_of(tokens.lengths[firsts])
    return Ragged(_align(*tokens, firsts, seconds, offsets), offsets)


@kernel
def _runs(partners: Array, offsets: Array, order: Array) -> tuple[Array, Array]:
    """Ragged partners and the number of each one's pair in, the fields of `Runs` out."""
    rows, spans, count = np.empty((len(partners), 3), np.int32), np.empty((len(order), 2), np.int64), 0
    for place, pair in enumerate(order):
        at, end, spans[pair, 0] = offsets[place], offsets[place + 1], count
        while at < end:
            start = at
            at += 1
            if partners[np.uint64(start)] >= 0:
                while at < end and partners[np.uint64(at)] == partners[np.uint64(at - 1)] + 1:
                    at += 1
                rows[count, 0], rows[count, 1], rows[count, 2] = start - offsets[place], partners[start], at - start
                count += 1
        spans[pair, 1] = count
    return rows[:count].copy(), spans


@kernel
def _align(tokens: Array, offsets: Array, firsts: Array, seconds: Array, partner_offsets: Array) -> Array:
    """Ragged tokens and pairs of rows in, the values of the ragged partners out."""
    partners = np.full(partner_offsets[-1], UNMATCHED, np.int32)
    heads = chain = np.empty(0, np.int32)
    b = tokens[:0]
    for pair in range(len(firsts)):
        a = np.minimum(tokens[offsets[firsts[pair]] : offsets[firsts[pair] + 1]], np.uint32(FIGURE))
        if pair == 0 or seconds[pair] != seconds[pair - 1]:
            b = np.minimum(tokens[offsets[seconds[pair]] : offsets[seconds[pair] + 1]], np.uint32(FIGURE))
            heads, chain = _index_seeds(b)
        _match(a, b, heads, chain, partners[partner_offsets[pair] : partner_offsets[pair + 1]])
    return partners


@subroutine
def _index_seeds(b: Array) -> tuple[Array, Array]:
    """A hash table of seeds: `heads` has the first position in each bucket, and `chain` the next after each."""
    buckets = 64
    while buckets < 4 * len(b):
        buckets *= 2
    heads, chain = np.full(buckets, UNMATCHED, np.int32), np.empty(len(b), np.int32)
    for at in range(len(b) - SEED + 1):  # By itself, this loop hashes eight seeds at once.
        chain[at] = _bucket(b, at, buckets)
    for at in range(len(b) - SEED, -1, -1):
        bucket = np.uint32(chain[np.uint64(at)])
        chain[np.uint64(at)], heads[bucket] = heads[bucket], at
    return heads, chain


@inline
def _match(a: Array, b: Array, heads: Array, chain: Array, partners: Array) -> None:
    end_a = end_b = at = 0  # Where the last match ended, in each text.
    while at <= len(a) - SEED:
        best = best_place = 0
        place = signed(heads[_bucket(a, at, len(heads))])
        if place != UNMATCHED and at - end_a <= REACH:
            for near in range(end_b, min(end_b + REACH + 1, len(b))):
                if b[np.uint64(near)] == a[np.uint64(at)]:
                    length = _run(a, at, b, near)
                    if length >= SEED and length > best:
                        best, best_place = length, near
        tries = 0
        while place != UNMATCHED and tries < TRIES:
            length = _run(a, at, b, place)
            if length >= PASSAGE and length > 2 * best:
                best, best_place = length, place
            place, tries = signed(chain[np.uint64(place)]), tries + 1
        if best == 0:
            at += 1
            continue
        for step in range(best):
            partners[np.uint64(at + step)] = best_place + step
        if at - end_a <= 2 * REACH and 0 <= best_place - end_b <= 2 * REACH:
            _fill_gap(a, end_a, at, b, end_b, best_place, partners)
        at = end_a = at + best
        end_b = best_place + best
    if len(a) - end_a <= REACH and len(b) - end_b <= REACH:
        _fill_gap(a, end_a, len(a), b, end_b, len(b), partners)


@inline
def _fill_gap(a: Array, start_a: int, end_a: int, b: Array, start_b: int, end_b: int, partners: Array) -> None:
    """Pairs off the stray tokens that two short gaps have in common, keeping their order."""
    for at in range(start_a, end_a):
        for place in range(start_b, min(start_b + 1 + abs((end_b - start_b) - (end_a - at)) + 1, end_b)):
            if a[at] == b[place]:
                partners[at], start_b = place, place + 1
                break


@inline
def _run(a: Array, at: int, b: Array, place: int) -> int:
    length, most = 0, min(len(a) - at, len(b) - place)
    while length < most and a[np.uint64(at + length)] == b[np.uint64(place + length)]:
        length += 1
    return length


@inline
def _bucket(text: Array, at: int, buckets: int) -> np.uint64:
    value = np.uint64(0)
    for step in range(SEED):
        value = (value + text[np.uint64(at + step)]) * np.uint64(0x9E3779B97F4A7C15)
    return value >> np.uint64(40) & np.uint64(buckets - 1)
