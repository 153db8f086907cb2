"""The similarity measures. `docs/python-api.md` defines each.

A vector measure takes two sequences of equal length, or two matrices, which it compares row by row.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from rapidfuzz.distance import LCSseq, Levenshtein
from rapidfuzz.process import cpdist

from pipeline.kernels.arrays import Array

Keyed = Mapping[Any, float] | Sequence[float]
STRENGTHS = ((0.8, "very strong"), (0.6, "strong"), (0.4, "moderate"), (0.2, "weak"))


def shared(a: Keyed, b: Keyed) -> tuple[list[float], list[float]]:
    """The values under the keys that both have. For ratings, where a missing value is unknown."""
    a, b = _mapping(a), _mapping(b)
    keys = [key for key in a if key in b]
    return [a[key] for key in keys], [b[key] for key in keys]


def union(a: Keyed, b: Keyed) -> tuple[list[float], list[float]]:
    """The values under the keys that either has, with 0 for a missing one. For term weights."""
    a, b = _mapping(a), _mapping(b)
    keys = {**a, **b}
    return [a.get(key, 0) for key in keys], [b.get(key, 0) for key in keys]


def euclidean_similarity(a: ArrayLike, b: ArrayLike) -> Any:
    a, b = _vectors(a, b)
    return _ratio(a.shape[-1] > 0, 1 + np.sqrt(_dot(a - b, a - b)))


def manhattan_distance(a: ArrayLike, b: ArrayLike) -> Any:
    a, b = _vectors(a, b)
    return _plain(np.abs(a - b).sum(-1))


def pearson(a: ArrayLike, b: ArrayLike) -> Any:
    # Taking off the first value makes a constant vector exactly zero, which taking off its rounded mean would not.
    a, b = (vector - vector[..., :1] for vector in _vectors(a, b))
    a, b = (vector - vector.sum(-1, keepdims=True) / max(vector.shape[-1], 1) for vector in (a, b))
    return cosine(a, b)


def strength(r: float) -> str:
    return next((words for least, words in STRENGTHS if abs(r) >= least), "very weak")


def cosine(a: ArrayLike, b: ArrayLike) -> Any:
    a, b = _vectors(a, b)
    lengths = np.sqrt(_dot(a, a) * _dot(b, b))
    return _ratio(np.minimum(np.maximum(_dot(a, b), -lengths), lengths), lengths)


def tanimoto(a: ArrayLike, b: ArrayLike) -> Any:
    a, b = _vectors(a, b)
    return overlap(_dot(a, b), _dot(a, a), _dot(b, b))


def jaccard(a: Iterable[Hashable], b: Iterable[Hashable]) -> Any:
    """On sets. Two texts are compared by their sets of words."""
    if isinstance(a, str) and isinstance(b, str):
        from pipeline.text.public import words

        a, b = words(a), words(b)
    a, b = (items if isinstance(items, set | frozenset) else set(items) for items in (a, b))
    return overlap(len(a & b), len(a), len(b))


def overlap(common: Any, size_a: Any, size_b: Any) -> Any:
    """The formula behind both Jaccard and Tanimoto."""
    return _ratio(common, size_a + size_b - common)


def lcs_ratio(a: str, b: str) -> float:
    return float(_subsequence_ratios([a], [b])["lcs"][0])


def levenshtein_ratio(a: str, b: str) -> float:
    return float(_subsequence_ratios([a], [b])["levenshtein"][0])


def edit_ratio(a: str, b: str) -> float:
    return float(_edit_ratios([a], [b])[0][0])


def string_ratios(a: Sequence[str], b: Sequence[str]) -> dict[str, Array]:
    """The string measures of many pairs, free of the GIL, under the names of their columns."""
    ratios, edits = _edit_ratios(a, b)
    return {"edit": ratios, **_subsequence_ratios(a, b, edits)}


def hamming(a: int, b: int) -> int:
    return ((int(a) ^ int(b)) % (1 << 64)).bit_count()


def string_hash(word: str) -> int:
    from pipeline.text import terms

    return terms.string_hash(word)


def _mapping(values: Keyed) -> Mapping[Any, float]:
    return values if isinstance(values, Mapping) else dict(enumerate(values))


def _vectors(a: ArrayLike, b: ArrayLike) -> tuple[Array, Array]:
    a, b = np.asarray(a, np.float64), np.asarray(b, np.float64)
    if a.shape != b.shape:
        raise ValueError(f"The lengths differ ({len(a)} and {len(b)}). Line them up with shared() or union() first.")
    return a, b


def _edit_ratios(a: Sequence[str], b: Sequence[str]) -> tuple[Array, Array]:
    """The ratios, and the edit distances behind them."""
    # The hint starts with a narrow band, which is much quicker for similar texts; the result is exact regardless.
    total, edits = _lengths(a) + _lengths(b), cpdist(a, b, scorer=Levenshtein.distance, score_hint=31, dtype=np.int64)
    return _ratio(total - edits, total), edits


def _subsequence_ratios(a: Sequence[str], b: Sequence[str], edits: Array | None = None) -> dict[str, Array]:
    """With a replacement costing 2, the distance is m + n less twice the longest common subsequence."""
    m, n = _lengths(a), _lengths(b)
    common = np.maximum(m, n)
    # No more of the longer text lies outside that subsequence than there are edits, which narrows the search.
    bounds = np.frexp(common if edits is None else edits)[1]
    for bits in set(bounds.tolist()):
        some = np.flatnonzero(bounds == bits).tolist()
        texts = [a[pair] for pair in some], [b[pair] for pair in some]
        common[some] -= cpdist(*texts, scorer=LCSseq.distance, score_cutoff=1 << bits, dtype=np.int64)
    return {"lcs": _ratio(common, np.minimum(m, n)), "levenshtein": _ratio(2 * common, m + n)}


def _lengths(texts: Sequence[str]) -> Array:
    return np.array([len(text) for text in texts], np.int64)


def _dot(a: Array, b: Array) -> Any:
    return (a * b).sum(-1)


def _ratio(numerator: Any, denominator: Any) -> Any:
    """The quotient, or 0 where the denominator is 0."""
    return _plain(numerator * (denominator != 0) / (denominator + (denominator == 0)))


def _plain(value: Any) -> Any:
    return value if isinstance(value, np.ndarray) else float(value)
