"""What the pages work out before they are drawn."""

import re
from datetime import date, timedelta
from string import Formatter
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.db.store.figures import Day
from pipeline.db.store.state import State
from pipeline.judge.passages import facing_rows
from pipeline.model import Article, Kind, Status
from pipeline.web import service
from pipeline.web.panes import lay_out
from pipeline.web.rendering import FOLDER, PHRASES
from pipeline.web.review import Estimate
from pipeline.web.timeline import timeline
from tests.crawl import story

PARTS = [*(story(seed, 14) for seed in range(6)), "。", "\n", "“", "”", "58", "7.3%", " the quick brown fox. "]
TEXTS = st.lists(st.sampled_from(PARTS), max_size=25).map(lambda parts: "文" + "".join(parts))


def text_of(side):
    return "".join(piece.text for piece in side)


@settings(deadline=None, max_examples=150)
@given(TEXTS, TEXTS)
def test_rows_hold_all_of_each_text_in_order(a, b):
    sides = zip(*facing_rows(Article(a), Article(b)), strict=True)
    assert ["".join("".join(map(text_of, side)).split()) for side in sides] == ["".join(t.split()) for t in (a, b)]


def test_an_added_sentence_faces_a_blank():
    first, added, last = (story(seed, 29) + "。" for seed in range(3))
    rows = facing_rows(Article(first + last), Article(first + added + last))
    assert [tuple(map(text_of, row)) for row in rows] == [(first, first), ("", added), (last, last)]


def test_what_there_is_no_room_for_is_counted():
    a, b = story(1, 3000), story(2, 3000)
    panes = lay_out(Article(a), Article(b), 1000)
    assert sum(stretch.size for stretch in panes.stretches) == 1000
    assert panes.left_out == len(a) - 1000


def test_figures_in_titles_stand_out_whole():
    titles = lay_out(Article("文", "4月12日空气质量通报"), Article("文", "4月13日空气质量快报"), 100).titles
    assert [piece for piece in titles.b if piece.look != "shared"] == [("13", "figure"), ("快", "own")]


@pytest.mark.parametrize(
    ("days", "unit", "periods"), [(1, "day", 1), (90, "day", 90), (366, "month", 12), (7305, "year", 20)]
)
def test_the_axis_is_as_fine_as_fits_and_counts_what_it_leaves_off(days, unit, periods):
    counted = [Day(date(2000, 1, 1) + timedelta(day), 2000, 10) for day in range(days)]
    drawn = timeline([*counted, Day(None, 7, 0), Day(date(1970, 3, 1), 2, 0), Day(date(9999, 1, 1), 1, 0)])
    assert (drawn.unit, len(drawn.periods), *drawn[2:]) == (unit, periods, 7, 2, 1)
    assert sum(period.articles for period in drawn.periods) == 2000 * days
    assert 1 <= len(drawn.ticks) <= 8


@pytest.mark.parametrize(("ruled", "wrong", "interval"), [(263, 81, (0.2553, 0.3662)), (20, 0, (0, 0.1611))])
def test_wilsons_interval(ruled, wrong, interval):
    assert Estimate(ruled, wrong).interval == pytest.approx(interval, abs=1e-4)


def test_a_scan_is_repeated_only_after_a_pass_and_a_slow_one_only_after_a_rest(monkeypatch):
    def scan(_reader):
        clock.now += seconds
        return clock.now

    def ask(entry):
        return memory.remembered(scan, SimpleNamespace(require_results=lambda: State(2, {}, last_entry=entry)))

    memory, clock, seconds = service.Service(None), SimpleNamespace(now=0, monotonic=lambda: clock.now), 0.01
    monkeypatch.setattr(service, "time", clock)
    assert ask(1) == ask(1) != ask(2)
    seconds = 1
    assert (slow := ask(3)) == ask(4)
    clock.now += service.REST
    assert ask(4) != slow


def test_every_phrase_is_in_both_languages_with_the_same_values():
    for name, (english, chinese) in PHRASES.items():
        fields = [{field for _, field, _, _ in Formatter().parse(text) if field} for text in (english, chinese)]
        assert fields[0] == fields[1], name
    templates = "".join(path.read_text("utf-8") for path in (FOLDER / "templates").iterdir())
    needed = {*re.findall(r"""say\(["'](\w+)["'][,)]""", templates), *(f"kind_{kind}" for kind in Kind)}
    assert needed | {f"status_{status}" for status in Status if status is not Status.OK} <= PHRASES.keys()
