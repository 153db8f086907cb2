"""Whole passes over the corpus."""

import logging
import os
import random
import time
from collections.abc import Iterator
from functools import partial

import numpy as np
import psutil

from benchmarks.bench import Bench, Lab, seconds_of, side_by_side
from pipeline.formats.files import Record
from pipeline.kernels.memory import tune_process
from pipeline.settings import Settings
from pipeline.sync.daemon import Watch
from pipeline.sync.passes import Passes
from tests import stories
from tests.crawl import story

TABLES = 40
TICK_ARTICLES = 1000


def peers(lab: Lab) -> Iterator[str]:
    for bench, names in (
        (lab.corpus("news"), ("gaoya", "rensa")),
        (lab.enlarged("flashes", lab.large // 10), ("gaoya", "rensa")),
        (lab.corpus("pages"), ("resiliparse", "trafilatura")),
    ):
        runs = [bench.run_from_nothing, *(partial(bench.run_peer, name) for name in names)]
        ours, *others = side_by_side(lab.rounds, *(lambda run=run: run().seconds for run in runs))
        ratios = (
            f"{name} {seconds:.2f} s ({seconds / ours:.2f} times ours)"
            for name, seconds in zip(names, others, strict=True)
        )
        yield f"{bench.database.name}: run {ours:.2f} s, {', '.join(ratios)}"


def tables(lab: Lab) -> Iterator[str]:
    """The news in one table, and dealt into many whose ids clash."""
    tune_process()
    records, one, many = lab.records("news"), lab.corpus("news"), lab.scratch()
    deal(many, records, TABLES)
    single, dealt = side_by_side(
        lab.rounds, lambda: one.run_from_nothing().seconds, lambda: many.run_from_nothing("--table", "part_*").seconds
    )
    yield f"run: {single:.2f} s on one table, {dealt:.2f} s on {TABLES}"
    whole_id = f"(({{0}}_id - 1) * {TABLES} + SUBSTRING({{1}}source, 6) + 1)".format
    sql = "SELECT GROUP_CONCAT({0} ORDER BY {0}) FROM dedup_articles"
    sql += " GROUP BY original_source, original_id HAVING COUNT(*) > 1"
    groups = [
        set(bench.connection.rows(sql.format(key)))
        for bench, key in ((one, "article_id"), (many, whole_id("article", "")))
    ]
    yield f"{len(groups[0] - groups[1])} of {len(groups[0]):,} groups differ"

    def ticks(bench: Bench, table: str, count: int) -> Iterator[float]:
        watch = Watch(Passes(Settings(table=table), bench.database))
        watch.tick()
        for start in range(0, len(records), TICK_ARTICLES):
            new = [
                record._replace(id=None, content=(record.content or "")[::-1])
                for record in records[start:][:TICK_ARTICLES]
            ]
            deal(bench, new, count) if count > 1 else bench.load(new)
            yield seconds_of(watch.tick)

    try:
        single, dealt = side_by_side(
            3 * lab.rounds, *(partial(next, ticks(*side)) for side in ((one, "articles", 1), (many, "part_*", TABLES)))
        )
    finally:
        one.connection.rows("DELETE FROM articles WHERE id > %s", len(records))
    yield f"tick with {TICK_ARTICLES:,} new: {single:.2f} s on one table, {dealt:.2f} s on {TABLES}"


def deal(bench: Bench, records: list[Record], count: int) -> None:
    for number in range(count):
        own = (record._replace(id=record.id and str(key)) for key, record in enumerate(records[number::count], 1))
        bench.load(own, f"part_{number:03}")


def floods(lab: Lab) -> Iterator[str]:
    makers = {
        "near-copies": lambda number: (stories.BRIDGE_TITLE, "\n".join([*stories.BRIDGE, story(number, 10)])),
        "notices in one wording": lambda number: ("公告", stories.notice(story(number, 4), number)),
    }
    for name, make in makers.items():
        for size in (1000, 10_000):
            bench = lab.scratch(Record(str(number), *make(number), None, None, "") for number in range(size))
            [seconds] = side_by_side(lab.rounds, lambda bench=bench: bench.run_from_nothing().seconds)
            groups, links = (
                bench.connection.value(f"SELECT COUNT(*) FROM dedup_{table}") for table in ("groups", "links")
            )
            yield f"{size:,} {name}: {seconds:.2f} s, groups {groups}, links {links:,}"


def batches(lab: Lab) -> Iterator[str]:
    shuffled, bench = random.Random(1).sample(lab.records("news"), len(lab.records("news"))), lab.scratch()
    for number in range(20):
        bench.load(shuffled[number::20])
        bench.command("run")
    lab.corpus("news").run_from_nothing()
    differing = bench.connection.value(
        "SELECT SUM(a.original_id <> b.original_id) FROM dedup_articles a JOIN news.dedup_articles b USING (article_id)"
    )
    yield f"20 shuffled batches: {differing} of {len(shuffled):,} articles have another original than in one batch"


def cluster(lab: Lab) -> Iterator[str]:
    from distributed import Client
    from distributed.deploy.subprocess import SubprocessCluster

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": logging.ERROR}
    with SubprocessCluster(n_workers=2, threads_per_worker=1, **local) as dask, Client(dask) as client:
        tune_process()
        client.wait_for_workers(2)
        client.run(tune_process)
        ids = [os.getpid(), client.run_on_scheduler(os.getpid), *client.run(os.getpid).values()]

        def spent() -> list[float]:
            return [time.monotonic(), lab.server_seconds(), *(sum(psutil.Process(pid).cpu_times()[:2]) for pid in ids)]

        rounds = []
        for _ in range(lab.rounds + 1):  # The first warms the workers up.
            lab.corpus("news").clear()
            before = spent()
            Passes(Settings(cluster=dask.scheduler_address), lab.corpus("news").database).run()
            rounds.append(np.subtract(spent(), before))
    seconds, server, coordinator, scheduler, *workers = np.median(rounds[1:], axis=0)
    outside = coordinator + scheduler + sum(workers)
    yield (
        f"cluster of 2 processes: {seconds:.1f} s. Processor time: coordinator {coordinator:.1f} s "
        f"({coordinator / outside:.0%}), Dask's scheduler {scheduler:.1f} s ({scheduler / outside:.0%}), "
        f"workers {sum(workers):.1f} s, MySQL {server:.1f} s"
    )
