"""Reading or writing rows as one bundle must give what doing it row by row does."""

import random

import pytest

from pipeline.cleaned import clean_page
from pipeline.db.connection import Connection
from pipeline.db.inserts import insert_bundled
from pipeline.db.ranges import Range
from pipeline.db.source import Source
from pipeline.settings import Settings
from tests.crawl import story

BODIES = [story(1), None, "", "*,'\\%s\0\n", story(2, 30_000), " ", story(3), None, story(4)]


def by_id(pages):
    return {
        key: (page.checksums[at], page.sort_keys[at], article, cleaned.bodies.strings()[at], faults.get(at))
        for page in pages
        for cleaned, faults, _ in [clean_page(page)]
        for at, (key, article) in enumerate(zip(page.ids, page.articles(), strict=True))
    }


@pytest.mark.parametrize("room", [4, 100, 2000, 6_000_000])
@pytest.mark.parametrize(
    ("key", "text"),
    [
        ("INT", "CHARACTER SET utf8mb4"),
        ("VARCHAR(9) CHARACTER SET gbk", "CHARACTER SET gbk"),
        ("CHAR(9) CHARACTER SET utf16", "CHARACTER SET utf16"),
        ("VARCHAR(9) CHARACTER SET latin1", "CHARACTER SET latin1"),
        ("BINARY(4)", "CHARACTER SET binary"),
    ],
)
def test_a_bundle_and_its_rest_are_the_rows(bare, key, text, room):
    bare.sql(f"CREATE TABLE articles (id {key} PRIMARY KEY, title TEXT {text}, content LONGTEXT {text})")
    is_hidden = text.endswith(("latin1", "binary"))
    for number, body in enumerate(BODIES):
        texts = [value.encode() if value and is_hidden else value for value in (body and body[:9], body)]
        bare.sql("INSERT INTO articles VALUES %s", (str(number), *texts))
    with Connection(bare.database) as connection:
        connection.rows(f"SET group_concat_max_len = {room}")
        source = Source.find(connection, Settings(encoding="utf-8"))
        pages, rest = source.pages_within(connection, Range())
        streamed = by_id(source.pages_of(connection, source.keyed.ids(connection, Range())))
        assert by_id([*pages, *source.pages_of(connection, rest)]) == streamed
    assert sum(len(page.ids) for page in pages) + len(rest) == len(BODIES)
    assert [streamed[key][2].content for key in sorted(streamed)] == [body or "" for body in BODIES]
    assert (len(rest) == BODIES.count(None)) == (room == 6_000_000)


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16-le"])
def test_a_broken_body_does_not_spoil_the_next(bare, encoding):
    whole = story(1).encode(encoding)
    bodies = [whole + "新".encode(encoding)[:1], whole, b"\xff\xdb" * 50, "\u3000\n".encode(encoding), whole]
    bare.sql("CREATE TABLE articles (id INT PRIMARY KEY, content BLOB)")
    for number, body in enumerate(bodies):
        bare.sql("INSERT INTO articles VALUES %s", (number, body))
    bare.run(encoding=encoding)
    assert bare.copies() == {1: 0, 4: 0}
    assert bare.sql("SELECT article_id, status FROM dedup_articles WHERE status <> 'ok' ORDER BY 1") == [
        (2, "undecodable"),
        (3, "empty"),
    ]


@pytest.mark.parametrize("columns", ["content TEXT CHARSET swe7, title TEXT", "content TEXT, title TEXT CHARSET swe7"])
def test_a_character_set_that_lacks_some_of_ascii(bare, columns):
    bare.sql(f"CREATE TABLE articles (id INT PRIMARY KEY, {columns}) CHARSET utf8mb4")
    for number in range(4):
        bare.sql("INSERT INTO articles VALUES %s", (number, "The river rose overnight and closed the bridge.", "Flood"))
    bare.run()
    assert bare.copies() == {1: 0, 2: 0, 3: 0}


def test_articles_in_memory_are_compared_as_those_in_the_table_are(crawl, monkeypatch):
    """Memory holds two bytes a character, and these two differ only in the bytes above those."""
    crawl.add((1, story(1) + "\U00020000" * 9), (2, story(1) + "\U00030000" * 9), (3, "*" * 5000), (4, story(1)))
    crawl.run()
    monkeypatch.setattr("pipeline.recent.MOST_CHARACTERS", 0)
    assert crawl.links() == [(2, 1, "near"), (4, 1, "near")]
    assert crawl.results() == crawl.results_from_nothing()


@pytest.mark.parametrize("size", [200_000, 300_000])
def test_a_range_too_heavy_for_one_bundle_or_packet(crawl, size):
    markup = f"<p class='{'x' * size}'>"
    crawl.add(*((number, markup + story(number % 40)) for number in range(50)))
    assert crawl.run().articles_read == 50
    assert crawl.copies() == {number + 40: number for number in range(10)}
    assert crawl.run().articles_read == 0


@pytest.mark.parametrize("count", [0, 1, 1000, 2345])
@pytest.mark.parametrize("charset", ["utf8mb4", "gbk", "utf16"])
def test_rows_inserted_as_a_bundle_come_back_unchanged(bare, count, charset):
    chance = random.Random(count)
    choices = {
        "large BIGINT UNSIGNED": [0, 2**64 - 1, 2**63 + 1, None],
        "small BIGINT": [-(2**63), -1, 0, 2**63 - 1],
        "digit INT": [7, None],
        "share DOUBLE": [0.0, 1.0, 0.1 + 0.2, -1 / 3, 1e-300, 1.5e17],
        f"words VARCHAR(20) CHARACTER SET {charset}": ["", " ", "None", "新闻", "'\\%s\0", "007"],
        "octets MEDIUMBLOB": [b"", b"\0", b"'\\% ", chance.randbytes(5000)],
    }
    bare.sql(f"CREATE TABLE things (id INT PRIMARY KEY, {', '.join(choices)})")
    with Connection(bare.database) as connection:
        for _ in range(2):
            values = {column.split()[0]: chance.choices(some, k=count) for column, some in choices.items()}
            insert_bundled(connection, "things", {"id": range(count), **values}, update=values)
            assert bare.sql("SELECT * FROM things ORDER BY id") == list(
                zip(range(count), *values.values(), strict=True)
            )
