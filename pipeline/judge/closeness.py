"""Which of several articles a copy is closest to, where the verdict would let it go with any."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from pipeline.judge.verdict import judge_pairs
from pipeline.kernels.arrays import Array
from pipeline.model import Article, Kind
from pipeline.settings import Recipe
from pipeline.text.dates import microseconds

MOST_CHARACTERS = 20_000  # The measure takes quadratic time.
TIE = 1e-6  # Less than one character makes.


def closeness(articles: Sequence[Article], firsts: Array, seconds: Array, recipe: Recipe) -> Array:
    """How alike each pair's titles and texts are, with ties going to the nearer in time; or -1 if the second cannot
    stand for the first."""
    verdicts = judge_pairs(articles, firsts, seconds, recipe)
    texts = [f"{article.title}\n{article.content[:MOST_CHARACTERS]}" for article in articles]
    sides = ([texts[place] for place in side.tolist()] for side in (firsts, seconds))
    alike = cpdist(*sides, scorer=Indel.normalized_similarity, dtype=np.float64)
    moments = np.array([microseconds(article.published_at) for article in articles], float)
    nearness = np.nan_to_num(1 / (1 + np.log1p(abs(moments[firsts] - moments[seconds]))))
    return np.where(
        (verdicts["kind"] == Kind.DIFFERENT.number) | verdicts["second_is_part"], -1, alike + TIE * nearness
    )
