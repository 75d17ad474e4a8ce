"""Queries that sort without a Sort node: Incremental Sort, and aggregates."""

from collections.abc import Callable
from random import Random
from typing import TYPE_CHECKING

from columns import Column

if TYPE_CHECKING:
    from queries import Parts

PARALLEL = """\
SET max_parallel_workers_per_gather = 2;
SET min_parallel_table_scan_size = 0;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
"""
JIT = """\
SET jit = on;
SET jit_above_cost = 0;
SET jit_inline_above_cost = -1;
SET jit_optimize_above_cost = -1;
"""


def ran(kind: str) -> str:
    """Fails unless the history has this kind of line, since a Sort node's would not do."""
    return f"""
DO $$ BEGIN
  ASSERT NOT current_setting('pg_runsort.enabled')::bool OR NOT EXISTS (SELECT FROM t)
    OR EXISTS (SELECT FROM pg_runsort_history WHERE kind = '{kind}'), 'no {kind} ran';
END $$;"""


def rescanning(query: str) -> str:
    """Runs a query that mentions i for several values, of which one leaves no rows."""
    return (
        f"SELECT * FROM unnest('{{3,1,9999999,2}}'::int[]) i LEFT JOIN LATERAL ({query}) s ON true"
    )


def incremental(parts: "Parts") -> str:
    rng = parts.rng
    keys = parts.keys.split(", ")
    keys[-1] += parts.stable_keys.removeprefix(parts.keys)
    if len(keys) == 1 or rng.random() < 0.5:
        keys.insert(0, "part")
    prefix = ", ".join(keys[: rng.randint(1, len(keys) - 1)])
    size = rng.choice((1, 3, 31, 32, 33, 64, 65, 66, 1000, parts.table.rows + 1))
    part = rng.choice((f"id / {size}", f"nullif(id % {size}, 1)", "floor(log(2, id))::int"))

    def query(where: str) -> str:
        presorted = f"SELECT *, ctid, {part} AS part FROM t {where}ORDER BY {prefix} OFFSET 0"
        limit = rng.choice(("", parts.limit()))
        return f"SELECT {parts.output} FROM ({presorted}) t ORDER BY {', '.join(keys)}{limit}"

    body = rng.choice((query(""), query(""), rescanning(query("WHERE id % i = 0 "))))
    jit = rng.choice(("",) * 7 + (JIT,))
    return f"SET enable_sort = off;\n{jit}{body};{ran('incremental sort')}"


def fractions(rng: Random) -> list[str]:
    """Returns one fraction, and an array of them."""
    choices = ("0", "1", "0.5", "0.5", "NULL", str(rng.random()), str(rng.random()))
    array = ", ".join(rng.choices(choices, k=rng.randint(0, 6)))
    return [f"{rng.choice(choices)}::float8", f"ARRAY[{array}]::float8[]"]


def random_calls(parts: "Parts", column: Column) -> list[str]:
    """Stock may keep any of several equal values, so only "same" has its values shown."""
    rng, raw = parts.rng, column.name
    order = rng.choice(("", " DESC")) + rng.choice(("", " NULLS FIRST", " NULLS LAST"))
    number = rng.choice(("hashint4(id) / 7.0", "nullif(id % 5, 2)", "id % 999 * interval '61 min'"))
    one, many = fractions(rng)
    calls = [
        f"count(DISTINCT {raw})",
        f"json_agg(DISTINCT same ORDER BY same{order})",
        f"array_agg(id ORDER BY {parts.keys}, id)",
        f"string_agg(left(payload, 40), id::text ORDER BY {parts.keys}, id)",
        f"jsonb_agg(payload ORDER BY {raw}{order}, id DESC)",
        f"json_object_agg(DISTINCT id % 3, same ORDER BY same{order}, id % 3)",
        "sum(DISTINCT id % 1000)",
        "avg(DISTINCT id % 1000)",
        "max(DISTINCT payload)",
        f"mode() WITHIN GROUP (ORDER BY same{order})",
        f"percentile_disc({one}) WITHIN GROUP (ORDER BY same{order})",
        f"percentile_cont({one}) WITHIN GROUP (ORDER BY {number}{order})",
        f"percentile_cont({many}) WITHIN GROUP (ORDER BY {number}{order})",
    ]
    if not column.type.name.endswith("[]"):
        calls.append(f"percentile_disc({many}) WITHIN GROUP (ORDER BY same{order})")
    return rng.sample(calls, rng.randint(1, 7))


def aggregated(parts: "Parts") -> str:
    """Calls with the same input and filter share a state."""
    rng = parts.rng
    column = rng.choice(parts.table.columns)
    filters = ("", "", "", " FILTER (WHERE id % 3 = 1)", " FILTER (WHERE id < 3)")
    calls = [call + rng.choice(filters) for call in random_calls(parts, column)]
    outputs = ", ".join(f"md5(({call})::text)" for call in calls)
    outputs += ", mode() WITHIN GROUP (ORDER BY id)"

    group = f"id % {rng.choice((1, 3, 100, parts.table.rows // 3 + 1))}"
    group_by = rng.choice(("()", group, group, f"ROLLUP (id % 2, {group})"))
    same = f"first_value({column.name}) OVER (PARTITION BY {column.name} ORDER BY id) AS same"

    def query(where: str) -> str:
        source = f"(SELECT *, {same} FROM t {where}OFFSET 0) t"
        return f"SELECT ROW({outputs})::text FROM {source} GROUP BY {group_by} ORDER BY 1"

    body = rng.choice((query(""), query(""), rescanning(query("WHERE id % i = 0 "))))
    return f"{rng.choice(('',) * 5 + (PARALLEL, JIT))}{body};{ran('aggregate')}"


def stable_aggregate(parts: "Parts") -> str:
    """A lone aggregate gets the rows in the table's order, and keeps ties in it."""
    return f"""\
SELECT md5(array_agg(id ORDER BY {parts.stable_keys})::text)
FROM t GROUP BY ROLLUP (id % 1) ORDER BY 1;"""


SHAPES: dict[Callable[["Parts"], str], int] = {incremental: 4, aggregated: 5, stable_aggregate: 1}
