"""Whatever happens to a table, and in whatever order, the results are those of one pass from nothing."""

from contextlib import suppress
from datetime import datetime

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from pipeline.db.source.ranges import Range
from pipeline.model import DedupError, Ruling
from pipeline.sync.daemon import Watch
from tests.crawl import story

PARAGRAPHS = [story(number, 50) for number in range(20)]

ids = st.integers(1, 14)
# Windows on one long text: they make copies, chains of edits and excerpts of one another.
bodies = st.builds(
    lambda start, size: "".join(PARAGRAPHS[start : start + size]), st.integers(0, 8), st.sampled_from([8, 8, 9, 3, 0])
)
dates = st.none() | st.integers(0, 3).map(lambda hour: datetime(2024, 5, 1, hour))


def test_any_history(crawl, monkeypatch):
    monkeypatch.setattr("pipeline.db.source.ranges.RANGE_ROWS", 4)
    crawl.run()
    crawl.run(prefix="fresh_")

    class History(RuleBasedStateMachine):
        @initialize(rows=st.lists(st.tuples(bodies, dates), min_size=6, max_size=10))
        def begin(self, rows):
            crawl.sql("DELETE FROM articles")
            crawl.sql("DELETE FROM dedup_marks")
            crawl.run()
            crawl.add(*((key, body, None, date) for key, (body, date) in enumerate(rows, 3)))
            self.batch = crawl.batch()
            self.watch = Watch(self.batch)

        @rule(key=ids, body=bodies, date=dates)
        def write(self, key, body, date):
            crawl.sql("REPLACE INTO articles (id, content, published_at) VALUES (%s, %s, %s)", key, body, date)

        @rule(key=ids)
        def delete(self, key):
            crawl.sql("DELETE FROM articles WHERE id = %s", key)

        @rule(a=ids, b=ids, ruling=st.sampled_from(["same", "different", "different", "clear"]))
        def mark(self, a, b, ruling):
            with suppress(DedupError):
                self.batch.run(ruling=Ruling(a, b, ruling))

        @rule(low=ids, size=ids)
        def look_at_part(self, low, size):
            self.batch.run(lambda *_: [Range(low, low + size)])
            assert not crawl.dangling()

        @rule()
        def die_before_settling(self):
            with monkeypatch.context() as patch, suppress(ZeroDivisionError):
                patch.setattr("pipeline.db.store.results.Results.settle", lambda *_: 1 / 0)
                self.batch.run()
            assert not crawl.dangling()

        @rule()
        def tick(self):
            self.watch.tick()

        @rule(by_another=st.booleans())
        def run_and_compare(self, by_another):
            (crawl.batch() if by_another else self.batch).run()
            for name in ("articles", "links", "sizes", "marks"):
                crawl.sql(f"DELETE FROM fresh_{name}")
            crawl.sql("INSERT INTO fresh_marks SELECT * FROM dedup_marks")
            crawl.run(prefix="fresh_")
            assert crawl.results() == crawl.results("fresh_")

        def teardown(self):
            if hasattr(self, "batch"):
                self.run_and_compare(by_another=False)

    options = {"deadline": None, "derandomize": True, "database": None, "suppress_health_check": list(HealthCheck)}
    run_state_machine_as_test(
        History, settings=settings(max_examples=40, phases=[Phase.generate], stateful_step_count=25, **options)
    )
