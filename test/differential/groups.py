"""Queries whose sorts may drop rows, mark their groups, or forgo their order."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from hidden_sorts import JIT, PARALLEL, rescanning

if TYPE_CHECKING:
    from queries import Parts


def for_stock(text: str) -> str:
    """Marks text that only the twin has."""
    return f"/* stock: {text} */"


def columns_of(keys: list[str]) -> str:
    return ", ".join(key.split()[0] for key in keys)


def finish(parts: "Parts", query: Callable[[str], str], *, parallel: bool) -> str:
    """Runs a query of a table t, which it is given, in one of the ways that a sort is reached."""
    rng = parts.rng
    first_key = parts.keys.split(", ")[0]
    ways = [
        query("t"),
        query("t"),
        rescanning(query("(SELECT *, ctid FROM t WHERE id % i = 0) t")),
        rescanning(f"SELECT * FROM ({query('t')} OFFSET 0) s WHERE i > 0 OFFSET 0"),
        query(f"(SELECT *, ctid FROM t ORDER BY {first_key}{for_stock(', ctid')} OFFSET 0) t"),
    ]
    body = query("t") if parallel else rng.choice(ways)
    settings = PARALLEL if parallel else rng.choice(("",) * 7 + (JIT,))
    return f"SET enable_hashagg = off;\n{settings}{body};"


def distinct(parts: "Parts") -> str:
    """Of equal rows that look different, the first survives."""
    names = columns_of(parts.keys.split(", "))
    select = f"SELECT DISTINCT {for_stock(f'ON ({names})')} {names}"
    return finish(
        parts, lambda t: f"{select} FROM {t} ORDER BY {parts.stable_keys}", parallel=False
    )


def distinct_on(parts: "Parts") -> str:
    rng, keys = parts.rng, parts.keys.split(", ")
    names = columns_of(keys[: rng.randint(1, len(keys))])
    parallel = rng.random() < 0.3
    order = rng.choice((f"{parts.keys}, id", f"{parts.keys}, id DESC"))
    if not parallel and rng.random() < 0.5:
        order = parts.stable_keys
    select = f"SELECT DISTINCT ON ({names}) {parts.output}"
    return finish(parts, lambda t: f"{select} FROM {t} ORDER BY {order}", parallel=parallel)


def first_rows(parts: "Parts") -> str:
    """A window's filter.  Only row_number() depends on the order of ties."""
    rng, keys = parts.rng, parts.keys.split(", ")
    split = rng.randint(0, len(keys))
    partition = f"PARTITION BY {columns_of(keys[:split])}" if split else ""
    call = rng.choice(("row_number", "rank", "dense_rank"))
    parallel = rng.random() < 0.3
    order = ", ".join([*keys[split:], rng.choice(("id % 3", "id / 50 DESC", "id DESC"))])
    if call == "row_number":
        order += ", id" if parallel else for_stock(", ctid")
    other = rng.choice(("0", "0", "0", f"{call}() OVER w", "max(id) OVER ()"))
    most = rng.choice((0, 1, 1, 2, 3, 40))
    test = rng.choice((f"n <= {most}", f"n < {most}", f"n = {most}", f"{most} >= n"))

    def query(t: str) -> str:
        numbered = (
            f"SELECT id, payload, {call}() OVER w AS n, {other} AS other"
            f" FROM {t} WINDOW w AS ({partition} ORDER BY {order})"
        )
        return f"SELECT id, n, other, md5(payload) FROM ({numbered}) s WHERE {test} ORDER BY id"

    return finish(parts, query, parallel=parallel)


def grouped(parts: "Parts") -> str:
    """Shows no value of a key, as stock may take any spelling of it."""
    rng = parts.rng
    names = columns_of(parts.keys.split(", "))
    counted = rng.choice(parts.table.columns).name
    calls, groups = rng.choice(
        (
            ("min(id), count(*)", names),
            ("1", names),
            (f"count(DISTINCT {counted})", "()"),
            (f"count(DISTINCT {counted})", names),
            (f"id % 3, count(DISTINCT {counted})", "id % 3"),
            (f"count(DISTINCT {counted}), sum(DISTINCT id % 7)", names),
        )
    )

    def query(t: str) -> str:
        rows = f"SELECT {calls} FROM {t} GROUP BY {groups}"
        return f"SELECT s::text, count(*) FROM ({rows} OFFSET 0) s GROUP BY 1 ORDER BY 1"

    return finish(parts, query, parallel=rng.random() < 0.3)


SHAPES: dict[Callable[["Parts"], str], int] = {
    distinct: 2,
    distinct_on: 3,
    first_rows: 4,
    grouped: 3,
}
