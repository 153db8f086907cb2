import fnmatch
import re
import tomllib
from pathlib import Path

import pytest

from pipeline.db.source.patterns import fold
from tests.crawl import cli, story

BODY = story(1)
FILE = Path("gather-dedup.toml")
PLAIN = "id INT PRIMARY KEY, content TEXT"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make(bare, name, definition, *rows):
    bare.sql(f"CREATE TABLE {name} ({definition}) DEFAULT CHARSET = utf8mb4")
    for row in rows:
        bare.sql(f"INSERT INTO {name} VALUES %s", row)


def init(bare, *flags):
    """What it says, and what it writes."""
    FILE.unlink(missing_ok=True)
    return bare.cli("init", *flags).out, tomllib.loads(FILE.read_text("utf-8"))


def test_it_proposes_columns_and_writes_a_file_that_runs(bare, tmp_path, monkeypatch):
    make(bare, "users", "id INT PRIMARY KEY, name TEXT", (1, "someone"))
    columns = (
        "newsId INT PRIMARY KEY, link TEXT, newsTitle TEXT, cont TEXT, views INT, crawl_time DATETIME, pubtime INT"
    )
    make(
        bare,
        "news",
        columns,
        *[
            (key, "https://example.com/" + "x" * 400, None, BODY, 1234567890, "2024-05-01", 1585759500)
            for key in (1, 2)
        ],
    )
    assert "it could also be crawl_time" in bare.cli("init").out
    text = (tmp_path / "gather-dedup.toml").read_text("utf-8")
    expected = {
        "table": "news",
        "id_column": "newsId",
        "content_column": "cont",
        "title_column": "newsTitle",
        "date_column": "pubtime",
        "url_column": "link",
        "site_column": "",
    }
    assert tomllib.loads(text) == expected | {"db": bare.database.url}
    monkeypatch.setenv("GATHER_DEDUP_PASSWORD", bare.database.password.decode())
    assert "1 duplicate" in cli("run", "--config", "gather-dedup.toml").out

    assert "--output" in bare.refusal("init")
    assert (tmp_path / "gather-dedup.toml").read_text("utf-8") == text


def test_it_lists_the_options_where_the_body_is_ambiguous(bare, tmp_path):
    make(bare, "sport", PLAIN, (1, BODY))
    make(bare, "world", "id INT PRIMARY KEY, html TEXT, text TEXT", (1, f"<p>{BODY}</p>", BODY))
    assert re.search(r"--content-column:\n  html, .*\n  text, ", bare.refusal("init", "--table", "world"))
    assert not list(tmp_path.iterdir())
    _, config = init(bare, "--content-column", "text")
    assert {entry["table"]: entry["content_column"] for entry in config["sources"]} == {
        "sport": "content",
        "world": "text",
    }


def test_it_gives_the_cure_for_a_table_with_no_key(bare):
    make(bare, "flashes", "body TEXT", (BODY,))
    bare.cli("sql", "--write", re.search("ALTER TABLE .*", bare.refusal("init"))[0])
    assert "unique key" in bare.cli("init").out


def test_it_proposes_every_table_and_folds_those_of_one_shape(bare):
    monthly = (
        "id INT PRIMARY KEY, title TEXT, content TEXT, cover TEXT, page TEXT, site_name TEXT, deleted BOOL NOT NULL"
    )
    row = (1, "t", BODY, "https://a.example/1.jpg", "https://a.example/1", "a", 0)
    make(bare, "news_2027_01", monthly, row)
    make(bare, "news_2027_02", monthly)
    make(bare, "flashes", "uid CHAR(8) PRIMARY KEY, body TEXT, deleted_at DATETIME", ("a", BODY, None))
    make(bare, "comments", PLAIN, (1, BODY))
    make(bare, "sites", "id INT PRIMARY KEY, about TEXT", (1, story(2, 50)))
    bare.sql("CREATE VIEW everything AS SELECT id, content FROM news_2027_01")
    said, config = init(bare)
    flashes, news = config["sources"]
    assert (flashes["table"], flashes["id_column"], flashes["date_column"]) == ("flashes", "uid", "")
    assert (news["table"], news["url_column"], news["site_column"]) == ("news_*", "page", "site_name")
    assert "no articles: comments" in said and "repeat a table: everything" in said
    assert "where" not in news | flashes | config
    assert "2 articles, with 1 duplicate" in bare.cli("run", "--config", FILE).out

    bare.sql("UPDATE news_2027_01 SET deleted = 1")
    FILE.write_text(re.sub(r"\n# (where.*\n(\n\[|$))", r"\n\1", FILE.read_text("utf-8")), "utf-8")
    assert "1 article, with 0 duplicates" in bare.cli("run", "--rebuild", "--config", FILE).out


@pytest.mark.parametrize(
    ("names", "others", "patterns"),
    [
        ("news_sina news_sohu", "users", "news_*"),
        ("t_news_2027_01 t_news_2027_02", "", "t_news_*"),
        ("news_2026_12 news_2027_01", "news_tags", "news_20*"),
        ("news202612 news202701", "users", "news*"),
        ("sina_news sohu_news wires", "sina_users", "*_news wires"),
        ("news_sina news_sohu", "news_tags", "news_sina news_sohu"),
        ("old.a_news old.b_news", "", "old.*_news"),
        ("news_1", "", "news_1"),
    ],
)
def test_a_pattern_matches_no_other_table(names, others, patterns):
    assert fold(names.split(), lambda pattern: bool(fnmatch.filter(others.split(), pattern))) == patterns.split()


def test_named_tables_and_patterns(bare):
    for name in ("news_a", "news_b", "wire_a", "wire_b", "drafts"):
        make(bare, name, PLAIN, (1, BODY))
    assert init(bare, "--table", "wire_a", "--table", "wire_b")[1]["table"] == ["wire_a", "wire_b"]
    assert init(bare, "--table", "n*", "--table", "drafts")[1]["table"] == ["drafts", "n*"]
    make(bare, "news_c", "id INT PRIMARY KEY, body TEXT", (1, BODY))
    assert [entry["table"] for entry in init(bare, "--table", "n*")[1]["sources"]] == ["news_a", "news_b", "news_c"]
    assert "matches x*" in bare.refusal("init", "--table", "x*")
    assert "Did you mean drafts?" in bare.refusal("init", "--table", "draft")
    assert "has no column nope" in bare.refusal("init", "--table", "drafts", "--title-column", "nope")


def test_an_unusable_table_or_view_does_not_hide_the_rest(bare):
    make(bare, "a_keyless", "body TEXT", (BODY,))
    make(bare, "b_latin", "id INT PRIMARY KEY, body TEXT CHARSET latin1", (1, "A long enough text. " * 9))
    make(bare, "gone", PLAIN)
    bare.sql("CREATE VIEW c_broken AS SELECT * FROM gone")
    bare.sql("DROP TABLE gone")
    make(bare, "news", PLAIN, (1, BODY))
    bare.sql("CREATE VIEW d_view AS SELECT * FROM news")
    said, config = init(bare)
    assert config["table"] == "news"
    assert "ALTER TABLE `a_keyless`" in said and "b_latin is latin1" in said
    assert [entry["table"] for entry in init(bare, "--encoding", "utf-8")[1]["sources"]] == ["b_latin", "news"]
    said, config = init(bare, "--table", "*_broken", "--table", "*_view")
    assert config["table"] == "*_view" and "Cannot read c_broken" in said


def test_columns_that_hold_no_text_are_skipped(bare):
    has_vectors = bare.sql("SELECT VERSION()")[0][0].startswith("9.")
    make(bare, "news", f"{PLAIN}, raw JSON, place POINT, picture BLOB" + ", meaning VECTOR(4)" * has_vectors)
    bare.sql(
        "INSERT INTO news (id, content, raw, place, picture) VALUES (1, %s, JSON_OBJECT('a', %s), POINT(1, 2), %s)",
        *(BODY, BODY * 9, bytes(range(256)) * 20),
    )
    assert init(bare)[1]["content_column"] == "content"


@pytest.mark.parametrize(
    ("side", "link"), [("news_data", "id INT PRIMARY KEY"), ("bodies", "news_id INT UNIQUE"), ("addon", "nid INT")]
)
def test_it_prints_the_view_for_bodies_in_a_side_table(bare, side, link):
    make(bare, "news", "id INT PRIMARY KEY, title TEXT, summary TEXT", *[(key, "t", story(key, 40)) for key in (1, 2)])
    make(bare, side, f"{link}, content TEXT", (1, BODY), (2, BODY))
    assert "--table news_with_body" in bare.refusal("init", "--table", "news")
    bare.cli("sql", "--write", re.search("CREATE VIEW .*", bare.refusal("init"))[0])
    make(bare, "flashes", PLAIN, (1, story(3)))
    flashes, news = init(bare)[1]["sources"]
    assert (flashes["table"], news["table"], news["title_column"]) == ("flashes", "news_with_body", "title")
    assert "3 articles, with 1 duplicate" in bare.cli("run", "--config", FILE).out


def test_each_month_is_joined_to_its_own_side_table(bare):
    for month in (1, 2):
        make(bare, f"news_{month}", "id INT PRIMARY KEY, title TEXT", (1, "t"))
        make(bare, f"news_data_{month}", PLAIN, (1, story(month)))
    for statement in re.findall("CREATE VIEW .*", bare.refusal("init")):
        bare.sql(statement)
    assert init(bare)[1]["table"] == "*_with_body"
    assert bare.sql("SELECT content FROM news_2_with_body") == [(story(2),)]


def test_it_keeps_given_settings_but_no_secret(bare, tmp_path, monkeypatch):
    make(bare, "news", PLAIN, (1, BODY))
    monkeypatch.setenv("GATHER_DEDUP_TOKEN", "open-sesame")
    (tmp_path / "old.toml").write_text('threshold = 0.7\n[[sources]]\ntable = "news"\nwhere = "id > 0"')
    _, config = init(bare, "--config", "old.toml")
    assert (config["threshold"], config["table"], config["where"]) == (0.7, "news", "id > 0")
    assert "open-sesame" not in FILE.read_text("utf-8")
