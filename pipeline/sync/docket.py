"""The rulings during a pass: which are in force, and what must be stored.

A ruling is about articles, and ids get reused. So it keeps a witness of each article, and is in force only while the
row under that id is still that article, edited or not.
"""

import json
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from pipeline.db.server.connection import Connection
from pipeline.db.source.sources import Sources
from pipeline.db.store.rulings import StoredRuling, delete_rulings, read_rulings, read_witnesses, save_ruling
from pipeline.db.store.runs import now
from pipeline.db.store.schema import SCHEMA_VERSION, Tables
from pipeline.db.store.state import State
from pipeline.group.catalog import Catalog
from pipeline.group.rulings import Ruled, require_consistent
from pipeline.judge.identity import is_same_article, witness_of
from pipeline.model import Article, ArticleKey, DedupError, Ruling, Status
from pipeline.sync.job import Job
from pipeline.text.extract import extract
from pipeline.text.fingerprint import fingerprint


class Docket:
    def __init__(self, connection: Connection, tables: Tables, state: State, job: Job) -> None:
        self._connection, self._tables, self._job = connection, tables, job
        self._rulings = {stored.ruling_id: stored for stored in read_rulings(connection, tables, state, job.sources)}
        self._stored = dict(self._rulings)
        self._witnesses: dict[int, str] = {}  # Those that are yet to be stored.
        if state.schema_version < SCHEMA_VERSION:
            unfiltered = Sources(job.sources, lambda name: replace(job.sources[name], where=""))
            articles = self._articles(
                (key for stored in self._rulings.values() for key in _keys(stored.ruling)), unfiltered
            )
            self._witnesses = {number: _witness(stored.ruling, articles) for number, stored in self._rulings.items()}

    @property
    def junk(self) -> frozenset[int]:
        return frozenset(int(stored.seen) for stored in self._rulings.values() if stored.ruling.ruling == "junk")

    def digest_junk_again(self) -> None:
        """For a rebuild, as the method may have changed."""
        numbers = [number for number, stored in self._rulings.items() if stored.ruling.ruling == "junk"]
        for number, body in read_witnesses(self._connection, self._tables, numbers).items():
            self._rulings[number] = self._rulings[number]._replace(seen=self._digest(body)[0])

    def amend(self, new: Ruling) -> None:
        """Puts a ruling in place of any on the same pair, or on the same body."""
        standing = [stored.ruling for stored in self._rulings.values() if stored.holds]
        require_consistent(standing, new, self._job.sources.spell)
        articles, number = self._articles(_keys(new)), max(self._stored, default=0) + 1
        witness, seen = _witness(new, articles), ""
        if not new.second:
            witness = articles[new.first].content if articles else ""
            seen, status = self._digest(witness)
            if new.ruling == "junk" and status not in (Status.OK, Status.BOILERPLATE):
                raise DedupError(
                    f"The body of {self._job.sources.spell(new.first)} is {status}, so nothing is compared with it."
                )
        self._rulings = {
            number: old
            for number, old in self._rulings.items()
            if (old.seen != seen if seen else True) and (new.ruling == "junk" or {*_keys(old.ruling)} != {*_keys(new)})
        }
        if new.ruling != "clear":
            self._rulings[number], self._witnesses[number] = StoredRuling(number, new, now(), seen), witness

    def in_force(self, catalog: Catalog) -> Ruled:
        """Only an article whose row has changed is held against its witness again."""
        slots: dict[int, list[int]] = {}
        doubtful: dict[int, list[ArticleKey]] = {}
        for number, stored in self._rulings.items():
            if stored.ruling.second:
                slots[number] = pair = [slot for slot in map(catalog.find, _keys(stored.ruling)) if slot is not None]
                seen = ",".join(map(str, catalog.rows["checksum"][pair].tolist())) if len(pair) == 2 else "missing"
                if seen != stored.seen:
                    self._rulings[number] = stored._replace(seen=seen, holds=False)
                    doubtful |= {number: _keys(stored.ruling)} if len(pair) == 2 else {}
        articles = self._articles(key for keys in doubtful.values() for key in keys)
        witnesses = read_witnesses(self._connection, self._tables, list(doubtful)) | self._witnesses
        for number, keys in doubtful.items():
            is_same = partial(is_same_article, never_left=number not in self._stored or self._stored[number].holds)
            holds = all(map(is_same, json.loads(witnesses[number]), map(articles.get, keys)))
            self._rulings[number] = self._rulings[number]._replace(holds=holds)
        pairs = (
            [slots[number] for number, stored in self._rulings.items() if stored.holds and stored.ruling.ruling == word]
            for word in Ruled._fields
        )
        return Ruled(*(np.array(some, np.int64).reshape(-1, 2) for some in pairs))

    def save(self, writer: Connection) -> None:
        delete_rulings(writer, self._tables, list(self._stored.keys() - self._rulings.keys()))
        for number, stored in self._rulings.items():
            if number in self._witnesses or stored != self._stored[number]:
                save_ruling(writer, self._tables, stored, self._witnesses.get(number))

    def _articles(self, keys: Iterable[ArticleKey], sources: Sources | None = None) -> dict[ArticleKey, Article]:
        rows = (sources or self._job.sources).rows(self._connection, set(keys))
        return {key: extract(row.article) for key, row in rows.items()}

    def _digest(self, body: str) -> tuple[str, Status]:
        found = fingerprint([Article(body)], self._job.recipe)
        return str(found.digests[0]), found.statuses[0]


def _keys(ruling: Ruling) -> list[ArticleKey]:
    return [ruling.first, ruling.second] if ruling.second else [ruling.first]


def _witness(ruling: Ruling, articles: dict[ArticleKey, Article]) -> str:
    return json.dumps([witness_of(articles.get(key)) for key in _keys(ruling)], ensure_ascii=False)
