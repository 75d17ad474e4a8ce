"""The command line."""

import argparse
import shlex
import sys
import time
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import get_args

import psycopg

from . import (
    OUT_DIR,
    BenchError,
    database,
    datasets,
    profile,
    report,
    results,
    summary,
    user_sql,
    workloads,
)
from .cases import Case
from .hunt import runner as hunt
from .hunt import statements, workload
from .runner import Runner
from .spec import Side

# Exit statuses.  A finding is a wrong result, a failed workload or a regression.
FINDING, TROUBLE, INTERRUPTED = 1, 2, 130


def at_least(least: float, convert: Callable[[str], float]) -> Callable[[str], float]:
    def number(text: str) -> float:
        value = convert(text)
        if not least <= value < float("inf"):
            raise argparse.ArgumentTypeError(f"must be at least {least:g}")
        return value

    return number


def comma_list(text: str) -> list[str]:
    return text.split(",")


def number_list(text: str) -> list[int]:
    return list(dict.fromkeys(int(at_least(1, int)(each)) for each in comma_list(text)))


def side_list(text: str) -> list[str]:
    if not set(comma_list(text)) <= set(get_args(Side)):
        raise argparse.ArgumentTypeError(f"choose from {', '.join(get_args(Side))}")
    return comma_list(text)


def assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError("expected NAME=VALUE")
    return name, value


def expand_presets(argv: list[str]) -> list[str]:
    """Replaces a first selection such as "quick" by the arguments in its file."""
    presets = {path.stem: path for path in workloads.WORKLOAD_DIR.glob("*.args")}
    if len(argv) < 2 or argv[0] == "sql" or argv[1] not in presets:
        return argv
    return [argv[0], *shlex.split(presets[argv[1]].read_text(), comments=True), *argv[2:]]


def make_parser() -> argparse.ArgumentParser:
    server = argparse.ArgumentParser(add_help=False)
    add = server.add_argument
    add("--set", type=assignment, action="append", default=[], metavar="NAME=VALUE",
        help="a server setting for both sides")  # fmt: skip

    settings = argparse.ArgumentParser(add_help=False, parents=[server])
    add = settings.add_argument
    add("--memory", type=comma_list, metavar="4MB,...", help="work_mem or maintenance_work_mem")

    selection = argparse.ArgumentParser(add_help=False, parents=[settings])
    add = selection.add_argument
    add("names", nargs="*", default=["sort", "index"], metavar="NAME",
        help="a suite, a workload or a pattern: sort, sort/int4, 'index/int*'")  # fmt: skip
    add("--scale", type=at_least(1e-6, float), default=1.0, help="multiplies the row counts")
    add("--form", type=comma_list, metavar="plain,...", help="only these forms")
    add("--with", type=assignment, action="append", default=[], dest="axes", metavar="AXIS=A,B",
        help="the values of one axis of the matrix")  # fmt: skip
    add("--sides", type=side_list, metavar="off,on", help=f"of {', '.join(get_args(Side))}")

    timing = argparse.ArgumentParser(add_help=False)
    add = timing.add_argument
    add("--rounds", type=at_least(0, int), default=11, help="default 11; 0 only checks results")
    add("--plant", type=at_least(0.05, float), metavar="FACTOR",
        help="time stock against stock doing FACTOR times the work; 1 plants none")  # fmt: skip
    add("--output", type=Path, metavar="FILE", help="default: a new file in bench/out/results")

    parser = argparse.ArgumentParser(
        prog="bench/run", description="Compares PostgreSQL with pg_runsort off and on."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(
        name: str,
        action: Callable[[argparse.Namespace], int],
        *parents: argparse.ArgumentParser,
    ) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, parents=parents, help=action.__doc__)
        sub.set_defaults(action=action)
        return sub

    command("suite", run_suite, selection, timing)
    sub = command("sql", run_sql, settings, timing)
    sub.add_argument("files", nargs="+", type=Path, metavar="FILE")
    sub.add_argument("--repeat", type=at_least(1, int), default=1, help="executions per timing")
    sub.add_argument("--commit", action="store_true",
        help="roll nothing back: permits COMMIT, CONCURRENTLY, VACUUM and the like, "
        "and keeps the changes of every execution")  # fmt: skip
    add = command("hunt", run_hunt, server, timing).add_argument
    add("--seed", type=at_least(0, int), default=1, help="default 1")
    add("--workloads", type=at_least(1, int), default=500, help="how many to draw; default 500")
    add("--only", type=number_list, metavar="17,203", help="just these, and without the screen")
    add("--scale", type=at_least(1e-6, float), default=1.0, help="multiplies the row counts")
    add("--print", action="store_true", help="print the workloads as SQL, and run nothing")
    command("list", list_cases, selection)
    command("load", load_data, selection)
    command("profile", run_profile, selection)
    sub = command("report", make_report)
    sub.add_argument("files", nargs="+", type=Path, metavar="FILE")
    sub.add_argument("--markdown", action="store_true", help="print the tables as Markdown")
    sub = command("compare", compare_files)
    sub.add_argument("old", type=Path)
    sub.add_argument("new", type=Path)
    return parser


def selected_cases(args: argparse.Namespace) -> list[Case]:
    axes = {name: comma_list(values) for name, values in args.axes}
    if args.memory:
        axes["memory"] = args.memory
    return workloads.select(
        workloads.Selection(args.names, args.scale, axes, args.form, args.sides, dict(args.set))
    )


def publish(runs: list[results.Run], markdown: bool = False) -> int:
    measurements = results.latest(runs)
    summary.print_tables(summary.tables(measurements), markdown)
    print(f"Report: {report.write(runs)}")
    found = any(m.failed for m in measurements) or summary.confirmed_losses(measurements)
    return FINDING if found else 0


def measure(cases: list[Case], args: argparse.Namespace, kind: type[Runner] = Runner) -> int:
    path = args.output or OUT_DIR / "results" / time.strftime("%Y%m%d-%H%M%S.json")
    plant = None if args.plant is None else Fraction(args.plant).limit_denominator(20)
    runner = kind(cases, args.rounds, plant, path)
    status = 0
    try:
        runner.measure_all()
    except KeyboardInterrupt:
        print("\nInterrupted.  This is what was measured.\n")
        status = INTERRUPTED
    print(f"Results: {path}\n")
    return max(status, publish([runner.run]))


def run_suite(args: argparse.Namespace) -> int:
    """time our workloads on a throw-away server"""
    cases = selected_cases(args)
    datasets.prepare_database()
    return measure(cases, args)


def run_sql(args: argparse.Namespace) -> int:
    """time your SQL files on your database, named by libpq's variables, and roll them back"""
    cases = user_sql.cases(args.files, args.memory, dict(args.set), args.repeat, args.commit)
    return measure(cases, args)


def run_hunt(args: argparse.Namespace) -> int:
    """time workloads drawn at random; the exit status is 1 if one is slower"""
    if 0 < args.rounds < hunt.MIN_ROUNDS:
        raise BenchError(f"a hunt needs {hunt.MIN_ROUNDS} rounds or more, or 0 to only check")
    numbers = args.only or range(1, args.workloads + 1)
    drawn = [workload.draw(args.seed, number).scaled(args.scale) for number in numbers]
    if args.print:
        print(*map(statements.as_file, drawn), sep="\n\n")
        return 0
    params = {} if args.scale == 1 else {"scale": f"{args.scale:g}"}
    cases = [hunt.make_case(each, params, dict(args.set), not args.only) for each in drawn]
    with database.connect() as connection:
        connection.execute("CREATE EXTENSION IF NOT EXISTS pg_runsort")
    return measure(cases, args, hunt.Hunter)


def list_cases(args: argparse.Namespace) -> int:
    """print the cases that a selection holds"""
    print("\n".join(case.name for case in selected_cases(args)))
    return 0


def load_data(args: argparse.Namespace) -> int:
    """only load the data that a selection needs"""
    cases = selected_cases(args)
    datasets.prepare_database()
    for dataset in dict.fromkeys(case.dataset for case in cases if case.dataset):
        dataset.ensure_loaded(print)
    return 0


def run_profile(args: argparse.Namespace) -> int:
    """profile one case with perf"""
    cases = selected_cases(args)
    if len(cases) != 1:
        names = "\n  ".join(case.name for case in cases[:12])
        raise BenchError(f"narrow these {len(cases)} cases down to one:\n  {names}")
    datasets.prepare_database()
    profile.record(cases[0])
    return 0


def make_report(args: argparse.Namespace) -> int:
    """make one summary and report of result files; later files win"""
    return publish([results.load(path) for path in args.files], args.markdown)


def compare_files(args: argparse.Namespace) -> int:
    """compare two result files; the exit status is 1 after a regression"""
    table, regressed = summary.regressions(results.load(args.old), results.load(args.new))
    summary.print_tables([table])
    return FINDING if regressed else 0


def main(argv: list[str]) -> int:
    args = make_parser().parse_args(expand_presets(argv))
    try:
        return int(args.action(args))
    except (BenchError, psycopg.Error, OSError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return TROUBLE
    except KeyboardInterrupt:
        return INTERRUPTED


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
