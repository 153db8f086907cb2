"""How costs grow with the table."""

import subprocess
import time
from collections.abc import Iterator
from functools import partial
from itertools import islice
from statistics import median

import psutil
from pipeline.cli.tuning import tune_process

from benchmarks.bench import COMMAND, ENVIRONMENT, Bench, Lab, seconds_of, side_by_side
from benchmarks.enlarge import enlarged
from pipeline.settings import Settings
from pipeline.sync.daemon import Watch
from pipeline.sync.passes import Passes

TICK_ARTICLES = 1000
IDLE_SECONDS = 180


def passes(lab: Lab) -> Iterator[str]:
    small, medium, large = (lab.enlarged(lab.large // divisor) for divisor in (100, 10, 1))
    small.run_from_nothing()
    costs = [(medium.run_from_nothing(), large.run_from_nothing()) for _ in range(min(lab.rounds, 3))]
    tenth, whole = (median(cost.seconds for cost in side) for side in zip(*costs, strict=True))
    yield (
        f"run from nothing: {tenth:.1f} s on {lab.large // 10:,}, {whole:.1f} s on {lab.large:,}: "
        f"{10 * tenth / whole:.0%} of the rate; peak {max(cost.peak_megabytes for _, cost in costs):,.0f} MB"
    )
    [unchanged] = side_by_side(lab.rounds, lambda: large.command("run").seconds)
    yield f"run with nothing changed: {unchanged:.1f} s, {unchanged / whole:.1%} of that"
    rate = large.connection.value("SELECT AVG(article_id <> original_id) FROM dedup_articles")
    stored = sum(file.stat().st_size for file in (lab.server.folder / "data" / large.database.name).glob("dedup_*"))
    yield f"result files: {stored / lab.large:.0f} bytes an article, at a duplicate rate of {rate:.1%}"
    for command in (["status"], ["groups"], ["show", 1]):
        few, many = side_by_side(
            lab.rounds,
            *(lambda bench=bench, command=command: bench.command(*command).seconds for bench in (small, large)),
        )
        yield f"{command[0]}: {few:.2f} s on {lab.large // 100:,}, {many:.2f} s on {lab.large:,}"


def daemon(lab: Lab) -> Iterator[str]:
    tune_process(is_brief=False)
    benches = [lab.enlarged(lab.large // divisor) for divisor in (10, 1)]
    news = list(islice(enlarged(lab.records, first_copy=1000), TICK_ARTICLES * (3 * lab.rounds + 1)))
    ticks = [partial(next, _ticks(bench, news)) for bench in benches]
    try:
        side_by_side(1, *ticks)  # The first loads the index.
        tenth, whole = side_by_side(3 * lab.rounds, *ticks)
    finally:
        for bench, divisor in zip(benches, (10, 1), strict=True):
            bench.connection.rows("DELETE FROM articles WHERE id > %s", lab.large // divisor)
    yield f"tick with {TICK_ARTICLES:,} new: {tenth:.2f} s on {lab.large // 10:,}, {whole:.2f} s on {lab.large:,}"
    del ticks
    yield _idle(lab, benches[1])


def _ticks(bench: Bench, news: list) -> Iterator[float]:
    watch, last = Watch(Passes(Settings(), bench.database)), bench.connection.value("SELECT MAX(id) FROM articles")
    watch.tick()
    for start in range(0, len(news), TICK_ARTICLES):
        bench.load(record._replace(id=str(last + int(record.id))) for record in news[start : start + TICK_ARTICLES])
        yield seconds_of(watch.tick)


def _idle(lab: Lab, bench: Bench) -> str:
    command = [*COMMAND, "daemon", "--db", bench.database.url]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=ENVIRONMENT) as process:
        any("Read" in line for line in process.stderr)  # Its first pass deals with the deletions, and loads the index.
        time.sleep(40)
        watched = psutil.Process(process.pid)
        before = sum(watched.cpu_times()[:2]) + lab.server_seconds()
        time.sleep(IDLE_SECONDS)
        share = (sum(watched.cpu_times()[:2]) + lab.server_seconds() - before) / IDLE_SECONDS
        process.terminate()
    watch, sizes = Watch(Passes(Settings(), bench.database)), []
    for _ in range(1010):
        watch.tick()
        sizes.append(psutil.Process().memory_info().rss / 2**20)
    return f"idle daemon: {share:.1%} of a core with MySQL; memory {sizes[-1] - sizes[9]:+.1f} MB over 1,000 ticks"
