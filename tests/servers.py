"""Throwaway MySQL servers with default settings, on loopback, for the tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

from pipeline.db.server.connection import Connection
from pipeline.db.server.database import Database
from pipeline.db.server.embedded import PACKAGE, install, mysqld_command
from pipeline.model import DatabaseError


class Server:
    """`package` is one of conda-forge's, or `mariadb` for the one on the system's path."""

    def __init__(self, folder, package=PACKAGE, options=()):
        self.folder, self.options = Path(folder), options
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.database = Database("", host="127.0.0.1", port=probe.getsockname()[1])
        data = self.folder / "data"
        if package == "mariadb":
            program = shutil.which("mariadbd", path=os.environ["PATH"] + ":/usr/sbin")
            assert program, "Install MariaDB first: on Debian, mariadb-server-core and mariadb-client-core."
            self._command = [program, *mysqld_command(Path(), data)[1:]]
            set_up = [
                "mariadb-install-db",
                *self._command[1:],
                "--auth-root-authentication-method=normal",
                "--skip-test-db",
            ]
        else:
            programs = install(package)
            messages = next(programs.parent.glob("share/**/english")).parent
            self._command = [*mysqld_command(programs, data), "--loose-mysqlx=OFF", f"--lc-messages-dir={messages}"]
            set_up = [*self._command, "--initialize-insecure"]
        if not data.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            case = [option for option in options if option.startswith("--lower-case")]  # It is fixed at set-up.
            subprocess.run([*set_up, *case], check=True, capture_output=True)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()

    def start(self):
        listening = ["--bind-address=127.0.0.1", f"--port={self.database.port}", "--socket=mysql.sock"]
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen([*self._command, *listening, *self.options], stdout=log, stderr=log)
        while self.process.poll() is None:
            try:
                return Connection(self.database).close()
            except DatabaseError:
                time.sleep(0.05)
        raise RuntimeError((self.folder / "log").read_text())

    def crash(self):
        self.process.kill()
        self.process.wait()
