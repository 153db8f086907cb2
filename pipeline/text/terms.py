"""TF-IDF weights and SimHash. As in jieba's keyword extraction, a term is a word of two characters or more."""

import numpy as np

from pipeline.kernels.arrays import Array, Ragged
from pipeline.kernels.jit import inline, kernel, signed
from pipeline.text.segment import Words

IDF_ENTRY = np.dtype([("hash", np.uint64), ("idf", np.float64)])
STOP_WORD = -1.0
VOTE_SCALE = 256
STRIDE = 32  # Votes are counted this many at a time, and a remainder would be counted one by one.
PRIME, ONE = np.uint64(1_000_003), np.uint64(1)
SHORT_WORD = 4


def string_hash(word: str) -> int:
    points = Ragged.from_strings([word]).values
    return int(_string_hashes(points, np.array([0, len(points)]))[0])


def idf_table(idf: dict[str, float], unlisted: float) -> Array:
    """An open-addressed table by word hash, whose empty entries hold the IDF of unlisted words."""
    table = np.zeros(1 << (16 * len(idf)).bit_length(), IDF_ENTRY)
    table["idf"] = unlisted
    _fill(table, _string_hashes(*Ragged.from_strings(list(idf))), np.array(list(idf.values())))
    return table


@kernel
def weigh(points: Array, words: Words, listed_idfs: Array, other_idfs: Array) -> tuple[Array, Array]:
    """Each word's mixed hash, and its IDF: 0 for a single character and `STOP_WORD` for a stop word."""
    starts, lengths, numbers, _ = words
    hashes, idfs = np.empty(len(starts), np.uint64), np.empty(len(starts), np.float64)
    for word in range(len(starts)):
        hashes[word] = _string_hash(points, starts[word], lengths[word])
    for word in range(len(starts)):  # By itself, this loop mixes eight hashes at once.
        hashes[word] = _mix(hashes[word])
    for word in range(len(starts)):
        idfs[word] = listed_idfs[numbers[word]]
        if not numbers[word]:
            idf = other_idfs[_entry(other_idfs, hashes[word])].idf
            idfs[word] = idf if lengths[word] > 1 else min(idf, 0.0)
    return hashes, idfs


@kernel
def simhashes(hashes: Array, idfs: Array, offsets: Array) -> Array:
    """One SimHash a text. Each use of a term votes with its IDF, which adds up to one vote with its TF-IDF."""
    results = np.zeros(len(offsets) - 1, np.uint64)
    # Whole numbers, so that the order of the words cannot matter; in 32 bits, which the processor adds by eights.
    halves, votes = np.empty((2, len(hashes) + STRIDE), np.uint32), np.empty(len(hashes) + STRIDE, np.uint32)
    for row in range(len(results)):
        terms, total = np.uint64(0), 0
        for word in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            vote = int(max(idfs[word], 0.0) * VOTE_SCALE)
            halves[0, terms], halves[1, terms], votes[terms] = hashes[word], hashes[word] >> np.uint64(32), vote
            terms += np.uint64(vote > 0)
            total += vote
        padded = votes[: (signed(terms) + STRIDE - 1) // STRIDE * STRIDE]
        padded[terms:] = 0
        for bit in range(64):
            ayes = _votes_for(halves[bit // 32], np.uint32(1 << bit % 32), padded)
            results[row] |= np.uint64(2 * ayes > total) << np.uint64(bit)
    return results


@inline
def _votes_for(hashes: Array, mask: np.uint32, votes: Array) -> int:
    ayes = np.uint32(0)
    for term in range(len(votes)):
        ayes = np.uint32(ayes + votes[term] * (np.uint32(hashes[term] & mask) != 0))
    return int(ayes)


@kernel
def sampled_terms(hashes: Array, idfs: Array, offsets: Array, count: int) -> Array:
    """For each text, the hash of one term from each of `count` parts of all terms, or 0. Rare terms are likelier.

    Texts that share most of their terms are likely to draw the same ones.
    """
    drawn = np.zeros((len(offsets) - 1, count), np.uint64)
    for row in range(len(drawn)):
        for part in range(count):
            best = 0.0
            for word in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
                luck = idfs[word] * signed(hashes[word] >> np.uint64(16 * part) & np.uint64(0xFFFF))
                if luck > best:
                    best, drawn[row, part] = luck, hashes[word]
    return drawn


@kernel
def tally(hashes: Array, idfs: Array, offsets: Array) -> tuple[Array, Array, Array]:
    """The distinct words of each text but its stop words: their first uses, their TF-IDF, and the offsets of both."""
    first_uses, weights = np.empty(len(hashes), np.int64), np.zeros(len(hashes), np.float64)
    tally_offsets = np.zeros(len(offsets), np.int64)
    size = 0
    for row in range(len(offsets) - 1):
        places = 16
        while places < 3 * (offsets[row + 1] - offsets[row]):
            places *= 2
        entries, terms = np.full(places, -1, np.int64), 0
        for word in range(offsets[row], offsets[row + 1]):
            if idfs[word] == STOP_WORD:
                continue
            place = hashes[word] & np.uint64(places - 1)
            while entries[place] >= 0 and hashes[first_uses[entries[place]]] != hashes[word]:
                place = (place + np.uint64(1)) & np.uint64(places - 1)
            if entries[place] < 0:
                entries[place], first_uses[size] = size, word
                size += 1
            weights[entries[place]] += idfs[word]
            terms += idfs[word] > 0
        weights[tally_offsets[row] : size] /= max(terms, 1)
        tally_offsets[row + 1] = size
    return first_uses[:size], weights[:size], tally_offsets


@kernel
def heaviest(hashes: Array, weights: Array, offsets: Array, count: int) -> Array:
    """For each tallied text, the entries of its `count` heaviest terms, heaviest first, padded with -1."""
    top = np.full((len(offsets) - 1, count + 1), -1, np.int64)
    for row in range(len(top)):
        kept, size = top[row], 0
        for entry in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            at, weight = np.uint64(size), weights[entry]
            if weight <= 0:
                continue
            while at:
                other = np.uint64(kept[at - ONE])
                # Ties go by hash, so that the order of a text's paragraphs does not change its keywords.
                if weight < weights[other] or (weight == weights[other] and hashes[entry] <= hashes[other]):
                    break
                kept[at], at = other, at - ONE
            kept[at], size = entry, min(size + 1, count)
    return top[:, :count].copy()


@kernel
def _string_hashes(points: Array, offsets: Array) -> Array:
    hashes = np.zeros(len(offsets) - 1, np.uint64)
    for row in range(len(hashes)):
        if offsets[row + 1] > offsets[row]:
            hashes[row] = _string_hash(points, offsets[row], offsets[row + 1] - offsets[row])
    return hashes


@kernel
def _fill(table: Array, hashes: Array, idfs: Array) -> None:
    for word in range(len(hashes)):
        entry = table[_entry(table, _mix(hashes[word]))]
        entry.hash, entry.idf = _mix(hashes[word]), idfs[word]


@inline
def _entry(table: Array, mixed: np.uint64) -> np.uint64:
    mask = np.uint64(len(table) - 1)
    place = mixed & mask
    while (table[place].hash != mixed) & (table[place].hash != 0):
        place = (place + np.uint64(1)) & mask
    return place


@inline
def _string_hash(points: Array, start: int, length: int) -> np.uint64:
    first = np.uint64(points[start])
    value = (first << np.uint64(7)) * PRIME ^ first
    for step in range(1, SHORT_WORD):  # The length of a short word is hard to predict, so it takes no branch.
        is_longer = np.uint64(length > step)
        point = points[np.uint64(start) + np.uint64(step) * is_longer]
        value = value * (ONE + (PRIME - ONE) * is_longer) ^ point * is_longer
    for at in range(start + SHORT_WORD, start + length):
        value = value * PRIME ^ np.uint64(points[np.uint64(at)])
    return np.uint64(value ^ np.uint64(length))


@inline
def _mix(value: np.uint64) -> np.uint64:
    """The SplitMix64 finaliser: short words leave the high bits of `string_hash` unmixed."""
    value = (value ^ value >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ value >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return value ^ value >> np.uint64(31)
