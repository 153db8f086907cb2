"""Load on `gather-dedup serve`: checks from several clients at once, and then each page.

    uv run python -m benchmarks.serving mysql://root@127.0.0.1:3306/gather [--clients 8] [--seconds 10]

It starts its own server on loopback, which brings that database's results up to date. It makes no ruling.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from statistics import median, quantiles

import psutil

from pipeline.api import Checker
from pipeline.web.rendering import address

TEXTS, CHARACTERS = 400, 1000
PAGE_ROUNDS = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("db")
    parser.add_argument("--clients", type=int, default=8)
    parser.add_argument("--seconds", type=float, default=10)
    arguments = parser.parse_args()
    with Checker(arguments.db) as dedup:
        print(dedup.sync().summary()[-1])
        bodies, paths = _workload(dedup)
    with _server(arguments.db) as (port, process):
        _checks(port, bodies, arguments.clients, 2)
        for clients in (1, arguments.clients):
            before, spent = process.memory_info().rss >> 20, sum(process.cpu_times()[:2])
            times = _checks(port, bodies, clients, arguments.seconds)
            spent = sum(process.cpu_times()[:2]) - spent
            print(
                f"/api/check from {clients}: {len(times) / arguments.seconds:.0f} a second, median "
                f"{median(times):.1f} ms, p95 {quantiles(times, n=20)[-1]:.1f} ms, "
                f"{1000 * spent / len(times):.1f} ms of the server's processor time each, "
                f"memory {before} to {process.memory_info().rss >> 20} MiB"
            )
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            for path in paths:
                first, *later = (_timed(connection, path) for _ in range(PAGE_ROUNDS))
                print(f"{path[:60]:60} first {first:6.1f} ms, then {median(later):6.1f} ms")


def _workload(dedup: Checker) -> tuple[list[bytes], list[str]]:
    """Half of the texts are stored articles of about the stated length. The rest are new: the same, backwards."""
    chance = random.Random(0)
    with dedup.read() as reader:
        last = reader.require_results().counts["version"]
        changes = [change for _ in range(10 * TEXTS) for change in reader.changes(chance.randrange(last), 1)]
        articles = reader.articles(key for _, key, entry in changes if entry).values()
        chosen = sorted(articles, key=lambda article: abs(len(article.content) - CHARACTERS))[: TEXTS // 2]
        largest = [reader.sources.spell(key) for key, _ in reader.groups(1)]
    bodies = [
        json.dumps({"content": article.content[::step], "title": article.title[::step]}).encode()
        for article in chosen
        for step in (1, -1)
    ]
    paths = ["/static/icon.svg", "/openapi.json", "/healthz", "/metrics", "/api/changes", "/", "/doubtful", "/sample"]
    paths += ["/groups", "/articles", address("/articles", q=chosen[0].title[:6]), "/articles?q=no+such+title"]
    return bodies, paths + [address("/article", id=typed) for typed in largest]


@contextmanager
def _server(url: str) -> Iterator[tuple[int, psutil.Process]]:
    command = [sys.executable, "-m", "pipeline", "serve", "--host", "127.0.0.1", "--port", "0"]
    variables = os.environ | {"GATHER_DEDUP_DB": url, "GATHER_DEDUP_TOKEN": ""}
    with subprocess.Popen(command, env=variables, stderr=subprocess.PIPE, text=True) as process:
        try:
            port = next(int(found[1]) for line in process.stderr if (found := re.search(r"http://.*:(\d+)/", line)))
            _await_first_pass(port)
            yield port, psutil.Process(process.pid)
        finally:
            process.terminate()


def _await_first_pass(port: int) -> None:
    """It reads the whole table, which later ones do not."""
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        while True:
            connection.request("GET", "/metrics")
            if b"gather_dedup_pass_seconds_count 0.0" not in connection.getresponse().read():
                return
            time.sleep(0.5)


def _checks(port: int, bodies: list[bytes], clients: int, seconds: float) -> list[float]:
    def client(seed: int) -> list[float]:
        chance, times, end = random.Random(seed), [], time.monotonic() + seconds
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            while time.monotonic() < end:
                times.append(_timed(connection, "/api/check", chance.choice(bodies)))
        return times

    with ThreadPoolExecutor(clients) as pool:
        return [took for times in pool.map(client, range(clients)) for took in times]


def _timed(connection: HTTPConnection, path: str, body: bytes | None = None) -> float:
    """In milliseconds."""
    started = time.perf_counter()
    connection.request("POST" if body else "GET", path, body)
    answer = (response := connection.getresponse()).read()
    if response.status != 200:
        raise RuntimeError(f"{path} answered {response.status}: {answer[:300]!r}")
    return 1000 * (time.perf_counter() - started)


if __name__ == "__main__":
    main()
