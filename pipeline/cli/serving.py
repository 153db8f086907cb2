"""The command that answers over HTTP."""

from contextlib import suppress
from typing import Any

import click

from pipeline.cli.options import COMMON, connect, settings_options
from pipeline.formats.output import SafeFormatter


@click.command(epilog="Example: gather-dedup serve --config gather-dedup.toml --port 8080")
@settings_options("host", "port", "every", "cron", *COMMON, "cluster")
def serve(**flags: Any) -> None:
    """Runs the daemon, with review pages and an HTTP interface."""
    SafeFormatter.is_timed = True
    with suppress(KeyboardInterrupt), connect(flags) as dedup:
        from pipeline.web import server

        server.serve(dedup)
