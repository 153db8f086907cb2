"""The commands that write results."""

from typing import Any

import click

from pipeline.cli.options import COMMON, connect, settings_options
from pipeline.formats.output import SafeFormatter, say
from pipeline.kernels.memory import tune_process


@click.command(epilog="Example: gather-dedup run --db mysql://dedup@db.internal/gather")
@click.option("--rebuild", is_flag=True, help="Work everything out afresh. Rulings are kept.")
@settings_options(*COMMON, "cluster")
def run(rebuild: bool, **flags: Any) -> None:
    """Brings the result tables up to date, and exits."""
    tune_process()
    with connect(flags) as dedup:
        done = dedup.sync(rebuild=rebuild)
    say("\n".join(done.summary()))


@click.command(epilog="Example: gather-dedup daemon --config gather-dedup.toml --every 1m")
@settings_options("every", "cron", *COMMON, "cluster")
def daemon(**flags: Any) -> None:
    """Keeps the result tables up to date, on a schedule."""
    from pipeline.sync.daemon import serve
    from pipeline.sync.schedule import trigger_for

    tune_process()
    SafeFormatter.is_timed = True
    with connect(flags) as dedup:
        serve(dedup.settings, dedup.database, trigger_for(dedup.settings))


@click.command(epilog="Example: gather-dedup mark 17 42 different")
@click.argument("ids", nargs=2, metavar="ID ID")
@click.argument("ruling", type=click.Choice(["same", "different", "clear"]))
@settings_options(*COMMON)
def mark(ids: tuple[str, str], ruling: str, **flags: Any) -> None:
    """Rules that two articles are the same or different.

    The ruling takes effect at once, and outlasts passes and rebuilds until it is cleared.
    """
    from pipeline.db.source.table import id_text

    with connect(flags) as dedup:
        originals = dedup.mark(*ids, ruling)
    say(
        f"There is now no ruling on {' and '.join(ids)}."
        if ruling == "clear"
        else f"Marked {' and '.join(ids)} {ruling}."
    )
    for key, original in originals.items():
        say(f"{id_text(key)} is {'an original' if key == original else f'a copy of {id_text(original)}'}.")
