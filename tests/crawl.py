"""A crawler's database, and what tests do with one."""

import io
import random
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import NamedTuple
from urllib.parse import quote

from pipeline.cli import run_command
from pipeline.cli.setup import SAMPLE as SAMPLE
from pipeline.db.server.connection import Connection
from pipeline.db.server.pool import borrow
from pipeline.settings import ROOT, Settings
from pipeline.sync.passes import Passes

COMMAND = [sys.executable, "-m", "pipeline"]
SYLLABLES = [chr(point) for point in range(0x5000, 0x6000) if chr(point).encode("gb2312", "ignore")]


class Output(NamedTuple):
    status: int
    out: str
    err: str


def cli(*arguments, status=0):
    """Runs a command in this process."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        output = Output(run_command(list(map(str, arguments))), out.getvalue(), err.getvalue())
    assert output.status == status, output
    return output


def story(seed, size=300):
    """Text that shares nothing with any other seed's."""
    chance = random.Random(seed)
    return "".join(chance.choice(SYLLABLES) + "，" * (at % 15 == 14) for at in range(size))


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)


class Crawl:
    def __init__(self, database, table=(ROOT / "sql/example_source.sql")):
        self.database = database
        self.url = database.url.replace("@", f":{quote(database.password)}@")
        if table:
            self.sql(table if isinstance(table, str) else table.read_text())

    def sql(self, statement, *arguments):
        with borrow(self.database) as connection:
            return [*connection.rows(statement, *arguments)]

    def add(self, *rows):
        """Rows of an id, a body and, if wanted, a title and a date."""
        with borrow(self.database) as connection:
            names, rows = ("id", "content", "title", "published_at"), [(*row, None, None) for row in rows]
            connection.insert("articles", {name: [row[at] for row in rows] for at, name in enumerate(names)})

    def batch(self, **settings):
        return Passes(Settings(**settings), self.database)

    def run(self, rebuild=False, **settings):
        return self.batch(**settings).run(rebuild=rebuild)

    def cli(self, *arguments, status=0):
        return cli(*arguments, "--db", self.url, status=status)

    def refusal(self, *arguments):
        output = self.cli(*arguments, status=1)
        assert output.err.startswith("Error: ")
        return output.err

    @contextmanager
    def start(self, *arguments):
        """Runs a command in a process of its own."""
        command = [*COMMAND, *arguments, "--db", self.url]
        usual = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # Under nohup, the child would inherit its being ignored.
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
            signal.signal(signal.SIGHUP, usual)
            watchdog = threading.Timer(180, process.kill)  # So that a test waiting for its output fails, not hangs.
            watchdog.start()
            try:
                yield process
            finally:
                watchdog.cancel()
                process.kill()

    def copies(self):
        return dict(self.sql("SELECT article_id, original_id FROM dedup_articles WHERE article_id <> original_id"))

    def links(self):
        return sorted(self.sql("SELECT article_id, duplicate_of, kind FROM dedup_links"))

    def results(self, prefix="dedup_"):
        """Everything public."""
        return (
            sorted(self.sql(f"SELECT article_id, original_id, status, simhash FROM {prefix}articles")),
            sorted(row[1:] for row in self.sql(f"SELECT * FROM {prefix}links")),
            sorted(self.sql(f"SELECT * FROM {prefix}groups")),
        )

    def results_from_nothing(self):
        self.sql("DROP TABLE IF EXISTS fresh_articles")
        self.run(prefix="fresh_")
        return self.results("fresh_")

    def dangling(self):
        with Connection(self.database) as connection:
            return connection.value(
                "SELECT COUNT(*) FROM (SELECT original_id id FROM dedup_articles UNION SELECT article_id FROM "
                "dedup_links UNION SELECT duplicate_of FROM dedup_links UNION SELECT original_id FROM dedup_groups) "
                "named LEFT JOIN dedup_articles ON article_id = id WHERE article_id IS NULL"
            )
