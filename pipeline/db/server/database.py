"""Where a database is, and how to get in."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote, unquote_to_bytes

from pipeline.model import DedupError

# The password runs to the last @, so it may hold @, / and # as they are.
_URL = re.compile(
    r"mysql(?:\+pymysql)?://(?P<user>[^:/]+?)(?::(?P<password>.*))?@(?P<host>\[[^]]+]|[^:/@]+)(?::(?P<port>\d{1,5}))?"
    r"(?:/(?P<name>[^?/@]*))?(?:\?charset=\w+)?",
    re.DOTALL,
)


@dataclass(frozen=True)
class Database:
    """Neither its `str` nor its `repr` shows the password."""

    name: str
    user: str = "root"
    password: bytes = field(default=b"", repr=False)
    host: str = "localhost"
    port: int = 3306
    socket: str | None = None
    ssl_ca: str = ""

    @classmethod
    def from_url(cls, url: str, password: str = "", ssl_ca: str = "") -> "Database":
        parts = _URL.fullmatch(url.strip())
        if not parts or int(parts["port"] or 0) > 65535:
            raise DedupError("The database URL is not of the form mysql://USER:PASSWORD@HOST:PORT/DATABASE.")
        return cls(
            name=unquote(parts["name"] or "gather"),
            user=unquote(parts["user"]),
            password=unquote_to_bytes(parts["password"] or "") or password.encode(),
            host=parts["host"].strip("[]"),
            port=int(parts["port"] or 3306),
            ssl_ca=ssl_ca,
        )

    @property
    def url(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        user, name = (re.sub("[%:/?@]", lambda sign: f"%{ord(sign[0]):X}", part) for part in (self.user, self.name))
        return f"mysql://{user}@{host}:{self.port}/{name}"

    def __str__(self) -> str:
        return f"database {self.name} on the embedded MySQL" if self.socket else self.url
