"""What a release stored opens whole, and an upgrade needs no command."""

import json
from types import SimpleNamespace

import pytest

import pipeline
from pipeline.db.server.connection import Connection
from tests.crawl import story

RULINGS = [("7", "8", "different", "in force"), ("9", "10", "same", "in force")]


@pytest.fixture
def released(bare):
    bare.restore("schema_1.sql")
    return bare


def rows(crawl, *command):
    return json.loads(crawl.cli(*command, "--format", "json").out)


def assert_readable(crawl, tmp_path):
    assert rows(crawl, "status")["health"] == "ok"
    assert [row["original_id"] for row in rows(crawl, "groups")] == [1, 9]
    assert [(row["article_id"], row["relation"]) for row in rows(crawl, "show", 10)] == [
        (9, "original"),
        (10, "marked same"),
    ]
    assert [(row["a"], row["b"], row["ruling"], row["state"]) for row in rows(crawl, "marks")] == RULINGS
    assert "an operator marked them different" in crawl.cli("explain", 7, 8).out
    crawl.cli("report", tmp_path / "report.html")
    [(body,)] = crawl.sql("SELECT content FROM articles WHERE id = 3")
    with pipeline.Checker(crawl.url) as checker:
        assert {(1, 1), (3, 1)} <= {match[:2] for match in checker.check(body)}


def test_schema_1_is_read_as_it_is_and_the_next_pass_migrates_it(released, tmp_path):
    tables, runs = released.sql("SHOW TABLES"), released.sql("SELECT * FROM dedup_runs")
    assert_readable(released, tmp_path)
    assert released.sql("SHOW TABLES") == tables
    assert released.run().articles_read == 10
    assert_readable(released, tmp_path)
    assert released.sql("SELECT * FROM dedup_runs")[:-1] == runs
    assert released.run().articles_read == 0
    assert released.results() == released.results_from_nothing()


def test_a_ruling_may_be_the_first_thing_after_an_upgrade(released):
    released.cli("mark", 5, 6, "same")
    assert released.copies().items() >= {6: 5, 10: 9}.items()


def test_a_ruling_on_a_row_that_a_new_filter_leaves_out_awaits_its_return(released):
    released.sql("UPDATE articles SET url = 'gone' WHERE id = 8")
    released.run(rebuild=True, where="url IS NULL")
    released.sql("UPDATE articles SET url = NULL")
    released.run(where="url IS NULL")
    assert 8 not in released.copies()


def test_an_open_transaction_delays_the_swap_but_no_other_reader(released, monkeypatch):
    released.sql("CREATE TABLE dedup_old_articles AS SELECT * FROM dedup_articles")
    with Connection(released.database) as idler, Connection(released.database, patience=5) as reader:
        idler.rows("START TRANSACTION")
        idler.rows("SELECT * FROM dedup_articles")
        waits = []

        def pause(_):
            waits.append(reader.value("SELECT COUNT(*) FROM dedup_articles"))
            idler.rows("COMMIT")

        monkeypatch.setattr("pipeline.db.store.schema.time", SimpleNamespace(sleep=pause))
        released.run()
    assert waits == [10]
    assert released.sql("SELECT COUNT(*) FROM dedup_old_articles") == [(10,)]


def test_a_crash_just_after_the_swap_reuses_no_version(released, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("pipeline.sync.docket.Docket.save", lambda *_: 1 / 0)
        released.run()
    [(seen,)] = released.sql("SELECT MAX(version) FROM dedup_articles")
    released.run()
    assert released.sql("SELECT MIN(version) FROM dedup_articles") == [(seen + 1,)]


def test_a_setting_that_the_user_changes_still_asks_for_a_rebuild(released):
    assert "threshold was 0.5 and is now 0.7" in released.refusal("run", "--threshold", 0.7)
    assert "title_column was title and is now unset" in released.refusal("run", "--title-column", "")


def test_a_second_table_can_be_added_in_the_same_step(released):
    released.sql("CREATE TABLE flashes (id CHAR(3) PRIMARY KEY, content TEXT) CHARSET utf8mb4")
    released.sql("INSERT INTO flashes VALUES ('a', %s), ('b', %s)", story(1), story(1))
    released.cli("run", "--table", "articles", "--table", "flashes")
    assert released.copies().items() >= {"10": "9", "b": "a"}.items()
    assert "8" not in released.copies()


def test_another_method_judges_everything_again_and_changes_no_version_needlessly(sample, monkeypatch):
    before = sample.sql("SELECT * FROM dedup_articles")
    monkeypatch.setattr("pipeline.sync.passes.method", lambda: "another")
    assert [sample.run().articles_read for _ in range(2)] == [len(before), 0]
    assert sample.sql("SELECT * FROM dedup_articles") == before


def test_the_method_follows_the_weights_and_the_text_tables(tmp_path, monkeypatch):
    from pipeline.sync import method

    (tmp_path / "judge").mkdir()
    monkeypatch.setattr(method, "PACKAGE", tmp_path)
    digests = {method.method.__wrapped__()}
    (tmp_path / "judge/weights.json").write_text("{}")
    digests.add(method.method.__wrapped__())
    monkeypatch.setattr(method, "version", lambda _: "99")
    assert len({*digests, method.method.__wrapped__()}) == 3
