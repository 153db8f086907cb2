"""A session with MySQL."""

import socket
import ssl
import threading
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from typing import Any

import pymysql
from pymysql.constants import CR, ER
from pymysql.cursors import SSCursor

from pipeline.db.batching import batches, batches_by_size
from pipeline.db.server import watchdog
from pipeline.db.server.database import Database
from pipeline.db.server.literals import spell_rows
from pipeline.db.server.messages import explain_error
from pipeline.model import DatabaseError, DedupError

Row = tuple[Any, ...]

SESSION = (
    "SET time_zone = '+00:00', sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION', "
    "sql_safe_updates = 0, sql_select_limit = 18446744073709551615, wait_timeout = 3600, net_write_timeout = 30, "
    "lock_wait_timeout = 300"
)
CONNECT_SECONDS = 10
LONGEST_QUERY_SECONDS = 6 * 3600  # The watchdog deals with silence long before, unless the server says it is at work.
IDS_PER_STATEMENT = 1000
STATEMENT_CHARACTERS = 64_000  # The server takes longer for each row of a larger one.
NEEDS_TLS = (ER.ACCESS_DENIED_ERROR, 3159)  # For an account that requires it, and for a server that does.
LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Connection:
    """One session, in autocommit outside `transaction`. It never reconnects, so it cannot outlive its locks."""

    def __init__(self, database: Database, patience: float = LONGEST_QUERY_SECONDS) -> None:
        self.database, self._patience = database, patience
        self.session_id = 0
        self.waiting_since: float | None = None  # For the server's answer.
        self._line: socket.socket | None = None
        self._turn = threading.RLock()
        watchdog.watch(self)
        # Within one machine, TLS only costs time. Unless a CA is named, the server may insist on the other way.
        tls = bool(database.ssl_ca) or database.host not in LOOPBACK
        with self._explaining():
            try:
                self._raw = self._open(tls=tls)
            except RuntimeError as error:  # A way of logging in whose library is not installed.
                raise DedupError(f"Cannot log in to {database}: {error}. Install it beside gather-dedup.") from None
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
        self._drop_line()

    def hang_up(self) -> None:
        """From any thread. Whatever waits on the connection fails at once."""
        if line := self._line:
            with suppress(OSError):
                line.shutdown(socket.SHUT_RDWR)

    def sessions_at_work(self) -> set[int]:
        """The account's sessions that have a statement running. It asks through a connection of its own."""
        with Connection(self.database, CONNECT_SECONDS) as witness:
            return {row[0] for row in witness.rows("SHOW PROCESSLIST") if row[4] != "Sleep"}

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

    def insert(self, table: str, columns: Mapping[str, Sequence[Any]], update: Collection[str] = ()) -> None:
        """Inserts rows, given by column. Where a key is already there, the columns in `update` are overwritten."""
        self.insert_spelt(table, columns, spell_rows(columns.values()), update)

    def insert_spelt(self, table: str, columns: Iterable[str], rows: Iterable[str], update: Iterable[str] = ()) -> None:
        """The same for rows that `spell_rows` has written."""
        head = f"INSERT INTO {table} ({', '.join(map(quote, columns))})"
        updates = ", ".join(f"{name} = VALUES({name})" for name in map(quote, update))
        tail = f"ON DUPLICATE KEY UPDATE {updates}" if updates else ""
        for some in batches_by_size(rows, len, STATEMENT_CHARACTERS):
            with self._explaining(), self._raw.cursor() as cursor:  # `quote` doubles each percent sign.
                cursor.execute(f"{head % ()} VALUES ({'),('.join(some)}) {tail % ()}")

    def save(self, table: str, row: Mapping[str, Any]) -> None:
        """Inserts one row, or overwrites the one with its key."""
        self.insert(table, {name: [value] for name, value in row.items()}, update=row)

    @contextmanager
    def stream(self, sql: str, *arguments: Any, decode: bool = True) -> Iterator["Stream"]:
        """Rows as they arrive. Without `decode`, text comes as bytes, so that one bad byte cannot end the stream."""
        cursor = self._raw.cursor(SSCursor)
        with self._explaining():
            self._raw.use_unicode = decode
            try:
                cursor.execute(sql, arguments)
                self.waiting_since = None
                yield Stream(self, cursor)
                self.waiting_since = time.monotonic()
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

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Every statement within sees the same moment, whatever the server's usual isolation."""
        self.rows("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        with self.transaction():
            yield

    @cached_property
    def ignores_case(self) -> bool:
        """In the names of tables."""
        return bool(self.value("SELECT @@lower_case_table_names"))

    @property
    def is_open(self) -> bool:
        return self._raw.open

    def is_alive(self) -> bool:
        try:
            return bool(self.rows("SELECT 1"))
        except DatabaseError:
            return False

    def _open(self, *, tls: bool) -> "pymysql.Connection[Any]":
        database = self.database
        raw = pymysql.connect(
            host=database.host,
            port=database.port,
            unix_socket=database.socket,
            user=database.user,
            password=database.password,
            database=database.name or None,
            charset="utf8mb4",
            autocommit=True,
            init_command=SESSION,
            read_timeout=self._patience,
            write_timeout=self._patience,
            defer_connect=True,
            ssl=_tls_context(database.ssl_ca) if tls else None,
            ssl_disabled=not tls,
        )
        line = _dial(database)
        self._drop_line()
        self._line = line.dup()  # TLS takes the socket over, and the watchdog needs a handle on it.
        raw.connect(line)
        self.session_id = raw.thread_id()  # type: ignore[no-untyped-call]
        return raw

    def _drop_line(self) -> None:
        line, self._line = self._line, None
        if line:
            line.close()

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        with self._turn:
            self.waiting_since = time.monotonic()
            try:
                yield
            except pymysql.Error as error:
                code = error.args[0] if error.args and isinstance(error.args[0], int) else 0
                raise DatabaseError(explain_error(self.database, code, str(error.args[-1])), code) from None
            finally:
                self.waiting_since = None
                if not self.session_id or not self._raw.open:
                    self._drop_line()


class Stream:
    """The time that a reader takes between rows is not silence."""

    def __init__(self, connection: Connection, cursor: SSCursor) -> None:
        self._connection, self._cursor = connection, cursor
        self.description, self.rowcount = cursor.description, cursor.rowcount

    def __iter__(self) -> Iterator[Row]:
        connection, fetch = self._connection, self._cursor.fetchone
        while True:
            connection.waiting_since = time.monotonic()
            row, connection.waiting_since = fetch(), None
            if row is None:
                return
            yield row


def _dial(database: Database) -> socket.socket:
    try:
        if database.socket:
            with socket.socket(socket.AF_UNIX) as line:
                line.settimeout(CONNECT_SECONDS)
                line.connect(database.socket)
                return line.dup()
        line = socket.create_connection((database.host, database.port), CONNECT_SECONDS)
        line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return line
    except (OSError, UnicodeError) as error:
        raise pymysql.OperationalError(CR.CR_CONN_HOST_ERROR, str(error)) from None


def quote(*names: str) -> str:
    """A dotted name for a statement that `Connection` will run."""
    return ".".join("`" + name.replace("`", "``").replace("%", "%%") + "`" for name in names)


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
