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
from pipeline.settings import ROOT, Settings
from pipeline.sync.passes import Passes

COMMAND = [sys.executable, "-m", "pipeline"]
ARTICLE_COLUMNS = "source, article_id, original_source, original_id, is_original, status, simhash, source_site"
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
        with Connection(self.database) as connection:
            return [*connection.rows(statement, *arguments)]

    def add(self, *rows):
        """Rows of an id, a body and, if wanted, a title and a date."""
        with Connection(self.database) as connection:
            names, rows = ("id", "content", "title", "published_at"), [(*row, None, None) for row in rows]
            connection.insert("articles", {name: [row[at] for row in rows] for at, name in enumerate(names)})

    def passes(self, **settings):
        return Passes(Settings(**settings), self.database)

    def run(self, rebuild=False, **settings):
        return self.passes(**settings).run(rebuild=rebuild)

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
            sorted(self.sql(f"SELECT {ARTICLE_COLUMNS} FROM {prefix}articles")),
            sorted(row[1:] for row in self.sql(f"SELECT * FROM {prefix}links")),
            sorted(self.sql(f"SELECT * FROM {prefix}groups")),
        )

    def results_from_nothing(self, **settings):
        """With the same rulings."""
        if not self.sql("SHOW TABLES LIKE 'fresh_state'"):
            self.run(prefix="fresh_", **settings)
        with Connection(self.database) as connection, connection.transaction():
            for name in ("articles", "links", "sizes", "rulings", "journal"):
                connection.rows(f"DELETE FROM fresh_{name}")
            if connection.rows("SHOW TABLES LIKE 'dedup_rulings'"):
                connection.rows("INSERT INTO fresh_rulings SELECT * FROM dedup_rulings")
                connection.rows("UPDATE fresh_rulings SET seen = '0'")
        self.run(prefix="fresh_", rebuild=True, **settings)
        return self.results("fresh_")

    def restore(self, dump):
        """What a release stored."""
        with Connection(self.database) as connection:
            for statement in filter(str.strip, (ROOT / "tests/released" / dump).read_text("utf-8").split(";\n")):
                connection.rows(statement.replace("%", "%%"))

    def dangling(self):
        """How many links, originals and groups name an article that has no row."""
        with Connection(self.database) as connection:
            return connection.value(
                "SELECT COUNT(*) FROM (SELECT original_source name, original_id id FROM dedup_articles "
                "UNION SELECT source, article_id FROM dedup_links "
                "UNION SELECT duplicate_of_source, duplicate_of FROM dedup_links "
                "UNION SELECT original_source, original_id FROM dedup_groups) named "
                "LEFT JOIN dedup_articles ON article_id = id AND source = name WHERE article_id IS NULL"
            )
