"""A table of articles on a server, and ways to time things against it."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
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
from pipeline.settings import Settings
from tests.servers import Server

COMMAND = [sys.executable, "-m", "pipeline"]
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("GATHER_DEDUP_")}


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    peak_megabytes: float


def cost_of(*command: object) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, env=ENVIRONMENT)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed.")
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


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

    def load(self, records: Iterable[Record]) -> None:
        loader.load(self.connection, Settings(), records)

    def clear(self) -> None:
        for name, kind in list_tables(self.connection, self.database.name).items():
            if name != "articles":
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
    path: Path
    rounds: int
    large: int

    @cached_property
    def records(self) -> list[Record]:
        return [record._replace(id=str(number)) for number, record in enumerate(read_records(self.path), 1)]

    @cached_property
    def corpus(self) -> Bench:
        bench = Bench(self.server.database, "corpus", lambda: self.records)
        bench.run_from_nothing()  # Compiles whatever is not yet cached.
        return bench

    def enlarged(self, size: int) -> Bench:
        return Bench(self.server.database, f"enlarged_{size}", lambda: islice(enlarged(self.records), size))

    def scratch(self, records: Iterable[Record] = ()) -> Bench:
        with Connection(self.server.database) as connection:
            connection.rows("DROP DATABASE IF EXISTS scratch")
        return Bench(self.server.database, "scratch", lambda: records)

    def server_seconds(self) -> float:
        return sum(psutil.Process(self.server.process.pid).cpu_times()[:2])
