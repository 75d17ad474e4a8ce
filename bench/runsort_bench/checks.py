"""The untimed run: the plan is the intended one, the engine ran, and the results agree."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from psycopg import pq
from psycopg.pq.abc import PGresult

from . import BenchError, database, sessions
from .cases import Case
from .results import Check, EngineUse


class Digest(NamedTuple):
    ordered: str
    unordered: str

    def compare(self, other: "Digest") -> Check:
        if self.ordered == other.ordered:
            return Check.SAME
        return Check.REORDERED if self.unordered == other.unordered else Check.DIFFERENT


def results_of(connection: database.Connection, statements: list[str]) -> Iterator[PGresult]:
    for statement in statements:
        for cursor in connection.execute(statement).results():
            assert cursor.pgresult is not None
            yield cursor.pgresult


def digest_rows(results: Iterable[PGresult]) -> Digest:
    ordered, unordered = hashlib.sha256(), hashlib.sha256()
    for result in results:
        total = 0
        for row in range(result.ntuples):
            values = [result.get_value(row, column) for column in range(result.nfields)]
            row_hash = hashlib.sha256(repr(values).encode()).digest()
            ordered.update(row_hash)
            total += int.from_bytes(row_hash)
        for digest in (ordered, unordered):
            digest.update(f"{total};".encode())
    return Digest(ordered.hexdigest(), unordered.hexdigest())


def engine_use(lines: list[dict[str, Any]]) -> EngineUse:
    """Sums up lines of pg_runsort_history, or of the server's log."""
    ours = [line for line in lines if not line.get("left_to_core")]
    figures = {
        figure: max((int(line[figure]) for line in ours), default=0)
        for figure in ("runs", "merge_passes", "peak_memory", "temp_bytes")
    }
    reasons = sorted({line["left_to_core"] for line in lines if line.get("left_to_core")})
    return EngineUse(sorts=len(ours), left_to_core=reasons, **figures)


def execute(case: Case, enabled: bool) -> tuple[Digest, EngineUse]:
    if case.script:
        with sessions.open_session(case.script) as session:
            session.start(case.settings(enabled))
            last = max((line["id"] for line in session.history()), default=-1)
            digest = digest_rows(result for result, _ in session.execute())
            return digest, engine_use(session.history(after=last))

    with database.connect(case.settings(enabled)) as connection:
        history = database.history_view(connection)
        if case.cleanup:
            connection.execute(case.cleanup)
        before = database.value(connection, f"SELECT coalesce(max(id), -1) FROM {history}")
        digest = digest_rows(results_of(connection, case.check_statements(enabled)))
        if connection.info.transaction_status != pq.TransactionStatus.IDLE:
            raise BenchError("the SQL leaves a transaction open; end it with COMMIT or ROLLBACK")
        lines = connection.execute(f"SELECT to_jsonb(h) FROM {history} AS h WHERE id > {before}")
        return digest, engine_use([row[0] for row in lines])


def stock_digest(case: Case) -> Digest:
    """Stock's result, which for our own data is worked out once and kept with it."""
    if not case.dataset:
        return execute(case, enabled=False)[0]

    with database.connect() as connection:
        # A script's order may follow its plan, and so its settings.
        settings = case.settings(False) if case.spec.form == "script" else None
        identity = (case.dataset, case.dataset.fingerprint, connection.info.server_version)
        key = hashlib.sha256(repr((identity, case.check_statements(False), settings)).encode())
        known = connection.execute(
            "SELECT ordered, unordered FROM stock_results WHERE key = %s", [key.hexdigest()]
        ).fetchone()
        if known:
            return Digest(*known)
        digest = execute(case, enabled=False)[0]
        connection.execute(
            "INSERT INTO stock_results VALUES (%s, %s, %s)", [key.hexdigest(), *digest]
        )
        return digest


def plan_nodes(plan: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield plan
    for child in plan.get("Plans", []):
        yield from plan_nodes(child)


def explain(case: Case, enabled: bool) -> dict[str, Any]:
    with database.connect(case.settings(enabled)) as connection:
        if case.cleanup:
            connection.execute(case.cleanup)
        return dict(database.value(connection, f"EXPLAIN (VERBOSE, FORMAT JSON) {case.timed()}")[0])


def check_plan(case: Case) -> set[str]:
    """The planner drops sorts and columns that nothing needs, which would flatter a timing.

    Returns the types of the plan's nodes, if the case asks for any.
    """
    wanted = ["Sort"] if case.is_query else case.spec.nodes
    if wanted is None:
        return set()
    explained = explain(case, enabled=True)
    if explained != explain(case, enabled=False):
        raise BenchError("the plan, its JIT or its parallelism differs between off and on")

    nodes = {node["Node Type"]: node for node in plan_nodes(explained["Plan"])}
    if missing := set(wanted) - set(nodes):
        raise BenchError(f"the plan has no {', '.join(sorted(missing))}")
    if case.is_query:
        carried = [name for name in nodes["Sort"]["Output"] if not name.startswith("NULL")]
        if len(carried) != len(case.spec.select):
            raise BenchError(f"the sort carries {carried} instead of {case.spec.select}")
    return set(nodes)


class Checker:
    """Checks cases, without running again what two forms of a query have in common."""

    def __init__(self) -> None:
        self.done: dict[str, tuple[Check, EngineUse]] = {}

    def check(self, case: Case, enabled: bool) -> tuple[Check, EngineUse]:
        check_plan(case)
        key = repr((case.check_statements(enabled), case.settings(enabled)))
        if key not in self.done:
            expected = stock_digest(case)
            digest, use = execute(case, enabled)
            self.done[key] = expected.compare(digest), use
        return self.done[key]
