"""Random queries, each with a twin whose order stock PostgreSQL defines fully.

A scan returns rows in ctid order, so adding ctid to the keys gives the result
that a stable sort must give.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

import groups
import hidden_sorts
from columns import Column
from tables import Table

TIE_BREAK = groups.for_stock(", ctid")
FOR_STOCK = re.compile(r"/\* stock: (.*?) \*/")

COMMON_SETTINGS = """\
SET max_parallel_workers_per_gather = 0;
SET synchronize_seqscans = off;
SET enable_material = off;
SET jit = off;
"""


@dataclass(frozen=True)
class Query:
    engine: str
    stock: str


@dataclass(frozen=True)
class Parts:
    """What every shape of query is made from."""

    rng: Random
    table: Table
    output: str
    keys: str

    @property
    def stable_keys(self) -> str:
        return self.keys + TIE_BREAK

    def select(self, where: str = "") -> str:
        return f"SELECT {self.output} FROM t {where}ORDER BY {self.keys}{TIE_BREAK}"

    def count(self) -> int:
        """Returns a number of rows, small or near the table's size."""
        return self.rng.randint(1, self.rng.choice((1, 10, 300, self.table.rows + 2)))

    def limit(self) -> str:
        return f" LIMIT {self.count()} OFFSET {self.rng.choice((0, 0, self.count()))}"


def whole(parts: Parts) -> str:
    return f"{parts.select()};"


def limited(parts: Parts) -> str:
    return f"{parts.select()}{parts.limit()};"


def scrolled(parts: Parts) -> str:
    rng = parts.rng
    moves = ["FETCH NEXT"]
    for _ in range(25):
        far, near = parts.count(), rng.randint(1, 40)
        moves += rng.choice(
            (
                ["FETCH NEXT"],
                ["FETCH PRIOR"],
                [f"FETCH FORWARD {near}"],
                [f"FETCH BACKWARD {near}"],
                [f"FETCH ABSOLUTE {rng.choice((far, -far))}"],
                [f"FETCH RELATIVE {rng.choice((far, -far, 0))}"],
                ["MOVE FORWARD ALL", "FETCH PRIOR"],
                ["MOVE BACKWARD ALL", "FETCH NEXT"],
            )
        )
    query = parts.select() + rng.choice(("", "", parts.limit()))
    fetches = " ".join(f"{move} c;" for move in moves)
    return f"BEGIN;\nDECLARE c SCROLL CURSOR FOR {query};\n{fetches}\nCOMMIT;"


def merge_joined(parts: Parts) -> str:
    """Joins a sample to the table, which keeps the result small."""
    rng, table = parts.rng, parts.table
    columns = rng.sample(table.columns, min(len(table.columns), rng.randint(1, 2)))
    condition = " AND ".join(f"a.{column.name} = b.{column.name}" for column in columns)
    sample = f"(SELECT * FROM t WHERE id % {table.rows**2 // 300_000 + 1} = 0)"
    return f"""\
SET enable_hashjoin = off;
SET enable_nestloop = off;
SELECT count(*), sum(hashtext(concat(a.id, ' ', b.id, ' ', octet_length(b.payload))))
FROM {sample} a {rng.choice(("INNER", "LEFT", "RIGHT", "FULL"))} JOIN t b ON {condition};"""


def rescanned(parts: Parts) -> str:
    """Rescans with new input, with a new bound, or with neither."""
    inner = parts.rng.choice(
        (
            parts.select("WHERE id % i = 0 ") + " OFFSET 0",
            parts.select("WHERE id % i = 0 ") + parts.limit(),
            f"{parts.select()} LIMIT {parts.count()} / i + 1",
            f"{parts.select()} OFFSET {parts.count()}",
        )
    )
    return f"SELECT * FROM unnest('{{3,1,5000,2}}'::int[]) i LEFT JOIN LATERAL ({inner}) s ON true;"


def windowed(parts: Parts) -> str:
    return f"SELECT id, row_number() OVER (ORDER BY {parts.keys}{TIE_BREAK}) FROM t;"


def parallel(parts: Parts) -> str:
    """Workers share out the input by chance, so the keys must be unique."""
    limit = parts.rng.choice(("", parts.limit()))
    return f"{hidden_sorts.PARALLEL}SELECT {parts.output} FROM t ORDER BY {parts.keys}, id{limit};"


def gathered(parts: Parts) -> str:
    """A Gather Merge with no bound is one sort, whose line counts every process's rows."""
    rng, rows = parts.rng, parts.table.rows
    ordered = f"SELECT {parts.output} FROM t ORDER BY {parts.keys}, id"
    query = rng.choice(
        (
            ordered,
            ordered,
            f"SELECT {parts.output}, floor(random()) FROM t ORDER BY {parts.keys}, id",
            f"SELECT *, row_number() OVER () FROM ({ordered} OFFSET 0) s{parts.limit()}",
            hidden_sorts.rescanning(
                f"SELECT s::text, row_number() OVER () FROM ({ordered} OFFSET 0) s"
                f" LIMIT {parts.count()} / i + 1"
            ),
        )
    )
    return f"""\
{hidden_sorts.PARALLEL}SET parallel_leader_participation = {rng.choice(("on", "off"))};
SET max_parallel_workers_per_gather = {rng.randint(1, 4)};
{query};
DO $$ BEGIN
  ASSERT NOT current_setting('pg_runsort.enabled')::bool
    OR EXISTS (SELECT FROM pg_runsort_history WHERE rows = loops * {rows}), 'no line has every row';
END $$;"""


SHAPES: dict[Callable[[Parts], str], int] = {
    whole: 8,
    limited: 4,
    scrolled: 3,
    merge_joined: 2,
    rescanned: 2,
    windowed: 1,
    parallel: 1,
    gathered: 2,
    **hidden_sorts.SHAPES,
    **groups.SHAPES,
}


def random_key(rng: Random, column: Column) -> str:
    directions = ["", "", " DESC"]
    if column.type.name == "text" and "caseless" not in column.expression:
        directions.append(rng.choice((" USING ~<~", " USING ~>~")))
    return column.name + rng.choice(directions) + rng.choice(("", " NULLS FIRST", " NULLS LAST"))


def random_parts(rng: Random, table: Table) -> Parts:
    count = rng.randint(1, len(table.columns))

    # A table that is laid out in order is so by its leading columns.
    columns = rng.choice((table.columns[:count], rng.sample(table.columns, count)))
    names = ", ".join(column.name for column in columns)

    # Concatenation puts a toasted value into the sorted row in full.
    some = ", ".join(["id", *rng.sample(table.fillers, len(table.fillers) * 3 // 4)])
    output = rng.choice((names, f"{names}, id", "id", "*", "*", some, "id, payload || '.'"))
    return Parts(rng, table, output, ", ".join(random_key(rng, column) for column in columns))


def random_query(rng: Random, table: Table) -> Query:
    (shape,) = rng.choices(list(SHAPES), list(SHAPES.values()))
    body = COMMON_SETTINGS + shape(random_parts(rng, table))
    work_mem = rng.choice((64, 64, rng.randint(65, 1023), 256, 1024, 1024, 4096, 65536))
    run_size, merge_buffer = (
        rng.choice((0, 0, 0, 1, 8, 64, rng.randint(1, work_mem), work_mem, 2**21 - 1))
        for _ in range(2)
    )

    # Below 1MB there is a fixed overhead, and wide rows add to any limit.
    # So do the buffers of a collation's comparator, if it gets the long strings.
    copies = 7 if "DISTINCT payload" in body else 3
    memory_limit = max(work_mem, 1024) * 1024 + copies * table.widest_row
    engine = f"""\
SET pg_runsort.enabled = on;
SET pg_runsort.require = on;
SET work_mem = {work_mem};
SET pg_runsort.run_size = {run_size};
SET pg_runsort.merge_buffer = {merge_buffer};
{FOR_STOCK.sub("", body)}
DO $$
DECLARE peak int8 := max(peak_memory) FROM pg_runsort_history WHERE left_to_core IS NULL;
BEGIN
  ASSERT peak IS NOT NULL, 'the engine did not run';
  ASSERT peak <= {memory_limit}, format('the sort used %s bytes', peak);
END $$;
"""
    stock = f"""\
SET pg_runsort.enabled = off;
SET work_mem = '64MB';
{FOR_STOCK.sub(lambda found: found[1], body)}
"""
    return Query(engine, stock)
