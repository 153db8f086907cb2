"""Every measure of `pipeline.metrics`, for many pairs of texts at once."""

from collections.abc import Sequence

import numpy as np

from pipeline import metrics
from pipeline.kernels.arrays import Array, Ragged, distinct
from pipeline.kernels.jit import kernel
from pipeline.model import Article
from pipeline.settings import Recipe
from pipeline.text.clean import clean
from pipeline.text.lexicon import load_lexicon
from pipeline.text.tokens import letters
from pipeline.text.wording import Wording

VECTOR_MEASURES = {
    "euclidean": metrics.euclidean_similarity,
    "manhattan": metrics.manhattan_distance,
    "pearson": metrics.pearson,
    "cosine": metrics.cosine,
    "tanimoto": metrics.tanimoto,
}
MEASURES = ("hamming", *VECTOR_MEASURES, "jaccard", "lcs", "edit", "levenshtein")

MOST_LETTERS = 50_000  # The string measures take quadratic time, so they stop here.
SURROGATES = 0xD800


def measure_pairs(articles: Sequence[Article], a: Array, b: Array, recipe: Recipe) -> dict[str, Array]:
    """Each measure's name, and its value for each pair of places in some extracted articles."""
    cleaned = clean([article.content for article in articles])
    wording = Wording(cleaned, load_lexicon(recipe.user_dictionary, recipe.stop_words))
    simhashes, word_sets = wording.simhashes(), wording.word_sets()
    measures = {"hamming": np.array(list(map(metrics.hamming, simhashes[a].tolist(), simhashes[b].tolist())))}

    vectors_a, vectors_b, widths = _line_up(word_sets.values, *wording.vectors(recipe.keywords), a, b)
    measures |= {
        name: function(vectors_a, vectors_b) for name, function in VECTOR_MEASURES.items() if name != "pearson"
    }
    measures["pearson"] = np.zeros(len(a))
    for width in distinct(widths):  # Padding leaves the other measures as they are, but not this one.
        some = widths == width
        measures["pearson"][some] = metrics.pearson(vectors_a[some, :width], vectors_b[some, :width])
    measures["jaccard"] = metrics.overlap(_common(*word_sets, a, b), word_sets.lengths[a], word_sets.lengths[b])

    respelt = Ragged(*_respell(*letters(cleaned), a, b)).strings()
    return measures | metrics.string_ratios(respelt[::2], respelt[1::2])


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
def _respell(points: Array, offsets: Array, firsts: Array, seconds: Array) -> tuple[Array, Array]:
    """The texts of each pair, one after the other, in an alphabet of their own in which the same letters match.

    rapidfuzz is twice as fast on code points under 256, so those go to the letters that the two use most.
    """
    rows = np.stack((firsts, seconds), 1).ravel()
    starts, ends = offsets[rows], np.zeros(len(rows) + 1, np.int64)
    stops = np.minimum(offsets[rows + 1], starts + MOST_LETTERS)
    ends[1:] = np.cumsum(stops - starts)
    respelt = np.empty(ends[-1], np.uint32)
    uses, codes, last_in_a = np.zeros((3, points.max() + 1 if len(points) else 0), np.uint32)
    alphabet = np.empty(MOST_LETTERS + 1, np.uint32)
    for pair in range(len(firsts)):
        a, b = points[starts[2 * pair] : stops[2 * pair]], points[starts[2 * pair + 1] : stops[2 * pair + 1]]
        count = np.uint64(0)
        for letter in b:
            alphabet[count], count = letter, count + np.uint64(uses[letter] == 0)
            uses[letter] += 1
        for letter in a:
            last_in_a[letter] = pair + 1
        code = 2  # 0 and 1 stand for the letters that only one text has, which match nothing.
        for least in (len(b) // 500 + 2, 1):
            for letter in alphabet[:count]:
                is_next = (last_in_a[letter] == pair + 1) & (uses[letter] >= least) & (codes[letter] == 0)
                codes[letter] += is_next * (code if code < SURROGATES else code + 0x800)
                code += is_next
        out_a, out_b = respelt[ends[2 * pair] :], respelt[ends[2 * pair + 1] :]
        for at in range(len(a)):
            out_a[at] = codes[a[at]]
        for at in range(len(b)):
            out_b[at] = max(codes[b[at]], 1)
        for letter in alphabet[:count]:
            uses[letter] = codes[letter] = 0
    return respelt, ends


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
