"""The `gather-dedup` command. Each subcommand parses, calls the library and prints.

They import what they need when they run, which keeps `--help` and the reading commands quick.
"""

import io
import logging
import os
import sys
from contextlib import suppress

import click

from pipeline.cli import pairs, passes, results, serving, setup
from pipeline.cli.signals import stop_on_signals
from pipeline.formats.output import JsonFormatter, SafeFormatter, say
from pipeline.kernels.memory import tune_process
from pipeline.model import DedupError, without_passwords

INTERRUPTED = 130
COMMANDS = [
    *(setup.demo, setup.init, setup.load, passes.run, passes.daemon, serving.serve),
    *(results.status, results.groups, results.show, results.sql, results.report),
    *(pairs.explain, pairs.compare, pairs.check, passes.mark, results.marks),
]


class InOrderOfUse(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=InOrderOfUse, commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="gather-dedup")
def cli() -> None:
    """Finds near-duplicate articles in a crawler's MySQL database. Try `gather-dedup demo` first.

    Settings come from flags after the command, then GATHER_DEDUP_* variables, then the file named by --config.
    """


def main() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(SafeFormatter())
    logging.getLogger("pipeline").addHandler(handler)
    logging.getLogger("pipeline").setLevel(logging.INFO)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    when_stopped = 0 if sys.argv[1:2] in (["daemon"], ["serve"]) else INTERRUPTED  # That is how those two end.
    stop_on_signals(when_stopped)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy would start threads that nothing here uses.
    tune_process()
    status = run_command(sys.argv[1:])
    with suppress(BrokenPipeError):
        sys.stdout.flush()
    # Everything is closed by now, and taking the compiler apart would add a tenth of a second.
    os._exit(when_stopped if status == INTERRUPTED else status)


def run_command(arguments: list[str]) -> int:
    """The exit status."""
    try:
        return cli(arguments, prog_name="gather-dedup", standalone_mode=False) or 0
    except click.ClickException as error:
        shown = io.StringIO()
        error.show(shown)
        say(without_passwords(shown.getvalue().rstrip()), err=True)
        if isinstance(error, click.NoSuchOption) and error.ctx and not error.ctx.parent:
            say("Flags go after the command.", err=True)
        return error.exit_code
    except click.Abort:
        say("Interrupted. Nothing is harmed.", err=True)
        return INTERRUPTED
    except DedupError as error:
        if any(isinstance(handler.formatter, JsonFormatter) for handler in logging.getLogger("pipeline").handlers):
            logging.getLogger("pipeline").error("%s", error)
        else:
            say(f"Error: {without_passwords(str(error))}", err=True)
        return 1
