"""Articles, groups and pairs, in the form that the templates take."""

from collections.abc import Iterable
from typing import NamedTuple

from pipeline.db.store import figures
from pipeline.db.store.reader import Entry, Reader
from pipeline.db.store.rulings import StoredRuling
from pipeline.judge.comparison import Comparison, accept, compare_with
from pipeline.model import Article, ArticleKey, DedupError, Link
from pipeline.settings import Recipe
from pipeline.web.panes import Panes, lay_out
from pipeline.web.review import Rulings

HEADING_CHARACTERS = 120


class Card(NamedTuple):
    key: ArticleKey
    id: str  # As it is typed. A pasted text has none.
    article: Article
    entry: Entry | None = None

    @property
    def heading(self) -> str:
        return self.article.heading[:HEADING_CHARACTERS]

    @property
    def site(self) -> str:
        return (self.entry and self.entry.site) or self.article.site


class Member(NamedTuple):
    card: Card
    link: Link | None  # By which it is in the group.
    ruling: StoredRuling | None


class Group(NamedTuple):
    members: list[Member]  # Some of them.
    size: int


class Pair(NamedTuple):
    a: Card
    b: Card
    comparison: Comparison | None  # None, as are the panes, if a text is too large.
    panes: Panes | None

    @property
    def is_one_group(self) -> bool:
        return bool(self.a.entry and self.b.entry and self.a.entry.original == self.b.entry.original)


class Decision(NamedTuple):
    stored: StoredRuling
    a: Card
    b: Card | None


def cards(reader: Reader, keys: Iterable[ArticleKey]) -> dict[ArticleKey, Card]:
    articles = reader.articles(keys)
    entries = reader.entries(articles)
    return {key: Card(key, reader.sources.spell(key), article, entries.get(key)) for key, article in articles.items()}


def group(reader: Reader, original: ArticleKey, rulings: Rulings, count: int, offset: int = 0) -> Group:
    keys, size = figures.members(reader, original, count, offset)
    links = {
        link.copy: link for link in sorted(reader.links_from(keys), key=lambda link: link.marked) if link.kind.joins
    }
    return Group(
        [
            Member(card, links.get(key), rulings.on(key, links[key].target if key in links else None))
            for key, card in cards(reader, keys).items()
        ],
        size,
    )


def excerpts(reader: Reader, keys: list[ArticleKey], most: int) -> list[tuple[Card, Card]]:
    """Parts and their wholes, of which one is among some articles."""
    links = [link for link in (*reader.links_from(keys), *reader.links_to(keys)) if not link.kind.joins][:most]
    found = cards(reader, (key for link in links for key in link[:2]))
    return [(found[link.copy], found[link.target]) for link in links]


def pair(reader: Reader, a: Card, b: Card, room: int) -> Pair:
    try:
        panes = lay_out(accept(a.article), accept(b.article), room)
    except DedupError:
        return Pair(a, b, None, None)
    return Pair(a, b, compare_with(Recipe.of(reader.settings), a.article, b.article), panes)


def stored_pair(reader: Reader, a: ArticleKey, b: ArticleKey, room: int) -> Pair:
    found = cards(reader, [a, b])
    return pair(reader, found[a], found[b], room)


def decisions(reader: Reader, rulings: list[StoredRuling]) -> list[Decision]:
    found = cards(reader, {key for stored in rulings for key in stored.ruling[1:3] if key})
    return [
        Decision(stored, found[stored.ruling.first], found[stored.ruling.second] if stored.ruling.second else None)
        for stored in rulings
    ]


def source_names(reader: Reader) -> str:
    names = [name if "." in name else f"{reader.connection.database.name}.{name}" for name in reader.sources]
    return ", ".join(names[:3]) + ", …" * (len(names) > 3)
