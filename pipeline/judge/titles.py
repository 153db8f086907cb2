"""What the titles say of each other and of the bodies."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy import maximum

from pipeline.judge.figures import may_differ
from pipeline.judge.overlap import overlap, own_stretch
from pipeline.judge.pairs import Facts, Pairs, record, remembered, share
from pipeline.judge.reasons import Reason, doubts, rule, wording
from pipeline.judge.terms import (
    COUNTED,
    IN_A,
    IN_B,
    IN_TITLE_A,
    IN_TITLE_B,
    mark,
    mark_all,
    new_table,
    term,
    term_count,
)
from pipeline.judge.timing import same_address, sent_again
from pipeline.kernels.arrays import Array, distinct
from pipeline.kernels.jit import inline, kernel, subroutine
from pipeline.model import SHORT
from pipeline.text.clean import clean
from pipeline.text.tokens import FIGURE, tokenize

FEWEST_TERMS = 3  # A title of a word or two, such as "Video", says too little to count as evidence.
STORY = 10  # The size of the shortest.
LIST = re.compile(r"(?:[^\n。，！？,!?]{1,60}\n){2}")  # Lines that are no sentences.
PART_MARKS = "上 中 下 i ii iii iv v vi vii viii ix x a b c d"  # Besides figures.
TITLES = record(
    terms="distinct terms in the shorter's title",
    terms_of_longer="the same for the longer",
    shared="terms in both titles",
    home="terms of the shorter's title that are in its own body",
    subject="those of them that the other article lacks",
    subject_of_longer="the same for the longer",
    met="terms of the shorter's title that are in the other's body or title",
    met_of_longer="the same for the longer",
    renumbered="whether the titles are the same but for a number or a mark such as (上)",
)

SAME_TITLE = wording("same_title", "the titles are the same", "标题相同")
OTHER_TITLE = wording(
    "other_title",
    "the titles differ, and share {likeness:.0%} of their wording",
    "标题不同，用词有 {likeness:.0%} 相同",
)


@remembered
def _counts(pairs: Pairs) -> Any:
    facts, texts = np.zeros(len(pairs), TITLES), pairs.texts
    _gather(facts, pairs.shorter, pairs.longer, *texts.tokens, *texts.titles, _part_marks())
    return Facts(facts)


def has_title(pairs: Pairs) -> Array:
    """A row for the shorter and one for the longer, as in `met`."""
    return np.array([_counts(pairs).terms, _counts(pairs).terms_of_longer]) >= FEWEST_TERMS


@remembered
def titled(pairs: Pairs) -> Any:
    return has_title(pairs).all(0)


@remembered
def likeness(pairs: Pairs) -> Any:
    """The share of the longer title's terms that are in both."""
    facts = _counts(pairs)
    return titled(pairs) * share(facts.shared, maximum(facts.terms, facts.terms_of_longer))


def met(pairs: Pairs) -> Array:
    """How much of each title is in the other article."""
    facts = _counts(pairs)
    return share(np.array([facts.met, facts.met_of_longer]), np.array([facts.terms, facts.terms_of_longer]))


def match(pairs: Pairs, pattern: re.Pattern[str], among: Array) -> Array:
    """Whether each title has it, in rows as in `met`. Only the pairs flagged in `among` are looked at."""
    found, rows = np.zeros(len(pairs.texts.articles), bool), distinct(pairs.shorter[among], pairs.longer[among])
    found[rows] = [bool(pattern.search(pairs.texts.articles[row].title)) for row in rows.tolist()]
    return np.array([found[pairs.shorter] & among, found[pairs.longer] & among])


def each_has_a_subject(pairs: Pairs) -> Any:
    """Whether each title has a term that is in its own body, and nowhere in the other article."""
    return (_counts(pairs).subject > 0) & (_counts(pairs).subject_of_longer > 0)


def at_home(pairs: Pairs) -> Array:
    """How much of the shorter's title is in its own body."""
    return share(_counts(pairs).home, _counts(pairs).terms)


@rule("the titles are the same but for a number, as with two parts or editions", "标题只差一个序号或数字，是不同的期次")
def another_part(pairs: Pairs) -> Any:
    return (_counts(pairs).renumbered > 0) & ~may_differ(pairs)


@rule(
    "each tells its own story, and only the text around it is shared",
    "各有各的正文，相同的只是页眉页脚等固定内容",
)
def only_the_frame(pairs: Pairs) -> Any:
    facts, own, best_met = overlap(pairs), own_stretch(pairs), met(pairs).max(0)
    is_verbatim = facts.skipped < 3 + 1.5 * facts.middle
    titles_agree, titles_disagree = titled(pairs) & (best_met > 0.5), titled(pairs) & (best_met < 0.3)
    # Two credits differ by as much as two one-line stories, so those need another sign as well.
    is_framed = ((facts.furniture > 0) | (facts.middle >= STORY)) & (pairs.size < 1.6 * SHORT)
    is_story = np.where(is_framed | titles_disagree, own >= STORY, own > maximum(2.5 * STORY, 0.15 * pairs.size))
    # A list above a standard paragraph is the story, and its title is as standard. Two sites' menus are no such lists.
    are_lists, articles = np.minimum(facts.lead, facts.lead_of_longer) >= STORY, pairs.texts.articles
    are_lists &= (pairs.size < 1.6 * SHORT) & ~same_address(pairs) & (sent_again(pairs) | (at_home(pairs) < 0.5))
    for at in np.flatnonzero(are_lists):
        are_lists[at] = all(LIST.match(articles[row].content) for row in (pairs.shorter[at], pairs.longer[at]))
    return is_verbatim & pairs.alike_in_size & ((is_story & ~titles_agree) | are_lists)


@rule(
    "the shared text is site furniture, such as a login wall, under different titles",
    "标题不同，相同的文字只是登录提示之类的网站固定内容",
)
def wall(pairs: Pairs) -> Any:
    facts = _counts(pairs)
    own_terms = np.array([facts.terms, facts.terms_of_longer]) - facts.shared
    in_the_text = np.array([facts.met, facts.met_of_longer]) - facts.shared
    return (overlap(pairs).furniture > 0.5) & (in_the_text < 0.25 * own_terms).any(0)


@doubts("the titles are about different things", "标题说的不是一回事")
def other_titles(pairs: Pairs) -> dict[str, Array]:
    missed = has_title(pairs) * (1 - met(pairs))
    return {
        "titles alike": likeness(pairs),
        "not one title": 1 - likeness(pairs),
        "the shorter's title missed": missed[0],
        "the longer's title missed": missed[1] * overlap(pairs).coverage_of_longer,
    }


def remarks(pair: Pairs) -> Iterator[Reason]:
    if titled(pair)[0]:
        yield SAME_TITLE() if likeness(pair)[0] == 1 else OTHER_TITLE(likeness=likeness(pair)[0])


@cache
def _part_marks() -> Array:
    return tokenize(clean([PART_MARKS])).values


@kernel
def _gather(
    facts: Array, shorter: Array, longer: Array, tokens: Array, offsets: Array,
    titles: Array, starts: Array, part_marks: Array,
) -> None:  # fmt: skip
    table = new_table()
    for pair in range(len(facts)):
        a, b, fact = shorter[pair], longer[pair], facts[pair]
        title_a, title_b = titles[starts[a] : starts[a + 1]], titles[starts[b] : starts[b + 1]]
        if not len(title_a) + len(title_b):
            continue
        fact.renumbered = _renumbered(title_a, title_b, part_marks)
        mark_all(table, pair, a, b, tokens, offsets, titles, starts)
        for title in (title_a, title_b):
            for at in range(term_count(title)):
                where = mark(table, pair, term(title, at), COUNTED)
                if where & IN_TITLE_A and not where & COUNTED:
                    fact.terms += 1
                    fact.shared += where & IN_TITLE_B != 0
                    fact.home += where & IN_A != 0
                    fact.subject += where == IN_A | IN_TITLE_A
                    fact.met += where & (IN_B | IN_TITLE_B) != 0
                if where & IN_TITLE_B and not where & COUNTED:
                    fact.terms_of_longer += 1
                    fact.subject_of_longer += where == IN_B | IN_TITLE_B
                    fact.met_of_longer += where & (IN_A | IN_TITLE_A) != 0


@inline
def same_ends(a: Array, b: Array) -> tuple[int, int]:
    """How many tokens the two have in common at the start, and how many more at the end."""
    room, start, end = min(len(a), len(b)), 0, 0
    while start < room and a[start] == b[start]:
        start += 1
    while start + end < room and a[-1 - end] == b[-1 - end]:
        end += 1
    return start, end


@subroutine
def _renumbered(a: Array, b: Array, part_marks: Array) -> bool:
    start, end = same_ends(a, b)
    if not len(a) == len(b) == start + end + 1:
        return False
    return bool((a[start] >= FIGURE or a[start] in part_marks) and (b[start] >= FIGURE or b[start] in part_marks))
