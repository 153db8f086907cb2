"""The task that reads rows and fingerprints them, for the journal."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pipeline.db.batching import batches_by_size
from pipeline.db.server.connection import Connection
from pipeline.db.server.pool import borrow
from pipeline.db.source.table import PAGE_BYTES, ROW_BYTES, Range, SourceRow
from pipeline.db.store.journal import Entry
from pipeline.group import journal
from pipeline.group.catalog import UNDATED
from pipeline.group.index import shapes_of
from pipeline.model import Article, Status
from pipeline.sync.job import Job
from pipeline.sync.scan import Unread
from pipeline.text.dates import microseconds
from pipeline.text.extract import extract
from pipeline.text.fingerprint import fingerprint

STATUS_NUMBERS = {status: number for number, status in enumerate(Status)}
LABEL_CHARACTERS = 300  # Of a title, and of a URL.


class Read(NamedTuple):
    entry: Entry
    articles: list[Article]  # Extracted. None are sent to another machine.
    not_compared: int
    bad_dates: int


def read_rows(job: Job, keeps_articles: bool, wanted: Sequence[Unread]) -> list[Read]:
    with borrow(job.database) as connection:
        pages = batches_by_size(_pages(connection, job, wanted), _size, PAGE_BYTES // 2)
        reads = [_read(job, some) for some in pages]
    return reads if keeps_articles else [read._replace(articles=[]) for read in reads]


def label(text: str) -> bytes:
    """The form in which titles and URLs are searched."""
    return text[:LABEL_CHARACTERS].casefold().replace("\n", " ").encode(errors="replace")


def _pages(connection: Connection, job: Job, wanted: Sequence[Unread]) -> Iterator[tuple[str, list[SourceRow]]]:
    for name, rows, _ in wanted:
        if isinstance(rows, Range):
            job.sources[name].require_distinct_ids(connection, rows)
        yield from ((name, page) for page in job.sources[name].pages(connection, rows))


def _size(page: tuple[str, list[SourceRow]]) -> int:
    return sum([len(row.article.content) for row in page[1]]) + ROW_BYTES * len(page[1])


def _read(job: Job, pages: list[tuple[str, list[SourceRow]]]) -> Read:
    ids, checksums, crawled, weights, too_large, bad_dates = zip(
        *(row for _, page in pages for row in page), strict=True
    )
    articles = list(map(extract, crawled))
    statuses, simhashes, sketches, digests = fingerprint(articles, job.recipe, job.junk)
    bodies, _, moments, urls, sites = zip(*articles, strict=True)
    site_numbers = {site: number for number, site in enumerate(set(sites))}

    rows = np.zeros(len(ids), journal.ROW)
    rows["published"] = [UNDATED if moment is None else microseconds(moment) for moment in moments]
    rows["digest"], rows["simhash"], rows["checksum"], rows["size"] = (
        digests,
        simhashes,
        checksums,
        list(map(len, bodies)),
    )
    rows["site"] = list(map(site_numbers.__getitem__, sites))
    rows["source"] = np.repeat(np.arange(len(pages)), [len(page) for _, page in pages])
    rows["status"] = np.where(
        too_large, STATUS_NUMBERS[Status.TOO_LARGE], list(map(STATUS_NUMBERS.__getitem__, statuses))
    )
    is_collated = weights.count(None) < len(weights)
    page = journal.Page(
        ids=list(ids),
        sort_keys=[key if weight is None else weight for key, weight in zip(ids, weights, strict=True)]
        if is_collated
        else [],
        sources=[name for name, _ in pages],
        sites=[site[:255] for site in site_numbers],
        rows=rows.tobytes(),
        shapes=shapes_of(sketches).tobytes(),
    )
    labels = b"\n".join(
        [
            b"%s\t%s" % (label(row.title or own.title), label(url))
            for row, own, url in zip(crawled, articles, urls, strict=True)
        ]
    )
    entry = Entry(journal.encode(page), sketches.values.astype("<u4", copy=False).tobytes(), labels)
    return Read(entry, list(articles), int((rows["status"] != STATUS_NUMBERS[Status.OK]).sum()), sum(bad_dates))
