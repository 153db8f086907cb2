"""The commands that read results."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pipeline.cli.options import COMMON, connect, format_option, settings_options
from pipeline.formats.output import print_record, print_rows, say

if TYPE_CHECKING:
    from pipeline.db.store.reader import Reader
    from pipeline.model import ArticleKey

TABLE_GROUPS = 20


@click.command(epilog="Example: gather-dedup status --max-age 10m --format json")
@click.option("--max-age", metavar="TIME", help="How long a change may wait for a pass, such as 10m.  [default: 25h]")
@format_option
@settings_options(*COMMON)
def status(max_age: str | None, form: str, **flags: Any) -> int:
    """Shows the counts and the last pass. Exits with 1 if the results are not being kept current."""
    from pipeline.db.store.status import HEALTHY
    from pipeline.text.dates import seconds_in

    with connect(flags) as dedup:
        record = dedup.status(seconds_in(max_age, "--max-age") if max_age else None)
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
    is_cut = limit is None and form == "table"
    with connect(flags) as dedup, dedup.read() as reader:
        print_groups(reader, TABLE_GROUPS if is_cut else limit, form)
        if is_cut and (total := reader.require_results().counts.get("groups", 0)) > TABLE_GROUPS:
            say(f"These are the largest {TABLE_GROUPS} of {total:,}. For all of them, add --limit 0.", err=True)


@click.command(epilog="Example: gather-dedup show 17")
@click.argument("article_id", metavar="ID")
@format_option
@settings_options(*COMMON)
def show(article_id: str, form: str, **flags: Any) -> None:
    """Lists an article's group, and the excerpts linked to it."""
    with connect(flags) as dedup, dedup.read() as reader:
        relatives = reader.relatives(reader.find(article_id)[0])
        rows = ((entry.key, (relation, link and link.score)) for entry, relation, link in relatives)
        _print_articles(reader, ("article_id", "relation", "score", "source"), rows, form)


@click.command(epilog="Example: gather-dedup marks --format csv")
@format_option
@settings_options(*COMMON)
def marks(form: str, **flags: Any) -> None:
    """Lists the rulings. One lapses while an article of it is deleted, replaced or left out by --where."""
    with connect(flags) as dedup, dedup.read() as reader:
        spell = reader.sources.spell
        rows = [
            (spell(first), second and spell(second), word, marked_at, "in force" if holds else "lapsed")
            for _, (word, first, second, _), marked_at, _, holds in reader.rulings()
        ]
    print_rows(("a", "b", "ruling", "marked_at", "state"), rows, form)


@click.command(epilog='Example: gather-dedup sql "SELECT kind, COUNT(*) FROM dedup_links GROUP BY kind"')
@click.argument("query")
@click.option("--write", is_flag=True, help="Allow a statement that changes data or tables.")
@format_option
@settings_options(*COMMON)
def sql(query: str, write: bool, form: str, **flags: Any) -> None:
    """Runs one SQL statement, and prints its rows.

    A QUERY of - is read from standard input.
    """
    from pipeline.formats.decoding import read_text

    statement = read_text(query) if query == "-" else query
    with connect(flags) as dedup, dedup.query(statement, may_write=write) as rows:
        if rows.description:
            print_rows([column[0] for column in rows.description], rows, form)
        else:
            say(f"Done. Rows changed: {rows.rowcount:,}.", err=True)


@click.command(epilog="Example: gather-dedup report duplicates.html")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE.html")
@click.option("--language", type=click.Choice(["en", "zh"]), help="[default: zh in a Chinese locale, else en]")
@settings_options(*COMMON)
def report(file: Path, language: str | None, **flags: Any) -> None:
    """Writes one web page of charts, groups and texts side by side."""
    from pipeline.web.report import write_report

    with connect(flags) as dedup, dedup.read() as reader:
        write_report(reader, file, language)
    say(f"Wrote {file}.")


def print_groups(reader: "Reader", limit: int | None = None, form: str = "table") -> None:
    _print_articles(
        reader, ("original_id", "size", "original_source"), ((key, [size]) for key, size in reader.groups(limit)), form
    )


def _print_articles(
    reader: "Reader", names: Sequence[str], rows: Iterable[tuple["ArticleKey", Sequence[Any]]], form: str
) -> None:
    """Each with its date and title. The last name is for its table, which is left out if there is only one."""
    width = len(names) + 1 + (len(reader.sources) > 1)
    lines = (
        (key.id, *values, article.published_at, article.heading, key.source)[:width]
        for key, values, article in reader.with_articles(rows)
    )
    print_rows([*names[:-1], "published_at", "title", names[-1]][:width], lines, form)
