"""Articles made ready for comparing: each is prepared once, however many pairs it is in."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from pipeline.arrays import Array, Ragged, offsets_of
from pipeline.article import Article
from pipeline.dates import DAY, microseconds
from pipeline.text.clean import clean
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
    def prepare(cls, pages: Iterable[Sequence[Article]]) -> "Texts":
        """Takes the articles a page at a time, and keeps none of their markup."""
        bodies, titles, moments = [clean([])], [], []
        for page in pages:
            bodies.append(clean([article.content for article in page]))
            titles += [article.title for article in page]
            moments += [microseconds(article.published_at) for article in page]
        cleaned = Ragged.join(bodies)
        tokens = tokenize(cleaned)
        days = np.array(moments, np.float64) / DAY
        return cls(cleaned, tokens, token_roles(tokens), *_title_tokens(titles), days)


def _title_tokens(titles: Sequence[str]) -> tuple[Ragged, Array]:
    cleaned = clean(titles)
    spans = np.zeros((len(cleaned.values) + 1, 2), np.int64)
    tokens = tokenize(cleaned, spans)
    breaks_before = offsets_of(np.isin(cleaned.values, BREAKS))[spans[: len(tokens.values), 0]]
    return tokens, np.diff(breaks_before, prepend=0) > 0
