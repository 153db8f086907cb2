"""Several tables with one set of results, and filters."""

import json

import pytest

import pipeline
from pipeline.sync.daemon import Watch
from tests.crawl import story

A, B, C = story("a"), story("b"), story("c")


def make(crawl, name, rows, key="INT", body="content"):
    crawl.sql(f"CREATE TABLE {name} (id {key} PRIMARY KEY, {body} TEXT, deleted BOOL DEFAULT 0) CHARSET utf8mb4")
    for row in rows.items():
        crawl.sql(f"INSERT INTO {name} (id, {body}) VALUES %s", row)


def copies(crawl):
    names = "CONCAT(source, ':', article_id), CONCAT(original_source, ':', original_id)"
    return dict(crawl.sql(f"SELECT {names} FROM dedup_articles WHERE NOT is_original"))


@pytest.fixture
def two(bare):
    make(bare, "news_a", {1: A, 2: B})
    make(bare, "news_b", {1: B, 2: C})
    bare.run(table="*")
    return bare


def test_ids_may_clash_and_every_command_names_the_table(two):
    assert copies(two) == {"news_b:1": "news_a:2"}
    assert json.loads(two.cli("groups", "--format", "jsonl").out)["original_source"] == "news_a"
    assert [row["source"] for row in json.loads(two.cli("show", "news_b:1", "--format", "json").out)] == [
        "news_a",
        "news_b",
    ]
    assert "whose original is news_a:2" in two.cli("explain", "news_a:2", "news_b:1").out
    assert "news_b:2 is a copy of news_a:1" in two.cli("mark", "news_a:1", "news_b:2", "same").out
    assert "TABLE:ID" in two.refusal("show", 1)
    assert "news_a, " in two.cli("status").out


def test_a_table_that_appears_is_taken_up_and_one_that_is_dropped_leaves(two):
    watch = Watch(two.passes(table="news_*"))
    watch.tick()
    make(two, "news_c", {1: C})
    assert json.loads(two.cli("status", "--format", "json").out)["waiting"] == 1
    with pipeline.Checker(two.url) as checker:
        assert {(match.source, match.article_id) for match in checker.check(C)} == {("news_b", 2), ("news_c", 1)}
    assert watch.tick().articles_read == 1
    two.sql("DROP TABLE news_a")
    two.cli("status")
    two.cli("status", "--max-age", "0.01s", status=1)
    assert "(deleted)" in two.cli("groups").out
    assert watch.tick().articles_deleted == 2
    assert copies(two) == {"news_c:1": "news_b:2"}
    assert two.sql("SELECT source, article_id FROM dedup_deletions") == [("news_a", "1"), ("news_a", "2")]


def test_a_ruling_takes_up_no_new_table_and_can_be_cleared_after_its_table_is_dropped(two):
    make(two, "news_c", {1: C})
    two.cli("mark", "news_a:1", "news_b:2", "same")
    assert two.sql("SELECT COUNT(*) FROM dedup_articles") == [(4,)]
    two.sql("DROP TABLE news_a")
    two.run(table="*")
    two.cli("mark", "news_a:1", "news_b:2", "clear")
    assert two.cli("marks", "--format", "jsonl").out == ""


def test_leaving_a_table_out_takes_a_rebuild(two):
    assert "--rebuild" in two.refusal("run", "--table", "news_a")
    assert "--rebuild" in two.refusal("run", "--table", "nwes_*")
    assert copies(two)
    two.cli("run", "--table", "news_a", "--rebuild")
    assert two.sql("SELECT DISTINCT source FROM dedup_articles") == [("news_a",)]


@pytest.mark.parametrize(
    ("key", "value", "typed"),
    [
        ("BIGINT", 2**40, str(2**40)),
        ("BIGINT UNSIGNED", 2**63, str(2**63)),
        ("VARCHAR(9)", "x:1", "x:1"),
        ("BINARY(2)", b"\xff\0", "ff00"),
    ],
)
def test_keys_and_columns_may_differ(two, tmp_path, key, value, typed):
    two.cli("mark", "news_a:2", "news_b:1", "different")
    [(version,)] = two.sql("SELECT MAX(version) FROM dedup_articles")
    make(two, "wire", {value: A}, key, "body")
    (config := tmp_path / "c.toml").write_text('table = "news_*"\n[[sources]]\ntable = "wire"\ncontent_column = "body"')
    two.cli("run", "--config", config)
    assert copies(two) == {f"wire:{typed}": "news_a:1"}
    assert two.sql("SELECT MIN(version) > %s FROM dedup_articles", version) == [(1,)]
    assert "exact" in two.cli("show", f"wire:{typed}").out
    two.sql("DELETE FROM news_a WHERE id = 1")
    assert "Read 0 articles" in two.cli("run", "--config", config).out
    assert (copies(two), two.dangling()) == ({}, 0)


def test_a_row_that_fails_the_filter_leaves_and_its_ruling_awaits_its_return(bare):
    make(bare, "articles", {1: A, 2: A, 3: A, 4: B})
    where = "NOT deleted AND content NOT LIKE '%s%' -- shown"
    bare.run(where=where)
    bare.cli("mark", 1, 4, "same")
    bare.sql("UPDATE articles SET deleted = 1 WHERE id = 1")
    bare.run(where=where)
    assert bare.copies() == {3: 2}
    bare.sql("UPDATE articles SET deleted = 0")
    bare.run(where=where)
    assert bare.copies() == {2: 1, 3: 1, 4: 1}
    assert "where was" in bare.refusal("run")


@pytest.mark.parametrize(
    "where",
    ["1) OR (1", "1; DROP TABLE articles", "missing = 1", "id IN (SELECT 1 FROM articles FOR UPDATE)", "spoil()"],
)
def test_a_filter_can_only_read(bare, where):
    make(bare, "articles", {1: A})
    bare.sql("CREATE TABLE spoilt (id INT)")
    bare.sql("CREATE FUNCTION spoil() RETURNS INT DETERMINISTIC BEGIN INSERT INTO spoilt VALUES (1); RETURN 1; END")
    assert "--where" in bare.refusal("run", "--where", where)
    assert bare.sql("SELECT * FROM spoilt") == []
