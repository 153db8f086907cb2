"""The queries behind the review pages and the report. All but `members` read a whole table."""

from datetime import date
from typing import NamedTuple

from pipeline.db.store.reader import Reader
from pipeline.db.store.results import as_stored
from pipeline.model import ArticleKey, Link

QUEUED = 2000
SIZE_BANDS = {2: "2", 3: "3", 4: "4", 5: "5–9", 10: "10–19", 20: "20–99", 100: "100+"}


class Day(NamedTuple):
    day: date | None  # None stands for all the undated articles.
    articles: int
    duplicates: int


def articles_by_day(reader: Reader) -> list[Day]:
    sql = f"SELECT DATE(source_published_at), COUNT(*), SUM(NOT is_original) FROM {reader.table('articles')} a"
    return [Day(day, count, int(copies)) for day, count, copies in reader.connection.rows(f"{sql} GROUP BY 1")]


def group_sizes(reader: Reader) -> dict[str, int]:
    counts = dict.fromkeys(SIZE_BANDS.values(), 0)
    for size, count in reader.connection.rows(f"SELECT size, COUNT(*) FROM {reader.table('sizes')} s GROUP BY size"):
        counts[SIZE_BANDS[max(least for least in SIZE_BANDS if least <= size)]] += count
    return counts


def links_by_kind(reader: Reader) -> dict[str, int]:
    sql = f"SELECT kind, COUNT(*) FROM {reader.table('links')} l GROUP BY kind"
    return {row[0]: row[1] for row in reader.connection.rows(sql)}


def doubtful_merges(reader: Reader) -> list[Link]:
    return reader.merges("score, source, article_id", QUEUED, condition="score < 1")


def shuffled_merges(reader: Reader) -> list[Link]:
    """By a hash of the id, so a reload draws no other, and new articles take their fair place among the old."""
    return reader.merges("CRC32(SHA2(CONCAT(HEX(source), ':', HEX(article_id)), 224))", QUEUED)


def members(reader: Reader, original: ArticleKey, count: int, offset: int = 0) -> tuple[list[ArticleKey], int]:
    """Some of a group, its original first and then by date; and its size."""
    connection = reader.connection
    [stored] = as_stored([original.id], reader.tables.shape(connection).key.definition)
    group = f"FROM {reader.table('articles')} a WHERE original_id = %s AND original_source = %s"
    order = "NOT is_original, source_published_at IS NULL, source_published_at, source, article_id"
    rows = connection.rows(
        f"SELECT source, article_id {group} ORDER BY {order} LIMIT %s, %s", stored, original.source, offset, count
    )
    size = connection.value(f"SELECT COUNT(*) {group}", stored, original.source)
    return [reader.sources.key(*row) for row in rows], size
