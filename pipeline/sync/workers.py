"""Where tasks run: in a pool of threads or, given an address, on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple

from pipeline.model import DedupError
from pipeline.settings import Settings

CONNECT_SECONDS = 10
TASKS_AHEAD = 4  # For each thread.


class Workers(NamedTuple):
    executor: Executor
    threads: int

    @property
    def are_threads(self) -> bool:
        return isinstance(self.executor, ThreadPoolExecutor)

    def map(self, function: Callable[..., Any], items: Iterable[Any], *arguments: Any) -> Iterator[Any]:
        """`function(*arguments, item)` for each item, in order. It starts at once, and only so many run ahead."""
        submitted = (self.executor.submit(function, *arguments, item) for item in items)
        return _results(deque(islice(submitted, TASKS_AHEAD * self.threads)), submitted)


def _results(running: deque[Future[Any]], submitted: Iterator[Future[Any]]) -> Iterator[Any]:
    try:
        while running:
            running.extend(islice(submitted, 1))
            yield running.popleft().result()
    finally:
        for future in running:
            future.cancel()


@contextmanager
def start_workers(settings: Settings) -> Iterator[Workers]:
    with _cluster(settings.cluster) if settings.cluster else _threads(settings.thread_count + 1) as workers:
        yield workers


@contextmanager
def _threads(count: int) -> Iterator[Workers]:
    executor = ThreadPoolExecutor(count)
    try:
        yield Workers(executor, count)
    finally:
        executor.shutdown(wait=False, cancel_futures=True)  # Tasks only read, so a pass that stops need not wait.


@contextmanager
def _cluster(address: str) -> Iterator[Workers]:
    try:
        from distributed import Client
    except ImportError:
        raise DedupError("--cluster needs Dask. Install gather-dedup with its `cluster` extra.") from None
    try:
        client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError):
        raise DedupError(f"No Dask scheduler answers at {address}. Check --cluster, such as tcp://HOST:8786.") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=3 * CONNECT_SECONDS)
        except TimeoutError:
            raise DedupError(f"The cluster has no workers. Start some with `dask worker {address}`.") from None
        # Not pure: the same range gives another answer once its rows have changed.
        yield Workers(client.get_executor(pure=False), sum(client.nthreads().values()))
