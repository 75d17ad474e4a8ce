"""Connections, by libpq's usual variables."""

from typing import Any

import psycopg
from psycopg import sql

from . import BenchError

Connection = psycopg.Connection[tuple[Any, ...]]


def connect(settings: dict[str, str] | None = None) -> Connection:
    try:
        connection = psycopg.connect(
            autocommit=True, prepare_threshold=None, client_encoding="UTF8"
        )
    except psycopg.OperationalError as error:
        raise BenchError(
            f"could not connect; check PGHOST, PGPORT, PGUSER and PGDATABASE:\n{error}"
        ) from error
    if settings:
        connection.execute(apply_settings(settings))
    return connection


def apply_settings(settings: dict[str, str], local: bool = False) -> str:
    """A statement that makes the settings for the rest of the connection, or of the transaction."""
    calls = (
        f"set_config({', '.join(map(sql.quote, (*pair, local)))})" for pair in settings.items()
    )
    return f"SELECT {', '.join(calls)}"


def value(connection: Connection, query: str, *params: object) -> Any:
    """The first column of the first row, or None."""
    row = connection.execute(query, params or None).fetchone()
    return row[0] if row else None


def history_view(connection: Connection) -> str:
    """The qualified name of pg_runsort_history, once the extension is known to be active."""
    schema = value(
        connection,
        "SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'pg_runsort'",
    )
    where = f'database "{connection.info.dbname}"'
    if schema is None:
        raise BenchError(f"pg_runsort is not installed in {where}; run CREATE EXTENSION pg_runsort")
    if not value(connection, "SELECT count(*) FROM pg_settings WHERE name = 'pg_runsort.enabled'"):
        raise BenchError(
            f"new connections to {where} do not load pg_runsort; "
            "run SELECT pg_runsort_autoload(true)"
        )
    return f"{schema}.pg_runsort_history"
