"""DuckDB and ClickHouse as yardsticks: one thread each, sorting a copy of the same table.

They hold the table and the sort in memory, so compare them with our in-memory cases.
"""

import re
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from psycopg import sql

from . import BenchError, database
from .cases import Case

# DuckDB knows PostgreSQL's names for these types.
CLICKHOUSE_TYPES = {
    "integer": "Int32",
    "bigint": "Int64",
    "double precision": "Float64",
    "numeric": "Decimal",
    "date": "Date32",
    "timestamp with time zone": "DateTime64(6)",
    "uuid": "UUID",
    "text": "String",
    "character": "String",
}

Execute = Callable[[str], object]


class Column(NamedTuple):
    name: str
    type: str
    has_nulls: bool

    @property
    def clickhouse_type(self) -> str:
        base, parenthesis, size = self.type.partition("(")
        name = CLICKHOUSE_TYPES[base] + (parenthesis + size if base == "numeric" else "")
        return f"Nullable({name})" if self.has_nulls else name


def export(case: Case, path: Path) -> list[Column]:
    """Writes the columns that the query reads as CSV."""
    with database.connect(case.settings(False) | {"timezone": "UTC"}) as connection:
        columns = []
        for name in case.spec.select:
            type_name = database.value(
                connection,
                "SELECT format_type(atttypid, atttypmod) FROM pg_attribute "
                "WHERE attrelid = %s::regclass AND attname = %s",
                case.table,
                name,
            )
            if (type_name or "").partition("(")[0] not in CLICKHOUSE_TYPES:
                raise BenchError(f'the rivals have no equivalent of "{name}"')
            nulls = f"SELECT EXISTS (SELECT FROM {case.table} WHERE {name} IS NULL)"
            columns.append(Column(name, type_name, database.value(connection, nulls)))

        statement = f"COPY {case.table} ({', '.join(case.spec.select)}) TO STDOUT (FORMAT csv)"
        with connection.cursor().copy(statement) as copy, path.open("wb") as file:
            file.writelines(copy)
    return columns


@contextmanager
def duckdb_table(table: str, columns: list[Column], csv: Path) -> Iterator[Execute]:
    import duckdb  # slow to import, and seldom wanted

    with duckdb.connect() as connection:
        definition = ", ".join(f'"{column.name}" {column.type}' for column in columns)
        connection.execute(f"CREATE TABLE {table} ({definition})")
        connection.execute(f"COPY {table} FROM {sql.quote(str(csv))} (HEADER false)")
        connection.execute("SET threads = 1")
        # "at" is a reserved word there.
        yield lambda query: connection.execute(re.sub(r"\bat\b", '"at"', query)).fetchall()


@contextmanager
def chdb_table(table: str, columns: list[Column], csv: Path) -> Iterator[Execute]:
    from chdb.session import Session

    with closing(Session()) as session:
        definition = ", ".join(f"{column.name} {column.clickhouse_type}" for column in columns)
        session.query("SET date_time_input_format = 'best_effort'")
        session.query(f"CREATE OR REPLACE TABLE {table} ({definition}) ENGINE = Memory")
        session.query(f"INSERT INTO {table} FROM INFILE {sql.quote(str(csv))} FORMAT CSV")
        session.query("SET max_threads = 1")
        yield session.query


LOADERS = {"duckdb": duckdb_table, "chdb": chdb_table}


def timings(execute: Execute, query: str, rounds: int) -> list[float]:
    execute(query)
    seconds = []
    for _ in range(rounds):
        start = time.perf_counter()
        execute(query)
        seconds.append(time.perf_counter() - start)
    return seconds


def measure(case: Case, rounds: int) -> dict[str, list[float]]:
    """The timings of the rivals among a case's sides.  They take only the plain form."""
    wanted = [side for side in case.spec.sides if side in LOADERS]
    if not wanted or case.spec.form != "plain" or case.spec.limit is not None:
        return {}

    samples: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        csv = Path(folder) / "table.csv"
        columns = export(case, csv)
        for rival in wanted:
            with LOADERS[rival](case.table, columns, csv) as execute:
                samples[rival] = timings(execute, case.timed(), rounds)
                if "floor" in case.spec.sides:
                    samples[f"{rival} floor"] = timings(execute, case.timed(sort=False), rounds)
    return samples
