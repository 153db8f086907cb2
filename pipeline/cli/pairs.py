"""The commands that look closely at one or two articles."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from pipeline.cli.options import COMMON, RECIPE, connect, format_option, settings_options
from pipeline.formats.output import print_record, print_rows, printable, say
from pipeline.model import DedupError

if TYPE_CHECKING:
    from pipeline.judge.comparison import Comparison

KEYWORDS_SHOWN = 10


@click.command(epilog="Example: gather-dedup explain 17 42")
@click.argument("ids", nargs=2, metavar="ID ID")
@format_option
@settings_options(*COMMON)
def explain(ids: tuple[str, str], form: str, **flags: Any) -> None:
    """Says why two stored articles are linked, or why not."""
    with connect(flags) as dedup:
        articles, comparison, stored = dedup.explain(*ids)
    headings = [f"{article.title} ({article.published_at or 'undated'})" for article in articles]
    _print_comparison(comparison, ids, headings, form, stored)


@click.command(epilog="Example: gather-dedup compare first.html second.txt")
@click.argument("files", nargs=2, metavar="FILE FILE")
@format_option
@settings_options("config", "encoding", *RECIPE)
def compare(files: tuple[str, str], form: str, **flags: Any) -> None:
    """Compares two files of text or HTML, with no database.

    A web page's <title> counts as its title.
    """
    from pipeline.formats.files import read_article
    from pipeline.judge.comparison import compare_with
    from pipeline.settings import Recipe, load_settings

    a, b = (read_article(file, flags["encoding"]) for file in files)
    _print_comparison(compare_with(Recipe.of(load_settings(**flags)), a, b), files, [a.title, b.title], form)


@click.command(epilog="Example: gather-dedup check story.html --title 'New bridge opens'")
@click.argument("file", default="-")
@click.option("--title", default="", help="The article's title, which sharpens the verdict.")
@click.option("--date", help="When it was published, such as '2024-05-18 09:30'.")
@click.option("--url", default="", help="Where it was published.")
@click.option("--site", default="", help="[default: the URL's host]")
@format_option
@settings_options(*COMMON)
def check(file: str, title: str, date: str | None, url: str, site: str, form: str, **flags: Any) -> None:
    """Lists the stored articles that a text duplicates.

    FILE is text or HTML; without it, standard input is read. Nothing is stored.
    """
    from pipeline.formats.files import read_article
    from pipeline.sync.lookup import Match
    from pipeline.text.dates import parse_date

    published = parse_date(date) if date else None
    if date and not published:
        raise click.BadParameter("write it as 2024-05-18 09:30.", param_hint="--date")
    article = read_article(file, flags.pop("encoding"))
    if not article.content.strip():
        raise DedupError(
            f"There is no text in {'standard input' if file == '-' else file}. Give an article's text or HTML."
        )
    article = article._replace(title=title or article.title, published_at=published, url=url, site=site)
    with connect(flags) as dedup:
        matches = dedup.check(article)
        with dedup.read() as reader:
            has_several = len(reader.sources) > 1
    if matches or form != "table":
        width = len(Match._fields) if form.startswith("json") or has_several else Match._fields.index("source")
        print_rows(Match._fields[:width], [match[:width] for match in matches], form)
    else:
        say("No stored article matches.")


def _print_comparison(
    comparison: "Comparison", names: tuple[str, str], headings: list[str], form: str, stored: str = ""
) -> None:
    from pipeline.metrics import strength

    if form != "table":
        record: dict[str, Any] = ({"stored": stored} if stored else {}) | asdict(comparison)
        record["passages"] = [[passage._asdict() for passage in side] for side in comparison.passages]
        if form == "csv":
            record["reasons"] = "; ".join(comparison.reasons)
            del record["keywords"], record["passages"]
        print_record(record, form)
        return
    if stored:
        say(stored + "\n")
    inner, outer = names if comparison.excerpt == "a" else names[::-1]
    direction = f" ({inner} lies inside {outer})" if comparison.excerpt else ""
    say(f"Verdict: {comparison.kind}{direction}, score {comparison.score:.2f}")
    say("".join(f"  - {reason}\n" for reason in comparison.reasons))
    print_record(comparison.measures | {"pearson": f"{comparison.pearson:.3f} ({strength(comparison.pearson)})"}, form)
    say("\nPassages that differ are in ⟦brackets⟧.")
    for name, heading, keywords, passages in zip(
        names, headings, comparison.keywords, comparison.passages, strict=True
    ):
        click.secho(printable(f"\n{name}  {' '.join(heading.split())}".rstrip()), bold=True)
        say(f"Keywords: {', '.join(list(keywords)[:KEYWORDS_SHOWN])}")
        click.echo(
            "".join(
                printable(text) if shared else click.style(f"⟦{printable(text)}⟧", "red") for text, shared in passages
            )
        )
