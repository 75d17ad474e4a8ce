"""Turns the files in bench/workloads into cases, one for each cell of a matrix."""

import itertools
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import jinja2
import pydantic

from . import BENCH_DIR, BenchError, datasets, templates
from .cases import Case
from .spec import Spec

WORKLOAD_DIR = BENCH_DIR / "workloads"

Fields = dict[str, Any]


@dataclass(frozen=True)
class Selection:
    """What the command line asks for."""

    names: list[str]
    scale: float = 1.0
    axes: dict[str, list[str]] = field(default_factory=dict)
    forms: list[str] | None = None
    sides: list[str] | None = None
    settings: dict[str, str] = field(default_factory=dict)


def overlay(base: Fields, top: Fields) -> Fields:
    """Tables such as "matrix" and "settings" are merged; anything else is replaced."""
    return base | {
        key: base.get(key, {}) | value if isinstance(value, dict) else value
        for key, value in top.items()
    }


def read_fields(path: Path) -> Fields:
    fields = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    parent = path.with_stem(fields.pop("like", "_suite"))
    if parent == path or (parent.stem == "_suite" and not parent.exists()):
        return fields
    return overlay(read_fields(parent), fields)


def axis_variants(axis: str, values: Any, wanted: list[str] | None) -> dict[str, Fields]:
    """The fields that each value sets.  Listed values can be replaced, named ones only chosen."""
    if isinstance(values, dict):
        return {name: fields for name, fields in values.items() if not wanted or name in wanted}
    return {
        str(value): {axis: value} if axis in Spec.model_fields else {} for value in wanted or values
    }


def make_case(name: str, fields: Fields, params: dict[str, str], selection: Selection) -> Case:
    rows = int(fields.get("rows") or datasets.default_rows(fields.get("data", "")))
    if fields.get("scalable", True) and selection.scale != 1:
        rows = max(2, round(rows * selection.scale))
        params = params | {"scale": f"{selection.scale:g}"}

    fields = overlay(fields, {"rows": rows, "settings": selection.settings})
    if selection.sides:
        fields["sides"] = selection.sides
    context = params | fields.pop("vars", {}) | {"rows": rows}
    return Case(name, params, Spec.model_validate(templates.render(fields, context)))


def expand(name: str, fields: Fields, selection: Selection) -> Iterator[Case]:
    matrix = fields.pop("matrix", {})
    if "memory" in fields and "memory" in selection.axes:
        matrix = {"memory": []} | matrix
    axes = {
        axis: axis_variants(axis, values, selection.axes.get(axis))
        for axis, values in matrix.items()
    }
    for cell in itertools.product(*axes.values()):
        params = dict(zip(axes, cell, strict=True))
        cell_fields = fields
        for axis, value in params.items():
            cell_fields = overlay(cell_fields, axes[axis][value])
        if not selection.forms or cell_fields.get("form", "plain") in selection.forms:
            yield make_case(name, cell_fields, params, selection)


def matching_files(patterns: list[str]) -> dict[str, Path]:
    paths = sorted(WORKLOAD_DIR.glob("*/[!_]*.toml"))
    available = {f"{path.parent.name}/{path.stem}": path for path in paths}
    chosen: dict[str, Path] = {}
    for pattern in patterns:
        whole = pattern if "/" in pattern else f"{pattern}/*"
        found = {name: path for name, path in available.items() if fnmatchcase(name, whole)}
        if not found:
            suites = ", ".join(dict.fromkeys(path.parent.name for path in paths))
            raise BenchError(f'no workload matches "{pattern}"; the suites are {suites}')
        chosen |= found
    return chosen


def select(selection: Selection) -> list[Case]:
    cases: list[Case] = []
    for name, path in matching_files(selection.names).items():
        try:
            cases += expand(name, read_fields(path), selection)
        except pydantic.ValidationError as error:
            problems = (" ".join([*map(str, e["loc"]), e["msg"]]) for e in error.errors())
            raise BenchError(f"{path}: {'; '.join(problems)}") from error
        except (ValueError, jinja2.TemplateError, BenchError) as error:
            raise BenchError(f"{path}: {error}") from error

    if not cases:
        raise BenchError("the options leave no case to run")
    for axis in selection.axes:
        if not any(axis in case.params for case in cases):
            raise BenchError(f'no selected workload has an axis "{axis}"')
    return cases
