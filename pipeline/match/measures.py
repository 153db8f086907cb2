"""Every measure of `pipeline.metrics`, for many pairs of texts at once."""

import numpy as np

from pipeline import metrics
from pipeline.arrays import Array
from pipeline.jit import kernel
from pipeline.match.texts import Texts
from pipeline.text.lexicon import Lexicon
from pipeline.text.wording import Wording

VECTOR_MEASURES = {
    "euclidean": metrics.euclidean_similarity,
    "manhattan": metrics.manhattan_distance,
    "pearson": metrics.pearson,
    "cosine": metrics.cosine,
    "tanimoto": metrics.tanimoto,
}
MEASURES = ("hamming", *VECTOR_MEASURES, "jaccard", "lcs", "edit", "levenshtein")


def measure(texts: Texts, firsts: Array, seconds: Array, lexicon: Lexicon, keywords: int) -> dict[str, Array]:
    """Each measure's name, and its value for each pair of rows."""
    rows, places = np.unique(np.concatenate([firsts, seconds]), return_inverse=True)
    a, b = places.reshape(2, -1)
    wording = Wording(texts.cleaned.take(rows), lexicon)
    simhashes, word_sets = wording.simhashes(), wording.word_sets()
    measures = {"hamming": np.array(list(map(metrics.hamming, simhashes[a].tolist(), simhashes[b].tolist())))}

    vectors_a, vectors_b, widths = _line_up(word_sets.values, *wording.vectors(keywords), a, b)
    measures |= {name: np.zeros(len(a)) for name in VECTOR_MEASURES}
    for width in np.unique(widths):
        some = widths == width
        lined_up = vectors_a[some, :width], vectors_b[some, :width]
        for name, function in VECTOR_MEASURES.items():
            measures[name][some] = function(*lined_up)
    measures["jaccard"] = metrics.overlap(_common(*word_sets, a, b), word_sets.lengths[a], word_sets.lengths[b])

    letters = texts.letters.take(rows).strings()
    strings = [letters[row] for row in a.tolist()], [letters[row] for row in b.tolist()]
    lcs, levenshtein = metrics.subsequence_ratios(*strings)
    return measures | {"lcs": lcs, "edit": metrics.edit_ratios(*strings), "levenshtein": levenshtein}


@kernel
def _line_up(hashes: Array, top: Array, weights: Array, firsts: Array, seconds: Array) -> tuple[Array, Array, Array]:
    """Each pair's TF-IDF vectors over the union of their terms, padded with zeros; and the size of that union."""
    shape = len(firsts), 2 * top.shape[1]
    vectors_a, vectors_b, widths = np.zeros(shape), np.zeros(shape), np.zeros(len(firsts), np.int64)
    for pair in range(len(firsts)):
        a, b = top[firsts[pair]], top[seconds[pair]]
        size_a = width = (a >= 0).sum()
        for at in range(size_a):
            vectors_a[pair, at] = weights[a[at]]
        for entry in b[b >= 0]:
            at = 0
            while at < size_a and hashes[a[at]] != hashes[entry]:
                at += 1
            vectors_b[pair, at if at < size_a else width] = weights[entry]
            width += at == size_a
        widths[pair] = width
    return vectors_a, vectors_b, widths


@kernel
def _common(hashes: Array, offsets: Array, firsts: Array, seconds: Array) -> Array:
    """For each pair of ragged sets of hashes, the size of their intersection."""
    counts = np.zeros(len(firsts), np.int64)
    for pair in range(len(firsts)):
        a = hashes[offsets[firsts[pair]] : offsets[firsts[pair] + 1]]
        places = 16
        while places < 4 * len(a):
            places *= 2
        table, mask = np.zeros(places, np.uint64), np.uint64(places - 1)
        for word in a:
            place = word & mask
            while table[place]:
                place = (place + np.uint64(1)) & mask
            table[place] = word
        for word in hashes[offsets[seconds[pair]] : offsets[seconds[pair] + 1]]:
            place = word & mask
            while table[place] and table[place] != word:
                place = (place + np.uint64(1)) & mask
            counts[pair] += table[place] == word
    return counts
