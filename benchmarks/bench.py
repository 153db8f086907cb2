"""A table of articles on a server, and ways to time things against it."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from benchmarks.enlarge import enlarged
from pipeline.db.server.connection import Connection, quote
from pipeline.db.server.database import Database
from pipeline.db.source import loader
from pipeline.db.source.columns import list_tables
from pipeline.formats.files import Record, read_records
from pipeline.settings import SourceSettings
from tests.servers import Server

KEPT_WORDS = {"flashes": 1000}  # Of a shape that is enlarged.
COMMAND = [sys.executable, "-m", "pipeline"]
TIMER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
seconds, usage = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
print(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)
"""
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("GATHER_DEDUP_")}
ENVIRONMENT.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    peak_megabytes: float


def cost_of(*command: object) -> Cost:
    """It is started by a small process, as a child's peak memory would otherwise begin at this one's."""
    said = subprocess.run(
        [sys.executable, "-Sc", TIMER, *map(str, command)], stdout=subprocess.PIPE, env=ENVIRONMENT, check=True
    )
    return Cost(*map(float, said.stdout.split()))


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def side_by_side(rounds: int, *contenders: Callable[[], float]) -> list[float]:
    """Each one's median. They take turns, so that the machine's noise falls on all alike."""
    return list(map(median, zip(*([contender() for contender in contenders] for _ in range(rounds)), strict=True)))


class Bench:
    """A database of articles, which is filled unless an earlier run left it there."""

    def __init__(self, server: Database, name: str, records: Callable[[], Iterable[Record]]) -> None:
        self.database, self.connection = replace(server, name=name), Connection(server)
        self.connection.rows(f"CREATE DATABASE IF NOT EXISTS {name}")
        self.connection = Connection(self.database)
        if "articles" not in list_tables(self.connection, name) or not self.connection.rows(
            "SELECT 1 FROM articles LIMIT 1"
        ):
            self.load(records())

    def load(self, records: Iterable[Record], table: str = "articles") -> None:
        loader.load(self.connection, SourceSettings(table=table), records)

    def clear(self) -> None:
        for name, kind in list_tables(self.connection, self.database.name).items():
            if name.startswith(("dedup_", "peer_")):
                self.connection.rows(f"DROP {kind.split()[-1]} {quote(name)}")

    def command(self, *arguments: object) -> Cost:
        return cost_of(*COMMAND, *arguments, "--db", self.database.url)

    def run_from_nothing(self, *arguments: object) -> Cost:
        self.clear()
        return self.command("run", *arguments)

    def run_peer(self, peer: str) -> Cost:
        self.clear()
        return cost_of(sys.executable, "-m", "benchmarks.peers", peer, self.database.port, self.database.name)


@dataclass
class Lab:
    server: Server
    paths: dict[str, Path]  # Of each shape of table: news, flashes and pages.
    rounds: int
    large: int
    _records: dict[str, list[Record]] = field(default_factory=dict)

    def records(self, shape: str) -> list[Record]:
        if shape not in self._records:
            records = read_records(self.paths[shape])
            self._records[shape] = [record._replace(id=str(number)) for number, record in enumerate(records, 1)]
        return self._records[shape]

    def corpus(self, shape: str) -> Bench:
        return Bench(self.server.database, shape, lambda: self.records(shape))

    def enlarged(self, shape: str, size: int) -> Bench:
        def records() -> Iterable[Record]:
            return islice(enlarged(self.records(shape), KEPT_WORDS.get(shape, 0)), size)

        return Bench(self.server.database, f"{shape}_{size}", records)

    def scratch(self, records: Iterable[Record] = ()) -> Bench:
        with Connection(self.server.database) as connection:
            connection.rows("DROP DATABASE IF EXISTS scratch")
        return Bench(self.server.database, "scratch", lambda: records)

    def server_seconds(self) -> float:
        return sum(psutil.Process(self.server.process.pid).cpu_times()[:2])
