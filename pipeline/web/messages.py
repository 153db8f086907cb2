"""The JSON that the calls take and give. The OpenAPI description is drawn from these types."""

import json
import re
from datetime import datetime
from typing import Annotated, Any, Literal, Self, TypeVar

import msgspec
from msgspec import Meta, Struct

from pipeline.db.store.reader import Entry
from pipeline.model import ArticleKey, Kind, Link, Status
from pipeline.web.service import Refusal

T = TypeVar("T")

Id = Annotated[int | str, Meta(description="As its table has it; a binary one in hexadecimal.")]
TypedId = Annotated[int | str, Meta(description="An id, or TABLE:ID where there are several tables.")]


class CheckRequest(Struct, forbid_unknown_fields=True):
    content: Annotated[str, Meta(description="Text or HTML.")]
    title: str | None = None
    published_at: Annotated[str, Meta(examples=["2024-05-18 09:30"])] | None = None
    url: str | None = None
    site: str | None = None


class MarkRequest(Struct, forbid_unknown_fields=True):
    """Two articles are same or different. With no b, the body of a is junk."""

    a: TypedId
    ruling: Literal["same", "different", "junk", "clear"]
    b: int | str | None = None


class Match(Struct):
    article_id: Id
    original_id: Id
    kind: Kind
    excerpt: Annotated[str, Meta(description="Which of the two, given or stored, is a part of the other.")] | None
    score: float
    coverage: float
    title: str
    source: str
    original_source: str


class Matches(Struct):
    """The closest first. Any kind but excerpt means that the article is already there."""

    matches: list[Match]


class ArticleRow(Struct):
    """A row of dedup_articles."""

    version: int
    source: str
    article_id: Id
    original_source: str
    original_id: Id
    is_original: bool
    status: Status
    simhash: int | None
    source_site: str
    source_published_at: datetime | None

    @classmethod
    def of(cls, entry: Entry) -> Self:
        key, original, *rest, version = entry
        return cls(version, *plain_key(key), *plain_key(original), key == original, *rest)  # type: ignore[arg-type]


class LinkRow(Struct):
    """The main columns of a row of dedup_links."""

    source: str
    article_id: Id
    duplicate_of_source: str
    duplicate_of: Id
    kind: Kind
    score: float
    coverage: float
    marked: bool

    @classmethod
    def of(cls, link: Link) -> Self:
        return cls(*plain_key(link.copy), *plain_key(link.target), link.kind, link.score, link.coverage, link.marked)


class Group(ArticleRow):
    """An article's row, its group with the original first, and the links that touch the group."""

    group: list[ArticleRow] = []
    links: list[LinkRow] = []


class ChangedRow(ArticleRow):
    deleted: bool = False


class Deletion(Struct):
    version: int
    source: str
    article_id: Id
    deleted: bool = True


class Changes(Struct):
    changes: Annotated[list[Any], Meta(description="Each is an ArticleRow or a Deletion, as `deleted` says.")]
    next_after: Annotated[int, Meta(description="The `after` of the next call.")]
    has_more: bool


class Marked(Struct):
    """What became of the articles."""

    articles: list[ArticleRow]


class Problem(Struct):
    error: str
    field: str | None = None


def plain_id(value: Any) -> Any:
    return value.hex() if isinstance(value, bytes) else value


def plain_key(key: ArticleKey) -> tuple[str, Any]:
    return key.source, plain_id(key.id)


def decode(body: bytes, shape: type[T]) -> T:
    """msgspec's own parser would refuse a lone surrogate too, but could not name its field."""
    try:
        given = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise Refusal(400, f"The body is not JSON in UTF-8: {error}.") from None
    if not isinstance(given, dict):
        raise Refusal(422, "The body must be a JSON object.")
    for name, value in given.items():
        try:
            (name + value if isinstance(value, str) else name).encode()
        except UnicodeError:
            field = name.encode(errors="backslashreplace").decode()
            raise Refusal(422, f"{field} holds a lone surrogate, which is half of a character.", field) from None
    try:
        return msgspec.convert(given, shape)
    except msgspec.ValidationError as error:
        named = re.search(r"(?:`\$\.|field `)(.*)`$", str(error))
        raise Refusal(422, f"{error}.", named[1] if named else None) from None
