"""Reading a range as one bundle must give what reading it row by row does."""

import pytest

from pipeline.db.connection import Connection
from pipeline.db.ranges import Range
from pipeline.db.source import Source
from pipeline.settings import Settings
from tests.crawl import story

BODIES = [story(1), None, "", "|,'\\%s\0\n", story(2, 30_000), " ", story(3), None, story(4)]


def by_id(pages):
    return {
        key: (page.checksums[at], page.sort_keys[at], article, page.contents()[1].get(at))
        for page in pages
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


@pytest.mark.parametrize("size", [200_000, 300_000])
def test_a_range_too_heavy_for_one_bundle_or_packet(crawl, size):
    markup = f"<p class='{'x' * size}'>"
    crawl.add(*((number, markup + story(number % 40)) for number in range(50)))
    assert crawl.run().articles_read == 50
    assert crawl.copies() == {number + 40: number for number in range(10)}
    assert crawl.run().articles_read == 0
