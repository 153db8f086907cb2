"""Puts the routes, the guard and the answers to errors together as an ASGI application."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pipeline.model import DedupError, without_passwords
from pipeline.web import calls, pages
from pipeline.web.guard import HEADERS, Guard, read_body
from pipeline.web.messages import Problem
from pipeline.web.monitor import Monitor
from pipeline.web.openapi import OPERATIONS, describe
from pipeline.web.service import Call, Refusal, Service

# Each kind of work has its own threads, so that rulings which wait for a pass, or slow pages, hold up no check.
THREADS = {"checks": 2, "rulings": 2, "watching": 2, "reading": 4}
LANES: dict[object, str] = {
    calls.check: "checks",
    **dict.fromkeys([calls.mark, pages.rule], "rulings"),
    **dict.fromkeys([calls.health, calls.metrics], "watching"),
}

log = logging.getLogger(__name__)


def make_app(service: Service, guard: Guard, monitor: Monitor) -> Starlette:
    lanes = {name: ThreadPoolExecutor(count, name) for name, count in THREADS.items()}
    routes = [
        Route(path, _endpoint(service, handler, lanes[LANES.get(handler, "reading")]), methods=methods.split())
        for methods, path, handler in [*(operation[:3] for operation in OPERATIONS), *pages.ROUTES]
    ]
    app = Starlette(
        routes=[*routes, Mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))],
        middleware=[Middleware(_guarded, guard, monitor)],
        exception_handlers={HTTPException: _answer_to},
    )
    app.router.redirect_slashes = False  # It would redirect to the Host that a proxy sent.
    app.state.guard, app.state.monitor, app.state.description = guard, monitor, describe()
    return app


def _endpoint(service: Service, handler: Callable[[Call], Any], lane: Executor) -> Callable[[Request], Any]:
    async def endpoint(request: Request) -> Response:
        request.state.route = f"{handler.__module__.rpartition('.')[2]}.{handler.__name__}"
        call = Call(service, request, await read_body(request))
        answer = await asyncio.get_running_loop().run_in_executor(lane, handler, call)
        return answer if isinstance(answer, Response) else calls.as_json(answer)

    return endpoint


def _guarded(app: ASGIApp, guard: Guard, monitor: Monitor) -> ASGIApp:
    added = [(name.encode(), value.encode()) for name, value in HEADERS.items()]

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        request, started = Request(scope), time.monotonic()
        caching = b"no-cache" if scope["path"].startswith("/static/") else b"no-store"

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *added, (b"cache-control", caching)]
                route = getattr(request.state, "route", "other")
                monitor.note_request(route, message["status"], time.monotonic() - started)
            await send(message)

        try:
            guard.admit(request)
            await app(scope, receive, send_with_headers)
        except ClientDisconnect:
            pass
        except Exception as error:
            await (await _answer_to(request, error))(scope, receive, send_with_headers)

    return guarded


async def _answer_to(request: Request, error: Exception) -> Response:
    headers: dict[str, str] = {}
    if isinstance(error, Refusal):
        refusal = error
    elif isinstance(error, HTTPException):
        refusal, headers = Refusal(error.status_code, f"{error.detail}."), dict(error.headers or {})
    elif isinstance(error, DedupError):  # Not the caller's fault, so the database's: down, or missing a table.
        refusal = Refusal(503, without_passwords(str(error)))
    else:
        log.error("Failed to answer %s %s.", request.method, request.scope["path"], exc_info=error)
        refusal = Refusal(500, "gather-dedup failed. Its log has the details.")
    if "text/html" in request.headers.get("accept", "") and not request.scope["path"].startswith("/api/"):
        response = pages.problem(request, refusal)
    else:
        response = calls.as_json(Problem(str(refusal), refusal.field), refusal.status)
    response.headers.update(
        headers | {401: {"www-authenticate": "Bearer"}, 503: {"retry-after": "5"}}.get(refusal.status, {})
    )
    return response
