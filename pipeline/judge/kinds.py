"""What two articles that tell the same news are to each other, and so whether one hides behind the other."""

import re
from typing import Any

import numpy as np

from pipeline.judge import titles
from pipeline.judge.overlap import bare_headline, overlap, same_text
from pipeline.judge.pairs import Pairs, remembered
from pipeline.judge.reasons import wording
from pipeline.judge.timing import DAY, HOURS, at_once, hours_apart
from pipeline.judge.words import spun
from pipeline.kernels.arrays import Array
from pipeline.model import LINE, SHORT, Kind

SIMILAR_LENGTH = 0.7  # A text that fills less of the other than this is only a part of it.
LEAST_TO_HIDE = 0.6  # With less of it shared, the longer has too much of its own to hide behind the other.
SAME_HEADLINE = 0.7
DIGEST = re.compile(r"[早午晚晨]报|要闻|简讯|汇总|速览|\b(?:briefing|round-?up|digest)\b", re.I)

LINKS = {
    Kind.EXACT: wording(
        "exact",
        "These are the same article: the text is identical, layout aside.",
        "两篇是同一篇文章：除排版外，正文完全一致。",
    ),
    Kind.NEAR: wording(
        "near",
        "These are the same report: one is a repost of the other, with some changes.",
        "两篇是同一报道：一篇转载自另一篇，文字有所改动。",
    ),
    Kind.TRUNCATED: wording(
        "truncated",
        "These are the same report: the shorter is only the opening or a summary of the longer.",
        "两篇是同一报道：较短的一篇只是全文的开头或摘要。",
    ),
    Kind.EXCERPT: wording(
        "excerpt",
        "The shorter is a part of the longer, which has much more of its own, so both are shown.",
        "较短的一篇是另一篇的一部分，而后者还有不少其他内容，因此两篇都保留。",
    ),
}


@remembered
def kinds_of_link(pairs: Pairs) -> Array:
    """The number of each pair's kind, given that it is linked."""
    facts, one_headline = overlap(pairs), _one_headline(pairs)
    similar_length = facts.coverage_of_longer > SIMILAR_LENGTH * facts.coverage
    is_shorter = pairs.size < pairs.size_of_longer
    is_repost = similar_length & (facts.coverage_of_longer > LEAST_TO_HIDE) & ~_leads_with_other_news(pairs)
    is_repost &= ~_is_digest(pairs)
    conditions = {
        Kind.EXACT: same_text(pairs),
        Kind.TRUNCATED: one_headline & is_shorter & ~similar_length,
        Kind.NEAR: one_headline | is_repost | spun(pairs),
        Kind.EXCERPT: is_shorter,
    }
    return np.select(list(conditions.values()), [kind.number for kind in conditions], Kind.DIFFERENT.number)


def _one_headline(pairs: Pairs) -> Any:
    """Whether the longer is about what the shorter says, as a digest is not."""
    opens_it, has_title = overlap(pairs).lead_of_longer < 0.6 * LINE, titles.has_title(pairs)[1]
    # A recurring title, such as a column's, is no headline of the text under it.
    same_title = (titles.likeness(pairs) > SAME_HEADLINE) & (opens_it | (titles.at_home(pairs) > 0.25))
    says_the_title = (titles.met(pairs)[1] > np.where(at_once(pairs), 0.3, 0.5)) & (pairs.size_of_longer < 2 * SHORT)
    says_the_title &= opens_it | ((titles.likeness(pairs) > 0.3) & (hours_apart(pairs) < HOURS))
    one_flash = np.where(has_title, says_the_title, opens_it & (pairs.size_of_longer < 2 * LINE))
    return same_title | bare_headline(pairs) | (one_flash & (hours_apart(pairs) < DAY))


def _is_digest(pairs: Pairs) -> Any:
    """Whether only the longer is titled as one, and it goes on after the shorter ends."""
    is_named = titles.match(pairs, DIGEST, overlap(pairs).tail_of_longer - overlap(pairs).tail > LINE / 3)
    return is_named[1] & ~is_named[0]


def _leads_with_other_news(pairs: Pairs) -> Any:
    """Whether the longer only quotes the shorter, as the background to its own headline."""
    has_own_lead = overlap(pairs).lead_of_longer > np.maximum(LINE / 2, 0.2 * pairs.size_of_longer)
    return has_own_lead & titles.has_title(pairs)[1] & (titles.met(pairs)[1] < 0.35)
