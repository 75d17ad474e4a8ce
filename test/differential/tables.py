"""Random tables: some key columns, a payload, and an order on disk."""

from dataclasses import dataclass
from random import Random

from columns import Column, noise, one_in, random_column


@dataclass(frozen=True)
class Table:
    """A table t with these columns, a unique "id", a text "payload" and some fillers."""

    rows: int
    columns: list[Column]
    fillers: list[str]
    widest_row: int
    script: str


def random_payload(rng: Random, rows: int) -> tuple[str, int]:
    """Returns an expression, and its greatest length."""
    longest = rng.choice((0, 32, 32, 192, 192, 4000 if rows < 3000 else 128))
    repeats = rng.choice((f"{longest // 32}", f"abs({noise(rng)} % {longest // 32 + 1})::int"))
    if rng.random() < 0.2:
        longest = rng.choice((9000, 70_000, 300_000))
        repeats = f"CASE WHEN {one_in(rng, rows // 8 + 1)} THEN {longest // 32} ELSE {repeats} END"
    return f"nullif(repeat(md5(g::text), {repeats}), '')", longest


# Between them they have every length and alignment.  None is wider than FILLER_WIDTH.
FILLERS = (
    "g % 2 = 0",
    "(g % 999)::int2",
    "-g",
    "g * -7::int8",
    "g * interval '1 h'",
    "md5(g::text)::uuid",
    "'0:0:0:0:0:1'::macaddr",
    "left('filler', g % 7)",
    "repeat('f', g % 9 * 16)",
    "ARRAY[g::int8]",
    "g * 0.01",
)
FILLER_WIDTH = 140


def random_fillers(rng: Random, rows: int) -> dict[str, str]:
    """Returns the names and expressions of columns that no query sorts by."""
    count = rng.choice((0, 0, 3, 12, 70 if rows < 3000 else 6))
    present = rng.choice((1, 1, 2, 10))
    return {
        f"f{i}": f"CASE WHEN {one_in(rng, present)} THEN {rng.choice(FILLERS)} END"
        for i in range(count)
    }


def random_layout(rng: Random, rows: int, columns: list[Column]) -> str:
    """Returns the ORDER BY list that lays the rows out."""
    if rng.random() < 0.5:
        return "id"
    keys = ", ".join(column.name for column in columns)
    rank = f"row_number() OVER (ORDER BY {keys}, id)"
    return rng.choice(
        (
            rank,
            f"-{rank}",
            f"{rank} + hashint4(id) % 20",
            f"CASE WHEN id % 500 = 0 THEN id ELSE {rank} END, id",
            f"{rank} % {rng.choice((2, 7, 100))}, {rank}",
            f"{rank} % {rows + (rows == 0)}",
        )
    )


def random_table(rng: Random, collations: tuple[str, ...], max_rows: int) -> Table:
    rows = rng.randint(0, rng.choice((3, 300, *[max_rows // 6] * 3, max_rows, max_rows)))
    columns = [random_column(rng, f"c{i}", rows, collations) for i in range(rng.randint(1, 5))]
    payload, longest = random_payload(rng, rows)
    fillers = random_fillers(rng, rows)
    expressions = [*fillers.items(), *((column.name, column.expression) for column in columns)]
    rng.shuffle(expressions)
    values = "".join(f"    {expression} AS {name},\n" for name, expression in expressions)
    script = f"""\
SET pg_runsort.enabled = off;
CREATE TEMP VIEW source AS
  SELECT g AS id,
{values}    {payload} AS payload
  FROM generate_series(1, {rows}) g;
DROP TABLE IF EXISTS t;
CREATE UNLOGGED TABLE t (LIKE source) WITH (autovacuum_enabled = off);
ALTER TABLE t ALTER payload SET STORAGE {rng.choice(("EXTENDED", "EXTERNAL"))};
INSERT INTO t SELECT * FROM source ORDER BY {random_layout(rng, rows, columns)};
"""

    # Without statistics the engine is told to expect a wrong number of rows.
    script += rng.choice(("", "ANALYZE t (id);\n"))

    # The rows are then older than the table's last column.
    script += rng.choice(("", "", "ALTER TABLE t ADD late int;\n"))
    widest = longest + sum(column.width for column in columns) + len(fillers) * FILLER_WIDTH
    return Table(rows, columns, list(fillers), widest, script)
