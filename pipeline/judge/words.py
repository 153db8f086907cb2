"""What the differing words mean.

One rare word in a title and its body outweighs many shared ones. A synonym does not: those are common words, and
whoever spins a text swaps them all through it and changes nothing else.
"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy import log1p, minimum

from pipeline.judge import titles
from pipeline.judge.figures import MANY, facing
from pipeline.judge.overlap import barely_changed, overlap, reworded, same_text, same_wording
from pipeline.judge.own_words import own_words
from pipeline.judge.pairs import Pairs, remembered, share
from pipeline.judge.reasons import Reason, doubts, rule, wording
from pipeline.judge.swaps import RARE, swaps
from pipeline.judge.timing import HOURS, hours_apart, passed_on, same_address, sent_again
from pipeline.kernels.arrays import Array
from pipeline.model import LINE, SHORT

SPECIFIC = 4 * RARE  # The IDF of a title's words from which it names things. Bait, such as "At last!", has less.
DENIAL = re.compile(r"[辟闢][谣謠]|不[实實](?![施行用际现])|否[认認]|\b(?:den(?:y|ies|ied)|retract(?:s|ed)?)\b", re.I)
QUALIFIER = re.compile(r"核心|\bcore\b", re.I)  # It makes another statistic of the same name.
# Two openings, a line each, in which two parties change places around a deed that has a direction.
ROLES = re.compile(
    r"(.{2,30}?)(.{0,12}?(?:收购|并购|起诉|击败|战胜|制裁|超越|\b(?:acquires?|buys?|sues?|beats?) ))(.{2,30}).*\n\3\2\1"
)

SPUN = wording(
    "synonyms",
    "common words are swapped in {places:.0f} places, as in a spun copy",
    "有 {places:.0f} 处常用词被替换，像是伪原创",
)
NAMES = wording(
    "names", "places where a name or rare word is replaced: {places:.0f}", "有 {places:.0f} 处名称或少见词不同"
)


@remembered
def spun(pairs: Pairs) -> Any:
    facts = swaps(pairs)
    places = facts.plain + facts.names
    nothing_else = (facing(pairs).differing <= 0.1 * places) & (facts.uneven <= 0.3 * places)
    mostly_common = (facts.plain >= 4) & (facts.plain > minimum(facts.names, 6))
    is_no_form = (places >= 10) | (facts.openings + facts.opposites == 0)  # A form's few slots take common words too.
    return mostly_common & nothing_else & is_no_form & (pairs.size > 0.8 * pairs.size_of_longer)


@remembered
def _excused(pairs: Pairs) -> Any:
    """Whether the differing words tell nothing, as the text is spun or one misspelling was soon put right."""
    facts = swaps(pairs)
    is_corrected = (facts.misspelt > 0) & (facts.plain + facts.names + facts.uneven == 1) & (hours_apart(pairs) < HOURS)
    return spun(pairs) | is_corrected


def _one_denies(pairs: Pairs) -> Array:
    """Whether only one title is a denial, unless the other's body denies as much."""
    articles, a, b = pairs.texts.articles, pairs.shorter, pairs.longer
    denies = titles.match(pairs, DENIAL, titles.likeness(pairs) < 1)
    found = denies[0] != denies[1]
    for at in np.flatnonzero(found):
        counts = [len(DENIAL.findall(articles[row].content)) for row in (a[at], b[at])]
        denial, other = counts if denies[0, at] else counts[::-1]
        found[at] = other < max(denial, 1)
    return np.asarray(found)


def _roles_are_swapped(pairs: Pairs) -> Array:
    found, articles = pairs.size > 0.9 * pairs.size_of_longer, pairs.texts.articles
    for at in np.flatnonzero(found):
        a, b = articles[pairs.shorter[at]], articles[pairs.longer[at]]
        openings = (a.title[:80], b.title[:80]), (a.content[:80], b.content[:80])
        found[at] = any(x[:2] != y[:2] and x[:2] in y and y[:2] in x and ROLES.match(f"{x}\n{y}") for x, y in openings)
    return np.asarray(found)


def _one_is_qualified(pairs: Pairs) -> Array:
    found, articles = barely_changed(pairs) & (pairs.size < SHORT) & ~same_text(pairs), pairs.texts.articles
    for at in np.flatnonzero(found):
        a, b = (QUALIFIER.findall(articles[row].content) for row in (pairs.shorter[at], pairs.longer[at]))
        found[at] = len(a) != len(b)
    return np.asarray(found)


@rule("one says the opposite of the other, or tells of another stage", "两篇说法相反，或说的是事情的不同阶段")
def opposite(pairs: Pairs) -> Any:
    facts = swaps(pairs)
    is_all = (pairs.size < SHORT) & (overlap(pairs).coverage > 0.85) & (facts.plain + facts.names + facts.uneven < 3)
    in_words = (facts.opposites > 0) & (is_all | ((facts.opposite_titles > 0) & ~spun(pairs)))
    in_sign = (facing(pairs).flipped > 0) & (pairs.size < 2 * SHORT) & ~same_address(pairs)
    return in_words | in_sign | _one_denies(pairs) | _roles_are_swapped(pairs)


@rule("the same wording is about someone or something else", "措辞相同，但说的是另一个对象")
def another_subject(pairs: Pairs) -> Any:
    facts, subjects, likeness = swaps(pairs), own_words(pairs).sides.subject, titles.likeness(pairs)
    is_line, is_short = pairs.size < 1.5 * LINE, pairs.size < SHORT
    is_swapped = (facts.subjects > 0) & (same_wording(pairs) | (is_short & (likeness > 0.5)))
    each_tells_its_own = is_line & (subjects.min(1) > RARE) & (facing(pairs).agreeing < MANY) & pairs.alike_in_size
    # With a figure changed too, less is enough: another opening, or a word added as in a sister fund's name.
    opens_otherwise = is_short & (facts.openings > 0) & (likeness < 0.7)
    is_sister = is_line & (subjects.max(1) > 0) & same_wording(pairs) & ~reworded(pairs)
    with_a_figure = (opens_otherwise | is_sister) & (facing(pairs).differing > 0)
    is_verbatim = overlap(pairs).coverage_of_longer > 0.97
    # A long notice may name its subject only in its title and its signature.
    is_signed = titles.each_has_a_subject(pairs) & (likeness > 0.4) & ~is_short & is_verbatim
    return (is_swapped | each_tells_its_own | with_a_figure | is_signed | _one_is_qualified(pairs)) & ~_excused(pairs)


@rule("one form of words is filled in with other names", "套用同一模板，但填入的名称不同")
def other_names(pairs: Pairs) -> Any:
    facts = swaps(pairs)
    slots = facts.names + facts.openings + (facts.lone == 1)  # Typos come in numbers.
    is_form = (overlap(pairs).coverage_of_longer > 0.6) & (facts.uneven == 0) & (facts.plain <= slots + facts.proper)
    # Two feeds may credit one flash to two sources, but a source is seldom in the title.
    is_name_alone = ~reworded(pairs) & ((facts.openings > 0) | (pairs.size == pairs.size_of_longer))
    is_telling = (slots > 0) & (pairs.size < SHORT) & ((facts.title_openings > 0) | ~passed_on(pairs) | is_name_alone)
    return is_form & ((facts.repeated + facts.proper > 0) | is_telling)


@rule("the titles differ, and the shared text is about neither", "标题不同，而相同的文字与两个标题都无关")
def unrelated_titles(pairs: Pairs) -> Any:
    sides = own_words(pairs).sides
    are_stray = (share(sides.title_own, sides.title) > 0.7).all(1)
    are_telling = sides.title_own.min(1) > SPECIFIC * pairs.size / (pairs.size + SHORT)
    # A table of results or a payout names its company only at the start of a title that is otherwise a form.
    are_unlike = (titles.likeness(pairs) < 0.5) | ((sides.title_opening.min(1) > 0) & (pairs.size < SHORT))
    is_beside_them = (titles.at_home(pairs) < 0.5) & (same_wording(pairs) | (pairs.size < SHORT))
    return titles.titled(pairs) & are_unlike & are_stray & are_telling & is_beside_them & ~spun(pairs)


@rule("one title is about something that the shared text never mentions", "其中一篇的标题与正文无关，正文可能抓错了")
def wrong_body(pairs: Pairs) -> Any:
    sides = own_words(pairs).sides
    is_stray = ((share(sides.title_own, sides.title) > 0.85) & (sides.title_own > SPECIFIC)).any(1)
    # A site seldom gives its own long article a wholly new title.
    is_mixed_up = sent_again(pairs) & (pairs.size > 2 * SHORT) & (titles.met(pairs).min(0) < 0.3)
    is_whole = (overlap(pairs).coverage_of_longer > 0.95) & ~spun(pairs)
    return titles.titled(pairs) & (titles.likeness(pairs) < 0.1) & is_whole & (is_stray | is_mixed_up)


@doubts("they differ in names or other telling words", "名称等关键用词不同")
def telling_words(pairs: Pairs) -> dict[str, Array]:
    sides, facts = own_words(pairs).sides, swaps(pairs)
    signals = {
        "TF-IDF that the longer lacks": share(sides.own[:, 0], sides.weight[:, 0]),
        "TF-IDF that each lacks": share(sides.own.min(1), sides.weight[:, 0]),
        "rare words of its own in each": log1p(2 * sides.rare.min(1) / RARE),
        "own subject in the shorter": log1p(sides.subject[:, 0] / RARE),
        "own subject in the longer": log1p(sides.subject[:, 1] / RARE) * overlap(pairs).coverage_of_longer,
        "each opens with its own title's words": titles.titled(pairs) * log1p(sides.headed.min(1) / RARE),
        "names replaced": log1p(facts.names),
        "names replaced again": log1p(facts.repeated),
        "subjects replaced": facts.subjects > 0,
        "opposites": facts.opposites + facts.opposite_titles > 0,
    }
    return {name: values * ~_excused(pairs) for name, values in signals.items()} | {"spun": spun(pairs)}


def remarks(pair: Pairs) -> Iterator[Reason]:
    facts = swaps(pair)[0]
    if spun(pair)[0]:
        yield SPUN(places=facts.plain)
    elif facts.names:
        yield NAMES(places=facts.names)
