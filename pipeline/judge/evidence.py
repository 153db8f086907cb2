"""The facts about a pair of articles on which a verdict rests. They depend on those two articles alone.

Sizes are in characters of Chinese, or the like amount of another script. A "term" is a word, a figure or two
syllables in a row, so that terms need no dictionary and a typo spoils few of them.
"""

import numpy as np

from pipeline.judge.align import align
from pipeline.kernels.arrays import Array
from pipeline.kernels.jit import inline, kernel, signed, subroutine
from pipeline.text.furniture import FURNITURE, REPEATED
from pipeline.text.texts import Texts
from pipeline.text.tokens import CALENDAR, FIGURE, WORD

FACTS = {
    "shorter": "the row of the text with less to say",
    "longer": "the row of the other",
    "size_shorter": "its size, with repeats left out and furniture discounted",
    "size_longer": "the same for the longer",
    "shared_shorter": "how much of that size lines up with the longer",
    "shared_longer": "how much of the longer's lines up with the shorter",
    "shared_tokens": "tokens of the shorter that line up",
    "shared_furniture": "how many of those are furniture",
    "longest_passage": "tokens in the longest unbroken match",
    "skipped": "size of what the shorter says between shared passages",
    "lead_shorter": "size of what the shorter says before the first shared passage",
    "lead_longer": "the same for the longer",
    "tail_shorter": "size of what the shorter says after the last shared passage",
    "tail_longer": "the same for the longer",
    "terms": "distinct terms in the shorter",
    "terms_shared": "how many of those the longer has",
    "figures_agreeing": "figures that match at matching places",
    "figures_differing": "distinct figures that differ at matching places, dates aside",
    "dates_differing": "dates and times that differ at matching places, datelines aside",
    "names_differing": "places where each text has a word from its own title that the other lacks",
    "swaps_repeated": "times that one word is replaced by another yet again",
    "subject_swapped": "whether such a replacement starts in the opening words",
    "title_openings_missing": "how many of the two titles open with a term that the other article lacks",
    "title_names_missing": "words in both the title and the body of one that the other article lacks",
    "title_shorter": "distinct terms in the shorter's title",
    "title_longer": "the same for the longer",
    "title_shared": "terms in both titles",
    "title_shorter_found": "terms of the shorter's title that are in the longer's body",
    "title_longer_found": "terms of the longer's title that are in the shorter's body",
    "title_shorter_met": "terms of the shorter's title that are in the longer's body or title",
    "title_longer_met": "terms of the longer's title that are in the shorter's body or title",
    "days_apart": "between the dates of publication, or NaN",
}
EVIDENCE = np.dtype([(name, np.float64) for name in FACTS])

WORD_SIZE = 1.7  # Characters of Chinese that say as much as a word does.
FURNITURE_WEIGHT = 0.15  # Not 0, so that an article about copyright still has a size.
PASSAGE = 5  # Tokens in a row that count as a shared passage.
SWAP = 6  # Tokens in a replaced name, at most.
OPENING = 12
WALL = 250  # A text shorter than this may be a login wall or a notice, whose only tie to a title is its label.
LABEL = 10  # Tokens in a label on a title, at most.
TIME_UNITS = tuple(map(ord, "年月日号时点"))
WEEKS = tuple(map(ord, "周期"))
DATELINE = ord("电")
IN_A, IN_B, IN_TITLE_A, IN_TITLE_B, COUNTED = 1, 2, 4, 8, 16
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

Extent = tuple[int, int, int, int]  # A start and an end in the shorter text, and in the longer.


def gather_evidence(texts: Texts, firsts: Array, seconds: Array, least_coverage: float) -> "np.recarray":
    """One record of `FACTS` for each pair of rows; the same whichever of a pair comes first.

    If less of the shorter is covered than `least_coverage`, the facts past coverage are left at 0.
    """
    weights, sizes, digests = _weigh(*texts.tokens, texts.roles)
    swap = (sizes[firsts] > sizes[seconds]) | ((sizes[firsts] == sizes[seconds]) & (digests[firsts] > digests[seconds]))
    shorter, longer = np.where(swap, seconds, firsts), np.where(swap, firsts, seconds)
    order = np.argsort(longer, kind="stable")  # The aligner indexes a longer text once for all its pairs.
    evidence = np.zeros(len(firsts), EVIDENCE)
    evidence["shorter"], evidence["longer"] = shorter, longer
    evidence["size_shorter"], evidence["size_longer"] = sizes[shorter], sizes[longer]
    evidence["days_apart"] = abs(texts.days[firsts] - texts.days[seconds])
    partners = align(texts.tokens, shorter[order], longer[order])
    _gather(
        evidence,
        order,
        *partners,
        *texts.tokens,
        weights,
        texts.roles,
        *texts.titles,
        texts.title_breaks,
        least_coverage,
    )
    return evidence.view(np.recarray)


@kernel
def _weigh(tokens: Array, offsets: Array, roles: Array) -> tuple[Array, Array, Array]:
    """Each token's weight, each text's total, and a digest that orders texts of the same total."""
    weights = np.empty(len(tokens), np.float32)
    for at in range(len(tokens)):
        weight = WORD_SIZE if WORD <= tokens[at] < FIGURE else 1.0
        weight *= FURNITURE_WEIGHT if roles[at] & FURNITURE else 1.0
        weights[at] = 0.0 if roles[at] & REPEATED else weight
    sizes, digests = np.zeros(len(offsets) - 1), np.zeros(len(offsets) - 1, np.uint64)
    for row in range(len(sizes)):
        size, digest = 0.0, np.uint64(0)
        for at in range(offsets[row], offsets[row + 1]):
            size += weights[np.uint64(at)]
            digest += np.uint64(tokens[np.uint64(at)]) * np.uint64(at - offsets[row] + 1)
        sizes[row], digests[row] = size, digest
    return weights, sizes, digests


@kernel
def _gather(
    evidence: Array, order: Array, partners: Array, partner_offsets: Array,
    tokens: Array, offsets: Array, weights: Array, roles: Array, titles: Array, title_offsets: Array,
    title_breaks: Array, least_coverage: float,
) -> None:  # fmt: skip
    for pair in range(len(order)):
        facts = evidence[order[pair]]
        shorter, longer = int(facts.shorter), int(facts.longer)
        in_a, in_b = slice(offsets[shorter], offsets[shorter + 1]), slice(offsets[longer], offsets[longer + 1])
        a, b = tokens[in_a], tokens[in_b]
        in_title_a = slice(title_offsets[shorter], title_offsets[shorter + 1])
        title_a, title_b = titles[in_title_a], titles[title_offsets[longer] : title_offsets[longer + 1]]
        if facts.size_shorter < WALL:
            title_a, title_b = _unlabelled(title_a, title_b, title_breaks[in_title_a])
        runs = _runs(partners[partner_offsets[pair] : partner_offsets[pair + 1]])
        passages = _coverage(facts, runs, weights[in_a], weights[in_b], roles[in_a])
        if facts.shared_shorter >= least_coverage * facts.size_shorter:
            _surroundings(facts, passages, weights[in_a], weights[in_b])
            _figures(facts, runs, a, b)
            _swaps(facts, runs, a, b, _terms(facts, a, b, roles[in_a], title_a, title_b))


@subroutine
def _unlabelled(a: Array, b: Array, breaks_a: Array) -> tuple[Array, Array]:
    """Two titles without a short label that opens or ends both, such as "Video:" or the site's name."""
    room, same_start, same_end = min(len(a), len(b)), 0, 0
    while same_start < room and a[same_start] == b[same_start]:
        same_start += 1
    while same_end < room and a[-1 - same_end] == b[-1 - same_end]:
        same_end += 1
    start = end = 0
    if same_start < room:
        for size in range(1, min(same_end, LABEL, room - 3) + 1):
            end = size if breaks_a[-size] else end
        for size in range(1, min(same_start, LABEL, (room - end) // 3) + 1):
            start = size if breaks_a[size] else start
    return a[start : len(a) - end], b[start : len(b) - end]


@subroutine
def _runs(partners: Array) -> Array:
    """The unbroken matches, as rows of a start in each text and a length."""
    runs, count, at = np.empty((len(partners), 3), np.int64), 0, 0
    while at < len(partners):
        start = at
        at += 1
        if partners[np.uint64(start)] >= 0:
            while at < len(partners) and partners[np.uint64(at)] == partners[np.uint64(at - 1)] + 1:
                at += 1
            runs[count, 0], runs[count, 1], runs[count, 2] = start, partners[start], at - start
            count += 1
    return runs[:count]


@subroutine
def _coverage(facts: np.record, runs: Array, weights_a: Array, weights_b: Array, roles_a: Array) -> Extent:
    """Returns the extent of the shared passages."""
    unclaimed_b = weights_b.copy()
    first_a, first_b, last_a, last_b = len(weights_a), len(weights_b), 0, 0
    shared_a, shared_b, furniture = 0.0, 0.0, 0
    for start_a, start_b, length in runs:
        weight = 0.0
        for step in range(length):
            at_a, at_b = np.uint64(start_a + step), np.uint64(start_b + step)
            weight += weights_a[at_a]
            furniture += roles_a[at_a] & FURNITURE
            shared_b += unclaimed_b[at_b]
            unclaimed_b[at_b] = 0
        shared_a += weight
        facts.shared_tokens += length
        facts.longest_passage = max(facts.longest_passage, length)
        if weight >= PASSAGE:
            first_a, last_a = min(first_a, start_a), start_a + length
            first_b, last_b = min(first_b, start_b), max(last_b, start_b + length)
    facts.shared_shorter, facts.shared_longer, facts.shared_furniture = shared_a, shared_b, furniture
    return first_a, last_a, first_b, last_b


@subroutine
def _surroundings(facts: np.record, passages: Extent, weights_a: Array, weights_b: Array) -> None:
    first_a, last_a, first_b, last_b = passages
    facts.lead_shorter, facts.lead_longer = weights_a[:first_a].sum(), weights_b[:first_b].sum()
    facts.tail_shorter, facts.tail_longer = weights_a[last_a:].sum(), weights_b[last_b:].sum()
    facts.skipped = max(weights_a[first_a:last_a].sum() - facts.shared_shorter, 0)


@subroutine
def _terms(facts: np.record, a: Array, b: Array, roles_a: Array, title_a: Array, title_b: Array) -> Array:
    """Counts terms, and returns a table, by term hash, of the flags that say where each was seen."""
    size = 1 << 12
    while size < 24 * (len(a) + len(b)):
        size *= 2
    seen = np.zeros(size, np.uint8)
    for text, flag in ((b, IN_B), (title_a, IN_TITLE_A), (title_b, IN_TITLE_B)):
        for term in _all_terms(text, size):
            seen[term] |= flag
    terms = shared = 0
    for at, term in enumerate(_all_terms(a, size)):
        is_new = (seen[term] & IN_A == 0) & (roles_a[np.uint64(at)] & FURNITURE == 0)
        terms += is_new
        shared += is_new & (seen[term] & IN_B != 0)
        seen[term] |= IN_A
    facts.terms, facts.terms_shared = terms, shared
    for title in (title_a, title_b):
        for at in range(_term_count(title)):
            where = seen[_term(title, at, size)]
            seen[_term(title, at, size)] |= COUNTED
            facts.title_openings_missing += at == 0 and not (
                where & (IN_A | IN_TITLE_A) and where & (IN_B | IN_TITLE_B)
            )
            if where & COUNTED:
                continue
            is_wordy = max(title[at], title[min(at + 1, len(title) - 1)] * (title[at] < WORD)) < FIGURE
            facts.title_names_missing += is_wordy and where in (IN_A | IN_TITLE_A, IN_B | IN_TITLE_B)
            if where & IN_TITLE_A:
                facts.title_shorter += 1
                facts.title_shared += where & IN_TITLE_B != 0
                facts.title_shorter_found += where & IN_B != 0
                facts.title_shorter_met += where & (IN_B | IN_TITLE_B) != 0
            if where & IN_TITLE_B:
                facts.title_longer += 1
                facts.title_longer_found += where & IN_A != 0
                facts.title_longer_met += where & (IN_A | IN_TITLE_A) != 0
    return seen


@subroutine
def _all_terms(text: Array, size: int) -> Array:
    """`_term` at every place, in a loop that hashes eight at once."""
    terms, following = np.empty(_term_count(text), np.uint32), text[1:]
    for at in range(len(following)):
        terms[at] = _term_hash(text[at], following[at], size)
    if len(terms) > len(following):
        terms[-1] = _term(text, len(following), size)
    return terms


@inline
def _term_count(text: Array) -> int:
    return len(text) - int(len(text) > 0 and text[-1] < WORD)


@inline
def _term(text: Array, at: int, size: int) -> np.uint64:
    return _term_hash(text[np.uint64(at)], text[np.uint64(min(at + 1, len(text) - 1))], size)


@inline
def _term_hash(token: int, following: int, size: int) -> np.uint64:
    value = np.uint64(token) << np.uint64(32) | np.uint64(following) * np.uint64(token < WORD)
    return (value ^ value >> np.uint64(23)) * MULTIPLIER >> np.uint64(36) & np.uint64(size - 1)


@subroutine
def _figures(facts: np.record, runs: Array, a: Array, b: Array) -> None:
    last_conflicts = np.zeros(16, np.int64)
    for start_a, start_b, length in runs:
        if length < PASSAGE:
            continue
        for step in range(length):
            at_a, at_b = start_a + step, start_b + step
            if a[np.uint64(at_a)] < FIGURE:
                continue
            if a[at_a] == b[at_b]:
                facts.figures_agreeing += 1
                continue
            conflict = signed(a[at_a]) * 31 + b[at_b]
            before, after = a[max(at_a - 1, 0)], a[min(at_a + 1, len(a) - 1)]
            is_date = max(before, a[at_a]) >= CALENDAR or before in WEEKS or after in TIME_UNITS
            # A figure at the edge of a short match, or one that the other text has elsewhere, lined up by chance.
            by_chance = (length < 8 and step in (0, length - 1)) or (
                facts.figures_agreeing + facts.figures_differing < 200 and _has(b, a, at_a) and _has(a, b, at_b)
            )
            if by_chance or (is_date and DATELINE in a[at_a + 1 : at_a + 5]):
                continue
            if is_date:
                facts.dates_differing += 1
            elif conflict not in last_conflicts:
                last_conflicts[int(facts.figures_differing) % len(last_conflicts)] = conflict
                facts.figures_differing += 1


@inline
def _has(text: Array, other: Array, at: int) -> bool:
    """Whether `text` has the token of `other` at `at` between the same neighbours."""
    if not 0 < at < len(other) - 1:
        return False
    seconds, thirds, found = text[1:], text[2:], False
    for place in range(len(thirds)):  # With no way out, the loop looks at eight places at once.
        found |= (text[place] == other[at - 1]) & (seconds[place] == other[at]) & (thirds[place] == other[at + 1])
    return found


@subroutine
def _swaps(facts: np.record, runs: Array, a: Array, b: Array, seen: Array) -> None:
    """Looks at the short gaps between matches, where one text says one thing and the other another."""
    swaps, places, count = np.empty(min(len(runs), 256), np.int64), np.empty(min(len(runs), 256), np.int64), 0
    end_a = end_b = last_length = 0
    for start_a, start_b, length in runs:
        if length < 2 and a[start_a] < WORD:
            continue
        if (
            0 < start_a - end_a <= SWAP
            and 0 < start_b - end_b <= SWAP
            and max(length, last_length) >= PASSAGE
            and count < len(swaps)
        ):
            own_a, titled_a = _own_term(a, end_a, start_a, seen, IN_B | IN_TITLE_B, IN_TITLE_A)
            own_b, titled_b = _own_term(b, end_b, start_b, seen, IN_A | IN_TITLE_A, IN_TITLE_B)
            facts.names_differing += titled_a and titled_b
            if own_a and own_b:
                swaps[count], places[count] = signed(a[start_a - 1]) * 31 + b[start_b - 1], min(end_a, end_b)
                earlier = np.argmax(swaps[: count + 1] == swaps[count])
                if earlier < count:
                    facts.swaps_repeated += 1
                    if places[earlier] < OPENING:
                        facts.subject_swapped = 1
                count += 1
        end_a, end_b, last_length = start_a + length, start_b + length, length


@inline
def _own_term(text: Array, start: int, end: int, seen: Array, other: int, title: int) -> tuple[bool, bool]:
    """Whether a term that touches the gap is missing from the other article, and whether one such is in this title."""
    own = titled = False
    for at in range(max(start - 1, 0), min(end, _term_count(text))):
        where = seen[_term(text, at, len(seen))]
        if where & other == 0 and text[at] < FIGURE:
            own, titled = True, titled or where & title != 0
    return own, titled
