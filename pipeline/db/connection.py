"""Connections to MySQL, with its errors put into words that say what to do."""

import re
import ssl
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from types import NoneType
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

import pymysql
from pymysql.constants import CR, ER
from pymysql.cursors import SSCursor

from pipeline.errors import DatabaseError, DedupError

Row = tuple[Any, ...]

SESSION = (
    "SET time_zone = '+00:00', sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION', "
    "sql_safe_updates = 0, sql_select_limit = 18446744073709551615, wait_timeout = 3600, net_write_timeout = 600"
)
SILENCE_SECONDS = 3600  # A server that says nothing for this long is taken to be gone.
IDS_PER_STATEMENT = 500
STATEMENT_CHARACTERS = 1_000_000  # Well under the smallest usual max_allowed_packet.
LOST = (0, CR.CR_SERVER_GONE_ERROR, CR.CR_SERVER_LOST, ER.SERVER_SHUTDOWN, ER.QUERY_INTERRUPTED, 1927, 4031)
PASSING = (*LOST, CR.CR_CONN_HOST_ERROR, ER.CON_COUNT_ERROR, ER.LOCK_DEADLOCK, ER.LOCK_WAIT_TIMEOUT)
NEEDS_TLS = (ER.ACCESS_DENIED_ERROR, 3159)
LOOPBACK = ("localhost", "127.0.0.1", "::1")

# The password runs to the last @, so it may hold @, / and # as they are.
_URL = re.compile(
    r"mysql(?:\+pymysql)?://(?P<user>[^:/]+?)(?::(?P<password>.*))?@(?P<host>\[[^]]+]|[^:/@]+)(?::(?P<port>\d{1,5}))?"
    r"(?:/(?P<name>[^?/@]*))?(?:\?charset=\w+)?",
    re.DOTALL,
)


@dataclass(frozen=True)
class Database:
    """Where a database is and how to get in. Neither its `str` nor its `repr` shows the password."""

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


class Connection:
    """One session, in autocommit outside `transaction`. It never reconnects, so it cannot outlive its locks."""

    def __init__(self, database: Database) -> None:
        self.database = database
        # Within one machine, TLS only costs time. Unless a CA is named, the server may insist on the other way.
        tls = bool(database.ssl_ca) or database.host not in LOOPBACK
        with self._explaining():
            try:
                self._raw = self._open(tls=tls)
            except pymysql.OperationalError as refusal:
                other_way_may_work = _is_tls_failure(refusal) if tls else refusal.args[0] in NEEDS_TLS
                if database.ssl_ca or not other_way_may_work:
                    raise
                try:
                    self._raw = self._open(tls=not tls)
                except pymysql.OperationalError as error:
                    raise refusal if _is_tls_failure(error) else error from None

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with suppress(pymysql.Error):
            self._raw.close()

    def rows(self, sql: str, *arguments: Any) -> Sequence[Row]:
        """Runs a statement. Each `%s` takes an argument, and `%%` is a percent sign, as `quote` writes it."""
        with self._explaining(), self._raw.cursor() as cursor:
            cursor.execute(sql, arguments)
            rows: Sequence[Row] = cursor.fetchall()
            return rows

    def value(self, sql: str, *arguments: Any) -> Any:
        rows = self.rows(sql, *arguments)
        return rows[0][0] if rows else None

    def rows_for(self, sql: str, ids: Sequence[Any], *arguments: Any) -> list[Row]:
        """Runs a statement whose first argument is a list of ids, a few hundred ids at a time."""
        return [row for some in batches(ids, IDS_PER_STATEMENT) for row in self.rows(sql, some, *arguments)]

    def insert(
        self, table: str, columns: Sequence[str], rows: Sequence[Sequence[Any]], update: Sequence[str] = ()
    ) -> None:
        """Inserts many rows. Where a key is already there, the columns in `update` are overwritten."""
        head = f"INSERT INTO {table} ({', '.join(map(quote, columns))}) VALUES (" % ()
        updates = ", ".join(f"{name} = VALUES({name})" % () for name in map(quote, update))
        tail = f") ON DUPLICATE KEY UPDATE {updates}" if update else ")"
        # Spelling the values a column at a time takes a quarter of the time that `executemany` does.
        spelt = (map(self._literals, zip(*some, strict=True)) for some in batches(rows, 2000))
        lines = (",".join(row) for by_column in spelt for row in zip(*by_column, strict=True))
        with self._explaining(), self._raw.cursor() as cursor:
            for some in batches_by_size(lines, len, STATEMENT_CHARACTERS):
                cursor.execute(head + "),(".join(some) + tail)

    @contextmanager
    def stream(self, sql: str, *arguments: Any, decode: bool = True) -> Iterator[SSCursor]:
        """Rows as they arrive. Without `decode`, text comes as bytes, so that one bad byte cannot end the stream."""
        cursor = self._raw.cursor(SSCursor)
        with self._explaining():
            self._raw.use_unicode = decode
            try:
                cursor.execute(sql, arguments)
                yield cursor
            except BaseException:
                # Closing the cursor would read every remaining row first.
                if self._raw._result:  # type: ignore[attr-defined]
                    self._raw._result.unbuffered_active = False  # type: ignore[attr-defined]
                self.close()
                cursor.connection = None  # type: ignore[assignment]
                raise
            cursor.close()
            self._raw.use_unicode = True

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.rows("START TRANSACTION")
        try:
            yield
        except BaseException:
            with suppress(DatabaseError):
                self.rows("ROLLBACK")
            raise
        self.rows("COMMIT")

    def is_alive(self) -> bool:
        try:
            return bool(self.rows("SELECT 1"))
        except DatabaseError:
            return False

    def _literals(self, values: Sequence[Any]) -> Iterable[str]:
        kinds = set(map(type, values))
        if kinds <= {int, float, bool, NoneType}:
            return ["NULL" if value is None else str(value) for value in values]
        if kinds <= {str, NoneType}:  # Escaping Chinese text takes eight times as long as sending it in hexadecimal.
            return ["NULL" if value is None else f"_utf8mb4 X'{value.encode().hex()}'" for value in values]
        return map(self._raw.escape, values)

    def _open(self, *, tls: bool) -> "pymysql.Connection[Any]":
        database = self.database
        return pymysql.connect(
            host=database.host,
            port=database.port,
            unix_socket=database.socket,
            user=database.user,
            password=database.password,
            database=database.name or None,
            charset="utf8mb4",
            autocommit=True,
            init_command=SESSION,
            read_timeout=SILENCE_SECONDS,
            ssl=_tls_context(database.ssl_ca) if tls else None,
            ssl_disabled=not tls,
        )

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except pymysql.Error as error:
            code = error.args[0] if error.args and isinstance(error.args[0], int) else 0
            raise DatabaseError(_explain(self.database, code, str(error.args[-1])), code) from None


_idle: defaultdict[Database, list[Connection]] = defaultdict(list)
_idle_lock = threading.Lock()


@contextmanager
def borrow(database: Database) -> Iterator[Connection]:
    """A connection for this thread alone, kept afterwards for the next that needs one unless something went wrong."""
    with _idle_lock:
        connection = _idle[database].pop() if _idle[database] else None
    if connection is None or not connection.is_alive():
        connection = Connection(database)
    try:
        yield connection
    except BaseException:
        connection.close()
        raise
    with _idle_lock:
        _idle[database].append(connection)


def close_idle(database: Database) -> None:
    with _idle_lock:
        for connection in _idle.pop(database, []):
            connection.close()


def quote(*names: str) -> str:
    """A dotted name for a statement that `Connection` will run."""
    return ".".join("`" + name.replace("`", "``").replace("%", "%%") + "`" for name in names)


def batches(items: Any, size: int) -> Iterator[list[Any]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def batches_by_size(items: Iterable[Any], size_of: Callable[[Any], int], most: int) -> Iterator[list[Any]]:
    """Batches within a size, unless one item alone exceeds it."""
    batch: list[Any] = []
    size = 0
    for item in items:
        added = size_of(item)
        if batch and size + added > most:
            yield batch
            batch, size = [], 0
        batch.append(item)
        size += added
    if batch:
        yield batch


@cache
def _tls_context(ca_file: str) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if not ca_file:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        return context
    try:
        context.load_verify_locations(ca_file)
    except OSError as error:
        raise DedupError(f"Cannot use {ca_file} for --ssl-ca: {error.strerror}. It must be a PEM file.") from None
    return context


def _is_tls_failure(error: pymysql.Error) -> bool:
    return error.args[0] == CR.CR_SSL_CONNECTION_ERROR or "[SSL" in str(error)


def _explain(database: Database, code: int, said: str) -> str:
    if database.ssl_ca and (code == CR.CR_SSL_CONNECTION_ERROR or "SSL" in said):
        return f"Cannot verify {database} with {database.ssl_ca}: {said}. Check the CA file and the host name."
    if code == CR.CR_CONN_HOST_ERROR:
        return f"Cannot reach {database}: {said}. Check that the server is running, and the host and port in --db."
    if code == ER.ACCESS_DENIED_ERROR:
        return (
            f"Access denied to {database}. Check the user and the password, which goes in GATHER_DEDUP_PASSWORD "
            "as it is, or in --db with each % written as %25."
        )
    if code == ER.BAD_DB_ERROR:
        return f"{said} at {database}. Check its name in --db or --prefix, or make it with CREATE DATABASE."
    if code in (ER.DBACCESS_DENIED_ERROR, ER.TABLEACCESS_DENIED_ERROR, ER.COLUMNACCESS_DENIED_ERROR):
        return (
            f"{said}. The account needs SELECT on the articles, and SELECT, INSERT, UPDATE, DELETE, CREATE, DROP and "
            "CREATE VIEW where the results go. GRANT those, or name another schema with --prefix SCHEMA.dedup_"
        )
    if code in LOST:
        return f"Lost the connection to {database}. Nothing is harmed: try again once the server is back."
    if code in (ER.CON_COUNT_ERROR, ER.TOO_MANY_USER_CONNECTIONS, ER.USER_LIMIT_REACHED):
        return (
            f"MySQL said: {said}. A pass takes up to seven more connections than --threads. Lower that, or try again."
        )
    if code in PASSING:
        return f"MySQL said: {said}. Nothing is harmed: try again."
    return f"MySQL said: {said} (error {code})."
