"""One pass, from top to bottom: scan, fingerprint, group, publish.

Readers see nothing of it until its one transaction commits, so a pass that dies leaves only litter in the journal.
Each step imports the compiled code that it needs, so a pass with nothing to do loads none.
"""

import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from pipeline.db.batching import batches_by_size
from pipeline.db.server.connection import Connection
from pipeline.db.source.splitting import TASK_BYTES
from pipeline.db.store.journal import Journal, JournalEntry
from pipeline.db.store.preparing import Prepared
from pipeline.db.store.results import Results
from pipeline.db.store.runs import Run
from pipeline.db.store.schema import SCHEMA_VERSION, Tables
from pipeline.db.store.state import StoredSource
from pipeline.group.catalog import Catalog
from pipeline.kernels.arrays import Array
from pipeline.kernels.memory import return_freed_memory
from pipeline.model import ArticleKey, Ruling
from pipeline.sync.job import Job
from pipeline.sync.scan import Scan, Unread
from pipeline.sync.spool import Spool, not_kept
from pipeline.sync.workers import Workers

if TYPE_CHECKING:
    from pipeline.group.outcome import Outcome
    from pipeline.sync.docket import Docket
    from pipeline.sync.parcels import Parcels
    from pipeline.sync.publication import Publication

Progress = Callable[[str, int, int], None]  # A stage, the steps just done, and how many it has, if that is known.

LARGE_PASS = 200_000  # Rows.


@dataclass
class Pass:
    writer: Connection  # It holds the lock.
    reader: Connection
    tables: Tables
    prepared: Prepared
    catalog: Catalog  # A new one, of a new edition, for a rebuild.
    job: Job
    workers: Workers
    run: Run
    progress: Progress
    token: int = field(default_factory=lambda: secrets.randbits(62))

    @property
    def is_rebuild(self) -> bool:
        return self.catalog.edition != self.prepared.stored.edition

    def make(self, due: Array, ruling: Ruling | None) -> None:
        """`due` flags the articles to compare with their rows, by their places in `by_key`."""
        old_leaders = self.catalog.leaders.copy()
        docket = self._open_docket(ruling) if ruling else None
        scan = Scan(self.reader, self.job.sources, self.catalog, self.workers)
        changes = scan.changes(due)  # It runs ahead of the fingerprinting, and retires slots as it goes.
        first = list(islice(changes, 1))
        if not (first or scan.deleted or ruling or self.is_rebuild):
            self._save_state(self.prepared.stored.counts)
            return
        docket = docket or self._open_docket(None)
        self.run.save(self.writer, self.tables)
        with closing(Spool()) as spool:
            self.job = self.job._replace(spool=spool if self.workers.share_memory else None)
            spooled = spool.settle(self._fingerprint(chain(first, changes)))
            self.run.articles_deleted = scan.deleted
            with self._publishing() as publication:
                self._publish(docket, publication, *self._group(docket, publication, old_leaders, spooled))

    def _open_docket(self, ruling: Ruling | None) -> "Docket":
        """Reads the rulings, and tells the job which bodies are junk. A body for which that changes is read again."""
        from pipeline.sync.docket import Docket

        docket = Docket(self.reader, self.tables, self.prepared.stored, self.job)
        junk = docket.junk
        if self.is_rebuild:
            docket.digest_junk_again()
        if ruling:
            docket.amend(ruling)
        self.catalog.rows["is_stale"] |= np.isin(
            self.catalog.rows["digest"], np.array([*junk ^ docket.junk], np.uint64)
        )
        self.job = self.job._replace(junk=docket.junk)
        return docket

    def _fingerprint(self, changes: Iterable[Unread]) -> Array:
        """Returns where each slot's article lies in the spool."""
        from pipeline.sync.reading import read_rows

        stored, run, spooled = self.prepared.stored, self.run, [not_kept(len(self.catalog.ids))]
        self._journal.keep_only(stored.base_entry, stored.last_entry)
        tasks = batches_by_size(changes, lambda unread: unread.size, TASK_BYTES)
        for read in chain.from_iterable(self.workers.map(read_rows, tasks, self.job)):
            self._journal.append(number := self.catalog.last_entry + 1, self.token, read.entry)
            self.catalog.replay([(number, self.token, read.entry.contents)])
            spooled.append(read.spooled)
            run.articles_read += len(read.spooled)
            run.not_compared += read.not_compared
            run.bad_dates += read.bad_dates
            self.progress("Reading articles", len(read.spooled), 0)
        self.catalog.sort()
        return np.concatenate(spooled)

    @contextmanager
    def _publishing(self) -> Iterator["Publication"]:
        """The pass's transaction, and the tidying after it. Until it writes, it holds nothing on the server."""
        from pipeline.sync.publication import Publication

        (stored, _, key_type, _, needs_reshaping), writer = self.prepared, self.writer
        tables = self.tables.draft(writer, key_type) if needs_reshaping else self.tables
        results = Results(writer, self.tables, tables, key_type, stored.counts.get("version", 0))
        with writer.transaction():
            yield Publication(results, self.catalog, self.is_rebuild, self.progress)
        self.run.finish("ok")
        if self.is_rebuild:
            self._journal.keep_only(stored.last_entry, self.catalog.last_entry)
        if stored.schema_version < SCHEMA_VERSION:
            self.tables.drop(writer, ["marks"])

    def _group(
        self, docket: "Docket", publication: "Publication", old_leaders: Array, spooled: Array
    ) -> tuple["Outcome", Array, "Parcels"]:
        """What has changed; the verdict on each new link; and the way to have more pairs looked at."""
        from pipeline.group.index import Candidates
        from pipeline.group.links import unpack
        from pipeline.group.outcome import settle
        from pipeline.group.verdicts import Verdicts
        from pipeline.sync.parcels import Parcels
        from pipeline.sync.searching import StoredIndex, search

        def find_candidates(slots: Array, first_new: int) -> Candidates:
            index = StoredIndex.of(self.job.database, self.tables["journal"], self.catalog, self.workers.shards)
            self._make_room()
            found = search(self.workers, index, slots, first_new)
            self._make_room()
            return found

        def judge(firsts: Array, seconds: Array) -> Array:
            found = parcels.judge(firsts, seconds)
            self.workers.meanwhile = ahead
            return found

        parcels = Parcels(self.job, self.catalog, self.workers, spooled, self.progress)
        verdicts, ruled, ahead = Verdicts(judge), docket.in_force(self.catalog), publication.write_ahead()
        outcome = settle(self.catalog, old_leaders, ruled, find_candidates, verdicts, parcels.likeness)
        self.run.pairs_checked, self.run.capped = len(verdicts), outcome.capped
        matches = verdicts.on(*unpack(outcome.new_links)[:2])
        self.workers.meanwhile = ()
        return outcome, matches, parcels

    def _publish(
        self, docket: "Docket", publication: "Publication", outcome: "Outcome", verdicts: Array, parcels: "Parcels"
    ) -> None:
        from pipeline.group.links import unpack
        from pipeline.sync.columns import link_writer

        results, writer, links = publication.results, self.writer, outcome.new_links
        copies, targets, _ = unpack(links)
        write = partial(link_writer, self.catalog, results.key_type, links, verdicts)
        measured = (spelt for _, spelt in parcels.each("Measuring links", write, copies, targets))
        publication.write_groups(outcome, self.job.sources)
        results.write_links(outcome.old_links.tolist(), measured)
        if self.prepared.needs_reshaping:
            writer.rows("COMMIT")  # Renaming would in any case. Until the state is saved, it asks for a rebuild.
            self.tables.adopt(writer, results.tables, results.key_type)
            writer.rows("START TRANSACTION")
        self.catalog.rows["is_stale"][stale := np.array(sorted(parcels.stale), np.int32)] = True
        for contents in outcome.entries(stale):
            self.catalog.last_entry, self.catalog.last_token = self.catalog.last_entry + 1, self.token
            self._journal.append(self.catalog.last_entry, self.token, JournalEntry(contents))
        docket.save(writer)
        self.run.links_written = len(links)
        self.run.counts = outcome.counts | {"tables": len(self.job.sources), "version": results.version}
        self._save_state(self.run.counts)
        finished = replace(self.run)
        finished.finish("ok")
        finished.save(writer, self.tables)

    def _make_room(self) -> None:
        if self.run.articles_read > LARGE_PASS:
            return_freed_memory()

    def _save_state(self, counts: Mapping[str, int]) -> None:
        stored, catalog = self.prepared.stored, self.catalog
        state = self.prepared.wanted._replace(
            edition=catalog.edition,
            base_entry=stored.last_entry if self.is_rebuild else stored.base_entry,
            last_entry=catalog.last_entry,
            counts=counts,
            sources={name: self._counted(name, source) for name, source in self.prepared.wanted.sources.items()},
        )
        if state != stored:
            state.save(self.writer, self.tables, stored)

    def _counted(self, name: str, source: StoredSource) -> StoredSource:
        slots = self.catalog.by_key[self.catalog.stretch(name)]
        last_id = ArticleKey(name, self.catalog.ids[slots[-1]]).id_text if len(slots) else None
        total = int(self.catalog.rows["checksum"][slots].sum(dtype=np.int64))
        return msgspec.structs.replace(source, articles=len(slots), total=total, last_id=last_id)

    @property
    def _journal(self) -> Journal:
        return Journal(self.writer, self.tables["journal"])
