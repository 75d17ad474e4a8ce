"""Holds the engine's order of every type against that type's comparison function.

Works in schemas of its own, in the database that the PG* variables name:

    test/with-server python3 test/codecs --seed 7 --rounds 20
"""

import argparse
import sys
from pathlib import Path
from random import Random

sys.path.append(str(Path(__file__).parents[1] / "differential"))

import leaves
from cases import STORAGES, Plan, plan_round, random_case
from catalog import Catalog, read_catalog

from columns import ICU_SCHEMA
from session import Failure, Session

SESSION = Session("runsort_codecs_case, runsort_codecs")
SETUP = f"""\
CREATE EXTENSION IF NOT EXISTS pg_runsort SCHEMA public;
CREATE EXTENSION IF NOT EXISTS amcheck SCHEMA public;
DROP SCHEMA IF EXISTS runsort_codecs_case, runsort_codecs CASCADE;
CREATE SCHEMA runsort_codecs;
CREATE EXTENSION citext SCHEMA runsort_codecs;
{leaves.SCHEMA}{Path(__file__).with_name("checks.sql").read_text()}"""


def check_classes(catalog: Catalog, plans: list[Plan]) -> None:
    planned = {plan.class_ for plan in plans}
    if missing := [class_.name for class_ in catalog.classes if class_ not in planned]:
        raise Failure(f"leaves.py has no values for {', '.join(missing)}")


def run(seed: int, rounds: int, only: int | None) -> bool:
    """Runs the cases, and stops at the first that fails."""
    setup = SETUP
    if SESSION.run("SELECT 1 FROM pg_collation WHERE collname = 'en-x-icu';"):
        setup += ICU_SCHEMA
    SESSION.run(setup)
    catalog = read_catalog(SESSION)
    plans = list(plan_round(catalog))
    check_classes(catalog, plans)

    numbers = range(rounds * len(plans)) if only is None else [only]
    seen: set[str] = set()
    for number in numbers:
        case = random_case(Random(f"{seed} case {number}"), catalog, plans[number % len(plans)])
        heading = f"Case {number} of seed {seed} ({case.title})"
        try:
            lines = SESSION.run(case.script).decode().splitlines()
        except Failure as failure:
            SESSION.report(f"{heading} failed: {failure}", setup + case.script)
            return False
        seen.update(lines)
        if "disputed" in lines:
            print(f"-- {heading}: stock sorts against the comparison function")

    if only is None and (missing := [form for form in STORAGES if form not in seen]):
        raise Failure(f"no value was stored {' or '.join(missing)}")
    print(f"{len(numbers)} cases of seed {seed} agree with the comparison functions")
    return True


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="test/codecs",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--seed", type=int, default=1, help="default: %(default)s")
    parser.add_argument("--rounds", type=int, default=1, help="default: %(default)s")
    parser.add_argument("--case", type=int, help="run only this case")
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    try:
        sys.exit(0 if run(args.seed, args.rounds, args.case) else 1)
    except Failure as failure:
        sys.exit(str(failure))


if __name__ == "__main__":
    main()
