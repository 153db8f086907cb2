"""When and where the two were published. A missing time, site or address is no evidence either way."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy import log1p, minimum

from pipeline.judge.pairs import Pairs, remembered
from pipeline.judge.reasons import Reason, doubts, rule, wording
from pipeline.kernels.arrays import Array, distinct
from pipeline.model import BRIEF, LINE, SHORT

MINUTES = 0.2  # In hours, like the rest. Within this, feeds are still passing on one flash.
HOURS, HALF_A_DAY, DAY, MONTH = 6, 12, 24, 720
# An article's own address has a number or a slug. A home page or a live feed has one address for all that it shows.
OF_AN_ARTICLE = re.compile(r"[^/?#]*+(?:\D*+\d|[^-]*+-[^-]++-)")

MINUTES_APART = wording(
    "minutes_apart", "they were published {minutes:.0f} min apart", "发布时间相隔 {minutes:.0f} 分钟"
)
HOURS_APART = wording("hours_apart", "they were published {hours:.0f} hours apart", "发布时间相隔 {hours:.0f} 小时")
DAYS_APART = wording("days_apart", "they were published {days:,.0f} days apart", "发布时间相隔 {days:.0f} 天")
SAME_ADDRESS = wording("same_address", "they have the same URL", "网址相同")
SAME_SITE = wording("same_site", "one site published both", "两篇出自同一网站")


@remembered
def same_address(pairs: Pairs) -> Array:
    same, articles = pairs.texts.sites[pairs.shorter] == pairs.texts.sites[pairs.longer], pairs.texts.articles
    addresses, rows = np.empty(len(articles), object), distinct(pairs.shorter[same], pairs.longer[same])
    addresses[rows] = [articles[row].address for row in rows.tolist()]
    same[same] = addresses[pairs.shorter[same]] == addresses[pairs.longer[same]]
    same[same] = [bool(OF_AN_ARTICLE.match(address)) for address in addresses[pairs.shorter[same]]]
    return np.asarray(same)


def sent_again(pairs: Pairs) -> Any:
    """Whether one site published both, at two addresses."""
    return (pairs.texts.sites[pairs.shorter] == pairs.texts.sites[pairs.longer]) & ~same_address(pairs)


@remembered
def hours_apart(pairs: Pairs) -> Array:
    """NaN if it is not known. An article that is found again at its address is no later than it was."""
    return np.where(same_address(pairs), 0, _hours_between(pairs))


@remembered
def at_once(pairs: Pairs) -> Any:
    return _are_timed(pairs) & (hours_apart(pairs) < MINUTES)


@remembered
def passed_on(pairs: Pairs) -> Any:
    """Whether two sites sent them at once, or one page was read twice. Changes of wording then mean little."""
    two_sites = abs(pairs.texts.sites[pairs.shorter] - pairs.texts.sites[pairs.longer]) > 0
    return (two_sites & at_once(pairs)) | same_address(pairs)


@rule(
    "a short item that comes again on another day tells of another occasion",
    "简讯隔日再次出现，说的是另一次的事",
)
def recurring(pairs: Pairs) -> Any:
    is_line, is_brief, is_resent = pairs.size < LINE, pairs.size < BRIEF, sent_again(pairs) & (pairs.size < SHORT)
    longest_wait = np.select([is_line, is_brief, is_resent], [HALF_A_DAY, 2 * DAY, 3 * DAY], np.inf)
    hours = hours_apart(pairs)
    return (hours > longest_wait) & (pairs.alike_in_size | (is_line & (hours > 2 * DAY)))


@rule("one site sent both, and they have only a title to go by", "同一网站分别发布，且只有标题可供比对")
def title_alone(pairs: Pairs) -> Any:
    """What they tell is in a picture, a video or an attachment."""
    found, articles = sent_again(pairs) & (pairs.size_of_longer < SHORT), pairs.texts.articles
    for at in np.flatnonzero(found):
        a, b = articles[pairs.shorter[at]], articles[pairs.longer[at]]
        are_bare = a.content == a.title and b.content == b.title
        found[at] = are_bare and (a.url != b.url or hours_apart(pairs)[at] > MINUTES)
    return found


@doubts("they were published separately, and the text has changed", "两篇先后发布，内容也有变化")
def published_apart(pairs: Pairs) -> dict[str, Array]:
    hours = np.nan_to_num(hours_apart(pairs))
    return {
        "later": np.where(_are_timed(pairs), minimum(log1p(10 * hours) / log1p(10 * HOURS), 1), 0.7),
        "days apart": log1p(minimum(hours, MONTH) / DAY),
        "undated": np.isnan(hours_apart(pairs)),
        "one site": sent_again(pairs),
        "not passed on": ~passed_on(pairs),
    }


def remarks(pair: Pairs) -> Iterator[Reason]:
    hours = _hours_between(pair)[0]
    if hours >= 2 * DAY:
        yield DAYS_APART(days=hours / DAY)
    elif hours >= 2:
        yield HOURS_APART(hours=hours)
    elif hours >= 0 and _are_timed(pair)[0]:
        yield MINUTES_APART(minutes=60 * hours)
    if same_address(pair)[0]:
        yield SAME_ADDRESS()
    elif sent_again(pair)[0]:
        yield SAME_SITE()


def _hours_between(pairs: Pairs) -> Any:
    """A date with no time of day stands for any hour of its day, so only whole days are counted from it."""
    days, are_timed = pairs.texts.days, pairs.texts.are_timed
    first, second = days[pairs.shorter], days[pairs.longer]
    exactly = are_timed[pairs.shorter] & are_timed[pairs.longer]
    return DAY * abs(np.where(exactly, first - second, np.floor(first) - np.floor(second)))


def _are_timed(pairs: Pairs) -> Any:
    return (pairs.texts.are_timed[pairs.shorter] & pairs.texts.are_timed[pairs.longer]) | same_address(pairs)
