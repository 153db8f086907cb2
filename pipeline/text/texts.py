"""Articles made ready for comparing: each is prepared once, however many pairs it is in.

Sizes are in characters of Chinese, or the like amount of another script.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pipeline.kernels.arrays import Array, Ragged
from pipeline.kernels.jit import kernel
from pipeline.model import Article
from pipeline.text.clean import clean
from pipeline.text.dates import EPOCH, is_timed
from pipeline.text.furniture import FURNITURE, REPEATED, token_roles
from pipeline.text.tokens import FIGURE, WORD, tokenize

WORD_SIZE = 1.7  # Characters of Chinese that say as much as a word does.
FURNITURE_WEIGHT = 0.15  # Not 0, so that an article about copyright still has a size.


class Texts(NamedTuple):
    articles: Sequence[Article]
    cleaned: Ragged
    tokens: Ragged
    roles: Array  # One for each token.
    weights: Array  # What each token adds to its text's size.
    sizes: Array
    digests: Array  # They put texts of one size in an order.
    titles: Ragged  # Tokens too.
    days: Array  # When each was published, or NaN.
    are_timed: Array  # Whether that has a time of day.
    sites: Array  # A number for each site, or NaN.

    @classmethod
    def prepare(cls, articles: Sequence[Article]) -> "Texts":
        cleaned = clean([article.content for article in articles])
        tokens = tokenize(cleaned)
        roles = token_roles(tokens)
        titles = tokenize(clean([article.title for article in articles]))
        weighed = _weigh(*tokens, roles, *titles)
        return cls(articles, cleaned, tokens, roles, *weighed, titles, *_times(articles), _sites(articles))


def _times(articles: Sequence[Article]) -> tuple[Array, Array]:
    moments = [article.published_at for article in articles]
    seconds = np.array([(moment - EPOCH).total_seconds() if moment else np.nan for moment in moments])
    are_timed = np.array([moment is not None and is_timed(moment) for moment in moments], bool)
    return np.floor(seconds) / 86_400, are_timed  # Or a day's last microsecond could round up to the next day.


def _sites(articles: Sequence[Article]) -> Array:
    numbers: dict[str, float] = {"": np.nan}
    return np.array([numbers.setdefault(article.site, len(numbers)) for article in articles], np.float64)


@kernel
def _weigh(tokens: Array, offsets: Array, roles: Array, titles: Array, starts: Array) -> tuple[Array, Array, Array]:
    """Ragged tokens and titles in; each token's weight, each text's total and each article's digest out."""
    weights = np.empty(len(tokens), np.float32)
    for at in range(len(tokens)):
        weight = WORD_SIZE if WORD <= tokens[at] < FIGURE else 1.0
        weight *= FURNITURE_WEIGHT if roles[at] & FURNITURE else 1.0
        weights[at] = 0.0 if roles[at] & REPEATED else weight
    sizes, digests = np.zeros(len(offsets) - 1), np.zeros(len(offsets) - 1, np.uint64)
    for row in range(len(sizes)):
        size, digest = 0.0, np.uint64(0)
        for at in range(offsets[row], offsets[row + 1]):
            size += weights[np.uint64(at)]
            digest += np.uint64(tokens[np.uint64(at)]) * np.uint64(at - offsets[row] + 1)
        for token in titles[starts[row] : starts[row + 1]]:
            digest = digest * np.uint64(31) + np.uint64(token)
        sizes[row], digests[row] = size, digest
    return weights, sizes, digests
