"""The floor under the verdict's accuracy. The weights are not fitted on any of these pairs."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from pipeline.judge.verdict import judge_pairs
from pipeline.model import KINDS
from pipeline.settings import Recipe
from pipeline.text.extract import extract
from tests import stories
from tests.judge import crawled


def verdicts(articles, pairs):
    return judge_pairs([extract(article) for article in articles], *np.array(pairs).T, Recipe())


def joined(articles, pairs):
    return np.array([kind.joins for kind in KINDS])[verdicts(articles, pairs)["kind"]]


def errors(cases, should_join):
    articles = [article for _, *both in cases for article in both]
    found = joined(articles, np.arange(len(articles)).reshape(-1, 2))
    return Counter(sort for (sort, *_), joins in zip(cases, found, strict=True) if joins != should_join)


def test_no_different_report_is_hidden():
    cases = list(crawled.look_alikes())
    assert len(cases) > 200
    assert not errors(cases, should_join=False)


def test_few_copies_are_shown_twice():
    cases = list(crawled.copies())
    assert len(cases) > 100
    assert errors(cases, should_join=True).total() <= 0.02 * len(cases)


@pytest.mark.parametrize("title", ["{}拟购买理财产品", "关于购买理财产品的公告", ""])
def test_2000_notices_in_one_wording(title):
    notices = sorted(crawled.notices(2000, title), key=lambda notice: notice.content)  # The closest names together.
    assert not joined(notices, [(at, at + step) for step in (1, 2, 10, 140) for at in range(2000 - step)]).any()
    reposts = [crawled.with_credit(notice) for notice in notices[:60]]
    assert joined(notices[:60] + reposts, [(at, at + 60) for at in range(60)]).all()


@pytest.mark.parametrize("titled", [True, False])
def test_80_short_stories_in_one_frame(titled):
    places = [*crawled.PLACES, "南岸", "西坡", "北门"]
    briefs = [(place + title, f"{place}消息，{brief}") for place in places for title, brief in stories.BRIEFS.items()]
    pages = [crawled.framed(title * titled, brief) for title, brief in briefs]
    different = [(a, b) for a, b in combinations(range(80), 2) if (a - b) % len(stories.BRIEFS)]
    assert not joined(pages, different).any()


def test_the_order_of_a_pair_only_says_which_is_the_part():
    articles = [article for _, *both in (*crawled.copies(), *crawled.look_alikes()) for article in both]
    pairs = np.arange(len(articles)).reshape(-1, 2)
    forward, backward = verdicts(articles, pairs), verdicts(articles, pairs[:, ::-1])
    assert all((forward[name] == backward[name]).all() for name in ("kind", "score", "coverage"))
    has_part = np.isin(np.array(KINDS)[forward["kind"]], ["excerpt", "truncated"])
    assert has_part.any() and ((forward["second_is_part"] != backward["second_is_part"]) == has_part).all()
