"""One web page about the results. It needs no network and no script, and its size does not grow with the table."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from pipeline.db.store import figures
from pipeline.db.store.reader import Reader
from pipeline.db.store.runs import now
from pipeline.judge.comparison import Comparison, compare_with
from pipeline.judge.passages import Passage
from pipeline.metrics import strength
from pipeline.model import Article, DedupError
from pipeline.settings import Recipe

STORIES = 20
DOUBTFUL_LINKS = 30
PASSAGE_CHARACTERS = 700
TEXT_CHARACTERS = 5000
PASSAGES = 400


class Exhibit(NamedTuple):
    """Two articles to show side by side: an original and a copy."""

    ids: list[str]
    articles: list[Article]
    comparison: Comparison


def write_report(reader: Reader, path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise DedupError(f"{path} is not the name of a web page. End it in .html.")
    recipe = Recipe.of(reader.settings)

    def exhibit(*ids: Any) -> Exhibit:
        articles = list(map(reader.articles(ids).__getitem__, ids))
        return Exhibit(list(map(reader.sources.spell, ids)), articles, compare_with(recipe, *articles))

    pages = Environment(loader=PackageLoader("pipeline.web", "."), autoescape=True, undefined=StrictUndefined)
    pages.filters |= {"abridged": _abridged, "strength": strength, "commas": "{:,}".format, "percent": "{:.1%}".format}
    page = pages.get_template("page.html").render(
        source=reader.connection.database.name + "." + ", ".join(reader.sources),
        written_at=now(),
        counts=reader.require_results().counts,
        periods=figures.rate_over_time(reader),
        sizes=figures.group_sizes(reader),
        stories=[
            (size, exhibit(original, reader.members(original)[-1].key)) for original, size in reader.groups(STORIES)
        ],
        doubts=[exhibit(link.target, link.copy) for link in reader.merges("score", DOUBTFUL_LINKS, 0, "score < 1")],
    )
    try:
        path.write_text(page, "utf-8")
    except OSError as error:
        raise DedupError(f"Cannot write {path}: {error.strerror}.") from None


def _abridged(passages: list[Passage]) -> Iterator[tuple[str, bool, int]]:
    """Pieces of text, whether each is shared, and how many characters are left out after it."""
    room, half = TEXT_CHARACTERS, PASSAGE_CHARACTERS // 2
    for number, (text, shared) in enumerate(passages):
        if room <= 0 or number == PASSAGES:
            yield "", True, sum(len(passage.text) for passage in passages[number:])
            return
        if len(text) > 1.2 * PASSAGE_CHARACTERS:
            yield text[:half], shared, len(text) - 2 * half
            text, room = text[-half:], room - half
        yield text, shared, 0
        room -= len(text)
