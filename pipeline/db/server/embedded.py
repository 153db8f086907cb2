"""A private MySQL for those who have none: installed on first use, shared while in use, stopped by its last user.

Three file locks do the bookkeeping, because the system releases them even when their holder is killed:
`turn` is held to start or stop the server, `users` is shared by all who use it, and `alive` is held by mysqld.
"""

import asyncio
import fcntl
import logging
import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from platformdirs import user_cache_path, user_data_path

from pipeline.db.server.connection import Connection
from pipeline.db.server.database import Database
from pipeline.model import DatabaseError, DedupError

PACKAGE = "mysql-server 8.4.*"
START_SECONDS = 300

log = logging.getLogger(__name__)


def data_folder() -> Path:
    return user_data_path("gather-dedup")


@contextmanager
def embedded_database(name: str) -> Iterator[Database]:
    folder = data_folder()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _lock_file(folder, "users") as users:
        child = None
        try:
            with _turn(folder):
                fcntl.flock(users, fcntl.LOCK_SH)
                child = _start(folder)
                server = _await_server(folder)
            with server:
                server.rows(f"CREATE DATABASE IF NOT EXISTS `{name}` CHARACTER SET utf8mb4")
            yield Database(name, socket=server.database.socket)
        finally:
            with _turn(folder):
                fcntl.flock(users, fcntl.LOCK_UN)
                if _is_free(folder, "users"):
                    _stop(folder)
                    if child:
                        child.wait()


def install(package: str = PACKAGE) -> Path:
    """The folder of a conda-forge package's programs, which is downloaded if need be."""
    prefix = user_cache_path("gather-dedup") / package.strip(".*").replace(" ", "-")
    prefix.mkdir(parents=True, exist_ok=True)
    with _turn(prefix):
        if not (prefix / "installed").exists():
            log.info("Installing %s from conda-forge into %s. This happens once.", package.strip(".*"), prefix)
            try:
                asyncio.run(_download(package, prefix))
            except Exception as error:
                message = f"Cannot install MySQL: {error}. Check the network, or name your own server with --db."
                raise DedupError(message) from None
            (prefix / "installed").touch()
    return prefix / "bin"


def mysqld_command(programs: Path, data: Path) -> list[str]:
    as_root = ["--user=root"] if os.geteuid() == 0 else []
    return [str(programs / "mysqld"), "--no-defaults", *as_root, f"--datadir={data}"]


async def _download(package: str, prefix: Path) -> None:
    import rattler

    records = await rattler.solve(["conda-forge"], [package], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False, execute_link_scripts=False)


def _start(folder: Path) -> "subprocess.Popen[bytes] | None":
    if not _is_free(folder, "alive"):
        return None
    programs, data = install(), folder / "mysql"
    with (folder / "mysql.log").open("w") as output, _lock_file(folder, "alive") as alive:
        if not data.exists():
            with tempfile.TemporaryDirectory(dir=folder) as draft:
                command = [*mysqld_command(programs, Path(draft, "mysql")), "--initialize-insecure"]
                if subprocess.run(command, stdout=output, stderr=output, check=False).returncode:
                    raise _failure(folder)
                Path(draft, "mysql").rename(data)
        # A socket's path has a short limit, so it goes in a private temporary folder that a link points to.
        (folder / "sockets").unlink(missing_ok=True)
        (folder / "sockets").symlink_to(tempfile.mkdtemp(prefix="gather-dedup-"))
        fcntl.flock(alive, fcntl.LOCK_EX)
        options = ["--skip-networking", "--mysqlx=OFF", "--skip-log-bin", "--performance-schema=OFF"]
        child = subprocess.Popen(
            [*mysqld_command(programs, data), *options, f"--socket={_socket(folder)}"],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            pass_fds=[alive.fileno()],
            start_new_session=True,
        )
        (folder / "pid").write_text(str(child.pid))
        return child


def _await_server(folder: Path) -> Connection:
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline and not _is_free(folder, "alive"):
        try:
            return Connection(Database("", socket=_socket(folder)))
        except DatabaseError:
            time.sleep(0.02)
    raise _failure(folder)


def _stop(folder: Path) -> None:
    if not _is_free(folder, "alive"):
        os.kill(int((folder / "pid").read_text()), signal.SIGTERM)
        with _lock_file(folder, "alive") as alive:
            fcntl.flock(alive, fcntl.LOCK_EX)
    if (folder / "sockets").is_symlink():
        shutil.rmtree((folder / "sockets").readlink(), ignore_errors=True)
        (folder / "sockets").unlink()


def _socket(folder: Path) -> str:
    return str((folder / "sockets").readlink() / "mysql.sock")


def _failure(folder: Path) -> DedupError:
    return DedupError(
        f"The embedded MySQL did not start. See {folder / 'mysql.log'}, or name your own server with --db."
    )


def _lock_file(folder: Path, name: str) -> IO[str]:
    return (folder / f"{name}.lock").open("a")


@contextmanager
def _turn(folder: Path) -> Iterator[None]:
    with _lock_file(folder, "turn") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        yield


def _is_free(folder: Path, name: str) -> bool:
    with _lock_file(folder, name) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True
