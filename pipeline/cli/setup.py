"""The commands for getting started."""

import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any

import click

from pipeline.cli.options import COMMON, connect, settings_options
from pipeline.cli.results import print_groups
from pipeline.formats.output import print_rows, say

SAMPLE = Path(__file__).parent.with_name("sample.jsonl")
DEMO_QUERY = """\
SELECT id, kind, duplicate_of, title
FROM articles LEFT JOIN dedup_links ON article_id = id ORDER BY id"""


@click.command(epilog="Example: gather-dedup demo --serve")
@click.option("--serve", "is_served", is_flag=True, help="Then serve the review pages on the samples, until Ctrl-C.")
@click.option("--port", type=click.IntRange(0, 65535), default=8080, show_default=True, help="For --serve.")
def demo(is_served: bool, port: int) -> None:
    """Finds the duplicates among sample articles, on a private MySQL.

    It uses a scratch database that it then drops, and never a configured one.
    """
    from pipeline.api import Dedup
    from pipeline.settings import Settings

    with Dedup(Settings(port=port), scratch=True) as dedup:
        dedup.load([SAMPLE])
        say("\n".join(dedup.sync().summary()) + "\n")
        with dedup.read() as reader:
            print_groups(reader)
            say(f"\n{DEMO_QUERY}\n")
            print_rows(["id", "kind", "duplicate_of", "title"], reader.connection.rows(DEMO_QUERY))
        if is_served:
            from pipeline.web.server import serve

            say("\nOpen the address below in a browser. Ctrl-C stops the server, and drops the samples.")
            serve(dedup)
        else:
            say(f"\nTo see these in the review pages, run:\n  {_own_command()} demo --serve")


def _own_command() -> str:
    """As it can be typed in any folder. `uv run` puts it on the path only for the while."""
    if shutil.which("gather-dedup") and "UV" not in os.environ:
        return "gather-dedup"
    script = Path(sys.executable).with_name("gather-dedup")
    return shlex.join([str(script)] if script.exists() else [sys.executable, "-m", "pipeline"])


@click.command(epilog="Example: gather-dedup init --db mysql://dedup@db.internal/gather")
@click.option("--output", type=click.Path(path_type=Path), default="gather-dedup.toml", show_default=True)
@settings_options(*COMMON)
def init(output: Path, **flags: Any) -> None:
    """Looks at a database, and writes a configuration file for it."""
    with connect(flags) as dedup:
        entries, notes = dedup.configure(output)
    for entry in entries:
        say(entry.heading)
        print_rows(["setting", "value", "because"], [(name, *choice) for name, choice in entry.choices.items()])
        say(f"To leave deleted rows out, uncomment: where = {entry.likely_filter!r}\n" if entry.likely_filter else "")
    for note in notes:
        say(f"{note}\n")
    first = "put the password in GATHER_DEDUP_PASSWORD, and " if dedup.database.password else ""
    say(f"Wrote {output}. Next, {first}run:\n  gather-dedup run --config {shlex.quote(str(output))}")


@click.command(epilog="Example: gather-dedup load articles.jsonl.gz")
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="FILE...")
@settings_options(*COMMON)
def load(files: tuple[Path, ...], **flags: Any) -> None:
    """Imports JSON, CSV, Excel or text files, plain or compressed.

    The table is created if need be. Articles that it already has are passed over, and none is overwritten.
    """
    with connect(flags) as dedup:
        loaded = dedup.load(files)
    say("\n".join([f"Articles loaded into {dedup.settings.single_source.table}: {loaded.added:,}.", *loaded.remarks()]))
