"""The short gaps between matches, where one text says one thing and the other another."""

from functools import cache
from typing import Any

import numpy as np

from pipeline.judge.overlap import PASSAGE, runs
from pipeline.judge.own_words import own_words
from pipeline.judge.pairs import Facts, Pairs, record, remembered
from pipeline.judge.titles import same_ends
from pipeline.kernels.arrays import Array
from pipeline.kernels.jit import inline, kernel, signed, subroutine
from pipeline.text.clean import clean
from pipeline.text.tokens import WORD, tokenize

WIDEST = 12  # Tokens in a replaced word or name, at most.
SUBJECT_AT = 4  # A notice names its subject within this many tokens of the start.
RARE = 7.8  # The IDF from which a word is taken for a name.
MISSPELT = 3.5  # A word with one character wrong has an IDF at least this much higher than the right one.
NAME_END = 10  # Tokens that may follow what tells two companies apart, as in 科技股份有限公司.
COMPANY, PLACES = ord("司"), tuple(map(ord, "省市县镇村"))
# Words that turn a statement round. Each line sets one direction or stage against the other.
OPPOSITES = (
    ("涨 升 增 高 上 加 盈 多 扩 强 胜 赢", "跌 降 减 低 下 亏 少 缩 弱 负 输 败"),
    ("买 购 入 进", "卖 售 出"),
    ("开 早 启 复", "收 闭 关 停 晚 午"),
    (
        "up rise rises rose raise raises raised higher gain gains gained increase increases increased above profit "
        "surplus adds add wins won buy buys bought upgrades upgraded",
        "down fall falls fell cut cuts lower lowers lowered drop drops dropped decrease decreases decreased below loss "
        "deficit drains drain loses lost sell sells sold downgrades downgraded",
    ),
    ("open opens opened opening approves approved", "close closes closed closing rejects rejected"),
    ("不 未 没 无 否 非 将 not no never will", ""),
)
FIRST_HALVES, NEGATION = 0x5555, 1 << 2 * (len(OPPOSITES) - 1)  # Among the bits of `_directions`.
SWAPS = record(
    plain="distinct places where one word stands in place of another, and one of them is common",
    names="the same where both are rare",
    openings="the same among the opening words, where a Chinese name may be as common as 北京",
    title_openings="those of them where either word is in its own title",
    repeated="times that one rare word is replaced by another yet again",
    subjects="places where each has a word of its own title that the other lacks, misspellings aside",
    proper="places where the name of a company or of a place is replaced, going by the words after it",
    lone="names and openings that differ by one syllable, as 河南 and 河北 do",
    misspelt="other places where one syllable turns a word into a far rarer one",
    uneven="places where one has a phrase and the other nothing, or something much longer",
    opposites="places where one says the opposite of the other",
    opposite_titles="whether the titles do",
)


@remembered
def swaps(pairs: Pairs) -> Any:
    facts, texts, matches, own = np.zeros(len(pairs), SWAPS), pairs.texts, runs(pairs), own_words(pairs)
    found = matches.rows, matches.spans, own.idfs, own.spans
    _gather(facts, pairs.shorter, pairs.longer, *found, *texts.tokens, *texts.titles, _directions())
    return Facts(facts)


@cache
def _directions() -> Array:
    """Rows of a token of `OPPOSITES` and a bit: an even one for a line's first half, and the next for its second."""
    halves = tokenize(clean([half for line in OPPOSITES for half in line]))
    return np.column_stack([halves.values, np.repeat(1 << np.arange(len(halves.lengths)), halves.lengths)])


@kernel
def _gather(
    facts: Array, shorter: Array, longer: Array, matches: Array, spans: Array, idfs: Array, own_spans: Array,
    tokens: Array, offsets: Array, titles: Array, starts: Array, directions: Array,
) -> None:  # fmt: skip
    for pair in range(len(facts)):
        a, b, (first, second) = shorter[pair], longer[pair], own_spans[pair]
        _look_at_gaps(
            facts[pair], matches[spans[pair, 0] : spans[pair, 1]],
            tokens[offsets[a] : offsets[a + 1]], tokens[offsets[b] : offsets[b + 1]],
            idfs[first[0] : first[1]], idfs[second[0] : second[1]], directions,
        )  # fmt: skip
        title_a, title_b = titles[starts[a] : starts[a + 1]], titles[starts[b] : starts[b + 1]]
        start, end = same_ends(title_a, title_b)
        middles = title_a[start : len(title_a) - end], title_b[start : len(title_b) - end]
        facts[pair].opposite_titles = start + end > 2 and _are_opposite(*middles, directions)


@subroutine
def _look_at_gaps(
    facts: np.record, matches: Array, a: Array, b: Array, own_a: Array, own_b: Array, directions: Array
) -> None:
    seen, count, end_a, end_b = np.empty(len(matches) + 1, np.int64), 0, 0, 0
    for number in range(len(matches) + 1):
        start_a, start_b, length = len(a), len(b), 2
        if number < len(matches):
            start_a, start_b, length = matches[number]
        if length < 2 and a[start_a] < WORD:  # One syllable agrees by chance.
            continue
        if start_a > len(own_a) or start_b > len(own_b):
            break
        narrow, wide = min(start_a - end_a, start_b - end_b), max(start_a - end_a, start_b - end_b)
        is_inside, opens = end_a > 0 and number < len(matches), max(end_a, end_b) < SUBJECT_AT and length >= PASSAGE
        facts.uneven += is_inside and wide - narrow > 2
        if narrow >= 0 and wide <= WIDEST:
            facts.opposites += _are_opposite(a[end_a:start_a], b[end_b:start_b], directions)
            facts.proper += narrow > 0 and _ends_a_name(a[start_a : start_a + length], narrow)
            words_a, words_b = _rarest(own_a[end_a:start_a]), _rarest(own_b[end_b:start_b])
            if min(words_a[0], words_b[0]) > 0:
                seen[count] = signed(a[start_a - 1]) * 31 + b[start_b - 1]
                is_new, syllables = not (seen[:count] == seen[count]).any(), wide * (a[end_a] < WORD)
                _count(facts, *words_a, *words_b, syllables, is_new, is_inside, opens)
                count += 1
        end_a, end_b = start_a + length, start_b + length


@inline
def _count(
    facts: np.record, idf_a: float, titled_a: bool, idf_b: float, titled_b: bool,
    syllables: int, is_new: bool, is_inside: bool, opens: bool,
) -> None:  # fmt: skip
    """Counts one replacement, of some syllables or else of spaced words."""
    is_name, is_misspelt = min(idf_a, idf_b) >= RARE, syllables == 1 and abs(idf_a - idf_b) > MISSPELT and not opens
    facts.plain += is_new and not is_name
    facts.repeated += is_name and not is_new
    facts.subjects += titled_a and titled_b and not is_misspelt
    facts.misspelt += is_misspelt
    if syllables == 1:
        facts.lone += is_new and (is_name or opens) and not is_misspelt
    else:
        facts.names += is_new and is_name and is_inside  # Credits differ too, at the ends.
        facts.title_openings += opens and (titled_a or titled_b)
        facts.openings += opens and (is_name or syllables > 0)


@inline
def _ends_a_name(following: Array, width: int) -> bool:
    """Whether what follows a gap shows that a company or a place stood in it, however common its words."""
    for token in following[:NAME_END]:
        if token == COMPANY:
            return True
    return width > 1 and len(following) > 0 and following[0] in PLACES


@inline
def _rarest(own: Array) -> tuple[float, bool]:
    """The highest IDF of a text's own words in a gap, and whether one of them is in its title."""
    highest, in_title = 0.0, False
    for idf in own:
        highest, in_title = max(highest, abs(idf)), in_title or idf < 0
    return highest, in_title


@inline
def _are_opposite(a: Array, b: Array, directions: Array) -> bool:
    if max(len(a), len(b)) > 4:
        return False
    bits_a, bits_b = _direction(a, directions), _direction(b, directions)
    only_a, only_b = bits_a & ~bits_b, bits_b & ~bits_a
    negated = (only_a | only_b) & NEGATION and len(a) + len(b) == 1
    return bool(negated or (only_a & only_b >> 1 | only_b & only_a >> 1) & FIRST_HALVES)


@inline
def _direction(gap: Array, directions: Array) -> int:
    bits = 0
    for token in gap:
        for place in range(len(directions)):
            bits |= directions[place, 1] * (directions[place, 0] == token)
    return bits
