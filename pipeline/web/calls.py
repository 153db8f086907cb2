"""The handlers for programs. Each one's docstring is its summary in the OpenAPI description."""

from typing import Any, cast

import msgspec
from msgspec.structs import astuple
from starlette.responses import Response

from pipeline.db.store.status import HEALTHY
from pipeline.model import DedupError
from pipeline.text.dates import seconds_in
from pipeline.web import messages
from pipeline.web.messages import ArticleRow, LinkRow, decode, plain_id, plain_key
from pipeline.web.service import Call, find_key, given_article, refusing

USUAL_CHANGES, MOST_CHANGES = 1000, 10_000


def check(call: Call) -> messages.Matches:
    """Lists the stored articles that a text duplicates, including those that no pass has read yet."""
    given = decode(call.body, messages.CheckRequest)
    matches = call.service.check(given_article(*(value or "" for value in astuple(given))))
    return messages.Matches([messages.Match(*map(plain_id, match)) for match in matches])


def article(call: Call) -> messages.Group:
    """Gives an article's group and links."""
    with call.service.read() as reader, refusing(404):
        entry = reader.entry(find_key(reader, call.request.path_params["id"]))
        relatives = reader.relatives(entry.key)
    answer = messages.Group.of(entry)
    answer.group = [ArticleRow.of(other) for other, _, _ in relatives if other.original == entry.original]
    answer.links = [LinkRow.of(link) for _, _, link in relatives if link]
    return answer


def changes(call: Call) -> messages.Changes:
    """Gives the rows of dedup_articles that have changed or gone since a version, the oldest first."""
    after, limit = call.number("after", 0, 0, 2**63 - 1), call.number("limit", USUAL_CHANGES, 1, MOST_CHANGES)
    with call.service.read() as reader:
        found = reader.changes(after, limit + 1)
    rows: list[Any] = [
        messages.ChangedRow.of(entry) if entry else messages.Deletion(version, *plain_key(key))
        for version, key, entry in found[:limit]
    ]
    return messages.Changes(rows, rows[-1].version if rows else after, len(found) > limit)


def mark(call: Call) -> messages.Marked:
    """Stores a ruling and applies it, once any running pass has ended."""
    given = decode(call.body, messages.MarkRequest)
    entries = call.service.mark(given.ruling, str(given.a), None if given.b is None else str(given.b))
    return messages.Marked(list(map(ArticleRow.of, entries)))


def health(call: Call) -> Response:
    """Gives what `gather-dedup status` says, with 503 unless health is ok. Without the token, only health."""
    with refusing(422, "max_age"):
        max_age = seconds_in(text, "max_age") if (text := call.request.query_params.get("max_age")) else None
    try:
        with call.service.read():
            status = call.service.dedup.status(max_age)
    except DedupError as error:
        status = {"health": str(error)}
    is_healthy = status["health"] == HEALTHY
    if not call.request.state.is_trusted:
        status = {"health": HEALTHY if is_healthy else "failing"}
    return as_json(status, 200 if is_healthy else 503)


def metrics(call: Call) -> Response:
    """Gives Prometheus metrics, even while MySQL is down."""
    return cast(Response, call.request.app.state.monitor.response())


def description(call: Call) -> Response:
    """Gives this description."""
    return as_json(call.request.app.state.description)


def as_json(value: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")
