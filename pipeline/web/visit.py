"""What a browser has sent, and the page that goes back."""

import re
from datetime import date
from functools import partial
from typing import Any
from urllib.parse import parse_qsl

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from pipeline.web.guard import SESSION_COOKIE
from pipeline.web.rendering import LANGUAGES, address, render
from pipeline.web.service import Call, Refusal

LANGUAGE_COOKIE, LANGUAGE_SECONDS = "gather_dedup_language", 365 * 86_400
# The parameters that a page's links carry on. A token that someone put in the address is not among them.
CARRIED = ("id", "a", "b", "q", "site", "from", "to", "grouped", "page", "skip", "next")

_PREFERENCE = re.compile(r"(?:^|,)\s*(en|zh)\b[\w-]*\s*(?:;\s*q=(\d(?:\.\d*)?))?", re.IGNORECASE)
_LOCAL_PATH = re.compile(r"/(?![/\\])[!-~]*")


def language_of(request: Request) -> str:
    """The switch, the last use of it, or the browser's preference."""
    preferences = _PREFERENCE.findall(request.headers.get("accept-language", ""))
    wanted = [name.lower() for name, _ in sorted(preferences, key=lambda pair: -float(pair[1] or 1))]
    choices = [request.query_params.get("lang"), request.cookies.get(LANGUAGE_COOKIE), *wanted]
    return next((choice for choice in choices if choice and choice in LANGUAGES), LANGUAGES[0])


def page(request: Request, template: str, status: int = 200, **values: Any) -> Response:
    language = language_of(request)
    values = {"ruled": None, "query": request.query_params, "is_signed_in": SESSION_COOKIE in request.cookies} | values
    response = HTMLResponse(render(template, language, here=partial(address_of, request), **values), status)
    if "lang" in request.query_params:
        response.set_cookie(LANGUAGE_COOKIE, language, LANGUAGE_SECONDS, httponly=True)
    return response


def address_of(request: Request, **changes: object) -> str:
    carried = {name: value for name, value in request.query_params.items() if name in CARRIED}
    return address(local_path(request.scope["path"]), **carried | changes)


def go_to(path: str, **query: object) -> Response:
    """`path` may come from a form, so it must not lead to another site."""
    path = local_path(path)
    return RedirectResponse(path + address("", **query).replace("?", "&" if "?" in path else "?"), 303)


def local_path(path: str) -> str:
    return path if _LOCAL_PATH.fullmatch(path) else "/"


def form_of(call: Call) -> dict[str, str]:
    try:
        return dict(parse_qsl(call.body.decode(), errors="strict", max_num_fields=20))
    except ValueError:
        raise Refusal(400, "The body is not a form in UTF-8.") from None


def day_of(call: Call, name: str) -> date | None:
    try:
        return date.fromisoformat(text) if (text := call.request.query_params.get(name)) else None
    except ValueError:
        raise Refusal(422, f"{name} is not a date. Write it as 2024-05-18.", name) from None
