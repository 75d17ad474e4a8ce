"""Loads the seeded data sets of bench/datasets, each size into a schema of its own."""

import hashlib
import os
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from . import BenchError, database, templates


def prepare_database() -> None:
    with database.connect() as connection:
        connection.execute(Path(__file__).with_name("setup.sql").read_text())


@cache
def source(name: str) -> str:
    """A data set's template, followed by those that it includes."""
    path = templates.DATASET_DIR / f"{name}.sql"
    if not path.exists():
        raise BenchError(f'"data" must name a file in {templates.DATASET_DIR}, not "{name}"')
    text = path.read_text()
    return text + "".join(map(source, re.findall(r'{% include "(\w+)\.sql"', text)))


def default_rows(name: str) -> int:
    header = re.match(r"-- rows: (\d+)", source(name))
    if not header:
        raise BenchError(f'data set "{name}" does not begin with "-- rows: N"')
    return int(header[1])


@dataclass(frozen=True)
class Dataset:
    name: str
    rows: int
    logged: bool

    @property
    def schema(self) -> str:
        return f"{self.name}_{self.rows}{'_logged' if self.logged else ''}"

    @property
    def fingerprint(self) -> str:
        """Changes with the definition, so that stale data is loaded again."""
        return hashlib.sha256((source(self.name) + source("macros")).encode()).hexdigest()

    def tables(self, connection: database.Connection) -> list[str]:
        found = connection.execute(
            "SELECT schemaname || '.' || tablename FROM pg_tables WHERE schemaname = %s",
            [self.schema],
        )
        return [row[0] for row in found]

    def is_loaded(self, connection: database.Connection) -> bool:
        comment = database.value(
            connection, "SELECT obj_description(to_regnamespace(%s), 'pg_namespace')", self.schema
        )
        # A crash empties the unlogged tables.
        return comment == self.fingerprint and any(
            database.value(connection, "SELECT pg_relation_size(%s)", table)
            for table in self.tables(connection)
        )

    def ensure_loaded(self, say: Callable[[str], object]) -> None:
        with database.connect() as connection:
            if self.is_loaded(connection):
                return
            say(f"Loading {self.schema}")
            connection.execute(f"DROP SCHEMA IF EXISTS {self.schema} CASCADE")
            connection.execute(f"CREATE SCHEMA {self.schema}")
            self.run_script()
            connection.execute(f"VACUUM (FREEZE, ANALYZE) {', '.join(self.tables(connection))}")
            connection.execute(f"COMMENT ON SCHEMA {self.schema} IS '{self.fingerprint}'")
            connection.execute("CHECKPOINT")

    def run_script(self) -> None:
        script = templates.ENVIRONMENT.get_template(f"{self.name}.sql").render(
            rows=self.rows, unlogged="" if self.logged else "UNLOGGED"
        )
        # One process, so that the seed decides the rows; and stock's sort, to be neutral.
        options = (
            f"-c search_path={self.schema} -c timezone=UTC -c jit=off -c work_mem=256MB "
            "-c max_parallel_workers_per_gather=0 -c pg_runsort.enabled=off"
        )
        loaded = subprocess.run(
            ["psql", "-Xq", "-v", "ON_ERROR_STOP=1"],
            input=f"SELECT setseed(0.5);\n{script}".encode(),
            env=os.environ | {"PGOPTIONS": options, "PGCLIENTENCODING": "UTF8"},
            capture_output=True,
            check=False,
        )
        if loaded.returncode != 0:
            raise BenchError(f"could not load {self.schema}: {loaded.stderr.decode().strip()}")
