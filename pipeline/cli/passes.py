"""The commands that write results."""

from typing import Any

import click

from pipeline.cli.options import COMMON, open_reader, settings_options
from pipeline.cli.progress import ProgressBar
from pipeline.cli.tuning import tune_process
from pipeline.formats.output import SafeFormatter, say


@click.command(epilog="Example: gather-dedup run --db mysql://dedup@db.internal/gather")
@click.option("--rebuild", is_flag=True, help="Work everything out afresh. Rulings are kept.")
@settings_options(*COMMON, "cluster")
def run(rebuild: bool, **flags: Any) -> None:
    """Brings the result tables up to date, and exits."""
    tune_process(is_brief=True)
    from pipeline.db.server.opening import open_database
    from pipeline.settings import load_settings
    from pipeline.sync.passes import Batch

    settings = load_settings(**flags)
    with open_database(settings) as database, ProgressBar() as progress:
        done = Batch(settings, database, progress).run(rebuild=rebuild)
    say("\n".join(done.summary()))


@click.command(epilog="Example: gather-dedup daemon --config gather-dedup.toml --every 1m")
@settings_options("every", "cron", *COMMON, "cluster")
def daemon(**flags: Any) -> None:
    """Keeps the result tables up to date, on a schedule."""
    tune_process(is_brief=False)
    from pipeline.db.server.opening import open_database
    from pipeline.settings import load_settings
    from pipeline.sync.daemon import serve
    from pipeline.sync.schedule import trigger_for

    SafeFormatter.is_timed = True
    settings = load_settings(**flags)
    trigger = trigger_for(settings)
    with open_database(settings) as database:
        serve(settings, database, trigger)


@click.command(epilog="Example: gather-dedup mark 17 42 different")
@click.argument("ids", nargs=2, metavar="ID ID")
@click.argument("ruling", type=click.Choice(["same", "different", "clear"]))
@settings_options(*COMMON)
def mark(ids: tuple[str, str], ruling: str, **flags: Any) -> None:
    """Rules that two articles are the same or different.

    The ruling takes effect at once, and outlasts passes and rebuilds until it is cleared.
    """
    from pipeline.db.source.table import id_text
    from pipeline.group.rulings import Mark
    from pipeline.sync.passes import Batch

    with open_reader(flags) as reader, ProgressBar() as progress:
        # A ruling can be cleared even after one of its articles is deleted.
        first, second = (reader.find_id(typed) if ruling == "clear" else reader.find(typed).id for typed in ids)
        reader.require_results()
        Batch(reader.settings, reader.connection.database, progress).rule(Mark(first, second, ruling))
        originals = reader.originals([first, second])
    say(
        f"There is now no ruling on {' and '.join(ids)}."
        if ruling == "clear"
        else f"Marked {' and '.join(ids)} {ruling}."
    )
    for key, original in originals.items():
        say(f"{id_text(key)} is {'an original' if key == original else f'a copy of {id_text(original)}'}.")
