"""From a page of extracted articles to what is kept of each."""

from collections.abc import Collection, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np

from pipeline.kernels.arrays import Array, Ragged, offsets_of
from pipeline.model import MOST_TOKENS, Article, Status
from pipeline.settings import Recipe
from pipeline.text.boilerplate import boilerplate_rows
from pipeline.text.clean import clean
from pipeline.text.lexicon import load_lexicon
from pipeline.text.sketch import sketch
from pipeline.text.sure_keys import RHYTHMS, sure_hashes
from pipeline.text.tokens import digests, figure_bits, sizes, tokenize
from pipeline.text.wording import Wording


class Fingerprints(NamedTuple):
    statuses: list[Status]
    simhashes: Array  # Of no meaning unless the status is ok.
    sketches: Ragged  # Empty for an article that is not to be compared.
    digests: Array  # Of the body's letters, whatever its markup, width, script, spacing and punctuation.
    sizes: Array  # In syllables.
    figures: Array  # A bit, of 64, for each figure in the title or the body.
    addresses: Array  # A checksum of each, or 0,
    sites: Array  # and the same of these.


def fingerprint(articles: Sequence[Article], recipe: Recipe, junk: Collection[int] = ()) -> Fingerprints:
    """`junk` holds the digests of bodies that were ruled to be no article."""
    cleaned = clean([article.content for article in articles])
    tokens = tokenize(cleaned)
    statuses = [_status(article.content, size) for article, size in zip(articles, tokens.lengths.tolist(), strict=True)]
    bodies = digests(cleaned)
    ruled = np.flatnonzero(np.isin(bodies, np.fromiter(junk, np.uint64)))
    for row in (*ruled, *boilerplate_rows(articles, cleaned, tokens)):
        statuses[row] = Status.BOILERPLATE if statuses[row] is Status.OK else statuses[row]
    wording = Wording(cleaned, load_lexicon(recipe.user_dictionary, recipe.stop_words), 2)
    titles = clean([article.title for article in articles])
    title_tokens = tokenize(titles)
    keys = sketch(tokens, sure_hashes(cleaned, bodies, titles, title_tokens, wording.sampled_terms(RHYTHMS)))
    is_ok = np.array([status is Status.OK for status in statuses], bool)
    if not is_ok.all():
        keys = Ragged(keys.values[np.repeat(is_ok, keys.lengths)], offsets_of(keys.lengths * is_ok))
    figures = figure_bits(*tokens) | figure_bits(*title_tokens)
    addresses = _checksums([article.url and article.address for article in articles])
    sites = _checksums([article.site for article in articles])
    return Fingerprints(statuses, wording.simhashes(), keys, bodies, sizes(tokens), figures, addresses, sites)


def _checksums(names: list[str]) -> Array:
    return np.array([crc32(name.encode(errors="replace")) if name else 0 for name in names], np.uint32)


def _status(body: str, tokens: int) -> Status:
    # A character set that lacks a script leaves a question mark for each of its characters.
    lost = "\ufffd" if "\ufffd" in body else "?" if tokens and "?" in body and "????" in body else ""
    if lost and 5 * body.count(lost) > len(body):
        return Status.UNDECODABLE
    if not tokens:
        return Status.NO_TEXT if body.strip() else Status.EMPTY
    return Status.OK if tokens <= MOST_TOKENS else Status.TOO_LARGE
