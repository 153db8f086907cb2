"""What one pass does, and what the next does after a change."""

import random
import subprocess
import sys
from dataclasses import replace
from datetime import datetime, timedelta

import pytest

import pipeline
from pipeline.db.server.connection import Connection
from pipeline.db.store import runs
from pipeline.model import DedupError
from pipeline.settings import Settings
from pipeline.sync.passes import Passes
from tests import stories
from tests.crawl import Crawl, story
from tests.servers import Server

A, B, C = story("a"), story("b"), story("c")


def day(number):
    return datetime(2024, 5, number)


def test_the_original_is_the_earliest_then_the_lowest_id(crawl):
    crawl.add((1, A), (2, A, None, day(9)), (3, A, None, day(2)), (4, A, None, day(2)), (5, B), (6, B))
    crawl.run()
    assert crawl.copies() == {1: 3, 2: 3, 4: 3, 6: 5}
    assert sorted(crawl.sql("SELECT original_id, size FROM dedup_groups")) == [(3, 4), (5, 2)]


def test_a_second_pass_does_only_what_is_new(crawl):
    crawl.add((1, A), (2, A))
    assert crawl.run().articles_read == 2
    assert crawl.run().summary() == ["No article is new, edited or deleted."]
    crawl.add((3, A))
    done = crawl.run()
    assert (done.articles_read, done.pairs_checked, done.links_written) == (1, 1, 1)
    assert crawl.sql("SELECT outcome, articles_read FROM dedup_runs") == [("ok", 2), ("ok", 1)]


@pytest.mark.parametrize(
    ("change", "copies"),
    [
        ("DELETE FROM articles WHERE id = 10", {30: 20}),
        (f"UPDATE articles SET content = '{B}' WHERE id = 10", {30: 20}),
        (f"UPDATE articles SET content = '{B}' WHERE id = 20", {30: 10}),
        ("UPDATE articles SET published_at = '2024-01-01' WHERE id = 30", {10: 30, 20: 30}),
        ("UPDATE articles SET title = IF(id = 10, '山区迎来今冬首场大雪', '港口货运航线再添新船')", {30: 20}),
        (f"INSERT INTO articles (id, content) VALUES (5, '{A}')", {10: 5, 20: 5, 30: 5}),
        ("TRUNCATE articles", {}),
    ],
    ids=["delete", "edit original", "edit copy", "edit date", "edit title", "late commit", "truncate"],
)
def test_a_change_forms_the_group_again(crawl, change, copies):
    crawl.add((10, A), (20, A), (30, A))
    crawl.run()
    crawl.sql(change)
    crawl.run()
    assert crawl.copies() == copies
    assert crawl.results() == crawl.results_from_nothing()


def test_groups_do_not_chain(crawl):
    paragraphs = [story(number, 60) for number in range(20)]
    crawl.add(*((step, "".join(paragraphs[step : step + 10])) for step in range(11)))
    crawl.run()
    copies = crawl.copies()
    assert copies[1] == 0
    assert all(copy - original < 5 for copy, original in copies.items())


def test_a_digest_does_not_merge_its_items(crawl):
    crawl.add((1, A + B + C), (2, A), (3, B), (4, B))
    crawl.run()
    assert crawl.copies() == {4: 3}
    assert crawl.links() == [(2, 1, "excerpt"), (3, 1, "excerpt"), (4, 3, "exact")]


def test_bad_rows_get_a_status_and_no_link(crawl):
    bodies = {None: "empty", "": "empty", " \n": "empty", "<p><img src=a></p>": "no_text", "。！？😀": "no_text"}
    bodies[story(1, 1000) * 201] = "too_large"
    crawl.add(*enumerate([*bodies] * 2))
    assert crawl.run().not_compared == 12
    assert crawl.sql("SELECT status, simhash FROM dedup_articles") == [(status, None) for status in bodies.values()] * 2
    assert crawl.links() == []


def test_a_body_past_the_byte_limit_is_not_even_read(crawl, monkeypatch):
    monkeypatch.setattr("pipeline.db.source.table.MOST_BYTES", 500)
    crawl.add((1, A), (2, A[:100]))
    crawl.run()
    assert crawl.sql("SELECT status FROM dedup_articles") == [("too_large",), ("ok",)]


def test_odd_rows_are_still_compared(crawl):
    image = f'<img src="data:image/png;base64,{"QUJD" * 400_000}">'
    crawl.add(
        (1, A),
        (2, "\0😀".join(A)),
        (3, "<div>" * 20_000 + A),
        (4, image + A),
        (7, f"{A}\n![](data:image/png;base64,{'Q1+' * 500_000})"),
        (5, "加油" * 30_000),
        (6, "加油" * 30_000),
    )
    crawl.run()
    assert crawl.copies() == {2: 1, 3: 1, 4: 1, 6: 5, 7: 1}


def test_a_flood_of_copies_is_one_group_for_linear_work(crawl):
    crawl.add(*((number, A + story(number, 12)) for number in range(1, 1500)), (2000, B + A + C))
    done = crawl.run()
    assert crawl.sql("SELECT original_id, size FROM dedup_groups") == [(1, 1499)]
    assert (done.links_written, done.capped) == (1499, 0)
    assert done.pairs_checked < 3000
    crawl.sql("DELETE FROM articles WHERE id = 1")
    assert crawl.run().pairs_checked < 3000
    assert crawl.results() == crawl.results_from_nothing()


def test_an_earlier_article_takes_members_from_a_large_group(crawl):
    parts = [story(number, 60) for number in range(16)]
    crawl.add((10, "".join(parts[:10])), *((number, "".join(parts[2:12])) for number in range(20, 170)))
    crawl.run()
    crawl.add((1, "".join(parts[4:14])))
    crawl.run()
    assert crawl.results() == crawl.results_from_nothing()


@pytest.mark.parametrize("seed", range(6))
def test_large_groups_of_drifting_copies_do_not_depend_on_arrival(crawl, seed):
    chance, versions = random.Random(seed), [story(seed, 400)]
    for number in range(12):
        text, at = chance.choice(versions[-3:]), chance.randrange(360)
        versions.append(text[:at] + story(f"edit {number}", 50) + text[at + 53 :])
    versions += [versions[0][:140], story("digest", 900) + versions[1]]
    ids = chance.sample(range(400), 400)
    for some in (ids[:380], ids[380:390], ids[390:]):
        crawl.add(*((key, chance.choice(versions)) for key in some))
        crawl.run()
    assert crawl.results() == crawl.results_from_nothing()


def test_a_flood_of_login_walls_is_no_group_and_is_reported(crawl):
    crawl.add(*((number, stories.LOGIN_WALL, story(number, 12)) for number in range(1, 1500)))
    done = crawl.run()
    assert crawl.links() == []
    assert (done.pairs_checked, done.not_compared) == (0, 1499)


def test_results_do_not_depend_on_threads_order_or_memory(crawl, monkeypatch):
    chance = random.Random(1)
    rows = [
        (number, story(chance.randrange(900), 100) + story(number, chance.choice([0, 0, 3, 40])))
        for number in range(2500)
    ]
    chance.shuffle(rows)
    with monkeypatch.context() as patch:
        patch.setattr("pipeline.sync.spool.MEMORY_CHARACTERS", 0)
        passes = crawl.passes(threads=5)
        for start in range(0, len(rows), 500):
            crawl.add(*rows[start : start + 500])
            passes.run()
    assert len(crawl.copies()) > 1000
    assert crawl.results() == crawl.results_from_nothing()


def test_a_repost_is_found_among_a_flood_of_notices_in_one_wording(crawl):
    names = [story(number, 4) for number in range(2000)]
    notices = [
        (stories.notice(name, 1000 + number), f"{name}拟购买理财产品" if number % 3 else "公告")
        for number, name in enumerate(names)
    ]
    reposts = {3000 + place: number for place, number in enumerate(range(100, 2000, 32))}
    credits = ["{}", "{}（来源：清溪晚报）", "转自清溪在线：{}", "据清溪晚报报道，{}", "来源：清溪晚报\n{}"]
    crawl.add(*((number, *notice) for number, notice in enumerate(notices)))
    crawl.add(*((key, credits[key % 5].format(notices[of][0]), notices[of][1]) for key, of in reposts.items()))
    crawl.run()
    assert crawl.copies() == reposts
    with pipeline.Checker(crawl.url) as checker:
        assert [match.article_id for match in checker.check(pipeline.Article(*notices[1501]))] == [1501]


def test_a_flash_that_recurs_for_years_keeps_each_days_copy(crawl):
    days = [datetime(2022, 1, 1, 9) + timedelta(number) for number in range(400)]
    crawl.add(
        *(
            (2 * number + late, "富时A50指数期货涨1%。", "富时A50指数期货涨1%", day + timedelta(minutes=late))
            for number, day in enumerate(days)
            for late in (0, 1)
        )
    )
    crawl.run()
    assert crawl.copies() == {2 * number + 1: 2 * number for number in range(400)}


def test_a_teaser_hides_behind_the_full_text_that_comes_later(crawl):
    crawl.add((1, stories.BRIDGE[0], stories.BRIDGE_TITLE), (2, "", stories.BRIDGE_TITLE))
    crawl.run()
    crawl.add((3, "\n".join(stories.BRIDGE), stories.BRIDGE_TITLE))
    crawl.run()
    assert crawl.links() == [(1, 3, "truncated"), (2, 3, "truncated")]
    assert crawl.copies() == {1: 3, 2: 3}


def test_a_row_appears_only_once_it_is_judged(crawl):
    crawl.add((1, A))
    crawl.run()
    crawl.add((2, A))
    crawl.sql("UPDATE articles SET url = 'moved' WHERE id = 1")
    seen = set()
    Passes(
        Settings(), crawl.database, lambda *_: seen.update(crawl.sql("SELECT article_id, version FROM dedup_articles"))
    ).run()
    assert seen == {(1, 1)}
    assert crawl.sql("SELECT article_id, is_original, version FROM dedup_articles") == [(1, 1, 1), (2, 0, 2)]


def test_a_pass_is_safe_for_statement_based_replication(tmp_path, package):
    with Server(tmp_path, package, ["--log-bin", "--server-id=1", "--binlog-format=STATEMENT"]) as server:
        Connection(server.database).rows("CREATE DATABASE gather")
        crawl = Crawl(replace(server.database, name="gather"), table=None)
        crawl.restore("schema_1.sql")
        crawl.run()
        crawl.sql("DELETE FROM articles WHERE id = 1")
        crawl.cli("mark", 5, 6, "same")
        crawl.run(rebuild=True)
    assert "unsafe" not in (tmp_path / "log").read_text().lower()


def test_changed_settings_need_a_rebuild(crawl):
    crawl.add((1, A), (2, A))
    crawl.run()
    with pytest.raises(DedupError, match=r"keywords was 20 and is now 5.*run --rebuild"):
        crawl.run(keywords=5)
    assert crawl.run(keywords=5, rebuild=True).articles_read == 2
    assert crawl.run(keywords=5).articles_read == 0
    assert crawl.copies() == {2: 1}


def test_a_crawler_in_mid_transaction_neither_waits_nor_is_waited_for(crawl):
    crawl.add((1, A), (3, A))
    with Connection(crawl.database) as crawler, crawler.transaction():
        crawler.rows("INSERT INTO articles (id, content) VALUES (2, %s)", A)
        crawler.rows("UPDATE articles SET url = 'moved' WHERE id = 1")
        crawl.run()
        assert crawl.copies() == {3: 1}
    crawl.run()
    assert crawl.copies() == {2: 1, 3: 1}


def test_the_record_of_passes_is_bounded(crawl, monkeypatch):
    monkeypatch.setattr(runs, "RUNS_KEPT", 3)
    for number in range(5):
        crawl.add((number, A))
        crawl.run()
    assert crawl.sql("SELECT run_id FROM dedup_runs") == [(3,), (4,), (5,)]


@pytest.mark.parametrize("stage", ["Reading articles", "Checking pairs"])
def test_an_edit_that_is_undone_after_the_pass_leaves_no_trace(crawl, monkeypatch, stage):
    monkeypatch.setattr("pipeline.sync.spool.MEMORY_CHARACTERS", 0)
    monkeypatch.setattr("pipeline.sync.spool.DISK_SHARE", 0)
    crawl.add((1, A), (2, A + "完"))

    def edit(reached, rows, _):
        if reached == stage and rows:
            crawl.sql("UPDATE articles SET content = %s WHERE id = 2", B)

    Passes(Settings(), crawl.database, edit).run()
    crawl.sql("UPDATE articles SET content = %s WHERE id = 2", A + "完")
    assert crawl.run().articles_read == 1
    assert crawl.results() == crawl.results_from_nothing()


def test_a_pass_with_nothing_to_do_loads_no_compiler(sample):
    command = [sys.executable, "-X", "importtime", "-m", "pipeline", "run", "--db", sample.url]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert "pymysql" in imported
    assert "numba" not in imported
