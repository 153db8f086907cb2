"""Two texts cut into the passages that they share and those that differ, for people to read."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pipeline.judge.align import align
from pipeline.kernels.arrays import Array
from pipeline.model import Article
from pipeline.text.clean import clean
from pipeline.text.texts import Texts
from pipeline.text.tokens import tokenize

FEWEST_IN_ROW, MANY_IN_ROW = 10, 120  # Tokens. A row ends with a sentence or, once it has many, at any mark.

_SENTENCE_END = re.compile(r"[。！？；!?;\n]|\.\W*\s")


class Passage(NamedTuple):
    text: str
    shared: bool


Row = tuple[list[Passage], list[Passage]]


class _Side(NamedTuple):
    text: str
    spans: Array  # Of its tokens.
    is_shared: Array
    matched: Array  # Its shared tokens, each in the same place as its partner in the other side's.

    def cut(self, first: int, last: int) -> list[Passage]:
        """Some tokens, with the punctuation that follows them."""
        if first == last:
            return []
        start, end = self._border(first), self._border(last)
        return _cut(self.text[start:end], self.spans[first:last] - start, self.is_shared[first:last])

    def gap_before(self, token: int) -> str:
        return self.text[self.spans[token - 1, 1] : self.spans[token, 0]] if 0 < token < len(self.spans) else ""

    def sentence_starts(self) -> list[int]:
        """With the end of the text."""
        count = len(self.spans)
        return [0, *(token for token in range(count) if _SENTENCE_END.search(self.gap_before(token))), count]

    def _border(self, token: int) -> int:
        if token == len(self.spans):
            return len(self.text)
        gap = self.gap_before(token)
        return int(self.spans[token, 0]) - len(gap) + len(gap.rstrip("“‘《（(【「[")) if token else 0


def passages(contents: list[str], texts: Texts, shorter: int) -> list[list[Passage]]:
    """For each of the two `contents`, which `texts` was prepared from, its visible text in passages."""
    return [side.cut(0, len(side.spans)) for side in _sides(contents, texts, shorter)]


def facing_rows(first: Article, second: Article) -> list[Row]:
    """Two extracted articles, a sentence or so at a time, so that what they share stands side by side."""
    texts = Texts.prepare([first, second])
    a, b = _sides([first.content, second.content], texts, int(np.argmin(texts.tokens.lengths)))
    borders = dict.fromkeys([(0, 0), *_row_starts(a, b), (len(a.spans), len(b.spans))])
    return [(a.cut(start[0], end[0]), b.cut(start[1], end[1])) for start, end in pairwise(borders)]


def _sides(contents: list[str], texts: Texts, shorter: int) -> list[_Side]:
    tokens, longer = texts.tokens, 1 - shorter
    partners = align(tokens, np.array([shorter]), np.array([longer])).values
    own = np.flatnonzero(partners >= 0)
    own = own[tokens.row(shorter)[own] == tokens.row(longer)[partners[own]]]
    matched = {shorter: own, longer: partners[own]}

    spans = np.empty((len(texts.cleaned.values) + 1, 2), np.int64)
    tokenize(texts.cleaned, spans)
    return [
        _Side(
            shown,
            spans[first:last] - texts.cleaned.offsets[row],
            np.isin(np.arange(last - first), matched[row]),
            matched[row],
        )
        for row, (shown, (first, last)) in enumerate(
            zip(clean(contents, fold=False).strings(), pairwise(tokens.offsets), strict=True)
        )
    ]


def _row_starts(a: _Side, b: _Side) -> Iterator[tuple[int, int]]:
    """Where both begin a sentence between two tokens that face each other. Sentences that one adds get a row."""
    sentences = a.sentence_starts(), b.sentence_starts()
    start = after = (0, 0)  # Of the row, and past the last two tokens that faced each other.
    for here in [*_in_order(a.matched, b.matched), (len(a.spans), len(b.spans))]:
        in_a, in_b = (
            starts[bisect_left(starts, low) : bisect_right(starts, high)]
            for starts, low, high in zip(sentences, after, here, strict=True)
        )
        choices = [((in_a[end], in_b[end]), FEWEST_IN_ROW) for end in (0, -1) if in_a and in_b]
        for border, fewest in [*choices, (here, MANY_IN_ROW if a.gap_before(here[0]).strip() else 2 * MANY_IN_ROW)]:
            if max(border[0] - start[0], border[1] - start[1]) >= fewest:
                yield (start := border)
        after = here[0] + 1, here[1] + 1


def _in_order(firsts: Array, seconds: Array) -> list[tuple[int, int]]:
    """The most pairs that rise in both texts, by patience sorting. A moved passage is left out."""
    order = np.lexsort((-seconds, firsts))
    pairs = list(zip(firsts[order].tolist(), seconds[order].tolist(), strict=True))
    tops: list[int] = []
    piles = []
    for _, second in pairs:
        piles.append(pile := bisect_left(tops, second))
        tops[pile : pile + 1] = [second]
    chain: list[tuple[int, int]] = []
    for pair, pile in zip(reversed(pairs), reversed(piles), strict=True):
        if pile == len(tops) - len(chain) - 1:
            chain.append(pair)
    return chain[::-1]


def _cut(text: str, spans: Array, is_shared: Array) -> list[Passage]:
    turns = np.flatnonzero(np.diff(is_shared)) + 1
    # Punctuation between two passages goes with the shared one.
    cuts = np.where(is_shared[turns], spans[turns - 1, 1], spans[turns, 0]).tolist()
    pieces = [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]
    pieces[0] = pieces[0].lstrip()
    pieces[-1] = pieces[-1].rstrip()
    tidied = (re.sub(r"\s+", lambda gap: "\n" if {*gap[0]} & {*"\r\n"} else " ", piece) for piece in pieces)
    return list(map(Passage, tidied, is_shared[[0, *turns]].tolist()))
