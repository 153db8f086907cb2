"""Articles made ready for comparing: each is prepared once, however many pairs it is in."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pipeline.kernels.arrays import Array, Ragged, offsets_of
from pipeline.model import Article
from pipeline.text.clean import clean
from pipeline.text.dates import DAY, microseconds
from pipeline.text.furniture import token_roles
from pipeline.text.tokens import tokenize

BREAKS = [ord(sign) for sign in "_|丨-–—·:"]


class Texts(NamedTuple):
    cleaned: Ragged
    tokens: Ragged
    roles: Array  # One for each token.
    titles: Ragged  # Tokens too.
    title_breaks: Array  # For each of those, whether a sign that sets off a label comes before it.
    days: Array  # When each was published, or NaN.

    @classmethod
    def prepare(cls, articles: Sequence[Article]) -> "Texts":
        cleaned, titles = clean([article.content for article in articles]), [article.title for article in articles]
        published = [microseconds(article.published_at) for article in articles]
        tokens = tokenize(cleaned)
        return cls(cleaned, tokens, token_roles(tokens), *_title_tokens(titles), np.array(published, np.float64) / DAY)


def _title_tokens(titles: Sequence[str]) -> tuple[Ragged, Array]:
    cleaned = clean(titles)
    spans = np.zeros((len(cleaned.values) + 1, 2), np.int64)
    tokens = tokenize(cleaned, spans)
    breaks_before = offsets_of(np.isin(cleaned.values, BREAKS))[spans[: len(tokens.values), 0]]
    return tokens, np.diff(breaks_before, prepend=0) > 0
