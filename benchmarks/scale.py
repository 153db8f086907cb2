"""How costs grow with the table."""

import subprocess
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import psutil

from benchmarks.bench import COMMAND, ENVIRONMENT, Bench, Lab, seconds_of, side_by_side
from benchmarks.enlarge import enlarged
from benchmarks.throughput import TICK_ARTICLES, deal
from pipeline.kernels.memory import tune_process
from pipeline.settings import Settings
from pipeline.sync.daemon import Watch
from pipeline.sync.passes import Passes

IDLE_SECONDS = 120
IDLE_TABLES = 200


def passes(lab: Lab) -> Iterator[str]:
    """Each of the long runs is made once."""
    sizes = lab.large // 10, lab.large // 2, lab.large
    small, half, large = benches = [lab.enlarged("news", size) for size in sizes]
    costs = [bench.run_from_nothing() for bench in benches]
    for size, cost in zip(sizes, costs, strict=True):
        yield f"run from nothing on {size:,}: {cost.seconds:.1f} s, {cost.peak_megabytes:,.0f} MB"
    growth = 1e6 * (costs[2].peak_megabytes - costs[1].peak_megabytes) / (sizes[2] - sizes[1])
    yield f"{growth:.0f} bytes for each further article"
    half.clear()
    yield f"run with nothing changed: {large.command('run').seconds:.1f} s"
    stored = sum(file.stat().st_size for file in (lab.server.folder / "data" / large.database.name).glob("dedup_*"))
    yield f"result files: {stored / lab.large:.0f} bytes an article"
    with tempfile.TemporaryDirectory() as folder:
        (text := Path(folder, "text.txt")).write_text(lab.records("news")[0].content or "", "utf-8")
        for command in (
            ["status"],
            ["groups"],
            ["show", 1],
            ["marks"],
            ["explain", 1, 2],
            ["check", text],
            ["mark", 1, 2, "same"],
            ["mark", 1, 2, "clear"],
            ["report", Path(folder, "report.html")],
        ):
            few, many = (sorted(bench.command(*command) for _ in range(3))[1] for bench in (small, large))
            yield f"{command[0]}: {few.seconds:.2f} s on a tenth; {many.seconds:.2f} s, {many.peak_megabytes:.0f} MB"


def flashes(lab: Lab) -> Iterator[str]:
    for size in (lab.large // 10, lab.large // 2, lab.large, 5 * lab.large):
        cost = lab.enlarged("flashes", size).run_from_nothing()
        yield f"{size:,} flashes: {cost.seconds:.1f} s, {size / cost.seconds:,.0f}/s, {cost.peak_megabytes:,.0f} MB"


def daemon(lab: Lab) -> Iterator[str]:
    tune_process()
    benches = [lab.enlarged("news", lab.large // divisor) for divisor in (10, 1)]
    news = list(islice(enlarged(lab.records("news"), first_copy=100), TICK_ARTICLES * (3 * lab.rounds + 1)))
    ticks = [partial(next, _ticks(bench, news)) for bench in benches]
    try:
        side_by_side(1, *ticks)  # The first opens the index.
        tenth, whole = side_by_side(3 * lab.rounds, *ticks)
    finally:
        for bench, divisor in zip(benches, (10, 1), strict=True):
            bench.connection.rows("DELETE FROM articles WHERE id > %s", lab.large // divisor)
    yield f"tick with {TICK_ARTICLES:,} new: {tenth:.2f} s on {lab.large // 10:,}, {whole:.2f} s on {lab.large:,}"
    deal(many := lab.scratch(), lab.records("news"), IDLE_TABLES)
    yield f"idle daemon, with MySQL: {_idle(lab, many, 'part_*'):.1%} of a core on {IDLE_TABLES} tables"


def _ticks(bench: Bench, news: list) -> Iterator[float]:
    watch, last = Watch(Passes(Settings(), bench.database)), bench.connection.value("SELECT MAX(id) FROM articles")
    watch.tick()
    for start in range(0, len(news), TICK_ARTICLES):
        bench.load(record._replace(id=str(last + int(record.id))) for record in news[start : start + TICK_ARTICLES])
        yield seconds_of(watch.tick)


def _idle(lab: Lab, bench: Bench, table: str) -> float:
    command = [*COMMAND, "daemon", "--db", bench.database.url, "--table", table]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=ENVIRONMENT) as process:
        any("Read" in line for line in process.stderr)
        time.sleep(10)
        watched = psutil.Process(process.pid)
        before = sum(watched.cpu_times()[:2]) + lab.server_seconds()
        time.sleep(IDLE_SECONDS)
        share = (sum(watched.cpu_times()[:2]) + lab.server_seconds() - before) / IDLE_SECONDS
        process.terminate()
    return share
