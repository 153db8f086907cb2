import random
from datetime import datetime
from itertools import combinations

import numpy as np
import pytest

from pipeline import compare
from pipeline.group.catalog import published_of
from pipeline.group.index import are_candidates
from pipeline.group.segment import DamagedError, Segment
from pipeline.model import Article
from pipeline.settings import Recipe
from pipeline.text.dates import DAY
from pipeline.text.extract import extract
from pipeline.text.fingerprint import fingerprint
from tests.crawl import story
from tests.group.table import Table


def test_the_index_finds_what_trying_every_pair_finds():
    chance = random.Random(1)
    articles = [
        Article("".join(story(part, 10 + part) for part in chance.sample(range(60), chance.randint(1, 5))))
        for _ in range(90)
    ]
    table = Table()
    table.add(dict(enumerate(articles)))
    found = table.search(np.arange(len(articles)), 30)
    expected = {
        (a, b)
        for a, b in combinations(range(len(articles)), 2)
        if are_candidates(fingerprint([articles[a], articles[b]], Recipe()), np.zeros(2, int))
    }
    assert len(expected) > 200
    assert {tuple(sorted(pair)) for pair in zip(found.asking.tolist(), found.found.tolist(), strict=True)} == expected


@pytest.mark.parametrize(("days", "figure", "expected"), [(1, 31, True), (9, 30, True), (9, 31, False)])
def test_a_short_wording_that_recurs_days_later_with_another_figure_is_no_candidate(days, figure, expected):
    articles = [
        Article(f"{story(1, 40)}{number}{story(2, 40)}{story(number + days * late, 9)}")
        for late, number in enumerate((30, figure))
    ]
    assert are_candidates(fingerprint(articles, Recipe()), np.array([0, days * DAY])) == expected


@pytest.mark.parametrize(
    ("size", "more", "days", "urls", "expected"),
    [
        (40, 0, 9, ("", ""), False),
        (40, 200, 9, ("http://a/1", "http://a/2"), False),
        (70, 0, 9, ("", ""), False),
        (40, 0, 0, ("", ""), True),
        (40, 0, 9, ("http://a/1", "https://a/1/"), True),
        (70, 200, 9, ("", ""), True),
        (90, 0, 9, ("", ""), True),
        (200, 0, 9, ("http://a/1", "http://a/2"), False),
        (200, 0, 9, ("http://a/1", "http://b/2"), True),
        (200, 0, 3, ("http://a/1", "http://a/2"), True),
        (300, 0, 9, ("http://a/1", "http://a/2"), True),
    ],
)
def test_a_brief_item_days_later_is_passed_over_only_if_the_verdict_would_keep_it_apart(
    size, more, days, urls, expected
):
    articles = [
        Article(story(1, size) + story(2, more * late), story(1, 12), datetime(2024, 5, 1 + days * late, 9), url)
        for late, url in enumerate(urls)
    ]
    assert are_candidates(fingerprint([*map(extract, articles)], Recipe()), published_of(articles)) == expected
    assert expected or compare(*articles).kind == "different"


def test_a_segment_gives_the_entries_of_any_keys_and_knows_when_it_is_damaged():
    chance = np.random.default_rng(1)
    keys = chance.choice(chance.integers(0, 2**32, 9000, np.uint64), 30_000)
    entries = np.sort(keys << np.uint64(32) | np.arange(len(keys), dtype=np.uint64))
    segment, wanted = Segment.of(entries, 7), np.unique([*keys[:500], 0, 2**32 - 1]).astype(np.uint32)
    assert segment.holding(wanted).tolist() == entries[np.isin(entries >> np.uint64(32), wanted)].tolist()
    assert np.concatenate([segment.window(number) for number in range(256)]).tolist() == entries.tolist()
    for damaged in (
        segment._replace(entries=entries ^ np.uint64(1) << np.uint64(9) | np.uint64(1)),
        segment._replace(directory=np.zeros_like(segment.directory)),
        segment._replace(seed=8),
    ):
        with pytest.raises(DamagedError):
            damaged.holding(wanted)
        with pytest.raises(DamagedError):
            damaged.window(3)
