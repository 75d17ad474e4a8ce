"""Compares random sorts on the engine with stock PostgreSQL's, byte for byte.

Works in a schema of its own, in the database that the PG* variables name:

    test/with-server python3 test/differential --seed 7 --queries 5000
"""

import argparse
import sys
from itertools import zip_longest
from random import Random

import columns
from queries import Query, random_query
from session import Failure, Session
from tables import random_table

QUERIES_PER_TABLE = 8

SESSION = Session("runsort_differential")
SETUP = """\
CREATE EXTENSION IF NOT EXISTS pg_runsort SCHEMA public;
DROP SCHEMA IF EXISTS runsort_differential CASCADE;
CREATE SCHEMA runsort_differential;
"""


def compare(query: Query) -> None:
    expected, actual = SESSION.run(query.stock), SESSION.run(query.engine)
    if actual == expected:
        return
    lines = enumerate(zip_longest(expected.split(b"\n"), actual.split(b"\n")), 1)
    number, (want, got) = next(line for line in lines if line[1][0] != line[1][1])
    raise Failure(f"line {number} differs\nstock:  {want!r:.200}\nengine: {got!r:.200}")


def run(seed: int, numbers: range, max_rows: int) -> bool:
    """Runs the numbered queries, and stops at the first that fails."""
    setup, collations = SETUP + columns.SCHEMA, list(columns.COLLATIONS)
    if SESSION.run("SELECT 1 FROM pg_collation WHERE collname = 'en-x-icu';"):
        setup += columns.ICU_SCHEMA
        collations += columns.ICU_COLLATIONS
    SESSION.run(setup)

    for number in numbers:
        table_rng = Random(f"{seed} table {number // QUERIES_PER_TABLE}")
        table = random_table(table_rng, tuple(collations), max_rows)
        query = random_query(Random(f"{seed} query {number}"), table)
        try:
            if number == numbers.start or number % QUERIES_PER_TABLE == 0:
                SESSION.run(table.script)
            compare(query)
        except Failure as failure:
            outputs = f"\\o stock.out\n{query.stock}\\o engine.out\n{query.engine}"
            heading = f"Query {number} of seed {seed} failed: {failure}"
            SESSION.report(heading, setup + table.script + outputs)
            return False
    print(f"{len(numbers)} queries of seed {seed} agree with stock")
    return True


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="test/differential",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--seed", type=int, default=1, help="default: %(default)s")
    parser.add_argument("--queries", type=int, default=400, help="default: %(default)s")
    parser.add_argument("--first", type=int, default=0, help="the query to start at")
    parser.add_argument("--max-rows", type=int, default=50_000, help="default: %(default)s")
    args = parser.parse_args()
    if min(args.queries, args.max_rows) < 1:
        parser.error("--queries and --max-rows must be at least 1")
    numbers = range(args.first, args.first + args.queries)
    try:
        sys.exit(0 if run(args.seed, numbers, args.max_rows) else 1)
    except Failure as failure:
        sys.exit(str(failure))


if __name__ == "__main__":
    main()
