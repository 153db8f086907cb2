"""The commands that read results."""

from pathlib import Path
from typing import Any

import click

from pipeline.cli.options import COMMON, connect, format_option, settings_options
from pipeline.formats.output import print_record, print_rows, say

TABLE_GROUPS = 20


@click.command(epilog="Example: gather-dedup status --format json")
@format_option
@settings_options(*COMMON)
def status(form: str, **flags: Any) -> int:
    """Shows the counts and the last pass. Exits with 1 if all is not well."""
    from pipeline.db.store.status import HEALTHY

    with connect(flags) as dedup:
        record = dedup.status()
    if form == "table":
        record["duplicate_rate"] = f"{record['duplicate_rate']:.1%}"
        record |= {
            name: f"{when:%Y-%m-%d %H:%M:%S} UTC" for name, when in record.items() if name.endswith("_at") and when
        }
    print_record(record, form)
    return int(record["health"] != HEALTHY)


@click.command(epilog="Example: gather-dedup groups --format csv > groups.csv")
@click.option("--limit", type=click.IntRange(0), help=f"0 for all.  [default: {TABLE_GROUPS} in a table, else all]")
@format_option
@settings_options(*COMMON)
def groups(limit: int | None, form: str, **flags: Any) -> None:
    """Lists the groups of duplicates, largest first."""
    from pipeline.db.store.reader import GROUP_COLUMNS

    is_cut = limit is None and form == "table"
    with connect(flags) as dedup, dedup.read() as reader:
        print_rows(GROUP_COLUMNS, reader.groups(TABLE_GROUPS if is_cut else limit), form)
        if is_cut and (total := reader.counts().get("groups", 0)) > TABLE_GROUPS:
            say(f"These are the largest {TABLE_GROUPS} of {total:,}. For all of them, add --limit 0.", err=True)


@click.command(epilog="Example: gather-dedup show 17")
@click.argument("article_id", metavar="ID")
@format_option
@settings_options(*COMMON)
def show(article_id: str, form: str, **flags: Any) -> None:
    """Lists an article's group, and the excerpts linked to it."""
    from pipeline.db.store.reader import RELATIVE_COLUMNS

    with connect(flags) as dedup, dedup.read() as reader:
        print_rows(RELATIVE_COLUMNS, reader.relatives(reader.find(article_id).id), form)


@click.command(epilog='Example: gather-dedup sql "SELECT kind, COUNT(*) FROM dedup_links GROUP BY kind"')
@click.argument("query")
@click.option("--write", is_flag=True, help="Allow a statement that changes data or tables.")
@format_option
@settings_options(*COMMON)
def sql(query: str, write: bool, form: str, **flags: Any) -> None:
    """Runs one SQL statement, and prints its rows.

    A QUERY of - is read from standard input.
    """
    from pipeline.db.server.query import run_query
    from pipeline.formats.decoding import read_text

    statement = read_text(query) if query == "-" else query
    with connect(flags) as dedup, run_query(dedup.database, statement, write) as rows:
        if rows.description:
            print_rows([column[0] for column in rows.description], rows, form)
        else:
            say(f"Done. Rows changed: {rows.rowcount:,}.", err=True)


@click.command(epilog="Example: gather-dedup report duplicates.html")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE.html")
@settings_options(*COMMON)
def report(file: Path, **flags: Any) -> None:
    """Writes one web page of charts, groups and texts side by side."""
    from pipeline.web.report import write_report

    with connect(flags) as dedup, dedup.read() as reader:
        write_report(reader, file)
    say(f"Wrote {file}.")
