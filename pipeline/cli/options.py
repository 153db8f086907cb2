"""The flags that several commands share. `Settings` checks their values, as it does those from other sources."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from pipeline.cli.progress import ProgressBar
from pipeline.formats.output import JsonFormatter

if TYPE_CHECKING:
    from pipeline.api import Dedup

Command = Callable[..., Any]

FLAGS = {
    "config": ("FILE", "A TOML file of settings."),
    "db": ("URL", "mysql://USER:PASSWORD@HOST:PORT/gather  [default: the embedded MySQL]"),
    "ssl_ca": ("FILE", "Require TLS, and verify the server with this CA."),
    "table": ("NAME", "A table or view of articles. It may hold *, and be repeated.  [default: articles]"),
    "id_column": ("NAME", "[default: id]"),
    "content_column": ("NAME", "[default: content]"),
    "title_column": ("NAME", "[default: title, if there is one]"),
    "date_column": ("NAME", "[default: published_at, if there is one]"),
    "url_column": ("NAME", "[default: url, if there is one]"),
    "site_column": ("NAME", "[default: site, if there is one, or else the URL's host]"),
    "where": ("SQL", "Only rows that meet this condition count."),
    "encoding": ("NAME", "Of a file, or of the text in a latin1 or binary column."),
    "prefix": ("TEXT", "Of the result tables; may name a schema.  [default: dedup_]"),
    "threshold": ("SCORE", "The least score that makes a link.  [default: 0.5]"),
    "keywords": ("COUNT", "Terms in a TF-IDF vector.  [default: 20]"),
    "user_dictionary": ("FILE", "More words, in jieba's format."),
    "stop_words": ("FILE", "Words to ignore, one a line."),
    "threads": ("COUNT", "[default: every core available]"),
    "log_format": ("FORM", "text or json.  [default: text]"),
    "cluster": ("ADDRESS", "Hand the work to this Dask scheduler."),
    "every": ("TIME", "Between passes, such as 5m.  [default: 30s]"),
    "cron": ("EXPR", "A crontab schedule, such as '*/5 * * * *'."),
    "host": ("ADDRESS", "To listen on. Any but loopback needs GATHER_DEDUP_TOKEN.  [default: 127.0.0.1]"),
    "port": ("NUMBER", "[default: 8080]"),
}
RECIPE = ("threshold", "keywords", "user_dictionary", "stop_words")
COMMON = tuple(name for name in FLAGS if name not in ("cluster", "every", "cron", "host", "port"))

format_option = click.option("--format", "form", type=click.Choice(["table", "json", "jsonl", "csv"]), default="table")


def settings_options(*names: str) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for name in reversed(names):
            metavar, description = FLAGS[name]
            command = click.option(
                f"--{name}".replace("_", "-"), metavar=metavar, help=description, multiple=name == "table"
            )(command)
        return command

    return decorate


@contextmanager
def connect(flags: dict[str, Any]) -> Iterator["Dedup"]:
    from pipeline.api import Dedup
    from pipeline.settings import load_settings

    settings = load_settings(**flags)
    for handler in logging.getLogger("pipeline").handlers if settings.log_format == "json" else ():
        handler.setFormatter(JsonFormatter())
    with ProgressBar() as progress, Dedup(settings, progress) as dedup:
        yield dedup
