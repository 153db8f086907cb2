"""Look-up tables that take seconds to build, kept on disk and mapped into memory."""

import hashlib
import tempfile
import threading
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from platformdirs import user_cache_path

from pipeline.jit import announce_first_use

Tables = TypeVar("Tables", bound=tuple[Any, ...])

_building = threading.RLock()  # Or every thread of the first pass would build the same tables.


def cached_tables(kind: type[Tables], build: Callable[[], Tables], *inputs: object) -> Tables:
    """The named tuple of arrays that `build` makes, built again when `inputs`, Unicode or this package changes."""
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    digest = hashlib.sha256(b"".join([*sources, repr((unicodedata.unidata_version, inputs)).encode()])).hexdigest()
    folder = user_cache_path("gather-dedup") / f"{kind.__name__.lower()}-{digest[:16]}"
    paths = [folder / f"{number}.npy" for number in range(len(kind.__annotations__))]
    with _building:
        if not all(path.exists() for path in paths):
            announce_first_use()
            folder.mkdir(parents=True, exist_ok=True)
            for path, table in zip(paths, build(), strict=True):
                with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:
                    np.save(draft, table)
                Path(draft.name).replace(path)
    return kind(*(np.asarray(np.load(path, mmap_mode="r")) for path in paths))
