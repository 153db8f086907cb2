"""The report's queries."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from pipeline.db.server.connection import Row
from pipeline.db.store.reader import Reader
from pipeline.text.dates import DAY, EPOCH

MOST_PERIODS = 40
SIZE_BANDS = {2: "2", 3: "3", 4: "4", 5: "5–9", 10: "10–19", 20: "20–99", 100: "100+"}


class Period(NamedTuple):
    label: str
    articles: int
    rate: float


def rate_over_time(reader: Reader) -> list[Period]:
    """By day, month or year: the finest that fits. Periods with next to no articles are left out."""
    days = reader.connection.rows(
        f"SELECT FLOOR(published_microseconds / {DAY}), COUNT(*), SUM(article_id <> original_id) "
        f"FROM {reader.table('articles')} WHERE published_microseconds IS NOT NULL GROUP BY 1"
    )
    fewest = sum(row[1] for row in days) / 1000
    for width in (len("2024-05-18"), len("2024-05"), len("2024")):
        articles: Counter[str] = Counter()
        copies: Counter[str] = Counter()
        for day, count, duplicates in days:
            label = (EPOCH + timedelta(int(day))).isoformat()[:width]
            articles[label] += count
            copies[label] += int(duplicates)
        periods = [
            Period(label, count, copies[label] / count) for label, count in sorted(articles.items()) if count > fewest
        ]
        if len(periods) <= MOST_PERIODS and sum(period.articles for period in periods) >= 900 * fewest:
            break
    return periods[-MOST_PERIODS:]


def group_sizes(reader: Reader) -> dict[str, int]:
    counts = dict.fromkeys(SIZE_BANDS.values(), 0)
    for size, count in reader.connection.rows(f"SELECT size, COUNT(*) FROM {reader.table('sizes')} GROUP BY size"):
        counts[SIZE_BANDS[max(least for least in SIZE_BANDS if least <= size)]] += count
    return counts


def least_alike_copy(reader: Reader, original: Any) -> Any:
    sql = f"SELECT article_id FROM {reader.table('links')} WHERE duplicate_of = %s AND kind <> 'excerpt'"
    return reader.connection.value(f"{sql} ORDER BY score LIMIT 1", original)


def least_certain_links(reader: Reader, count: int) -> Sequence[Row]:
    """Each as its original and its copy."""
    sql = f"SELECT duplicate_of, article_id FROM {reader.table('links')} WHERE score < 1"
    return reader.connection.rows(f"{sql} ORDER BY score, link_id LIMIT {count}")
