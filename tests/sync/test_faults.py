"""Crashes, outages, lost locks and rivals."""

import signal
import subprocess
import sys
import threading
from itertools import count

import pytest

from pipeline.db.server.connection import Connection
from pipeline.db.source.sources import RESULT_TABLES
from pipeline.db.store.lock import lock_name, take_turn
from pipeline.db.store.schema import Tables
from pipeline.model import DatabaseError, DedupError
from pipeline.settings import Settings
from pipeline.sync.passes import Passes
from tests.crawl import story, wait_until

A, B = story("a"), story("b")
WRITES = ("INSERT", "UPDATE", "DELETE", "CREATE", "DROP", "RENAME", "COMMIT")


class Died(BaseException):
    pass


def outcomes(crawl):
    return [row[0] for row in crawl.sql("SELECT outcome FROM dedup_runs ORDER BY run_id")]


def die_at_write(patch, number):
    """From that write on, nothing more reaches the server, as after a kill."""
    import pymysql

    writes, query, dead = count(1), pymysql.Connection.query, []

    def maybe_query(connection, sql, *arguments, **options):
        if dead or (sql.lstrip().startswith(WRITES) and next(writes) == number):
            dead.append(connection._force_close())
            raise Died
        return query(connection, sql, *arguments, **options)

    patch.setattr(pymysql.Connection, "query", maybe_query)


@pytest.mark.parametrize("work", ["set-up", "changes", "rebuild", "new key type"])
def test_dying_at_any_write(crawl, monkeypatch, work):
    def arrange():
        for name in RESULT_TABLES:
            crawl.sql(f"DROP {'VIEW' if name == 'groups' else 'TABLE'} IF EXISTS dedup_{name}")
        crawl.sql("DELETE FROM articles")
        crawl.add((1, A), (2, A), (3, A + "完"), (4, B), (5, B), (6, B[:120]))
        if work != "set-up":
            if work == "new key type":
                crawl.sql("ALTER TABLE articles MODIFY id INT")
            crawl.run()
            crawl.sql("ALTER TABLE articles MODIFY id BIGINT")
            crawl.sql("DELETE FROM articles WHERE id = 1")
            crawl.sql("UPDATE articles SET content = %s WHERE id = 4", A)

    arrange()
    expected = crawl.results_from_nothing()
    for number in count(1):
        with monkeypatch.context() as patch:
            die_at_write(patch, number)
            try:
                crawl.run(rebuild=work == "rebuild")
                break
            except Died:
                pass
        if work != "set-up":
            assert not crawl.dangling()
        crawl.run()
        assert crawl.results() == expected, number
        assert "running" not in outcomes(crawl)
        arrange()
    assert number > 10


def test_kill_nine(crawl):
    crawl.add(*((number, story(number % 700, 100)) for number in range(1500)))
    crawl.run()
    expected = crawl.results()
    with Connection(crawl.database) as blocker, blocker.transaction():
        blocker.rows("SELECT * FROM dedup_sizes FOR UPDATE")
        with crawl.start("run", "--rebuild") as process:
            wait_until(lambda: "dedup_sizes" in str(crawl.sql("SHOW FULL PROCESSLIST")))
            process.send_signal(signal.SIGKILL)
        assert crawl.results() == expected
    wait_until(
        lambda: (
            "interrupted"
            in subprocess.run(
                [sys.executable, "-m", "pipeline", "status", "--db", crawl.url], capture_output=True, text=True
            ).stdout
        )
    )
    crawl.run()
    assert crawl.results() == expected
    assert outcomes(crawl) == ["ok", "interrupted"]


def test_a_worker_that_has_lost_the_lock_cannot_write(crawl):
    crawl.add((1, A), (2, A))
    lock = lock_name(Tables(crawl.database.name, "dedup_"))

    def overtake(stage, *_):
        if stage == "Checking pairs":
            crawl.sql("KILL %s", crawl.sql("SELECT IS_USED_LOCK(%s)", lock)[0][0])
            crawl.sql("UPDATE articles SET content = %s WHERE id = 2", B)
            crawl.run()

    with pytest.raises(DatabaseError, match="Lost the connection"):
        Passes(Settings(), crawl.database, overtake).run()
    wait_until(lambda: outcomes(crawl) == ["failed", "ok"])  # The loser may give up before the other has finished.
    assert crawl.links() == []


def test_a_deadlock_fails_one_pass_and_harms_nothing(crawl):
    crawl.add((1, A), (2, A), (3, A))
    crawl.run()
    crawl.sql("DELETE FROM articles WHERE id = 1")
    crawl.sql("CREATE TABLE ballast (id INT)")
    with Connection(crawl.database) as rival:

        def close_the_circle():
            wait_until(
                lambda: any(
                    "DELETE FROM" in str(row) and "dedup_sizes" in str(row)
                    for row in crawl.sql("SHOW FULL PROCESSLIST")
                )
            )
            rival.rows("SELECT * FROM dedup_articles FOR UPDATE")

        with rival.transaction():
            rival.insert("ballast", {"id": range(1000)})  # The lighter party is the victim.
            rival.rows("SELECT * FROM dedup_sizes FOR UPDATE")
            thread = threading.Thread(target=close_the_circle)
            thread.start()
            with pytest.raises(DatabaseError, match="Deadlock"):
                crawl.run()
            thread.join()
    assert crawl.copies() == {2: 1, 3: 1}
    crawl.run()
    assert crawl.copies() == {3: 2}
    assert outcomes(crawl) == ["ok", "failed", "ok"]


def test_a_second_writer_says_that_it_waits(crawl):
    crawl.add((1, A), (2, A))
    with Connection(crawl.database) as first, crawl.start("run") as second:
        with take_turn(first, Tables(crawl.database.name, "dedup_")):
            assert any("Waiting" in line for line in second.stdout)
            assert crawl.sql("SHOW TABLES") == [("articles",)]
        assert second.wait() == 0
    assert crawl.copies() == {2: 1}


def test_writers_that_take_turns_never_use_a_stale_index(crawl):
    batches = crawl.passes(), crawl.passes()
    for number in range(6):
        crawl.add((10 - number, A))
        batches[number % 2].run()
    assert crawl.copies() == dict.fromkeys(range(6, 11), 5)


def test_a_newer_schema_is_refused(sample):
    sample.sql("UPDATE dedup_state SET schema_version = 99")
    for command in (["run"], ["run", "--rebuild"], ["groups"]):
        assert "Upgrade gather-dedup" in sample.refusal(*command)
    assert outcomes(sample) == ["ok"]


def test_a_dropped_result_table_is_made_again(sample):
    expected = sample.results()
    sample.sql("DROP TABLE dedup_links")
    sample.run()
    assert sample.results() == expected


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM dedup_links",
        "DELETE FROM dedup_articles WHERE article_id = 9",
        "UPDATE dedup_articles SET original_id = 1 WHERE article_id = 9",
        "UPDATE dedup_articles SET original_id = 7 WHERE article_id = 2",
        "UPDATE dedup_sizes SET size = 9",
        "DELETE FROM dedup_journal LIMIT 1",
    ],
)
def test_results_that_someone_has_edited_are_mended(sample, damage):
    expected = sample.results()
    sample.sql(damage)
    sample.run()
    assert sample.results() == expected


def test_a_journal_that_has_grown_wasteful_is_started_afresh(crawl, monkeypatch):
    monkeypatch.setattr("pipeline.sync.passes.SPARE_ENTRIES", 6)
    for number in range(12):
        crawl.add((number, A))
        crawl.run()
    assert crawl.sql("SELECT COUNT(*) <= 8 FROM dedup_journal") == [(1,)]
    assert crawl.sql("SELECT version - article_id FROM dedup_articles") == [(1,)] * 12


def test_a_failure_stands_while_the_next_pass_is_only_running(sample):
    sample.sql("UPDATE dedup_state SET failure = 'the disk is full'")
    sample.add((900, A))
    said = []
    Passes(Settings(), sample.database, lambda *_: said.append(sample.cli("status", status=1).out)).run()
    assert "the disk is full" in said[0]


def test_a_failure_is_recorded_until_a_pass_succeeds(sample):
    sample.sql("RENAME TABLE articles TO away")
    with pytest.raises(DedupError):
        sample.run()
    sample.sql("RENAME TABLE away TO articles")
    assert "the last pass failed: There is no table articles" in sample.cli("status", status=1).out
    sample.run()
    assert sample.cli("status").out.split()[:2] == ["health", "ok"]
    assert outcomes(sample) == ["ok", "failed"]
