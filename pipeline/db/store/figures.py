"""The report's queries."""

from collections import Counter
from datetime import timedelta
from typing import NamedTuple

from pipeline.db.store.reader import Reader
from pipeline.text.dates import EPOCH

MOST_PERIODS = 40
SIZE_BANDS = {2: "2", 3: "3", 4: "4", 5: "5–9", 10: "10–19", 20: "20–99", 100: "100+"}


class Period(NamedTuple):
    label: str
    articles: int
    rate: float


def rate_over_time(reader: Reader) -> list[Period]:
    """By day, month or year: the finest that fits. Periods with next to no articles are left out."""
    days = reader.connection.rows(
        f"SELECT DATEDIFF(source_published_at, '1970-01-01'), COUNT(*), SUM(NOT is_original) "
        f"FROM {reader.table('articles')} a WHERE source_published_at IS NOT NULL GROUP BY 1"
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
    for size, count in reader.connection.rows(f"SELECT size, COUNT(*) FROM {reader.table('sizes')} s GROUP BY size"):
        counts[SIZE_BANDS[max(least for least in SIZE_BANDS if least <= size)]] += count
    return counts
