"""Cuts the user's SQL into statements, and plans how to run them with or without a commit.

The parser is PostgreSQL's own.  It finds what the server would carry out for good even inside a
transaction: COMMIT, a COPY to a file, setval().  VACUUM and the like the server refuses by itself.
We look for the usual ones only so as to say so before the first file has run.
"""

import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from pglast import ast, parser, visitors
from pglast.enums import DiscardMode, VariableSetKind
from pglast.enums import TransactionStmtKind as Kind

from . import BenchError

BEGINS = (Kind.TRANS_STMT_BEGIN, Kind.TRANS_STMT_START)
ENDS = (Kind.TRANS_STMT_COMMIT, Kind.TRANS_STMT_PREPARE, Kind.TRANS_STMT_ROLLBACK)
UNDOABLE = (
    *BEGINS,
    Kind.TRANS_STMT_ROLLBACK,
    Kind.TRANS_STMT_SAVEPOINT,
    Kind.TRANS_STMT_RELEASE,
    Kind.TRANS_STMT_ROLLBACK_TO,
)
ISOLATION_LEVELS = ["read uncommitted", "read committed", "repeatable read", "serializable"]

# Stands in for the file's own transaction, inside ours.
SAVEPOINT = "pg_runsort_bench"

# Functions of PostgreSQL, its contrib modules and pg_runsort whose effect outlasts a rollback.
# nextval() is not listed: it only leaves a gap, as any INSERT that is rolled back does.
LASTING_FUNCTION = re.compile(
    r"""setval | lo_export | dblink(_exec|_open|_send_query)? | pg_file_(write|rename|unlink)
    | pg_(cancel|terminate)_backend | pg_(reload_conf|rotate_logfile|promote|switch_wal)
    | pg_wal_replay_(pause|resume) | pg_create_restore_point | pg_stat_(statements_)?reset\w*
    | pg_(create|copy|drop)_\w*replication_slot | pg_replication_(slot|origin)_advance
    | pg_logical_(emit_message|slot_get_\w+) | heap_force_(kill|freeze) | pg_runsort_autoload""",
    re.VERBOSE,
)

# A function's body may be in any language, and may build its SQL from strings.  So it is only
# searched, strings included.  COPY's target is a string, or a place where one will be put.
CALL_IN_BODY = re.compile(r'\b(\w+)"?\s*\(')
COPY_IN_BODY = re.compile(
    r"""\bcopy\b [^;]*? \b(to | (to|from)\s+program) \s* (?!'+/dev/null')
    ((e|u&)?' | ["${] | %[\d$*-]*[sil])""",
    re.VERBOSE,
)


class Statement(NamedTuple):
    text: str
    line: int
    node: ast.Node

    def __str__(self) -> str:
        return f'line {self.line}, "{textwrap.shorten(self.text, 70, placeholder=" ...")}"'


class Step(NamedTuple):
    """What is sent for one statement, in one round trip."""

    source: Statement
    commands: list[str]
    in_block: bool  # whether the file's own transaction is open afterwards
    timed: bool = True


@dataclass(frozen=True)
class Script:
    text: str
    commit: bool
    steps: list[Step]
    isolation: str  # the strictest level that the file names, if any
    calls: dict[str, Statement]  # where each function or procedure is first called


def refusal(statement: Statement, cause: str = "") -> str:
    return (
        f"{statement} cannot be rolled back{f' ({cause})' if cause else ''}; "
        "--commit permits it, and keeps the changes of every execution"
    )


def split(text: str) -> Iterator[Statement]:
    try:
        line, counted = 1, 0
        for part in parser.split(text, only_slices=True):
            line += text.count("\n", counted, part.start)
            counted = part.start
            (raw,) = parser.parse_sql(text[part])
            assert raw.stmt is not None
            yield Statement(text[part], line, raw.stmt)
    except parser.ParseError as error:
        message, place = error.args
        line = text.count("\n", 0, len(text.rstrip()) if place is None else place) + 1
        # An unterminated string is quoted up to the end of the file.
        raise BenchError(f"line {line}: {message.splitlines()[0][:100]}") from error


def searchable(body: str) -> str:
    """A function's body in lower case and, if it reads as SQL, without its comments."""
    pieces, start = [], 0
    with suppress(parser.ParseError):
        # The scanner's time is quadratic in the number of other characters.
        for token in parser.scan(re.sub(r"[^\x01-\x7f]", "_", body)):
            if token.name in ("SQL_COMMENT", "C_COMMENT"):
                pieces.append(body[start : token.start])
                start = token.end + 1
    return " ".join([*pieces, body[start:]]).lower()


class Calls(visitors.Visitor):
    """Collects the routines that SQL calls, and "COPY" if a body copies to a file or program."""

    def __init__(self) -> None:
        self.names: set[str] = set()

    def add_body(self, body: str) -> None:
        text = searchable(body)
        self.names.update(CALL_IN_BODY.findall(text))
        if COPY_IN_BODY.search(text):
            self.names.add("COPY")

    def visit_FuncCall(self, _ancestors: object, node: Any) -> None:
        self.names.add(node.funcname[-1].sval.lower())

    def visit_A_Const(self, ancestors: visitors.Ancestor, node: Any) -> None:
        # A routine may run its argument as SQL, as query_to_xml() does.
        if isinstance(node.val, ast.String) and ast.FuncCall in ancestors:
            self.add_body(node.val.sval or "")

    def visit_DefElem(self, _ancestors: object, node: Any) -> None:
        if node.defname == "as":
            for body in node.arg if isinstance(node.arg, tuple) else [node.arg]:
                if isinstance(body, ast.String):
                    self.add_body(body.sval or "")

    def lasting(self) -> str:
        """One of them that a rollback would not undo, if there is any."""
        if "COPY" in self.names:
            return "COPY with a file or program"
        return min((f"{n}()" for n in self.names if LASTING_FUNCTION.fullmatch(n)), default="")


def outlasts_rollback(node: ast.Node) -> bool:
    match node:
        case ast.TransactionStmt():
            return node.kind not in UNDOABLE
        case ast.CopyStmt():
            return bool(node.is_program) or not (node.is_from or node.filename == "/dev/null")
        case ast.VacuumStmt():
            return bool(node.is_vacuumcmd)
        case ast.IndexStmt() | ast.DropStmt():
            return bool(node.concurrent)
        case ast.ReindexStmt():
            concurrently = (o.defname == "concurrently" and not o.arg for o in node.params or ())
            return node.relation is None or any(concurrently)
        case ast.DiscardStmt():
            return node.target == DiscardMode.DISCARD_ALL
        case ast.AlterSystemStmt() | ast.CreatedbStmt() | ast.DropdbStmt():
            return True
    return False


def resets_settings(node: ast.Node) -> bool:
    match node:
        case ast.VariableSetStmt():
            return node.kind == VariableSetKind.VAR_RESET_ALL
        case ast.DiscardStmt():
            return node.target == DiscardMode.DISCARD_ALL
    return False


def transaction_modes(node: ast.Node) -> dict[str, Any]:
    """The values that a BEGIN or SET TRANSACTION gives to "transaction_isolation" and so on."""
    options: Any = ()
    match node:
        case ast.TransactionStmt():
            options = node.options or ()
        case ast.VariableSetStmt(name="TRANSACTION", kind=VariableSetKind.VAR_SET_MULTI):
            options = node.args
    values = {option.defname: option.arg.val for option in options}
    return {name: v.sval if isinstance(v, ast.String) else v.ival for name, v in values.items()}


def in_block_after(node: ast.Node, in_block: bool) -> bool:
    """Whether psql would be in a transaction block after the statement."""
    if not isinstance(node, ast.TransactionStmt):
        return in_block
    return in_block and bool(node.chain) if node.kind in ENDS else in_block or node.kind in BEGINS


def rolled_back_steps(statements: list[Statement]) -> Iterator[Step]:
    """The file runs inside our transaction, so its own become savepoints."""
    in_block = False
    for statement in statements:
        node, modes = statement.node, transaction_modes(statement.node)
        kind = node.kind if isinstance(node, ast.TransactionStmt) else None
        was_in_block, in_block = in_block, in_block_after(node, in_block)
        if not (kind in BEGINS or kind in ENDS or modes):
            yield Step(statement, [statement.text], in_block)
            continue

        # As in psql, a second BEGIN and a ROLLBACK without a BEGIN do nothing.
        commands = []
        if in_block and not was_in_block:
            commands.append(f"SAVEPOINT {SAVEPOINT}")
        if was_in_block and kind in ENDS:
            commands.append(f"ROLLBACK TO {SAVEPOINT}")
        if was_in_block and not in_block:
            commands.append(f"RELEASE {SAVEPOINT}")
        if in_block and modes.get("transaction_read_only"):
            commands.append("SET TRANSACTION READ ONLY")
        yield from (Step(statement, [command], in_block, timed=False) for command in commands)


def autocommitted(command: str) -> list[str]:
    """Our pipeline commits nothing by itself.  BEGIN spares the log a warning from COMMIT."""
    return [command, "BEGIN", "COMMIT"]


def committed_steps(statements: list[Statement]) -> Iterator[Step]:
    in_block = False
    for statement in statements:
        in_block = in_block_after(statement.node, in_block)
        if in_block or isinstance(statement.node, ast.TransactionStmt):
            yield Step(statement, [statement.text], in_block)
        else:
            yield Step(statement, autocommitted(statement.text), in_block)
    if in_block:
        raise BenchError("the SQL leaves a transaction open; end it with COMMIT or ROLLBACK")


def parse(text: str, commit: bool) -> Script:
    statements = list(split(text))
    if not statements:
        raise BenchError("the file holds no SQL")
    for statement in statements:
        if isinstance(statement.node, ast.CopyStmt) and statement.node.filename is None:
            raise BenchError(f"{statement}: COPY from or to the client is not supported")
    if commit:
        return Script(text, commit, list(committed_steps(statements)), "", {})

    first_calls: dict[str, Statement] = {}
    for statement in statements:
        calls = Calls()
        calls(statement.node)
        if calls.lasting() or outlasts_rollback(statement.node):
            raise BenchError(refusal(statement, calls.lasting()))
        for name in calls.names:
            first_calls.setdefault(name, statement)

    # A savepoint cannot have a level of its own.
    named = {transaction_modes(s.node).get("transaction_isolation") for s in statements}
    isolation = next((level for level in reversed(ISOLATION_LEVELS) if level in named), "")
    return Script(text, commit, list(rolled_back_steps(statements)), isolation, first_calls)
