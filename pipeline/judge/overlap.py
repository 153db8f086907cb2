"""How much of two texts lines up, and where each has text of its own."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy import maximum, minimum

from pipeline.judge.align import Runs, find_runs
from pipeline.judge.pairs import Facts, Pairs, record, remembered, share
from pipeline.judge.reasons import Reason, doubts, rule, wording
from pipeline.judge.timing import DAY, hours_apart, passed_on, same_address
from pipeline.kernels.arrays import Array
from pipeline.kernels.jit import kernel, subroutine
from pipeline.text.furniture import FURNITURE
from pipeline.text.tokens import FIGURE, same_letters

PASSAGE = 5  # The size of a match that counts as a shared passage.
NAME = 4.5  # The size of a short name, or of two words.
LEAST_COVERAGE = (0, DAY, 4 * DAY), (0.42, 0.52, 0.72)  # By the hours between the two.
OVERLAP = record(
    coverage="the share of the shorter that lines up with the longer",
    coverage_of_longer="the same the other way round",
    furniture="the share of furniture among the tokens that line up",
    longest="size of the longest unbroken match",
    skipped="size of what the shorter says between shared passages",
    lead="size of what the shorter says before the first shared passage",
    lead_of_longer="the same for the longer",
    tail="size of what the shorter says after the last shared passage",
    tail_of_longer="the same for the longer",
    middle="size of the largest stretch between two passages where each has text of its own",
)

LINED_UP = wording(
    "lined_up",
    "{shorter:.0%} of the shorter text lines up with the longer, and {longer:.0%} of the longer with the shorter",
    "较短一篇有 {shorter:.0%} 的内容与另一篇重合，较长一篇有 {longer:.0%}",
)
MOSTLY_FURNITURE = wording(
    "mostly_furniture",
    "most of the shared text is a footer, notice or other site furniture",
    "重合的文字大多是页脚、声明等网站固定内容",
)


@remembered
def runs(pairs: Pairs) -> Runs:
    return find_runs(pairs.texts.tokens, pairs.shorter, pairs.longer)


@remembered
def overlap(pairs: Pairs) -> Any:
    facts, texts, matches = np.zeros(len(pairs), OVERLAP), pairs.texts, runs(pairs)
    _gather(
        facts,
        pairs.shorter,
        pairs.longer,
        matches.rows,
        matches.spans,
        texts.tokens.offsets,
        texts.weights,
        texts.roles,
    )
    facts["coverage"] = share(facts["coverage"], pairs.size)
    facts["coverage_of_longer"] = share(facts["coverage_of_longer"], pairs.size_of_longer)
    is_headline = bare_headline(pairs)
    facts[is_headline] = 0
    facts["coverage"][is_headline] = 1
    return Facts(facts)


@remembered
def bare_headline(pairs: Pairs) -> Array:
    """Whether all that the shorter says is the title of a longer text. That counts as lining up."""
    is_title = _same_tokens(*pairs.texts.tokens, pairs.shorter, *pairs.texts.titles, pairs.longer, 0)
    return np.asarray(is_title & (pairs.size < 0.7 * pairs.size_of_longer))


@remembered
def same_text(pairs: Pairs) -> Array:
    """Equal once case, width, script, spacing and punctuation are set aside. A figure's point and sign count."""
    same, tokens = same_letters(pairs.texts.cleaned, pairs.shorter, pairs.longer), pairs.texts.tokens
    same[same] = _same_tokens(*tokens, pairs.shorter[same], *tokens, pairs.longer[same], FIGURE)
    return same


def same_wording(pairs: Pairs) -> Any:
    return overlap(pairs).coverage_of_longer > 0.75


def barely_changed(pairs: Pairs) -> Any:
    """Whether all lines up but a name's worth. Any figure lines up with any other."""
    return (1 - overlap(pairs).coverage_of_longer) * pairs.size_of_longer < NAME


def reworded(pairs: Pairs) -> Any:
    """Whether one flash was passed on in other words. If only a name or a number changes, it is another flash."""
    return (passed_on(pairs) & ~barely_changed(pairs)) | same_address(pairs)


def own_stretch(pairs: Pairs) -> Array:
    """The size of the largest stretch, at the start, the end or between, where each has text of its own."""
    facts = overlap(pairs)
    ends = minimum(facts.lead, facts.lead_of_longer), minimum(facts.tail, facts.tail_of_longer)
    return np.asarray(maximum(facts.middle, maximum(*ends)))


@rule("one of them has no text to compare", "其中一篇没有可供比对的正文")
def no_text(pairs: Pairs) -> Any:
    return pairs.size == 0


@rule("they have too little text in common", "相同的文字太少")
def too_little_shared(pairs: Pairs) -> Any:
    """A follow-up days later reuses much background. A spun copy lines up no better, but in short pieces."""
    facts, hours = overlap(pairs), np.nan_to_num(hours_apart(pairs))
    may_be_spun = (pairs.size > 0.9 * pairs.size_of_longer) & (facts.longest < 0.15 * pairs.size)
    return facts.coverage < np.interp(hours * ~may_be_spun, *LEAST_COVERAGE)


@doubts("each has too much text of its own", "各自独有的内容较多")
def own_text(pairs: Pairs) -> dict[str, Array]:
    facts = overlap(pairs)
    return {
        "not covered": 1 - facts.coverage,
        "not covered, past 30%": maximum(0.7 - facts.coverage, 0),
        "text between shared passages": share(facts.skipped, pairs.size),
        "a stretch of its own in each": share(own_stretch(pairs), pairs.size),
    }


def remarks(pair: Pairs) -> Iterator[Reason]:
    facts = overlap(pair)[0]
    yield LINED_UP(shorter=facts.coverage, longer=facts.coverage_of_longer)
    if facts.furniture > 0.5:
        yield MOSTLY_FURNITURE()


@kernel
def _same_tokens(
    tokens: Array, offsets: Array, firsts: Array, others: Array, starts: Array, seconds: Array, least: int
) -> Array:
    """For pairs of rows in two ragged arrays, whether their tokens from `least` up are the same."""
    same = np.empty(len(firsts), np.bool_)
    for pair, (first, second) in enumerate(zip(firsts, seconds)):  # noqa: B905
        a, b = tokens[offsets[first] : offsets[first + 1]], others[starts[second] : starts[second + 1]]
        same[pair] = (least > 0 or len(a) == len(b)) and np.array_equal(a[a >= least], b[b >= least])
    return same


@kernel
def _gather(
    facts: Array, shorter: Array, longer: Array, rows: Array, spans: Array, offsets: Array, weights: Array, roles: Array
) -> None:
    """Fills in an `OVERLAP` for each pair, with sizes in place of the two coverages."""
    for pair in range(len(facts)):
        a = slice(offsets[shorter[pair]], offsets[shorter[pair] + 1])
        b = slice(offsets[longer[pair]], offsets[longer[pair] + 1])
        _cover(facts[pair], rows[spans[pair, 0] : spans[pair, 1]], weights[a], weights[b], roles[a])


@subroutine
def _cover(facts: np.record, matches: Array, weights_a: Array, weights_b: Array, roles_a: Array) -> None:
    unclaimed_b = weights_b.copy()
    first_a, first_b, last_a, last_b, end_b = len(weights_a), len(weights_b), 0, 0, 0
    shared_a, shared_b, furniture, tokens = 0.0, 0.0, 0, 0
    for start_a, start_b, length in matches:
        weight = 0.0
        for step in range(length):
            at_a, at_b = np.uint64(start_a + step), np.uint64(start_b + step)
            weight += weights_a[at_a]
            furniture += roles_a[at_a] & FURNITURE
            shared_b += unclaimed_b[at_b]
            unclaimed_b[at_b] = 0
        shared_a, tokens = shared_a + weight, tokens + length
        if weight >= PASSAGE:
            if last_a and min(start_a - last_a, start_b - end_b) > facts.middle / 2:
                between = min(weights_a[last_a:start_a].sum(), unclaimed_b[end_b:start_b].sum())
                facts.middle = max(facts.middle, between)
            first_a, last_a, end_b = min(first_a, start_a), start_a + length, start_b + length
            first_b, last_b = min(first_b, start_b), max(last_b, end_b)
            facts.longest = max(facts.longest, weight)
    facts.coverage, facts.coverage_of_longer, facts.furniture = shared_a, shared_b, furniture / max(tokens, 1)
    facts.lead, facts.lead_of_longer = weights_a[:first_a].sum(), weights_b[:first_b].sum()
    facts.tail, facts.tail_of_longer = weights_a[last_a:].sum(), weights_b[last_b:].sum()
    facts.skipped = max(weights_a[first_a:last_a].sum() - shared_a, 0)
