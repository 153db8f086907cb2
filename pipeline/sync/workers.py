"""Where tasks run: in a pool of threads or, given an address, on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import islice
from typing import Any

from pipeline.model import DedupError
from pipeline.settings import Settings
from pipeline.sync.method import method

CONNECT_SECONDS = 10
TASKS_AHEAD = 4  # For each thread.


class Workers:
    threads: int
    shards = 1  # The index is kept in this many parts.
    share_memory = True
    meanwhile: Iterable[None] = ()  # Steps of other work, for the thread that waits for results.

    def __init__(self, threads: int) -> None:
        self.threads = threads + 1  # Tasks spend some of their time waiting for the server.
        self._pool = ThreadPoolExecutor(self.threads)

    def submit(self, function: Callable[..., Any], *arguments: Any, shard: int | None = None) -> "Future[Any]":
        """A task that names a shard runs where that is kept."""
        return self._pool.submit(function, *arguments)

    def share(self, value: Any) -> Any:
        """A large argument of many tasks."""
        return value

    def map(
        self, function: Callable[..., Any], items: Iterable[Any], *arguments: Any, ahead: int = TASKS_AHEAD
    ) -> Iterator[Any]:
        """`function(*arguments, item)` for each item, in order."""
        return self.results((self.submit(function, *arguments, item) for item in items), ahead)

    def results(self, submitted: Iterator["Future[Any]"], ahead: int) -> Iterator[Any]:
        """It starts at once, and only so many for each thread run ahead."""
        running = deque(islice(submitted, ahead * self.threads))

        def in_order() -> Iterator[Any]:
            while running:
                running.extend(islice(submitted, 1))
                if not running[0].done():
                    for _ in self.meanwhile:
                        if running[0].done():
                            break
                yield running.popleft().result()

        return in_order()

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)  # Tasks only read, so a pass that stops need not wait.


class Cluster(Workers):
    """Each worker keeps a shard. If it dies, another makes that shard again."""

    share_memory = False

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise DedupError("--cluster needs Dask. Install gather-dedup with its `cluster` extra.") from None
        try:
            self._client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError):
            raise DedupError(
                f"No Dask scheduler answers at {address}. Check --cluster, such as tcp://HOST:8786."
            ) from None
        self._address = address
        threads = self._await_workers()
        if set(self._client.run(method, on_error="return").values()) != {method()}:
            self.close()
            raise DedupError(
                "A worker has another version of gather-dedup, Python or a text library. Install the same on all."
            )
        self._homes, self.shards, self.threads = sorted(threads), len(threads), sum(threads.values())

    def submit(self, function: Callable[..., Any], *arguments: Any, shard: int | None = None) -> Any:
        home = {} if shard is None else {"workers": [self._homes[shard]], "allow_other_workers": True}
        first = next((at for at, one in enumerate(arguments) if isinstance(one, _Watched)), len(arguments))
        task = partial(function, *arguments[:first])  # Or Dask would look through every item of them for a future.
        rest = (one.future if isinstance(one, _Watched) else one for one in arguments[first:])
        # Not pure: the same range gives another answer once its rows have changed.
        return _Watched(self._client.submit(task, *rest, pure=False, **home), self._await_workers)

    def share(self, value: Any) -> Any:
        return self.submit(_same, value)  # Unlike scattered data, a task's result outlives the worker that held it.

    def close(self) -> None:
        self._client.close()

    def _await_workers(self) -> dict[str, int]:
        try:
            self._client.wait_for_workers(1, timeout=3 * CONNECT_SECONDS)
        except TimeoutError:
            self.close()
            raise DedupError(f"The cluster has no workers. Start some with `dask worker {self._address}`.") from None
        return dict(self._client.nthreads())


class _Watched:
    """A task whose result is waited for only while there are workers to work on it."""

    def __init__(self, future: Any, await_workers: Callable[[], object]) -> None:
        self.future, self._await_workers = future, await_workers

    def done(self) -> bool:
        return bool(self.future.done())

    def result(self) -> Any:
        while True:
            try:
                return self.future.result(CONNECT_SECONDS)
            except TimeoutError:
                self._await_workers()


def start_workers(settings: Settings) -> "closing[Workers]":
    return closing(Cluster(settings.cluster) if settings.cluster else Workers(settings.thread_count))


def _same(value: Any) -> Any:
    return value
