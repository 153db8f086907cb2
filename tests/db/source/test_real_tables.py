"""Tables as crawlers really make them."""

import re
from dataclasses import replace

import pytest

from pipeline.db.server.connection import Connection
from pipeline.db.source.table import Source
from pipeline.settings import SourceSettings
from tests import stories
from tests.conftest import QUICK
from tests.crawl import Crawl, story
from tests.servers import Server

TEXT = "".join(stories.BRIDGE)
UTF8 = "DEFAULT CHARSET = utf8mb4"


def fill(bare, definition, rows, options=UTF8):
    bare.sql(f"CREATE TABLE articles ({definition}) {options}")
    for row in rows:
        bare.sql("INSERT INTO articles VALUES %s", row)


def apply_cure(bare, message):
    bare.cli("sql", "--write", re.search("ALTER TABLE .*", message)[0])


@pytest.mark.parametrize(
    ("kind", "ids"),
    [
        ("INT", [-5, 0, 7]),
        ("INT(8) UNSIGNED ZEROFILL", [1, 2, 3]),
        ("BIGINT UNSIGNED", [2**64 - 3, 2**64 - 2, 2**64 - 1]),
        ("VARCHAR(20) COLLATE utf8mb4_general_ci", ["a", "B", "c"]),
        ("VARCHAR(20) COLLATE utf8mb4_bin", ["B", "a", "新😀"]),
        ("VARCHAR(20) CHARACTER SET gbk", ["啊", "波", "次"]),
        ("VARCHAR(700)", ["https://example.com/a?q=%20", "https://example.com/b'\\", "https://example.com/新闻"]),
        ("BINARY(4)", [b"\0\0\0\1", b"\x80'\\\0", b"\xff\xff\xff\xff"]),
    ],
)
def test_keys(bare, monkeypatch, kind, ids):
    monkeypatch.setattr("pipeline.sync.scan.RANGE_ROWS", 2)
    fill(bare, f"id {kind} PRIMARY KEY, content TEXT", [(key, TEXT) for key in ids])
    bare.run()
    assert bare.copies() == {ids[1]: ids[0], ids[2]: ids[0]}
    assert bare.run().articles_read == 0
    typed = [key.hex() if isinstance(key, bytes) else str(key) for key in ids]
    bare.sql("DELETE FROM articles WHERE id = %s", ids[0])
    bare.run()
    assert bare.sql("SELECT a.id FROM articles a JOIN dedup_links ON duplicate_of = a.id") == [(ids[1],)]
    assert typed[2] in bare.cli("show", typed[1]).out
    bare.cli("mark", typed[1], typed[2], "different")
    bare.run(rebuild=True)
    assert bare.copies() == {}


@pytest.mark.parametrize(
    ("collation", "ids"),
    [
        ("utf8mb4_general_ci", ["a/1", "a/2", "a/2\n"]),
        ("big5_chinese_ci", [chr(point) for point in range(0x4E00, 0x6400, 9) if chr(point).encode("big5", "ignore")]),
        ("utf8mb3_general_ci", ["a", "B", "新"]),
    ],
)
def test_a_pass_finds_nothing_to_do_however_the_ids_collate(bare, monkeypatch, collation, ids):
    monkeypatch.setattr("pipeline.sync.scan.RANGE_ROWS", 3)
    fill(bare, f"id VARCHAR(9) COLLATE {collation} PRIMARY KEY, content TEXT", [(key, "") for key in ids])
    bare.run()
    assert bare.run().summary() == ["No article is new, edited or deleted."]


@pytest.mark.parametrize(("index", "engine"), [("FULLTEXT", "InnoDB"), ("PRIMARY KEY", "MEMORY")])
def test_an_index_that_serves_no_range_is_no_key(bare, index, engine):
    definition = f"id VARCHAR(9), content VARCHAR(999), {index} (id)"
    fill(bare, definition, [("a", TEXT), ("b", TEXT)], f"ENGINE = {engine} {UTF8}")
    apply_cure(bare, bare.refusal("run"))
    bare.run()
    assert bare.copies() == {"b": "a"}


@pytest.mark.parametrize("kept", [True, False])
def test_an_id_that_changes_only_in_case(bare, kept):
    fill(bare, "id VARCHAR(9) COLLATE utf8mb4_general_ci PRIMARY KEY, content TEXT", [(key, TEXT) for key in "abc"])
    passes = bare.passes()
    passes.run()
    bare.sql("UPDATE articles SET id = UPPER(id), content = IF(id = 'b', %s, content) WHERE id < 'c'", story(1))
    (passes if kept else bare.passes()).run()
    assert bare.copies() == {"c": "A"}
    assert bare.results() == bare.results_from_nothing()


def test_a_view_of_a_myisam_table_with_awkward_names(bare):
    bare.sql(f"CREATE TABLE `order` (`key` INT PRIMARY KEY, `正文` TEXT, `a%%s ``b` TEXT) ENGINE = MyISAM {UTF8}")
    bare.sql("INSERT INTO `order` VALUES (1, %s, NULL), (2, %s, NULL)", TEXT, TEXT)
    bare.sql("CREATE VIEW `新闻` AS SELECT * FROM `order`")
    columns = "--id-column", "KEY", "--content-column", "正文", "--title-column", "a%s `b"
    for table, prefix in (("order", "100%_"), ("新闻", "去重_")):
        assert "1 duplicate" in bare.cli("run", "--table", table, "--prefix", prefix, *columns).out
        assert "经过三年" in bare.cli("groups", "--prefix", prefix).out


@pytest.mark.parametrize("charset", ["gbk", "utf8"])
def test_declared_charsets(bare, charset):
    fill(
        bare,
        "id INT PRIMARY KEY, title TEXT, content TEXT",
        [(1, "大桥通车", TEXT), (2, "大桥通车", TEXT)],
        f"CHARSET = {charset}",
    )
    bare.run()
    assert "大桥通车" in bare.cli("groups").out


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
@pytest.mark.parametrize("kind", ["TEXT CHARACTER SET latin1", "BLOB"])
def test_hidden_encodings_are_asked_for(bare, kind, encoding):
    title = "大桥通车了".encode(encoding)[:-1]
    fill(
        bare,
        f"id INT PRIMARY KEY, title {kind}, content {kind}",
        [(key, title, TEXT.encode(encoding)) for key in (1, 2)],
    )
    assert "--encoding utf-8" in bare.refusal("run")
    bare.cli("run", "--encoding", encoding)
    assert bare.cli("groups").out.split()[-1] == "大桥通车"


def test_the_wrong_encoding_gives_a_status_and_no_links(bare):
    fill(bare, "id INT PRIMARY KEY, content BLOB", [(key, TEXT.encode("gbk")) for key in (1, 2)])
    assert bare.run(encoding="utf-8").not_compared == 2
    assert bare.sql("SELECT DISTINCT status FROM dedup_articles") == [("undecodable",)]


@pytest.mark.parametrize(
    ("kind", "unknown", "later", "earlier"),
    [
        ("DATETIME", "0000-00-00", "2020-10-01", "2020-04-01"),
        ("DATE", "0000-00-00", "2020-10-01", "2020-04-01"),
        ("INT", 0, 1601510400, 1585699200),
        ("BIGINT", -1, 1601510400000, 1585699200000),
        ("VARCHAR(40)", "昨天", "2020-10-1 16:45", "2020年4月21日"),
    ],
)
def test_dates(bare, kind, unknown, later, earlier):
    fill(
        bare,
        f"id INT PRIMARY KEY, content TEXT, published_at {kind}",
        [(1, TEXT, unknown), (2, TEXT, later), (3, TEXT, earlier), (4, TEXT, None)],
    )
    assert "Zero or unreadable dates, taken as unknown: 1." in bare.run().summary()
    assert bare.copies() == {1: 3, 2: 3, 4: 3}


@pytest.mark.parametrize(
    ("definition", "rows"), [("content TEXT", [(TEXT,)] * 2), ("id INT, content TEXT", [(1, TEXT), (2, TEXT)])]
)
def test_a_table_with_no_key_runs_after_the_cure(bare, definition, rows):
    fill(bare, definition, rows)
    apply_cure(bare, bare.refusal("run"))
    assert "1 duplicate" in bare.cli("run").out


def test_a_key_too_long_for_an_index(bare):
    ids = ["x" * 900 + end for end in "ab"]
    fill(bare, "id VARCHAR(1000), content TEXT, KEY (id(100))", [(key, TEXT) for key in ids])
    bare.sql("CREATE VIEW through AS SELECT * FROM articles")
    bare.run(table="through")
    assert bare.copies() == {ids[1]: ids[0]}
    apply_cure(bare, bare.refusal("run", "--prefix", "other_"))
    assert "1 duplicate" in bare.cli("run", "--prefix", "other_", "--id-column", "row_id").out


def test_short_rows_with_long_addresses_fit_the_smallest_usual_packet(crawl):
    crawl.add(*((number, story(number, 60), story(number, 25)) for number in range(5000)))
    crawl.sql("UPDATE articles SET url = CONCAT('https://example.com/', REPEAT('x', 900), id)")
    crawl.run()
    assert crawl.sql("SELECT MAX(LENGTH(CONCAT(contents, sketches, labels))) < 2e6 FROM dedup_journal") == [(1,)]


def test_an_id_that_the_key_cannot_hold_is_no_article(bare):
    fill(bare, "id VARCHAR(9) CHARACTER SET gbk PRIMARY KEY, content TEXT", [("a", TEXT)])
    bare.run()
    assert "has no article with the id" in bare.refusal("show", "😀")


def test_swapped_bodies_are_seen(bare):
    """A plain sum of CRCs misses one such swap in twenty thousand."""
    fill(bare, "id INT PRIMARY KEY, content TEXT", [])
    with Connection(bare.database) as connection:
        bodies = [f"{words} {number}" for number in range(60_000) for words in ("Bridge opens", "Market closes")]
        connection.insert("articles", {"id": range(len(bodies)), "content": bodies})
        checksum = Source.find(connection, SourceSettings()).checksum
        before = connection.rows(sums := f"SELECT id DIV 2, SUM({checksum}) FROM articles GROUP BY 1")
        connection.rows(
            "UPDATE articles SET content = CONCAT(IF(id MOD 2, 'Bridge opens ', 'Market closes '), id DIV 2)"
        )
        assert not set(before) & set(connection.rows(sums))


def test_a_server_that_ignores_the_case_of_names(tmp_path, package):
    with Server(tmp_path, package, [*QUICK, "--lower-case-table-names=1"]) as server:
        Connection(server.database).rows("CREATE DATABASE gather")
        crawl = Crawl(replace(server.database, name="Gather"))
        crawl.add((1, TEXT), (2, TEXT))
        crawl.cli("run")
        assert "No article is new" in crawl.cli("run", "--table", "Articles").out
        assert "exact" in crawl.cli("show", 2, "--table", "ARTICLES").out


def test_repeated_ids_are_refused_and_missing_ones_reported(bare, caplog):
    fill(bare, "id INT, content TEXT, KEY (id)", [(1, TEXT), (1, TEXT), (None, TEXT)])
    assert "Several rows of articles have the id 1" in bare.refusal("run")
    assert "no id, so no result can name them: 1" in caplog.text


def test_missing_names_come_with_a_hint(crawl):
    assert "Did you mean articles?" in crawl.refusal("run", "--table", "article")
    assert "Did you mean content?" in crawl.refusal("run", "--content-column", "contents")
    assert "--title-column" in crawl.refusal("run", "--title-column", "headline")
    assert crawl.sql("SHOW TABLES") == [("articles",)]


def test_a_prefix_belongs_to_one_table(sample):
    before = sample.results()
    sample.sql("CREATE TABLE others LIKE articles")
    for command in (["run"], ["groups"]):
        assert "hold the results for articles" in sample.refusal(*command, "--table", "others")
    assert sample.results() == before
    sample.cli("status")


def test_tables_that_others_made_are_left_alone(crawl):
    crawl.sql("CREATE TABLE dedup_links (id INT)")
    assert "Choose another --prefix" in crawl.refusal("run", "--rebuild")
    with Connection(crawl.database) as connection:
        assert len(connection.rows("SHOW TABLES")) == 2
