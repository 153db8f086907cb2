"""The commands that write results."""

from typing import Any

import click

from pipeline.cli.options import COMMON, connect, settings_options
from pipeline.formats.output import SafeFormatter, say


@click.command(epilog="Example: gather-dedup run --db mysql://dedup@db.internal/gather")
@click.option("--rebuild", is_flag=True, help="Work everything out afresh. Rulings are kept.")
@settings_options(*COMMON, "cluster")
def run(rebuild: bool, **flags: Any) -> None:
    """Brings the result tables up to date, and exits."""
    with connect(flags) as dedup:
        done = dedup.sync(rebuild=rebuild)
    say("\n".join(done.summary()))


@click.command(epilog="Example: gather-dedup daemon --config gather-dedup.toml --every 1m")
@settings_options("every", "cron", *COMMON, "cluster")
def daemon(**flags: Any) -> None:
    """Keeps the result tables up to date, on a schedule."""
    SafeFormatter.is_timed = True
    with connect(flags) as dedup:
        dedup.keep_current()


@click.command(epilog="Example: gather-dedup mark 17 42 different")
@click.argument("ids", nargs=-1, required=True, metavar="ID [ID]")
@click.argument("ruling", type=click.Choice(["same", "different", "junk", "clear"]))
@settings_options(*COMMON)
def mark(ids: tuple[str, ...], ruling: str, **flags: Any) -> None:
    """Rules that two articles are the same or different, or that one's body is junk wherever it appears.

    The ruling takes effect at once, and outlasts passes, edits and rebuilds until it is cleared.
    """
    if len(ids) not in {"junk": [1], "clear": [1, 2]}.get(ruling, [2]):
        raise click.UsageError("Give two ids for same or different, and one for junk.")
    with connect(flags) as dedup:
        entries = dedup.mark(ruling, *ids)
        say(
            f"There is now no ruling on {' and '.join(ids)}."
            if ruling == "clear"
            else f"Marked {' and '.join(ids)} {ruling}."
        )
        with dedup.read() as reader:
            for entry in entries:
                own, original = map(reader.sources.spell, entry[:2])
                say(f"{own} is {'an original' if own == original else f'a copy of {original}'}.")
