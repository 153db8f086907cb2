"""Two texts cut into the passages that they share and those that differ, for people to read."""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pipeline.judge.align import align
from pipeline.kernels.arrays import Array
from pipeline.text.clean import clean
from pipeline.text.texts import Texts
from pipeline.text.tokens import tokenize


class Passage(NamedTuple):
    text: str
    shared: bool


def passages(contents: list[str], texts: Texts, shorter: int) -> list[list[Passage]]:
    """For each of the two `contents`, which `texts` was prepared from, its visible text in passages."""
    tokens, longer = texts.tokens, 1 - shorter
    partners = align(tokens, np.array([shorter]), np.array([longer])).values
    matched = np.flatnonzero(partners >= 0)
    matched = matched[tokens.row(shorter)[matched] == tokens.row(longer)[partners[matched]]]
    is_shared = np.zeros(len(tokens.values), bool)
    is_shared[tokens.offsets[shorter] + matched] = is_shared[tokens.offsets[longer] + partners[matched]] = True

    spans = np.empty((len(texts.cleaned.values) + 1, 2), np.int64)
    tokenize(texts.cleaned, spans)
    return [
        _cut(shown, spans[first:last] - texts.cleaned.offsets[row], is_shared[first:last])
        for row, (shown, (first, last)) in enumerate(
            zip(clean(contents, fold=False).strings(), pairwise(tokens.offsets), strict=True)
        )
    ]


def _cut(text: str, spans: Array, is_shared: Array) -> list[Passage]:
    if not len(spans):
        return []
    turns = np.flatnonzero(np.diff(is_shared)) + 1
    # Punctuation between two passages goes with the shared one.
    cuts = np.where(is_shared[turns], spans[turns - 1, 1], spans[turns, 0]).tolist()
    pieces = [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]
    pieces[0] = pieces[0].lstrip()
    pieces[-1] = pieces[-1].rstrip()
    tidied = (re.sub(r"\s+", lambda gap: "\n" if {*gap[0]} & {*"\r\n"} else " ", piece) for piece in pieces)
    return list(map(Passage, tidied, is_shared[[0, *turns]].tolist()))
