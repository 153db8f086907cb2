"""Who may ask, from where, and how much."""

import hmac
import ipaddress
import re
import time

from starlette.requests import Request

from pipeline.web.service import Refusal

MOST_BODY_BYTES = 4 * 2**20
SESSION_COOKIE, SESSION_SECONDS = "gather_dedup_session", 14 * 86_400
OPEN_PATHS = ("/healthz", "/sign-in", "/static/page.css", "/static/keys.js", "/static/icon.svg")
HEADERS = {
    "content-security-policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",  # With none at all, browsers would not name our own origin in a form's post.
    "cross-origin-resource-policy": "same-origin",
}

_HOST = re.compile(r"(?:\[(?P<v6>[^]]+)]|(?P<name>[^:]+))(?::\d+)?")


class Guard:
    def __init__(self, token: str, *, is_local: bool) -> None:
        self._token, self._is_local = token.strip().encode(errors="surrogateescape"), is_local

    def admit(self, request: Request) -> None:
        """It looks at the headers alone, so nothing of a refused body is kept."""
        headers = request.headers
        # A hostile page can point its own name at loopback. Elsewhere we cannot know our names, and have the token.
        host = _HOST.fullmatch(headers.get("host", ""))
        if self._is_local and not (host and is_loopback(host["v6"] or host["name"])):
            raise Refusal(403, "The Host header is foreign. Call this server localhost or 127.0.0.1.")
        if request.method not in ("GET", "HEAD") and _is_from_elsewhere(request):
            raise Refusal(403, "The request comes from a page of a foreign Origin.")
        request.state.is_trusted = self._is_trusted(request)
        if not request.state.is_trusted and request.scope["path"] not in OPEN_PATHS:
            raise Refusal(401, "Send the value of GATHER_DEDUP_TOKEN in the header Authorization: Bearer TOKEN.")
        _require_room(int(headers.get("content-length", 0)))

    def is_token(self, given: bytes) -> bool:
        return hmac.compare_digest(given.strip(), self._token)

    def new_session(self) -> str:
        """A signed time of expiry. It outlasts a restart, and no change of token."""
        return self._signed(str(int(time.time()) + SESSION_SECONDS))

    def _signed(self, expiry: str) -> str:
        return f"{expiry}.{hmac.digest(self._token, f'session until {expiry}'.encode(), 'sha256').hex()}"

    def _is_trusted(self, request: Request) -> bool:
        if not self._token:
            return True
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self.is_token(given.encode("latin-1"))
        session = request.cookies.get(SESSION_COOKIE, "")
        expiry = session.partition(".")[0]
        return hmac.compare_digest(session.encode(), self._signed(expiry).encode()) and int(expiry) > time.time()


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


async def read_body(request: Request) -> bytes:
    """A body in chunks declares no length, so this counts too."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        _require_room(len(body))
    return bytes(body)


def _require_room(size: int) -> None:
    if size > MOST_BODY_BYTES:
        raise Refusal(413, f"The body is over {MOST_BODY_BYTES >> 20} MiB. Send one article at a time.")


def _is_from_elsewhere(request: Request) -> bool:
    """Programs send neither header. The first stays true behind a proxy that rewrites Host."""
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2].lower() != request.headers.get("host", "").lower()
