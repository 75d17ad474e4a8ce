"""Draws speed-ups and sweeps as SVG."""

import io
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from . import summary, sweeps
from .results import Measurement
from .stats import Comparison, Verdict

STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "pg_runsort",  # the same figures give the same file
    "text.parse_math": False,  # a user's file name may hold a dollar sign
}
BLUE, RED, GREY = "#1f6fb2", "#c8402f", "#8a8f98"
VERDICT_COLOURS = {Verdict.FASTER: BLUE, Verdict.SLOWER: RED}


def as_svg(figure: Figure) -> bytes:
    output = io.BytesIO()
    figure.savefig(output, format="svg", bbox_inches="tight", metadata={"Date": None})
    return output.getvalue()


def speedup_plot(suite: str, compared: list[tuple[Measurement, Comparison]]) -> bytes:
    figure = Figure(figsize=(6, 0.7 + 0.2 * len(compared)))
    axes = figure.subplots()
    speedups = [c.speedup for _, c in compared]
    bars = axes.barh(
        range(len(compared)),
        [speedup - 1 for speedup in speedups],
        left=1,
        tick_label=[m.name for m, _ in compared],
        color=[VERDICT_COLOURS.get(c.verdict, GREY) for _, c in compared],
    )
    axes.bar_label(bars, [f"{speedup:.2f}" for speedup in speedups], padding=3)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xscale("log")
    axes.set_xlim(min(*speedups, 1) / 1.4, max(*speedups, 1.5) * 1.4)
    axes.xaxis.set_major_locator(LogLocator(base=2))
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_ylim(len(compared) - 0.4, -0.6)
    axes.set_title(f"{suite}: speed-up over stock")
    return as_svg(figure)


def sweep_plot(sweep: sweeps.Sweep) -> bytes:
    figure = Figure(figsize=(6, 2.8))
    axes = figure.subplots()
    values = list(sweep.points)
    for side, label, colour in (("off", "stock", GREY), ("on", "pg_runsort", BLUE)):
        if per_row := sweep.per_row(side):
            nanoseconds = [seconds * 1e9 for seconds in per_row.values()]
            axes.plot([values.index(x) for x in per_row], nanoseconds, "o-", c=colour, label=label)
    axes.set_xticks(range(len(values)), ["auto" if x == sweeps.AUTOMATIC else x for x in values])
    axes.set(title=sweep.title, xlabel=sweep.axis, ylabel="nanoseconds per row")
    axes.set_ylim(0, axes.get_ylim()[1] * 1.1)
    axes.legend(frameon=False)
    return as_svg(figure)


def draw(measurements: list[Measurement]) -> dict[str, bytes]:
    """Every plot, by its title."""
    suites: dict[str, list[tuple[Measurement, Comparison]]] = {}
    for m, c in summary.off_against_on(measurements):
        if not (m.sweep or m.drawn):
            suites.setdefault(m.suite, []).append((m, c))
    with matplotlib.rc_context(STYLE):
        plots = {suite: speedup_plot(suite, compared) for suite, compared in suites.items()}
        return plots | {sweep.title: sweep_plot(sweep) for sweep in sweeps.collect(measurements)}
