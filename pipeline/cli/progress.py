"""A progress bar for each stage of a job, shown only on a terminal."""

import sys
from typing import Any, Self


class ProgressBar:
    def __init__(self) -> None:
        self._is_shown = sys.stderr.isatty()
        self._bar: Any = None
        self._stage = "", 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def __call__(self, stage: str, steps: int, total: int) -> None:
        if not self._is_shown:
            return
        if self._stage != (stage, total):
            from tqdm import tqdm

            self.__exit__()
            self._bar = tqdm(desc=stage, total=total or None, unit="", unit_scale=True, leave=False)
            self._stage = stage, total
        if total:  # It may be an estimate.
            self._bar.total = total if self._bar.n + steps <= total else int(1.1 * (self._bar.n + steps))
        self._bar.update(steps)
