"""Takes cases through loading, checking and timing, and saves results as they come."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import partial
from pathlib import Path

import psycopg
from tqdm import tqdm

from . import (
    BenchError,
    checks,
    commands,
    database,
    environment,
    pgbench,
    results,
    rivals,
    sessions,
    summary,
)
from .cases import Case
from .results import Measurement


def interleaved_groups(cases: list[Case]) -> list[list[Case]]:
    """Cases that readers will compare with each other are timed in the same rounds."""
    groups: dict[tuple[str, bool], list[Case]] = {}
    for case in cases:
        varying = [case.spec.sweep] if case.spec.sweep else ["memory", "form"]
        if case.spec.form == "command":
            varying = []
        fixed = {axis: value for axis, value in case.params.items() if axis not in varying}
        # A query must not find the index that another case has just built.
        key = results.case_name(case.workload, fixed), case.is_query
        groups.setdefault(key, []).append(case)
    return list(groups.values())


def expected_work(group: list[Case]) -> float:
    """A rough measure, for the estimate of time left."""
    return sum(max(case.spec.rows, 100_000) * len(case.spec.sides) for case in group)


def warm_tables(group: list[Case]) -> list[str]:
    """Reads the tables into shared buffers, and returns their names."""
    tables: set[str] = set()
    with database.connect() as connection:
        for case in group:
            if case.dataset and case.spec.warm:
                everything = case.dataset.tables(connection)
                own = f"{case.dataset.schema}.{case.table}"
                tables.update([own] if own in everything else everything)
        for table in tables:
            connection.execute("SELECT pg_prewarm(%s)", [table])
    return sorted(tables)


def clean_up(group: list[Case]) -> None:
    for case in group:
        if case.cleanup and case.spec.form != "command":
            with (
                suppress(BenchError, psycopg.Error),
                database.connect(case.settings(False)) as connection,
            ):
                connection.execute(case.cleanup)


class Runner:
    def __init__(self, cases: list[Case], rounds: int, plant: Fraction | None, path: Path):
        if plant not in (None, 1) and any(c.cleanup or c.spec.form == "command" for c in cases):
            raise BenchError("--plant repeats a statement, so it works only for queries")
        self.groups = interleaved_groups(cases)
        self.rounds = rounds
        self.plant = plant
        self.enabled = plant is None  # whether side "on" really uses the engine
        self.path = path
        self.checker = checks.Checker()
        with database.connect() as connection:
            database.history_view(connection)
            self.run = results.Run(
                environment=environment.describe(connection),
                server_settings=environment.server_settings(connection),
                measurements=[],
            )
        results.save(self.run, path)

    def measure_all(self) -> None:
        for dataset in dict.fromkeys(c.dataset for g in self.groups for c in g if c.dataset):
            dataset.ensure_loaded(print)

        total = sum(map(expected_work, self.groups))
        layout = "{percentage:3.0f}% |{bar:20}| {elapsed} gone, {remaining} left  {desc}"
        with tqdm(total=total, bar_format=layout, smoothing=0, disable=None) as progress:

            def advance(work: float, share: float) -> None:
                progress.update(min(work * share, total - progress.n))

            done = 0.0
            for group in self.groups:
                progress.set_description_str(group[0].workload)
                work = expected_work(group)
                for measurement in self.record(group, partial(advance, work)):
                    progress.write(summary.one_line(measurement))
                done += work
                advance(done - progress.n, 1)

    def record(self, group: list[Case], advance: Callable[[float], object]) -> list[Measurement]:
        """Measures a group, and saves whatever there is, even after an error or Ctrl-C."""
        measurements = [self.blank_measurement(case) for case in group]
        try:
            self.measure(group, measurements, advance)
        except (BenchError, psycopg.Error) as error:
            for measurement in measurements:
                measurement.error = str(error).strip()
        finally:
            self.run.measurements += [m for m in measurements if m.check or m.error]
            results.save(self.run, self.path)
            clean_up(group)
        return measurements

    def blank_measurement(self, case: Case) -> Measurement:
        spec = case.spec
        suite = case.workload.partition("/")[0] if case.dataset else "your SQL"
        planted = {} if self.plant is None else {"planted": f"{float(self.plant):g}"}
        return Measurement(
            workload=case.workload,
            params=case.params | planted,
            rows=spec.rows,
            timed=case.timed(),
            repeat=spec.repeat,
            suite=f"{suite}, {spec.family}" if spec.family else suite,
            means=spec.means,
            sweep=spec.sweep,
            intervals=spec.intervals,
        )

    def measure(
        self, group: list[Case], measurements: list[Measurement], advance: Callable[[float], object]
    ) -> None:
        # An earlier workload may have crashed the server, which empties unlogged tables.
        for dataset in {case.dataset for case in group if case.dataset}:
            dataset.ensure_loaded(tqdm.write)
        tables = warm_tables(group)

        slots = []
        peak = 0
        for case, measurement in zip(group, measurements, strict=True):
            if case.spec.peak_divisor:
                if not peak:
                    raise BenchError("this case needs the engine's peak in the case before it")
                memory = f"{max(peak // case.spec.peak_divisor // 1024, 1024)}kB"
                case.spec = case.spec.model_copy(update={"memory": memory})
            measurement.settings = case.settings(self.enabled)

            if case.spec.form == "command":
                commands.measure(case, measurement, self.rounds, self.enabled, advance)
            else:
                measurement.check, measurement.engine = self.checker.check(case, self.enabled)
                slots += self.slots(case, measurement)
            if self.enabled and case.spec.sorts and not measurement.engine.sorts:
                raise BenchError("the engine did not run")
            peak = measurement.engine.peak_memory

        if self.rounds and (script := group[0].script):
            sessions.measure(script, slots, self.rounds, advance)
        elif slots and self.rounds:
            # A new backend faults in each shared buffer that it touches first.
            warm_up = [f"SELECT count(*) FROM {table}" for table in tables]
            if warm_up:
                warm_up.insert(0, "SET max_parallel_workers_per_gather = 0")
            spec = group[0].spec
            pgbench.measure(slots, self.rounds, spec.slices, spec.prepared, warm_up, advance)
        for case, measurement in zip(group, measurements, strict=True):
            measurement.samples |= rivals.measure(case, self.rounds)

    def slots(self, case: Case, measurement: Measurement) -> list[pgbench.Slot]:
        """A planted factor of 11/10 has "on" execute 11 times for every 10 of "off"."""
        plant = self.plant or Fraction(1)
        return [
            pgbench.Slot(
                sql=case.timed(sort=side != "floor"),
                settings=case.settings(self.enabled and side == "on"),
                cleanup=case.cleanup,
                executions=case.spec.repeat
                * (plant.numerator if side == "on" else plant.denominator),
                counted_as=case.spec.repeat * plant.denominator,
                samples=measurement.samples.setdefault(side, []),
            )
            for side in case.spec.sides
            if side in ("off", "on") or (side == "floor" and case.is_query)
        ]
