"""Folders of things that take long to make. One is named for all that it was made from, and vouches for its files."""

import hashlib
import re
import shutil
import time
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from pipeline.model import DedupError

PACKAGES = Path(__file__).parents[2]
UNUSED_SECONDS = 30 * 86_400  # A folder that nothing has opened for this long is removed.


def cache_path(name: str, *inputs: object) -> Path:
    return (
        user_cache_path("gather-dedup") / "derived" / f"{name}-{hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]}"
    )


def cache_folder(name: str, *inputs: object) -> Path:
    folder = cache_path(name, *inputs)
    try:
        is_new = not folder.exists()
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DedupError(f"Cannot make {folder}: {error.strerror}. Set XDG_CACHE_HOME to a writable folder.") from None
    with suppress(OSError):
        folder.touch()
        for other in folder.parent.iterdir() if is_new else ():
            if other.stat().st_mtime < time.time() - UNUSED_SECONDS:
                shutil.rmtree(other)
    return folder


@cache
def compiled_folder(module: str) -> Path:
    """For a module's kernels. numba itself would not notice a change to a helper or a constant in another file."""
    folder = cache_folder(module.rpartition(".")[2], source_digest(module))
    drop_damaged(folder)
    return folder


def source_digest(module: str) -> str:
    """Of a module, and of every module of this package that it imports, directly or not."""
    modules = [module]
    for name in modules:
        modules += [imported for imported in _source(name)[1] if imported not in modules]
    return hashlib.sha256(b"".join(_source(name)[0] for name in modules)).hexdigest()


def seal(folder: Path) -> None:
    """Records the checksum of each file, once it is written."""
    with suppress(OSError):
        for file in _sealable(folder):
            file.with_name(f"{file.name}.crc").write_bytes(_checksum(file))


def drop_damaged(folder: Path) -> None:
    """Removes each file that is not as it was sealed, so that it is made again."""
    for file in _sealable(folder):
        with suppress(OSError):
            record = file.with_name(f"{file.name}.crc")
            if not record.exists() or record.read_bytes() != _checksum(file):
                file.unlink()


@cache
def _source(module: str) -> tuple[bytes, list[str]]:
    file = PACKAGES / f"{module.replace('.', '/')}.py"
    text = file.read_bytes() if file.is_file() else b""
    imports = re.findall(r"(?m)^from (pipeline[\w.]*) import (\([^)]*|.*)", text.decode())
    submodules = [f"{source}.{name}" for source, names in imports for name in re.findall(r"\w+", names)]
    return hashlib.sha256(text).digest(), [source for source, _ in imports] + submodules


def _sealable(folder: Path) -> list[Path]:
    return [file for file in folder.rglob("*") if file.suffix in (".nbi", ".nbc", ".npy")]


def _checksum(file: Path) -> bytes:
    return b"%d" % zlib.crc32(file.read_bytes())
