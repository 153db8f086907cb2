"""The words that one article has and the other lacks, each weighed by its IDF."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pipeline.judge.overlap import overlap
from pipeline.judge.pairs import Facts, Pairs, record, remembered
from pipeline.judge.rarity import RAREST, Rated, capitals, rate
from pipeline.judge.terms import IN_A, IN_B, IN_TITLE_A, IN_TITLE_B, mark_all, new_table, term
from pipeline.judge.titles import likeness
from pipeline.kernels.arrays import Array, Ragged, distinct, offsets_of
from pipeline.kernels.jit import inline, kernel, signed
from pipeline.text.lexicon import load_lexicon
from pipeline.text.tokens import WORD

HEAD = 400  # Tokens of each body whose words are weighed. A report names its subject early.
OPENING = 12
COMMON = 7.0
SIDE = record(
    weight="the sum of the IDF of the body's words, and so of their TF-IDF",
    own="the same for those that the other article lacks",
    rare="the same, counting only what each IDF has over `COMMON`",
    subject="the IDF of those of them that are in the title too",
    headed="the IDF of opening words that are in this title, and not in the other",
    title="the IDF of the title's words that the other title lacks",
    title_own="the same for those that the other article lacks",
    title_opening="the same for the title's first word alone",
)


@dataclass(frozen=True)
class OwnWords:
    """`sides` and `spans` have a row for each pair, and in it the shorter and then the longer."""

    sides: Any
    spans: Array
    idfs: Array  # For each token, its word's IDF if the other lacks the word, else 0; negative if it is in the title.

    def __getitem__(self, some: Array) -> "OwnWords":
        return OwnWords(self.sides[some], self.spans[some], self.idfs)


@remembered
def own_words(pairs: Pairs) -> OwnWords:
    texts, rows = pairs.texts, np.column_stack([pairs.shorter, pairs.longer])
    # Most copies are whole and keep their title. Then the shorter has no word of its own to weigh.
    differ = np.flatnonzero((overlap(pairs).longest < pairs.size - 0.5) | (likeness(pairs) < 1))
    lexicon, used = load_lexicon(pairs.recipe.user_dictionary, pairs.recipe.stop_words), distinct(rows[differ].ravel())
    bodies, titles = (rate(Ragged(*_heads(*tokens, used)), lexicon) for tokens in (texts.tokens, texts.titles))
    lengths = np.diff(bodies.offsets)
    spaced = np.flatnonzero(np.diff(offsets_of(bodies.tokens // WORD == 1)[bodies.offsets]) > 0.8 * lengths).tolist()
    if spaced:
        is_name = capitals([texts.articles[row].content for row in spaced])
        for place, row in enumerate(spaced):
            idfs = Ragged(bodies.idfs, bodies.offsets).row(row)
            idfs[is_name.row(place)[:HEAD] & (idfs > 0)] = RAREST
    ends = offsets_of(lengths[rows].ravel())
    sides, spans = np.zeros(rows.shape, SIDE), np.column_stack([ends[:-1], ends[1:]]).reshape(-1, 2, 2)
    idfs = np.zeros(ends[-1], np.float32)
    _gather(sides, spans, idfs, rows, differ, *texts.tokens, texts.weights, bodies, titles)
    return OwnWords(Facts(sides), spans, idfs)


@kernel
def _heads(tokens: Array, offsets: Array, rows: Array) -> tuple[Array, Array]:
    """Ragged tokens in; out, the first `HEAD` of each of `rows`, with the other rows empty."""
    ends = np.zeros(len(offsets), np.int64)
    for row in rows:
        ends[row + 1] = min(offsets[row + 1] - offsets[row], HEAD)
    ends = np.cumsum(ends)
    heads = np.empty(ends[-1], np.uint32)
    for row in rows:
        for at in range(ends[row + 1] - ends[row]):
            heads[ends[row] + at] = tokens[offsets[row] + at]
    return heads, ends


@kernel
def _gather(
    sides: Array, spans: Array, idfs: Array, rows: Array, some: Array,
    tokens: Array, offsets: Array, weights: Array, bodies: Rated, titles: Rated,
) -> None:  # fmt: skip
    table = new_table()
    for pair in some:
        a, b = rows[pair]
        mark_all(table, pair, a, b, tokens, offsets, titles.tokens, titles.offsets)
        for side, row in enumerate(rows[pair]):
            title, other_title = (IN_TITLE_B, IN_TITLE_A) if side else (IN_TITLE_A, IN_TITLE_B)
            other = other_title | (IN_A if side else IN_B)
            facts, own, counts = sides[pair, side], idfs[spans[pair, side, 0] :], weights[offsets[row] :]
            _weigh_body(facts, own, table, bodies, row, counts, other, title, other_title)
            _weigh_title(facts, table, titles, row, other, other_title)


@inline
def _weigh_body(
    facts: np.record, own: Array, table: Array, bodies: Rated, row: int, counts: Array,
    other: int, title: int, other_title: int,
) -> None:  # fmt: skip
    start, end = bodies.offsets[row], bodies.offsets[row + 1]
    text = bodies.tokens[start:end]
    for at, length in enumerate(bodies.lengths[start:end]):
        if length and counts[at] >= 1:  # Neither furniture nor a repeat.
            idf, flags = bodies.idfs[start + at], _whereabouts(table, text, at, signed(length))
            facts.weight += idf
            facts.headed += idf * (at < OPENING and flags & (title | other_title) == title)
            if not flags & other:
                for place in range(at, at + length):
                    own[place] = -idf if flags & title else idf
                facts.own += idf
                facts.rare += max(idf - COMMON, 0)
                facts.subject += idf * (flags & title != 0)


@inline
def _weigh_title(facts: np.record, table: Array, titles: Rated, row: int, other: int, other_title: int) -> None:
    start, end = titles.offsets[row], titles.offsets[row + 1]
    text = titles.tokens[start:end]
    for at, length in enumerate(titles.lengths[start:end]):
        if length > 1 or (length and text[at] >= WORD):
            idf, flags = titles.idfs[start + at], _whereabouts(table, text, at, signed(length))
            facts.title += idf * (flags & other_title == 0)
            facts.title_own += idf * (flags & other == 0)
            facts.title_opening += idf * (flags & other == 0 and at == 0)


@inline
def _whereabouts(table: Array, text: Array, start: int, length: int) -> int:
    """The flags of the places that hold all of a word. A lone syllable is known by either of its neighbours."""
    if length == 1 and text[start] < WORD:
        before = table[term(text, start - 1)] if start and text[start - 1] < WORD else 0
        return int(before | (table[term(text, start)] if start + 1 < len(text) else 0))
    flags = signed(table[term(text, start)])
    for at in range(start + 1, start + length - 1):
        flags &= table[term(text, at)]
    return flags
