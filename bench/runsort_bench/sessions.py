"""Runs the user's SQL on the user's database, and leaves nothing behind.

A pooler takes its backend back when the server reports that it is idle outside a transaction.  A
session here never gets that far.  So all of it, the history included, is on one backend.  And
however it ends, even by SIGKILL, the pooler is left with a busy backend, which it closes.  That
also disposes of what no command can reset, such as a loaded library or a custom setting's name.

pgbench cannot work this way: it demands that each pass of a script end its transaction.
"""

import json
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import psycopg
from psycopg import errors, generators, pq
from psycopg.pq.abc import PGresult

from . import BenchError, database, pgbench, scripts
from .scripts import Script, Statement

# The server's ways of saying that a statement needs a transaction of its own, or a commit.
NEEDS_COMMIT = (
    errors.ActiveSqlTransaction,
    errors.InvalidTransactionTermination,
    errors.UnsafeNewEnumValueUsage,
)


def raise_errors(results: list[PGresult]) -> None:
    for result in results:
        if result.status == pq.ExecStatus.FATAL_ERROR:
            raise errors.error_from_result(result)


class Session(ABC):
    """Each execution of the script starts from the same session state."""

    # Whether each round trip ends in a Sync, which the server answers with its transaction status.
    syncs: bool

    def __init__(self, connection: database.Connection, script: Script):
        """The connection is in a transaction, and from now on is ours alone."""
        self.connection = connection
        self.script = script
        self.settings: dict[str, str] = {}
        self.history_view = database.history_view(connection)
        connection.pgconn.enter_pipeline_mode()

    @abstractmethod
    def reset(self) -> None:
        """Clears away the last execution."""

    @abstractmethod
    def apply_settings(self, in_block: bool = False) -> None:
        """Makes the side's settings, perhaps inside the file's own transaction."""

    def send(self, commands: list[str]) -> PGresult:
        """Runs the commands in one round trip, and returns the result of the first.

        In the extended protocol the server takes one statement at a time.  So no COMMIT can slip
        through, even if the server should read quotes differently from our parser.
        """
        pgconn = self.connection.pgconn
        for command in commands:
            pgconn.send_query_params(command.encode(), None)
        # Or else a sort would free its memory and files in the time of the next statement.
        pgconn.send_close_portal(b"")
        if self.syncs:
            pgconn.pipeline_sync()
        else:
            pgconn.send_flush_request()

        results: list[PGresult] = []
        try:
            for _ in range(len(commands) + 1 + self.syncs):
                results += self.connection.wait(generators.execute(pgconn))
        except psycopg.OperationalError:
            raise_errors(results)  # which say why the connection was lost
            raise
        raise_errors(results)
        return results[0]

    def query(self, command: str) -> PGresult:
        """Runs a statement of our own, before or after the file."""
        return self.send([command])

    def start(self, settings: dict[str, str]) -> None:
        """Gets ready for an execution."""
        self.settings = settings
        self.reset()
        self.apply_settings()

    def execute(self) -> Iterator[tuple[PGresult, float]]:
        """Yields each statement's result, and the seconds from sending it to its last row."""
        for step in self.script.steps:
            try:
                start = time.perf_counter()
                result = self.send(step.commands)
                seconds = time.perf_counter() - start
            except psycopg.Error as error:
                raise BenchError(self.explain(step.source, error)) from None
            if scripts.resets_settings(step.source.node):
                self.apply_settings(step.in_block)
            if step.timed:
                yield result, seconds

    def explain(self, statement: Statement, error: psycopg.Error) -> str:
        """This is saved in the report, so it lacks the parts where the server quotes a row."""
        message = error.diag.message_primary or str(error)
        if isinstance(error, psycopg.DataError):
            message = re.sub(r'(?s)".*"', '"..."', message)
        if isinstance(error, NEEDS_COMMIT) and not self.script.commit:
            return scripts.refusal(statement, message)
        return f"{statement}: {message}"

    def history(self, after: int = -1) -> list[dict[str, Any]]:
        result = self.query(
            f"SELECT pg_catalog.to_jsonb(h) FROM {self.history_view} AS h WHERE id > {after}"
        )
        return [json.loads(result.get_value(row, 0) or b"") for row in range(result.ntuples)]


class RolledBack(Session):
    """One transaction for each execution.  The server refuses what cannot run inside one."""

    syncs = True

    def reset(self) -> None:
        # Prepared statements and advisory locks outlast a rollback.  A chained transaction keeps
        # the backend ours while they go, but inherits modes such as READ ONLY, so we then swap it.
        clear = ["ROLLBACK AND CHAIN", "DEALLOCATE ALL", "SELECT pg_advisory_unlock_all()"]
        level = self.script.isolation and f"ISOLATION LEVEL {self.script.isolation}"
        self.send([*clear, "ROLLBACK", f"BEGIN {level}"])

    def apply_settings(self, in_block: bool = False) -> None:
        self.query(database.apply_settings(self.settings, local=True))


class Committed(Session):
    """A pipeline without a Sync, in which transactions end but the server never reports idle."""

    syncs = False

    def __init__(self, connection: database.Connection, script: Script):
        # A pooler passes on the client's encoding and time zone by SET, which a reset undoes.
        self.inherited: dict[str, str] = dict(
            connection.execute(
                "SELECT name, setting FROM pg_settings "
                "WHERE source = 'session' AND name !~ '^transaction_' "
                "UNION ALL SELECT 'role', current_setting('role')"
            ).fetchall()
        )
        super().__init__(connection, script)
        self.send(["ROLLBACK"])

    def reset(self) -> None:
        self.send(["DISCARD ALL"])

    def apply_settings(self, in_block: bool = False) -> None:
        command = database.apply_settings(self.inherited | self.settings)
        self.send([command] if in_block else scripts.autocommitted(command))

    def query(self, command: str) -> PGresult:
        return self.send(scripts.autocommitted(command))


@contextmanager
def open_session(script: Script) -> Iterator[Session]:
    # Not "with connection", which would end the transaction and so release the backend.
    with closing(database.connect()) as connection:
        connection.execute("BEGIN")
        session = (Committed if script.commit else RolledBack)(connection, script)
        try:
            yield session
        finally:
            with suppress(psycopg.Error):
                if connection.info.transaction_status == pq.TransactionStatus.ACTIVE:
                    connection.cancel_safe(timeout=5)
                elif not script.commit:
                    session.reset()  # frees the locks now, and not when the backend has gone


def check_stored_routines(connection: database.Connection, script: Script) -> None:
    """Follows the script's calls through the database's own functions and procedures, by name."""
    callers = dict(script.calls)
    names = list(callers)
    while names:
        routines = connection.execute(
            "SELECT lower(proname), coalesce(pg_get_function_sqlbody(p.oid), prosrc) "
            "FROM pg_proc AS p JOIN pg_language AS l ON l.oid = prolang "
            "WHERE lower(proname) = ANY (%s) AND lanname NOT IN ('c', 'internal')",
            [names],
        )
        names = []
        for name, body in routines:
            calls = scripts.Calls()
            calls.add_body(body)
            if lasting := calls.lasting():
                raise BenchError(scripts.refusal(callers[name], f"{lasting} in {name}()"))
            for called in calls.names - callers.keys():
                callers[called] = callers[name]
                names.append(called)


def measure(
    script: Script, slots: list[pgbench.Slot], rounds: int, advance: Callable[[float], object]
) -> None:
    """Times the sides in turn on one backend, in the order that the suites use."""
    with open_session(script) as session:
        for number in pgbench.turns(len(slots), rounds):
            slot = slots[number]
            total = 0.0
            for _ in range(slot.executions):
                session.start(slot.settings)
                total += sum(seconds for _, seconds in session.execute())
            slot.samples.append(max(total, 1e-6) / slot.counted_as)
            advance(1 / (len(slots) * rounds))
