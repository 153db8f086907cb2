"""Look-up tables that take seconds to build, kept on disk and mapped into memory."""

import hashlib
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from platformdirs import user_cache_path

from pipeline.jit import announce_first_use

Tables = TypeVar("Tables", bound=tuple[Any, ...])


def cached_tables(kind: type[Tables], build: Callable[[], Tables], *inputs: object) -> Tables:
    """The named tuple of arrays that `build` makes, built again only when `inputs` or its source file change."""
    recipe = Path(build.__code__.co_filename).read_bytes() + repr(inputs).encode()
    folder = user_cache_path("gather-dedup") / f"{kind.__name__.lower()}-{hashlib.sha256(recipe).hexdigest()[:16]}"
    paths = [folder / f"{number}.npy" for number in range(len(kind.__annotations__))]
    if not all(path.exists() for path in paths):
        announce_first_use()
        folder.mkdir(parents=True, exist_ok=True)
        for path, table in zip(paths, build(), strict=True):
            with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:
                np.save(draft, table)
            Path(draft.name).replace(path)
    return kind(*(np.asarray(np.load(path, mmap_mode="r")) for path in paths))
