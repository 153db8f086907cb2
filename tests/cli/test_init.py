import re
import tomllib

import pytest

from tests.crawl import cli, story

BODY = story(1)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make(bare, name, definition, *rows):
    bare.sql(f"CREATE TABLE {name} ({definition}) DEFAULT CHARSET = utf8mb4")
    for row in rows:
        bare.sql(f"INSERT INTO {name} VALUES %s", row)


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
    }
    assert tomllib.loads(text) == expected | {"db": bare.database.url}
    monkeypatch.setenv("GATHER_DEDUP_PASSWORD", bare.database.password.decode())
    assert "1 duplicate" in cli("run", "--config", "gather-dedup.toml").out

    assert "--output" in bare.refusal("init")
    assert (tmp_path / "gather-dedup.toml").read_text("utf-8") == text


def test_it_lists_the_options_where_the_choice_is_ambiguous(bare, tmp_path):
    make(bare, "sport", "id INT PRIMARY KEY, content TEXT", (1, BODY))
    make(bare, "world", "id INT PRIMARY KEY, html TEXT, text TEXT", (1, f"<p>{BODY}</p>", BODY))
    assert re.search(r"--table:\n  sport: .*\n  world: ", bare.refusal("init"))
    assert re.search(r"--content-column:\n  html, .*\n  text, ", bare.refusal("init", "--table", "world"))
    assert not list(tmp_path.iterdir())
    bare.cli("init", "--table", "world", "--content-column", "text")


def test_it_gives_the_cure_for_a_table_with_no_key(bare):
    make(bare, "flashes", "body TEXT", (BODY,))
    bare.cli("sql", "--write", re.search("ALTER TABLE .*", bare.refusal("init"))[0])
    assert "unique key" in bare.cli("init").out
