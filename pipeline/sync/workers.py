"""Where tasks run: in a pool of threads or, given an address, on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import wraps
from itertools import islice
from typing import Any, NamedTuple

from pipeline.model import DedupError
from pipeline.settings import Settings

CONNECT_SECONDS = 10
TASKS_AHEAD = 3  # For each thread.
SPARE_TASKS = 8  # Keep the threads at work while the one that hands out tasks waits for a commit.
QUERIES_AT_ONCE = 6
WIDE_QUERIES_AT_ONCE = 12  # For comparing checksums, which mostly waits for the server's disk.
READS_AHEAD = 36  # Enough to keep the server reading while the kernels load.
FETCHES_AHEAD = 2  # Rows fetched by id are scattered, and the server's disk serves several queries as fast as one.

Step = Callable[[Any, Any], Any]


class Pool(NamedTuple):
    executor: Executor
    ahead: int

    def map(self, function: Callable[..., Any], items: Iterable[Any], *arguments: Any) -> Iterator[Any]:
        """`function(*arguments, item)` for each item, in order. It starts at once, and only so many run ahead."""
        submitted = (self.executor.submit(function, *arguments, item) for item in items)
        return _results(deque(islice(submitted, max(self.ahead, 1))), submitted)


def _results(running: deque[Future[Any]], submitted: Iterator[Future[Any]]) -> Iterator[Any]:
    try:
        while running:
            running.extend(islice(submitted, 1))
            yield running.popleft().result()
    finally:
        for future in running:
            future.cancel()


class Workers(NamedTuple):
    local: Pool  # For work on the index, which lives in this process.
    waiting: Pool  # For work that mostly waits, on the server or on the other pools.
    reading: Pool | None  # Fetches texts ahead of the tasks. A cluster's workers fetch their own.
    tasks: Pool
    relaying: Executor | None  # Its threads fetch, and then wait for a task's turn. Without it, tasks fetch.

    def relay(self, fetch: Step, compute: Step, items: Sequence[Any], job: Any) -> Iterator[Any]:
        """`compute(job, fetch(job, item))` for each item, in order. The results must be small, as all may run ahead."""

        @wraps(compute)  # A cluster shows the task under this name.
        def in_turn(job: Any, item: Any) -> Any:
            return compute(job, fetch(job, item))

        def hand_on(job: Any, item: Any) -> Any:
            return self.tasks.executor.submit(compute, job, fetch(job, item)).result()

        if self.relaying:
            return Pool(self.relaying, len(items)).map(hand_on, items, job)
        return self.tasks.map(in_turn, items, job)


@contextmanager
def start_workers(settings: Settings, spare_connections: int) -> Iterator[Workers]:
    count = settings.thread_count
    with (
        _threads(count, TASKS_AHEAD * count + SPARE_TASKS) as local,
        _threads(QUERIES_AT_ONCE, READS_AHEAD) as reading,
        _threads(WIDE_QUERIES_AT_ONCE, READS_AHEAD) as wide,
        _threads(count + FETCHES_AHEAD, 0) as relaying,
        _cluster(settings.cluster) if settings.cluster else nullcontext(local) as tasks,
    ):
        # The wide pool is a luxury, for which a pass takes at most half of the connections that are free.
        has_room = 2 * (count + QUERIES_AT_ONCE + WIDE_QUERIES_AT_ONCE) <= spare_connections
        waiting = wide if has_room else reading
        if settings.cluster:
            yield Workers(local, waiting, None, tasks, None)
        else:
            yield Workers(local, waiting, reading, tasks, relaying.executor)


@contextmanager
def _threads(count: int, ahead: int) -> Iterator[Pool]:
    executor = ThreadPoolExecutor(count)
    try:
        yield Pool(executor, ahead)
    finally:
        executor.shutdown(wait=False, cancel_futures=True)  # Tasks only read, so a pass that stops need not wait.


@contextmanager
def _cluster(address: str) -> Iterator[Pool]:
    try:
        from distributed import Client
    except ImportError:
        raise DedupError("--cluster needs Dask. Install gather-dedup with its `cluster` extra.") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError):
        raise DedupError(f"No Dask scheduler answers at {address}. Check --cluster, such as tcp://HOST:8786.") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=3 * CONNECT_SECONDS)
        except TimeoutError:
            raise DedupError(f"The cluster has no workers. Start some with `dask worker {address}`.") from None
        # Not pure: the same range gives another answer once its rows have changed.
        yield Pool(client.get_executor(pure=False), TASKS_AHEAD * sum(client.nthreads().values()))  # type: ignore[no-untyped-call]
