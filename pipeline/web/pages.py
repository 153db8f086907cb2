"""The handlers for browsers."""

from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from pipeline.db.store import figures
from pipeline.db.store.reader import Reader
from pipeline.db.store.status import HEALTHY
from pipeline.judge.comparison import accept
from pipeline.model import ArticleKey, DedupError, Link
from pipeline.sync.browsing import Filter
from pipeline.web import exhibits
from pipeline.web.guard import SESSION_COOKIE, SESSION_SECONDS
from pipeline.web.review import Rulings, awaiting
from pipeline.web.service import Call, Refusal, find_key, given_article, refusing
from pipeline.web.timeline import timeline
from pipeline.web.visit import address_of, day_of, form_of, go_to, page

PAGE_ROWS, MOST_PAGES = 50, 1_000_000
OVERVIEW_GROUPS = 10
SITES_OFFERED = 500
MATCHES_LAID_OUT = 3
ROOM = 100_000  # Characters of a text on one page.


def overview(call: Call) -> Response:
    service = call.service
    with service.read() as reader:
        status, rulings = service.dedup.status(), Rulings(reader)
        return _show(
            call,
            reader,
            "overview",
            source=exhibits.source_names(reader),
            progress=status,
            is_healthy=status["health"] == HEALTHY,
            counts=reader.require_results().counts,
            timeline=timeline(service.remembered(figures.articles_by_day, reader)),
            sizes=service.remembered(figures.group_sizes, reader),
            estimate=rulings.estimate(),
            rows=_listed(reader, reader.groups(OVERVIEW_GROUPS)),
        )


def articles(call: Call) -> Response:
    query, number = call.request.query_params, _page_number(call)
    text = query.get("q", "").strip()
    wanted = Filter(text, query.get("site", ""), day_of(call, "from"), day_of(call, "to"), "grouped" in query)
    with call.service.read() as reader:
        found = call.service.dedup.browse(wanted, PAGE_ROWS + 1, (number - 1) * PAGE_ROWS)
        named = _named(reader, text) if text and number == 1 else {}
        return _show(
            call,
            reader,
            "articles",
            rows=_listed(reader, list((named | dict(found[:PAGE_ROWS])).items())),
            sites=dict(islice(call.service.remembered(call.service.sites, reader).items(), SITES_OFFERED)),
            number=number,
            has_more=len(found) > PAGE_ROWS,
        )


def groups(call: Call) -> Response:
    number = _page_number(call)
    with call.service.read() as reader:
        found = reader.groups(PAGE_ROWS + 1, (number - 1) * PAGE_ROWS)
        rows = _listed(reader, found[:PAGE_ROWS])
        return _show(call, reader, "groups", rows=rows, number=number, has_more=len(found) > PAGE_ROWS)


def article(call: Call) -> Response:
    number = _page_number(call)
    with call.service.read() as reader:
        [card] = exhibits.cards(reader, [_key(call, reader, "id")]).values()
        rulings, original = Rulings(reader), card.entry.original if card.entry else card.key
        group = exhibits.group(reader, original, rulings, PAGE_ROWS, (number - 1) * PAGE_ROWS)
        text = ""
        with suppress(DedupError):  # It is too large, as its status says.
            text = accept(card.article).content
        return _show(
            call,
            reader,
            "article",
            card=card,
            text=text[:ROOM],
            left_out=max(len(text) - ROOM, 0),
            junk=rulings.on(card.key),
            original=reader.sources.spell(original),
            group=group,
            excerpts=exhibits.excerpts(reader, [member.card.key for member in group.members], PAGE_ROWS),
            number=number,
            has_more=group.size > number * PAGE_ROWS,
        )


def pair(call: Call) -> Response:
    with call.service.read() as reader:
        a, b = _key(call, reader, "a"), _key(call, reader, "b")
        shown = exhibits.stored_pair(reader, a, b, ROOM)
        return _show(call, reader, "pair", pair=shown, stored=Rulings(reader).on(a, b))


def doubtful(call: Call) -> Response:
    return _next_merge(call, "doubtful", figures.doubtful_merges)


def sample(call: Call) -> Response:
    return _next_merge(call, "sample", figures.shuffled_merges)


def rulings(call: Call) -> Response:
    number = _page_number(call)
    with call.service.read() as reader:
        rest = reader.rulings()[::-1][(number - 1) * PAGE_ROWS :]
        rows = exhibits.decisions(reader, rest[:PAGE_ROWS])
        return _show(call, reader, "rulings", rows=rows, number=number, has_more=len(rest) > PAGE_ROWS)


def rule(call: Call) -> Response:
    form = form_of(call)
    a, b, ruling = form.get("a", ""), form.get("b"), form.get("ruling", "")
    call.service.mark(ruling, a, b, is_sampled="sampled" in form and b is not None)
    return go_to(form.get("back", "/"), **({} if ruling == "clear" else {"ruled_a": a, "ruled_b": b}))


def check(call: Call) -> Response:
    form = form_of(call)
    if call.request.method != "POST":
        return page(call.request, "check", form=form, matches=None, pairs=[])
    given = given_article(form.get("content", ""), form.get("title", ""), form.get("published_at", ""))
    matches = {ArticleKey(match.source, match.article_id): match for match in call.service.check(given)}
    with call.service.read() as reader:
        found = list(exhibits.cards(reader, islice(matches, PAGE_ROWS)).values())
        pasted = exhibits.Card(ArticleKey("", None), "", given)
        pairs = [exhibits.pair(reader, card, pasted, ROOM) for card in found[:MATCHES_LAID_OUT]]
    rows = [(card, matches[card.key]) for card in found]
    return page(call.request, "check", form=form, matches=rows, total=len(matches), pairs=pairs)


def sign_in(call: Call) -> Response:
    request, given = call.request, form_of(call).get("token", "")
    guard, is_sent = request.app.state.guard, request.method == "POST"
    if not request.state.is_trusted and not (is_sent and guard.is_token(given.encode())):
        return page(request, "sign_in", 401 if is_sent else 200, is_wrong=is_sent)
    response = go_to(request.query_params.get("next", "/"))
    if not request.state.is_trusted:
        is_secure = request.headers.get("origin", "").startswith("https:")
        response.set_cookie(SESSION_COOKIE, guard.new_session(), SESSION_SECONDS, httponly=True, secure=is_secure)
    return response


def sign_out(call: Call) -> Response:
    response = go_to("/sign-in")
    response.delete_cookie(SESSION_COOKIE)
    return response


def problem(request: Request, refusal: Refusal) -> Response:
    if refusal.status != 401:
        return page(request, "problem", refusal.status, refusal=refusal)
    return go_to("/sign-in", next=address_of(request) if request.method == "GET" else "")


ROUTES: list[tuple[str, str, Callable[[Call], Response]]] = [
    ("GET", "/", overview),
    ("GET", "/articles", articles),
    ("GET", "/groups", groups),
    ("GET", "/article", article),
    ("GET", "/pair", pair),
    ("GET", "/doubtful", doubtful),
    ("GET", "/sample", sample),
    ("GET", "/rulings", rulings),
    ("POST", "/rule", rule),
    ("GET POST", "/check", check),
    ("GET POST", "/sign-in", sign_in),
    ("POST", "/sign-out", sign_out),
]


def _next_merge(call: Call, queue: str, merges: Callable[[Reader], list[Link]]) -> Response:
    skip = call.number("skip", 0, 0, MOST_PAGES)
    with call.service.read() as reader:
        known = Rulings(reader)
        link = next(islice(awaiting(reader, call.service.remembered(merges, reader), known), skip, None), None)
        shown = exhibits.stored_pair(reader, link.target, link.copy, ROOM) if link else None
        return _show(call, reader, "queue", queue=queue, pair=shown, skip=skip, estimate=known.estimate())


def _show(call: Call, reader: Reader, template: str, **values: Any) -> Response:
    """With the ruling that was just made, if any, so that it can be undone."""
    typed = [text for name in ("ruled_a", "ruled_b") if (text := call.request.query_params.get(name))]
    with refusing(404):
        stored = Rulings(reader).on(*map(reader.identify, typed)) if typed else None
    return page(call.request, template, ruled=stored and exhibits.decisions(reader, [stored])[0], **values)


def _listed(reader: Reader, sized: list[tuple[ArticleKey, int]]) -> list[tuple[exhibits.Card, int]]:
    found = exhibits.cards(reader, (key for key, _ in sized))
    return [(found[key], size) for key, size in sized]


def _named(reader: Reader, text: str) -> dict[ArticleKey, int]:
    """The article that has this as its id, if there is one, and the size of its group."""
    with suppress(DedupError):
        entry = reader.entry(reader.find(text)[0])
        return {entry.key: figures.members(reader, entry.original, 0)[1]}
    return {}


def _key(call: Call, reader: Reader, name: str) -> ArticleKey:
    return find_key(reader, call.request.query_params.get(name, ""), name)


def _page_number(call: Call) -> int:
    return call.number("page", 1, 1, MOST_PAGES)
