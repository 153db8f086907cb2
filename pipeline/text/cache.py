"""Look-up tables that take seconds to build, kept on disk and mapped into memory."""

import tempfile
import threading
import unicodedata
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from pipeline.kernels.cache import cache_folder, drop_damaged, seal, source_digest
from pipeline.kernels.jit import announce_first_use

Tables = TypeVar("Tables", bound=tuple[Any, ...])

_building = threading.RLock()  # Or every thread of the first pass would build the same tables.


def cached_tables(kind: type[Tables], build: Callable[[], Tables], *inputs: object) -> Tables:
    """The named tuple of arrays that `build` makes, built again when `inputs`, Unicode or this package changes."""
    made_from = source_digest(build.__module__), unicodedata.unidata_version, version("opencc"), inputs
    folder = cache_folder(kind.__name__.lower(), made_from)
    paths = [folder / f"{number}.npy" for number in range(len(kind.__annotations__))]
    with _building:
        drop_damaged(folder)
        if not all(path.exists() for path in paths):
            announce_first_use()
            for path, table in zip(paths, build(), strict=True):
                with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:
                    np.save(draft, table)
                Path(draft.name).replace(path)
            seal(folder)
    return kind(*(np.asarray(np.load(path, mmap_mode="r")) for path in paths))
