"""Writes the self-contained report page, and its plots as files of their own."""

import base64
import re
from pathlib import Path

import jinja2

from . import OUT_DIR, plots, results, summary


def render(runs: list[results.Run], drawn: dict[str, bytes]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True
    )
    measurements = results.latest(runs)
    headlines = [summary.failures(measurements), summary.means(measurements)]
    return environment.get_template("report.html.j2").render(
        runs=runs,
        measurements=measurements,
        headlines=[table for table in headlines if table.rows],
        details=[table for table in summary.tables(measurements) if table not in headlines],
        plots={title: base64.b64encode(svg).decode() for title, svg in drawn.items()},
    )


def write(runs: list[results.Run]) -> Path:
    drawn = plots.draw(results.latest(runs))
    folder = OUT_DIR / "plots"
    folder.mkdir(parents=True, exist_ok=True)
    for title, svg in drawn.items():
        (folder / (re.sub(r"\W+", "-", title) + ".svg")).write_bytes(svg)
    path = OUT_DIR / "report.html"
    path.write_text(render(runs, drawn), encoding="utf-8")
    return path
