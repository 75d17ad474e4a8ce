"""Loads, checks and times drawn workloads, spending its rounds where a loss may be."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from statistics import median

import psycopg

from .. import BenchError, checks, database, pgbench, summary
from ..cases import Case
from ..results import Check, Measurement
from ..runner import Runner
from ..spec import Spec
from ..stats import MIN_SECONDS, Verdict
from . import statements
from .workload import Consumer, Workload

MIN_ROUNDS = 11
SCREEN_ROUNDS = 3
# How far stock's best timing must exceed our median for the screen to pass a workload.
CLEARLY_FASTER = 1.15
# A timing repeats its statement until it lasts about this long.
TIMING_SECONDS = 0.003
# A round cuts a short workload's time into this many turns a side, to even out the noise.
MAX_SLICES = 3
# A lower speed-up earns a second timing even if the first was too unstable to show a loss.
SUSPICIOUS = 0.9


@dataclass
class DrawnCase(Case):
    drawn: Workload = field(kw_only=True)
    screen: bool = field(kw_only=True)
    gathers: bool = False  # whether the plan turned out to be parallel

    def settings(self, enabled: bool) -> dict[str, str]:
        return super().settings(enabled) | {"pg_runsort.require": "on" if enabled else "off"}

    def check_statements(self, enabled: bool) -> list[str]:
        """The engine keeps ties in the table's order, unless several processes share the rows."""
        return statements.check(self.drawn, break_ties=self.gathers or not enabled)


def make_case(
    drawn: Workload, params: dict[str, str], settings: dict[str, str], screen: bool
) -> Case:
    spec = Spec(
        form="script",
        rows=drawn.rows,
        sql="".join(f"{statement};\n" for statement in statements.timed(drawn)),
        settings=statements.settings(drawn) | settings,
        prepared=drawn.prepared,
    )
    return DrawnCase(drawn.name, params, spec, drawn=drawn, screen=screen)


@contextmanager
def loaded(drawn: Workload) -> Iterator[None]:
    try:
        with database.connect() as connection:
            for statement in statements.set_up(drawn):
                connection.execute(statement)
        yield
    finally:
        with suppress(BenchError, psycopg.Error), database.connect() as connection:
            connection.execute(f"DROP SCHEMA IF EXISTS {statements.schema(drawn)} CASCADE")
            # Autovacuum is off, and dead catalog rows would slow the later workloads down.
            connection.execute("VACUUM pg_class, pg_attribute, pg_type, pg_depend, pg_statistic")


def plan_is_parallel(case: DrawnCase) -> bool:
    """Also checks that the query has the intended plan, on both sides."""
    nodes = ["Sort", "Merge Join"] if case.drawn.consumer == Consumer.MERGE_JOIN else ["Sort"]
    spec = case.spec.model_copy(update={"sql": statements.query(case.drawn), "nodes": nodes})
    gathers = any(node.startswith("Gather") for node in checks.check_plan(replace(case, spec=spec)))
    # What is fetched piece by piece never has workers.
    piecewise = (Consumer.SPI_LOOP, Consumer.CURSOR, Consumer.SCROLL_CURSOR)
    return gathers and case.drawn.consumer not in piecewise


def rehearse(case: DrawnCase, enabled: bool) -> float:
    """Proves that the timed statement itself uses the engine, and returns its rough seconds."""
    with database.connect(case.settings(enabled)) as connection:
        timings: list[float] = []
        # The first execution fills the caches, which matters only to a short one.
        while sum(timings[1:]) < TIMING_SECONDS and sum(timings) < 10 * TIMING_SECONDS:
            start = time.perf_counter()
            connection.execute(case.timed())
            timings.append(time.perf_counter() - start)
        ours = f"SELECT count(*) FROM {database.history_view(connection)} WHERE loops > 0"
        if enabled and not database.value(connection, ours):
            raise BenchError("the engine did not run")
    return min(timings)


def clearly_faster(m: Measurement) -> bool:
    return min(m.samples["off"]) > CLEARLY_FASTER * median(m.samples["on"])


class Hunter(Runner):
    def measure_all(self) -> None:
        """Among hundreds of tests some fail by chance, so each loss is put to a second one."""
        super().measure_all()
        compared = summary.off_against_on(self.run.measurements)
        suspects = {
            m.workload for m, c in compared if c.verdict == Verdict.SLOWER or c.speedup < SUSPICIOUS
        }
        self.groups = [
            [replace(case, params=case.params | summary.SECOND_TIMING)]
            for (case,) in self.groups
            if case.workload in suspects
        ]
        if self.groups:
            print(f"\nTiming again the {len(self.groups)} that looked slower.")
            super().measure_all()

    def measure(
        self, group: list[Case], measurements: list[Measurement], advance: Callable[[float], object]
    ) -> None:
        (case,), (m,) = group, measurements
        assert isinstance(case, DrawnCase)
        again = summary.is_second_timing(m)
        m.suite = "hunt, second timing" if again else "hunt"
        m.drawn = case.drawn.describe()
        m.settings = case.settings(self.enabled)

        with loaded(case.drawn):
            case.gathers = plan_is_parallel(case)
            m.drawn += "; parallel" * case.gathers
            m.check, m.engine = self.checker.check(case, self.enabled)
            if m.check == Check.REORDERED:
                raise BenchError("the rows are in a different order")
            seconds = rehearse(case, self.enabled)
            if m.failed or not self.rounds:
                return
            self.time(case, m, SCREEN_ROUNDS, 1, seconds)
            if case.screen and not again and clearly_faster(m):
                return
            while True:
                seconds = min(map(median, m.samples.values()))
                slices = min(MAX_SLICES, math.ceil(MAX_SLICES * TIMING_SECONDS / seconds))
                self.time(case, m, self.rounds * 2 if again else self.rounds, slices, seconds)
                # A disturbed screen leads to too few repetitions.
                if max(map(median, m.samples.values())) * m.repeat >= MIN_SECONDS:
                    return

    def time(self, case: Case, m: Measurement, rounds: int, slices: int, seconds: float) -> None:
        """Replaces any earlier timings, which would bias the test that they led to."""
        m.repeat, m.samples = math.ceil(TIMING_SECONDS / seconds), {}
        case.spec = case.spec.model_copy(update={"repeat": m.repeat})
        # A new backend faults in each shared buffer that it touches first.
        warm_up = [database.apply_settings(case.settings(False)), "SELECT count(*) FROM t"]
        slots = self.slots(case, m)
        pgbench.measure(slots, rounds, slices, case.spec.prepared, warm_up, lambda share: None)
