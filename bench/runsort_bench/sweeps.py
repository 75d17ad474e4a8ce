"""Series of cases that differ along one axis, and what each series shows."""

from dataclasses import dataclass
from statistics import median

from .results import Measurement, case_name
from .tables import Table, duration, megabytes, percent_over, times

AUTOMATIC = "0"


@dataclass
class Sweep:
    title: str
    axis: str
    points: dict[str, Measurement]  # by the value on the axis

    def seconds(self, side: str) -> dict[str, float]:
        return {x: median(m.samples[side]) for x, m in self.points.items() if m.has(side)}

    def per_row(self, side: str) -> dict[str, float]:
        return {x: seconds / self.points[x].rows for x, seconds in self.seconds(side).items()}

    def finding(self) -> str:
        on, off = self.seconds("on"), self.seconds("off")
        values = list(on)
        first, last = values[0], values[-1]
        if self.axis == "rows":
            per_row, smaller = self.per_row("on"), values[-2]
            ratio = times(per_row[last] / per_row[smaller])
            return f"The time per row of {last} rows is {ratio} that of {smaller}."
        if self.axis == "memory":
            pairs = [(a, b) for n, b in enumerate(values) for a in values[:n]]
            a, b = max(pairs, key=lambda pair: on[pair[1]] / on[pair[0]])
            return f"The worst step up in memory is {a} to {b}: {percent_over(on[b] / on[a])} time."
        if AUTOMATIC in on:
            best = min((x for x in on if x != AUTOMATIC), key=lambda x: on[x])
            excess = percent_over(on[AUTOMATIC] / on[best])
            return f"The automatic value takes {excess} against the best fixed one, {best}."
        finding = f'"{last}" takes {percent_over(on[last] / on[first])} against "{first}"'
        if first in off:
            finding += f', and is {times(off[first] / on[last])} as fast as stock at "{first}"'
        return finding + "."

    def table(self) -> Table:
        on, off, per_row = self.seconds("on"), self.seconds("off"), self.per_row("on")
        rows = [
            [
                "automatic" if x == AUTOMATIC else x,
                m.settings.get("work_mem", ""),
                duration(off[x]) if x in off else "",
                duration(on[x]),
                duration(per_row[x]),
                str(m.engine.runs),
                str(m.engine.merge_passes),
                megabytes(m.engine.peak_memory),
                megabytes(m.engine.temp_bytes),
            ]
            for x, m in self.points.items()
        ]
        headers = [self.axis, "limit", "off", "on", "per row", "runs", "passes", "peak", "on disk"]
        return Table(self.title, headers, rows, [self.finding()])


def collect(measurements: list[Measurement]) -> list[Sweep]:
    sweeps: dict[str, Sweep] = {}
    for m in measurements:
        if m.sweep in m.params and m.has("on"):
            others = {axis: value for axis, value in m.params.items() if axis != m.sweep}
            title = case_name(m.workload, others)
            x = str(m.rows) if m.sweep == "rows" else m.params[m.sweep]
            sweeps.setdefault(title, Sweep(title, m.sweep, {})).points[x] = m
    return [sweep for sweep in sweeps.values() if len(sweep.points) > 1]
