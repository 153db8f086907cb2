"""Whatever happens to the tables, and in whatever order, the results are those of one pass from nothing.

All the while, a reader follows the versions, and must end with just what the table holds.
"""

import threading
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count

import numpy as np
import pymysql
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from pipeline.api import Dedup
from pipeline.db.server.connection import Connection
from pipeline.model import DatabaseError, DedupError
from pipeline.settings import ROOT, Settings
from pipeline.sync.daemon import Watch
from tests.crawl import story

PARAGRAPHS = [story(number, 50) for number in range(20)]
SOURCES = {"table": "news_*", "where": "NOT hidden"}
FOLLOW = (ROOT / "sql/queries/follow_changes.sql").read_text().replace("version > 0", "version > %s")

ids = st.integers(1, 7)
tables = st.sampled_from(["news_a", "news_b"])
# Windows on one long text: they make copies, chains of edits, teasers and excerpts of one another.
bodies = st.builds(
    lambda start, size: "".join(PARAGRAPHS[start : start + size]),
    st.sampled_from([0, 0, 0, 1, 2, 3, 5, 10]),
    st.sampled_from([8, 8, 9, 3, 2, 0]),
)
titles = st.sampled_from([None, PARAGRAPHS[0][:14], PARAGRAPHS[0][:14]])
dates = st.none() | st.integers(1, 4).map(lambda minute: datetime(2024, 5, 1, 9, minute))


class Follower:
    def __init__(self, database):
        self.rows, self._version, self._connection, self._lock = {}, 0, Connection(database), threading.Lock()

    def poll(self):
        with self._lock:
            while changes := self._connection.rows(FOLLOW.replace("LIMIT 1000", "LIMIT 3"), *[self._version] * 2):
                for self._version, is_deleted, source, key, *rest in changes:
                    if is_deleted:
                        self.rows.pop((source, key), None)
                    else:
                        self.rows[source, key] = tuple(rest)

    @contextmanager
    def running(self):
        done = threading.Event()

        def keep_polling():
            while not done.wait(0.005):
                self.poll()

        thread = threading.Thread(target=keep_polling)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()


def test_any_history(bare, monkeypatch):
    monkeypatch.setattr("pipeline.sync.scan.RANGE_ROWS", 3)
    monkeypatch.setattr("pipeline.sync.daemon.RECENT_ROWS", 2)
    monkeypatch.setattr("pipeline.sync.daemon.FEWEST_RECENT", 1)
    monkeypatch.setattr("pipeline.sync.daemon.SWEEP_ROWS_PER_SECOND", 0)
    for name in ("news_a", "news_b"):
        columns = "id INT PRIMARY KEY, title TEXT, content TEXT, published_at DATETIME, hidden BOOL DEFAULT 0"
        bare.sql(f"CREATE TABLE {name} ({columns}) CHARSET utf8mb4")
    bare.run(**SOURCES)
    follower, methods = Follower(bare.database), count()

    class History(RuleBasedStateMachine):
        @initialize(rows=st.lists(st.tuples(tables, ids, bodies, titles, dates), min_size=8, max_size=14))
        def begin(self, rows):
            for name in ("news_a", "news_b", "dedup_rulings"):
                bare.sql(f"DELETE FROM {name}")
            bare.run(rebuild=True, **SOURCES)
            for row in rows:
                self.write(*row)
            self.passes = bare.passes(**SOURCES)
            self.watch = Watch(self.passes)

        @rule(table=tables, key=ids, body=bodies, title=titles, date=dates)
        def write(self, table, key, body, title, date):
            bare.sql(f"REPLACE INTO {table} VALUES %s", (key, title, body, date, 0))

        @rule(table=tables, key=ids)
        def delete(self, table, key):
            bare.sql(f"DELETE FROM {table} WHERE id = %s", key)

        @rule(table=tables, key=ids)
        def hide_or_show(self, table, key):
            bare.sql(f"UPDATE {table} SET hidden = NOT hidden WHERE id = %s", key)

        @rule(
            a=st.tuples(tables, ids),
            b=st.tuples(tables, ids),
            word=st.sampled_from(["same", "different", "different", "clear"]),
        )
        def mark_two(self, a, b, word):
            self._mark(word, a, b)

        @rule(a=st.tuples(tables, ids), word=st.sampled_from(["junk", "clear"]))
        def mark_one(self, a, word):
            self._mark(word, a)

        @rule(low=ids, size=ids)
        def look_at_part(self, low, size):
            self.passes.run(lambda _, __, catalog: abs(np.arange(len(catalog.by_key)) - low) < size)
            assert not bare.dangling()

        @rule(statements=st.integers(5, 60))
        def lose_the_connection(self, statements):
            """As when the watchdog hangs up on a silent one, or the process is killed."""
            sent, query = count(), pymysql.Connection.query

            def maybe_query(connection, *arguments, **options):
                if threading.current_thread() is threading.main_thread() and next(sent) == statements:
                    connection.close()
                    raise pymysql.OperationalError(2013, "Lost connection")
                return query(connection, *arguments, **options)

            with monkeypatch.context() as patch, suppress(DatabaseError):
                patch.setattr(pymysql.Connection, "query", maybe_query)
                self.passes.run()
            assert not bare.dangling()

        @rule()
        def upgrade(self):
            name = f"method {next(methods)}"
            monkeypatch.setattr("pipeline.sync.passes.method", lambda: name)

        @rule()
        def tick(self):
            self.watch.tick()

        @rule(by_another=st.booleans())
        def run_and_compare(self, by_another):
            (bare.passes(**SOURCES) if by_another else self.passes).run()
            results = bare.results()
            assert results == bare.results_from_nothing(**SOURCES)
            follower.poll()
            assert follower.rows == {(row[0], str(row[1])): (row[2], str(row[3]), *row[4:6]) for row in results[0]}

        def teardown(self):
            if hasattr(self, "passes"):
                self.run_and_compare(by_another=False)

        def _mark(self, word, *keys):
            try:
                Dedup(Settings(db=bare.url)).mark(word, *(f"{table}:{key}" for table, key in keys))
            except DedupError as refusal:
                assert not isinstance(refusal, DatabaseError)

    options = {"deadline": None, "derandomize": True, "database": None, "suppress_health_check": list(HealthCheck)}
    with follower.running():
        run_state_machine_as_test(
            History, settings=settings(max_examples=30, phases=[Phase.generate], stateful_step_count=25, **options)
        )
