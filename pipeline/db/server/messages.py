"""MySQL's errors, in words that say what to do."""

from pymysql.constants import CR, ER

from pipeline.db.server.database import Database

KILLED_ON_MARIADB, IDLE_TOO_LONG = 1927, 4031
READ_ONLY = (ER.OPTION_PREVENTS_STATEMENT, 1836, 1874)  # By a setting of the server, or of InnoDB.
DENIED = (ER.DBACCESS_DENIED_ERROR, ER.TABLEACCESS_DENIED_ERROR, ER.COLUMNACCESS_DENIED_ERROR)
LOST = (
    0,
    CR.CR_SERVER_GONE_ERROR,
    CR.CR_SERVER_LOST,
    ER.SERVER_SHUTDOWN,
    ER.QUERY_INTERRUPTED,
    KILLED_ON_MARIADB,
    IDLE_TOO_LONG,
)
UNREACHABLE = (*LOST, CR.CR_CONN_HOST_ERROR)
PASSING = (*UNREACHABLE, ER.CON_COUNT_ERROR, ER.LOCK_DEADLOCK, ER.LOCK_WAIT_TIMEOUT, ER.CHECKREAD)


def explain_error(database: Database, code: int, said: str) -> str:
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
    if code in READ_ONLY and "read" in said.lower():
        return f"The server is read-only ({said}). Point --db at the one that takes writes."
    if code == ER.NOT_SUPPORTED_YET and "LOCK" in said:
        return f"MySQL said: {said}. Passes take turns by GET_LOCK, so a Galera cluster cannot hold the results."
    if code in DENIED:
        return (
            f"{said}. The account needs SELECT on the articles, and SELECT, INSERT, UPDATE, DELETE, CREATE, DROP and "
            "CREATE VIEW where the results go. GRANT those, or name another schema with --prefix SCHEMA.dedup_"
        )
    if code in LOST:
        return f"Lost the connection to {database}. Nothing is harmed: try again once the server is back."
    if code in (ER.CON_COUNT_ERROR, ER.TOO_MANY_USER_CONNECTIONS, ER.USER_LIMIT_REACHED):
        return f"MySQL said: {said}. A pass needs up to four more connections than --threads. Lower that, or try again."
    if code in PASSING:
        return f"MySQL said: {said}. Nothing is harmed: try again."
    return f"MySQL said: {said} (error {code})."
