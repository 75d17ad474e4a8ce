"""Sums measurements up in tables."""

from collections import Counter
from statistics import geometric_mean, median

from tabulate import tabulate

from . import BenchError, stats, sweeps
from .results import Check, Measurement, Run, case_name
from .stats import Comparison, Verdict
from .tables import Table, duration, times

COMPARISON_HEADERS = ["speed-up", "D", "S", "p"]
YARDSTICKS = ["floor", "duckdb", "duckdb floor", "chdb", "chdb floor"]
RIVALS = ["duckdb", "chdb"]
# Cases that differ in these are never averaged together.
SEPARATE_AXES = ["scale", "planted"]
SECOND_TIMING = {"timing": "second"}
SCREENED = "passed the screen"
WORST_SHOWN = 30


def off_against_on(measurements: list[Measurement]) -> list[tuple[Measurement, Comparison]]:
    return [
        (m, stats.compare(m.samples["off"], m.samples["on"], m.repeat))
        for m in measurements
        if m.has("off", "on") and not m.failed
    ]


def comparison_cells(c: Comparison) -> list[str]:
    figures = ("" if figure is None else f"{figure:.3f}" for figure in (c.d, c.s, c.p))
    return [duration(c.before), duration(c.after), times(c.speedup), *figures]


def remarks(m: Measurement) -> str:
    if m.error:
        return m.error
    found = [] if m.check == Check.SAME else [str(m.check)]
    found += [f"left to core: {reason}" for reason in m.engine.left_to_core]
    if not m.engine.sorts:
        found.append("engine not used")
    return "; ".join(found)


def one_line(m: Measurement) -> str:
    parts = [f"{side} {duration(median(m.samples[side]))}" for side in m.samples if m.has(side)]
    if m.has("off", "on"):
        parts.append(times(median(m.samples["off"]) / median(m.samples["on"])))
    line = f"{m.name}: {', '.join(filter(None, [*parts, remarks(m)])) or m.check}"
    return f"{line}  ({m.drawn})" if m.drawn else line


def failures(measurements: list[Measurement]) -> Table:
    rows = [[m.name, remarks(m)] for m in measurements if m.failed]
    return Table("Failed", ["case", "cause"], rows)


def by_verdict(measurements: list[Measurement]) -> list[Table]:
    compared = off_against_on([m for m in measurements if not m.drawn])
    return [
        Table(
            verdict.capitalize(),
            ["case", "off", "on", *COMPARISON_HEADERS, "remarks"],
            [
                [m.name, *comparison_cells(c), remarks(m)]
                for m, c in compared
                if c.verdict == verdict
            ],
        )
        for verdict in Verdict
    ]


def is_second_timing(m: Measurement) -> bool:
    return SECOND_TIMING.items() <= m.params.items()


def confirmed_losses(measurements: list[Measurement]) -> list[Measurement]:
    """A hunt's findings.  Only a workload that looked slower has a second timing."""
    compared = off_against_on([m for m in measurements if is_second_timing(m)])
    return [m for m, c in compared if c.verdict == Verdict.SLOWER]


def worst_first(measurements: list[Measurement]) -> Table:
    """A hunt's lowest speed-ups, and any other workload that looked slower."""
    compared = off_against_on([m for m in measurements if m.drawn])
    second = {m.workload: c for m, c in compared if is_second_timing(m)}
    first = [(m, c) for m, c in compared if not is_second_timing(m)]
    rows = []
    for rank, (m, c) in enumerate(sorted(first, key=lambda pair: pair[1].speedup)):
        if rank < WORST_SHOWN or c.verdict == Verdict.SLOWER or m.workload in second:
            again = second.get(m.workload)
            outcome = f"{times(again.speedup)} {again.verdict}" if again else ""
            cells = [duration(c.before), duration(c.after), times(c.speedup)]
            rows.append([m.name, *cells, verdict_name(m, c), outcome, m.drawn])

    slower = sum(c.verdict == Verdict.SLOWER for _, c in first)
    lost = ",".join(m.workload.rpartition("/")[2] for m in confirmed_losses(measurements))
    note = (
        f"Of {len(first)} workloads, {slower} came out slower and {len(second)} were timed again.  "
        f"Slower in the second timing: {lost or 'none'}."
    )
    headers = ["case", "off", "on", "speed-up", "verdict", "second timing", "workload"]
    return Table("Worst first", headers, rows, [note])


def verdict_name(m: Measurement, c: Comparison) -> str:
    return SCREENED if m.drawn and c.verdict == Verdict.TOO_FEW else c.verdict


def means(measurements: list[Measurement]) -> Table:
    groups: dict[tuple[str, int, str], list[tuple[Measurement, Comparison]]] = {}
    for m, c in off_against_on(measurements):
        for level, axes in enumerate(m.means):
            shared = {axis: m.params[axis] for axis in axes + SEPARATE_AXES if axis in m.params}
            groups.setdefault((m.suite, level, case_name(m.suite, shared)), []).append((m, c))

    rows = []
    for (_, _, name), members in sorted(groups.items(), key=lambda item: item[0][:2]):
        verdicts = Counter(verdict_name(m, c) for m, c in members)
        worst, worst_comparison = min(members, key=lambda member: member[1].speedup)
        own = {axis: value for axis, value in worst.params.items() if f" {axis}=" not in name}
        rows.append(
            [
                name,
                f"{geometric_mean(c.speedup for _, c in members):.3f}x",
                ", ".join(f"{verdicts[v]} {v}" for v in [*Verdict, SCREENED] if verdicts[v]),
                f"{times(worst_comparison.speedup)} {case_name(worst.workload, own)}",
            ]
        )
    return Table("Geometric means", ["suite", "speed-up", "cases", "worst"], rows)


def intervals(measurements: list[Measurement]) -> Table:
    rows = [
        [m.name, *(f"{x:.3f}" for x in stats.ratio_interval(m.samples["off"], m.samples["on"]))]
        for m, c in off_against_on(measurements)
        if m.intervals and c.verdict != Verdict.TOO_FEW
    ]
    return Table(
        "Time ratio, on / off, with its 95% interval", ["case", "ratio", "from", "to"], rows
    )


def against_rivals(measurements: list[Measurement]) -> list[str]:
    """Compares each case with the rival that is faster on it."""
    medians = [
        {side: median(samples) for side, samples in m.samples.items() if samples}
        for m in measurements
        if m.has("on", "floor", *RIVALS)
    ]
    if not medians:
        return []
    best = [(m, min(RIVALS, key=m.__getitem__)) for m in medians]
    speedup = geometric_mean(m[rival] / m["on"] for m, rival in best)
    ours = sum(m["on"] - m["floor"] for m in medians)
    theirs = sum(m[rival] - m[f"{rival} floor"] for m, rival in best)
    return [
        f"Against the faster rival in each case, the mean speed-up is {times(speedup)}.",
        f"Less their floors, our sorts take {ours:.2f} s in all, and theirs {theirs:.2f} s.",
    ]


def yardsticks(measurements: list[Measurement]) -> Table:
    chosen = [m for m in measurements if any(m.has(side) for side in YARDSTICKS)]
    sides = [side for side in ["off", "on", *YARDSTICKS] if any(m.has(side) for m in chosen)]
    rows = [
        [m.name, *(duration(median(m.samples[side])) if m.has(side) else "" for side in sides)]
        for m in chosen
    ]
    if complete := [m for m in chosen if m.has(*sides)]:
        overall = (geometric_mean(median(m.samples[side]) for m in complete) for side in sides)
        rows.append(["geometric mean", *map(duration, overall)])
    return Table("Yardsticks", ["case", *sides], rows, against_rivals(chosen))


def tables(measurements: list[Measurement]) -> list[Table]:
    """From the details to the headlines, which a terminal then leaves in view."""
    found = [
        *by_verdict(measurements),
        worst_first(measurements),
        intervals(measurements),
        yardsticks(measurements),
        *(sweep.table() for sweep in sweeps.collect(measurements)),
        means(measurements),
        failures(measurements),
    ]
    return [table for table in found if table.rows]


def regressions(old: Run, new: Run) -> tuple[Table, bool]:
    """Compares side "on" of two runs, and says whether any case got slower or broke."""
    earlier = {m.name: m for m in old.measurements if m.has("on") and not m.failed}
    rows, speedups, regressed = [], [], False
    for m in new.measurements:
        if m.name in earlier and m.failed:
            rows.append([m.name, *[""] * 6, f"failed: {remarks(m)}"])
            regressed = True
        elif m.name in earlier and m.has("on"):
            c = stats.compare(earlier[m.name].samples["on"], m.samples["on"], m.repeat)
            rows.append([m.name, *comparison_cells(c), c.verdict])
            speedups.append(c.speedup)
            regressed |= c.verdict == Verdict.SLOWER
    if not rows:
        raise BenchError("the two files have no timed case in common")

    notes = [f"Geometric mean: {times(geometric_mean(speedups))}."] if speedups else []
    if unmatched := len(earlier) - len(rows):
        notes.append(f"Cases of the old file that the new one lacks: {unmatched}.")
    notes += [
        f"The runs differ in their {fact}."
        for fact in ("server", "client CPU")
        if old.environment.get(fact) != new.environment.get(fact)
    ]
    headers = ["case", "old", "new", *COMPARISON_HEADERS, "verdict"]
    return Table("Old against new", headers, rows, notes), regressed


def print_tables(found: list[Table], markdown: bool = False) -> None:
    for table in found:
        layout = "github" if markdown else "simple"
        text = tabulate(table.rows, table.headers, tablefmt=layout, disable_numparse=True)
        print(f"### {table.title}\n" if markdown else table.title, text, sep="\n")
        print(*(f"\n{note}\n" for note in table.notes), sep="")
