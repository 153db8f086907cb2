"""The figures and dates on which two texts agree and differ."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy import log1p, minimum

from pipeline.judge.overlap import PASSAGE, overlap, reworded, runs, same_wording
from pipeline.judge.pairs import Facts, Pairs, record, remembered, share
from pipeline.judge.reasons import Reason, doubts, rule, wording
from pipeline.judge.terms import COUNTED, IN_A, IN_B, mark, new_table, term
from pipeline.judge.timing import HALF_A_DAY, hours_apart, passed_on, same_address
from pipeline.kernels.arrays import Array
from pipeline.kernels.jit import inline, kernel, signed, subroutine
from pipeline.model import SHORT
from pipeline.text.tokens import CALENDAR, FIGURE, WORD

TIME_UNITS = tuple(map(ord, "年月日号时点"))
WEEKS = tuple(map(ord, "周期"))
DATELINE = ord("电")
MANY = 3
NUMBER = re.compile(r"\d+(?:\.\d+)?")
HELD = record(
    common="distinct figures that both articles have",
    own="those that only the shorter has",
    own_of_longer="those that only the longer has",
    own_in_title="those in the shorter's title that the other article lacks",
    own_in_title_of_longer="the same for the longer",
)
FACING = record(
    agreeing="figures that match at matching places",
    differing="distinct figures that differ at matching places, dates among them",
    dates="dates and times that differ at matching places, datelines aside",
    flipped="figures that differ only by a minus sign, after the same words",
)

DIFFERING = wording(
    "figures_differing",
    "figures at matching places: {differing:.0f} different, {agreeing:.0f} the same",
    "对应位置的数字有 {differing:.0f} 处不同，{agreeing:.0f} 处相同",
)


@remembered
def held(pairs: Pairs) -> Any:
    """Wherever in the articles they stand. This needs no lining up, so it is quick."""
    facts, texts = np.zeros(len(pairs), HELD), pairs.texts
    _count_held(facts, pairs.shorter, pairs.longer, *_figures_of(*texts.tokens), *_figures_of(*texts.titles))
    return Facts(facts)


@remembered
def facing(pairs: Pairs) -> Any:
    facts, matches = np.zeros(len(pairs), FACING), runs(pairs)
    _count_facing(facts, pairs.shorter, pairs.longer, matches.rows, matches.spans, *pairs.texts.tokens)
    return Facts(facts)


@remembered
def may_differ(pairs: Pairs) -> Array:
    """Whether a changed figure means little: the flash is reworded, or two feeds read moving prices moments apart."""
    found, articles = reworded(pairs), pairs.texts.articles
    for at in np.flatnonzero(passed_on(pairs) & ~found):
        a, b = (set(NUMBER.findall(articles[row].content)) for row in (pairs.shorter[at], pairs.longer[at]))
        found[at] = a != b and all("." in number for number in a ^ b) and any("." in number for number in a & b)
    return np.asarray(found)


@rule("each has its own set of figures", "两篇各有一套不同的数字")
def own_figures(pairs: Pairs) -> Any:
    """The model would turn nearly all of these away too, but only after lining them up."""
    facts = held(pairs)
    own, is_later = minimum(facts.own, facts.own_of_longer), hours_apart(pairs) > HALF_A_DAY
    in_a_flash = np.where(is_later, (own >= 2) & (2 * own > facts.common), (own >= MANY) & (own > facts.common))
    in_any = (own >= 2 * MANY) & (own > 1.5 * facts.common)
    return pairs.alike_in_size & ~passed_on(pairs) & (in_any | (in_a_flash & (pairs.size < SHORT)))


@rule("the same wording carries other figures", "措辞相同，但数字不同")
def other_figures(pairs: Pairs) -> Any:
    facts = facing(pairs)
    return (facts.differing >= MANY) & (MANY * facts.differing > facts.agreeing) & ~same_address(pairs)


@rule("the same wording reports on another day or hour", "措辞相同，但说的是另一个时间的事")
def another_day(pairs: Pairs) -> Any:
    dates, is_later = facing(pairs).dates, hours_apart(pairs) > HALF_A_DAY
    is_notice = (pairs.size < 2 * SHORT) & (overlap(pairs).longest > 0.2 * pairs.size) & ~may_differ(pairs)
    is_new_reading = (facing(pairs).differing > 0) & (pairs.size < SHORT / 2)
    return same_wording(pairs) & (((dates > 0) & is_notice) | (((dates > 1) | is_new_reading) & is_later))


@doubts("their figures differ", "数字有出入")
def changed_figures(pairs: Pairs) -> dict[str, Array]:
    facts, sets = facing(pairs), held(pairs)
    signals = {
        "figures differ": log1p(facts.differing),
        "share of figures that differ": share(facts.differing, facts.differing + facts.agreeing + 1),
        "own figures in each": log1p(minimum(sets.own, sets.own_of_longer)),
        "own figures in the shorter": share(sets.own, sets.own + sets.common + 1),
        "own figure in each title": minimum(sets.own_in_title, sets.own_in_title_of_longer) > 0,
    }
    # At one address, a new figure is an update.
    return {name: values * ~same_address(pairs) for name, values in signals.items()}


def remarks(pair: Pairs) -> Iterator[Reason]:
    facts = facing(pair)[0]
    if facts.differing or facts.agreeing:
        yield DIFFERING(differing=facts.differing, agreeing=facts.agreeing)


@kernel
def _figures_of(tokens: Array, offsets: Array) -> tuple[Array, Array]:
    """Ragged tokens in; out, the ragged places of their figures in a table of terms. 一 is too often no figure."""
    figures, ends, count = np.empty(len(tokens) + 1, np.uint32), np.zeros(len(offsets), np.int64), np.uint64(0)
    for row in range(len(offsets) - 1):
        for token in tokens[offsets[row] : offsets[row + 1]]:
            figures[count] = token
            count += np.uint64((token >= FIGURE) & (token != FIGURE + 1))
        ends[row + 1] = count
    for at in range(signed(count)):
        figures[at] = term(figures, at)
    return figures[:count], ends


@kernel
def _count_held(
    facts: Array, shorter: Array, longer: Array, bodies: Array, offsets: Array, titles: Array, starts: Array
) -> None:
    table = new_table()
    for pair in range(len(facts)):
        a, b, fact = shorter[pair], longer[pair], facts[pair]
        in_b = _enter(table, pair, bodies, offsets[b], offsets[b + 1], IN_B, 0)[0]
        in_b += _enter(table, pair, titles, starts[b], starts[b + 1], IN_B, 0)[0]
        in_title, common_in_title = _enter(table, pair, titles, starts[a], starts[a + 1], IN_A, IN_B)
        in_body, common_in_body = _enter(table, pair, bodies, offsets[a], offsets[a + 1], IN_A, IN_B)
        in_title_b, common_in_title_b = _enter(table, pair, titles, starts[b], starts[b + 1], COUNTED, IN_A)
        fact.common = common_in_title + common_in_body
        fact.own, fact.own_of_longer = in_title + in_body - fact.common, in_b - fact.common
        fact.own_in_title, fact.own_in_title_of_longer = in_title - common_in_title, in_title_b - common_in_title_b


@inline
def _enter(table: Array, pair: int, places: Array, start: int, end: int, flag: int, other: int) -> tuple[int, int]:
    """Sets `flag` at some places. Returns at how many it was new, and how many of those have the `other` flag."""
    new = common = 0
    for at in range(np.uint64(start), np.uint64(end)):
        flags = mark(table, pair, places[at], flag)
        new += flags & flag == 0
        common += (flags & flag == 0) & (flags & other != 0)
    return new, common


@kernel
def _count_facing(
    facts: Array, shorter: Array, longer: Array, rows: Array, spans: Array, tokens: Array, offsets: Array
) -> None:
    for pair in range(len(facts)):
        a = tokens[offsets[shorter[pair]] : offsets[shorter[pair] + 1]]
        b = tokens[offsets[longer[pair]] : offsets[longer[pair] + 1]]
        _face(facts[pair], rows[spans[pair, 0] : spans[pair, 1]], a, b)


@subroutine
def _face(facts: np.record, matches: Array, a: Array, b: Array) -> None:
    last_conflicts = np.zeros(16, np.int64)
    for start_a, start_b, length in matches:
        if length < PASSAGE:
            continue
        for step in range(length):
            at_a, at_b = start_a + step, start_b + step
            if a[np.uint64(at_a)] < FIGURE:
                continue
            if a[at_a] == b[at_b]:
                facts.agreeing += 1
                continue
            facts.flipped += step > 0 and a[at_a] ^ b[at_b] == WORD - 1
            conflict = signed(a[at_a]) * 31 + b[at_b]
            before, after = a[max(at_a - 1, 0)], a[min(at_a + 1, len(a) - 1)]
            is_date = max(before, a[at_a]) >= CALENDAR or before in WEEKS or after in TIME_UNITS
            # A figure lines up by chance at the end of a match, as in 3月9日 and 9日, or if the other has it elsewhere.
            by_chance = ((length < 8 or is_date) and step == length - 1 and at_a + 1 < len(a)) or (
                facts.agreeing + facts.differing < 200 and _has(b, a, at_a) and _has(a, b, at_b)
            )
            if by_chance or (is_date and DATELINE in a[at_a + 1 : at_a + 5]):
                continue
            if is_date or conflict not in last_conflicts:
                last_conflicts[int(facts.differing) % len(last_conflicts)] = conflict
                facts.differing += 1
                facts.dates += is_date


@inline
def _has(text: Array, other: Array, at: int) -> bool:
    """Whether `text` has the token of `other` at `at` between the same neighbours."""
    if not 0 < at < len(other) - 1:
        return False
    seconds, thirds, found = text[1:], text[2:], False
    for place in range(len(thirds)):  # With no way out, the loop looks at eight places at once.
        found |= (text[place] == other[at - 1]) & (seconds[place] == other[at]) & (thirds[place] == other[at + 1])
    return found
