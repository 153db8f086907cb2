"""The task that reads rows and fingerprints them, for the journal."""

from collections.abc import Generator, Sequence
from contextlib import closing
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from pipeline.db.batching import batches_by_size
from pipeline.db.server.connection import Connection
from pipeline.db.server.pool import borrow
from pipeline.db.source.table import MOST_CHARACTERS, PAGE_BYTES, Range, SourcePage
from pipeline.db.store.journal import JournalEntry
from pipeline.group import journal
from pipeline.group.catalog import published_of
from pipeline.group.index import shapes_of
from pipeline.kernels.arrays import Array
from pipeline.model import Status
from pipeline.sync.job import Job
from pipeline.sync.scan import Unread
from pipeline.sync.spool import not_kept
from pipeline.text.extract import extract
from pipeline.text.fingerprint import fingerprint

STATUS_NUMBERS = {status: number for number, status in enumerate(Status)}
SITE_CHARACTERS = MOST_CHARACTERS["site"]


class Read(NamedTuple):
    entry: JournalEntry
    spooled: Array  # Where each article lies in the spool.
    not_compared: int
    bad_dates: int


def read_rows(job: Job, wanted: Sequence[Unread]) -> list[Read]:
    with borrow(job.database) as connection, closing(_pages(connection, job, wanted)) as coming:
        pages = batches_by_size(coming, lambda named: named[1].size, PAGE_BYTES)
        return [_read(job, *zip(*some, strict=True)) for some in pages]


def searchable(text: str) -> bytes:
    """The form in which titles and URLs are searched."""
    return text.lower().encode(errors="replace")


def _pages(connection: Connection, job: Job, wanted: Sequence[Unread]) -> Generator[tuple[str, SourcePage]]:
    for name, rows, _ in wanted:
        if isinstance(rows, Range):
            job.sources[name].require_distinct_ids(connection, rows)
        yield from ((name, page) for page in job.sources[name].pages(connection, rows))


def _read(job: Job, names: Sequence[str], pages: Sequence[SourcePage]) -> Read:
    crawled = [*chain.from_iterable(page.articles for page in pages)]
    articles = list(map(extract, crawled))
    found, sizes = fingerprint(articles, job.recipe, job.junk), [len(page.ids) for page in pages]
    bodies, _, _, _, sites = zip(*articles, strict=True)
    site_numbers = {site: number for number, site in enumerate(set(sites))}

    rows = np.zeros(len(articles), journal.ROW)
    rows["published"], rows["digest"], rows["simhash"] = published_of(articles), found.digests, found.simhashes
    rows["checksum"], rows["size"] = [*chain.from_iterable(page.checksums for page in pages)], list(map(len, bodies))
    rows["site"], rows["source"] = list(map(site_numbers.__getitem__, sites)), np.repeat(np.arange(len(pages)), sizes)
    rows["status"] = list(map(STATUS_NUMBERS.__getitem__, found.statuses))
    too_large = [
        first + place
        for first, page in zip(accumulate(sizes, initial=0), pages, strict=False)
        for place in page.too_large
    ]
    rows["status"][too_large] = STATUS_NUMBERS[Status.TOO_LARGE]
    is_collated = any(page.weights for page in pages)
    contents = journal.Page(
        ids=[*chain.from_iterable(page.ids for page in pages)],
        sort_keys=[*chain.from_iterable(page.weights or page.ids for page in pages)] if is_collated else [],
        sources=list(names),
        sites=[site[:SITE_CHARACTERS] for site in site_numbers],
        rows=rows.tobytes(),
        shapes=shapes_of(found).tobytes(),
    )
    lines = [
        f"{row.title or own.title}\t{row.url}".replace("\n", " ") for row, own in zip(crawled, articles, strict=True)
    ]
    entry = JournalEntry(
        journal.encode(contents),
        found.sketches.values.astype("<u4", copy=False).tobytes(),
        searchable("\n".join(lines)),
    )
    spooled = job.spool.write(articles) if job.spool else not_kept(len(articles))
    not_compared = int((rows["status"] != STATUS_NUMBERS[Status.OK]).sum())
    return Read(entry, spooled, not_compared, sum(page.bad_dates for page in pages))
