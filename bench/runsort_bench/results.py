"""The record of a run: raw timings, checks, versions, settings and the CPU, as JSON."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import pydantic
from pydantic import BaseModel, Field

from . import BenchError


def case_name(workload: str, params: dict[str, str]) -> str:
    return " ".join([workload, *(f"{axis}={value}" for axis, value in params.items())])


class Check(StrEnum):
    SAME = "same rows"
    REORDERED = "same rows, different order"
    DIFFERENT = "different rows"


class EngineUse(BaseModel):
    """What the engine did in the untimed run.  Each figure is that of the largest sort."""

    sorts: int = 0
    runs: int = 0
    merge_passes: int = 0
    peak_memory: int = 0
    temp_bytes: int = 0
    left_to_core: list[str] = []


class Measurement(BaseModel):
    workload: str
    params: dict[str, str] = {}
    rows: int = 0
    timed: str = ""
    drawn: str = ""  # describes a workload of a hunt
    settings: dict[str, str] = {}

    check: Check | None = None
    engine: EngineUse = Field(default_factory=EngineUse)
    error: str = ""

    # Seconds per execution by side, in the order of the rounds; each is a mean of "repeat".
    samples: dict[str, list[Annotated[float, Field(gt=0, allow_inf_nan=False)]]] = {}
    repeat: int = 1

    # How to summarize it: see Spec.
    suite: str = ""
    means: list[list[str]] = [[]]
    sweep: str = ""
    intervals: bool = False

    @property
    def name(self) -> str:
        return case_name(self.workload, self.params)

    @property
    def failed(self) -> bool:
        return bool(self.error) or self.check == Check.DIFFERENT

    def has(self, *sides: str) -> bool:
        return all(self.samples.get(side) for side in sides)


class Run(BaseModel):
    environment: dict[str, str]
    server_settings: dict[str, str] = {}
    measurements: list[Measurement]


def save(run: Run, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.partial")
    partial.write_text(run.model_dump_json(indent=1), encoding="utf-8")
    partial.replace(path)


def load(path: Path) -> Run:
    try:
        return Run.model_validate_json(path.read_text(encoding="utf-8-sig", errors="replace"))
    except OSError as error:
        raise BenchError(f"{path}: {error.strerror}") from error
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        cause = " ".join([*map(str, first["loc"]), first["msg"]])
        raise BenchError(f"{path}: not a result file: {cause}") from error


def latest(runs: list[Run]) -> list[Measurement]:
    """Each case once, from the last run that has it."""
    return list({m.name: m for run in runs for m in run.measurements}.values())
