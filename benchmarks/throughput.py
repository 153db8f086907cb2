"""Whole passes over the corpus."""

import random
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import psutil
from pipeline.cli.tuning import tune_process

from benchmarks.bench import Lab, seconds_of, side_by_side
from pipeline.db.batching import batches_by_size
from pipeline.db.source.table import PAGE_BYTES
from pipeline.formats.files import Record
from pipeline.judge.measures import measure
from pipeline.judge.verdict import Pairs, judge
from pipeline.model import Article
from pipeline.settings import Settings
from pipeline.sync.passes import Passes
from pipeline.text.clean import clean
from pipeline.text.fingerprint import fingerprint
from pipeline.text.lexicon import load_lexicon
from pipeline.text.texts import Texts
from tests import stories
from tests.crawl import story


def peers(lab: Lab) -> Iterator[str]:
    bench = lab.corpus
    ours, gaoya, rensa = side_by_side(
        lab.rounds,
        lambda: bench.run_from_nothing().seconds,
        lambda: bench.run_peer("gaoya").seconds,
        lambda: bench.run_peer("rensa").seconds,
    )
    yield f"run {ours:.2f} s, gaoya {gaoya:.2f} s, rensa {rensa:.2f} s: {min(gaoya, rensa) / ours:.2f} times as fast"


def threads(lab: Lab) -> Iterator[str]:
    """Fingerprinting every article and checking every linked pair, with the texts already in memory."""
    tune_process(is_brief=False)
    lab.corpus.run_from_nothing()
    articles = {
        int(record.id): Article(record.content or "", record.title or "", record.published_at) for record in lab.records
    }
    links = lab.corpus.connection.rows("SELECT article_id, duplicate_of FROM dedup_links")

    def check(pairs: list[tuple[int, int]]) -> None:
        texts, firsts = (
            Texts.prepare([articles[key] for pair in pairs for key in pair]),
            np.arange(0, 2 * len(pairs), 2),
        )
        judge(Pairs(texts, firsts, firsts + 1), Settings().threshold)
        measure(texts.cleaned, firsts, firsts + 1, load_lexicon(), Settings().keywords)

    pages = batches_by_size(
        (article.content for article in articles.values()), lambda text: len(text.encode()), PAGE_BYTES
    )
    work = [lambda page=page: fingerprint(clean(page), {}, load_lexicon()) for page in pages]
    work += [partial(check, links[start : start + 200]) for start in range(0, len(links), 200)]

    def compute(count: int) -> float:
        with ThreadPoolExecutor(count) as pool:
            return seconds_of(lambda: list(pool.map(lambda task: task(), work)))

    one, two = side_by_side(lab.rounds, partial(compute, 1), partial(compute, 2))
    yield f"compute stages: {one:.2f} s on 1 thread, {two:.2f} s on 2: {one / two:.2f} times as fast"


def floods(lab: Lab) -> Iterator[str]:
    makers = {
        "near-copies": lambda number: (stories.BRIDGE_TITLE, "\n".join([*stories.BRIDGE, story(number, 10)])),
        "login walls": lambda number: (story(number, 14), stories.LOGIN_WALL),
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
    shuffled, bench = random.Random(1).sample(lab.records, len(lab.records)), lab.scratch()
    for number in range(20):
        bench.load(shuffled[number::20])
        bench.command("run")
    lab.corpus.run_from_nothing()
    differing = bench.connection.value(
        "SELECT SUM(a.original_id <> b.original_id) "
        "FROM dedup_articles a JOIN corpus.dedup_articles b USING (article_id)"
    )
    yield f"20 shuffled batches: {differing} of {len(shuffled):,} articles have another original than in one batch"


def cluster(lab: Lab) -> Iterator[str]:
    from distributed import Client, LocalCluster

    local = {"dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", **local) as dask, Client(dask) as client:
        for _ in range(2):  # The first round warms the workers up.
            lab.corpus.clear()
            processes = [psutil.Process(), *map(psutil.Process, client.run(lambda: psutil.Process().pid).values())]
            before = [sum(process.cpu_times()[:2]) for process in processes] + [lab.server_seconds()]
            seconds = seconds_of(Passes(Settings(cluster=dask.scheduler_address), lab.corpus.database).run)
            after = [sum(process.cpu_times()[:2]) for process in processes] + [lab.server_seconds()]
    coordinator, *workers, server = np.subtract(after, before)
    yield (
        f"cluster of 2 processes: {seconds:.1f} s. Processor time: coordinator and scheduler {coordinator:.1f} s "
        f"({coordinator / (coordinator + sum(workers)):.0%}), workers {sum(workers):.1f} s, MySQL {server:.1f} s"
    )
