"""Workloads that are whole programs with connections of their own, such as pg_restore."""

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from . import BenchError, checks, pgbench
from .cases import Case
from .results import Check, Measurement


def shell(case: Case, command: str, settings: dict[str, str], folder: str) -> str:
    assert case.dataset is not None
    escaped = (re.sub(r"([\\\s])", r"\\\1", f"{name}={value}") for name, value in settings.items())
    variables = {
        "PGOPTIONS": " ".join(f"-c {setting}" for setting in escaped),
        "BENCH_SCHEMA": case.dataset.schema,
    }
    done = subprocess.run(
        ["sh", "-ec", command],
        cwd=folder,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode != 0:
        raise BenchError(f"{command.strip()}: {done.stderr.strip()}")
    return done.stdout


def check(case: Case, measurement: Measurement, enabled: bool, folder: str) -> None:
    """Other connections' history is out of reach, so the server's log shows that the engine ran."""
    outputs = []
    with Path(os.environ["RUNSORT_LOG"]).open(errors="replace") as log:
        for side_enabled in (False, enabled):
            settings = case.settings(side_enabled) | {"pg_runsort.log_min_duration": "0"}
            shell(case, case.cleanup, case.settings(False), folder)
            log.seek(0, os.SEEK_END)
            shell(case, case.timed(), settings, folder)
            lines = [line for line in log if " finished: duration=" in line]
            outputs.append(shell(case, case.spec.verify, case.settings(False), folder))
    measurement.check = Check.SAME if outputs[0] == outputs[1] else Check.DIFFERENT
    measurement.engine = checks.engine_use([dict(re.findall(r"(\w+)=(\S+)", x)) for x in lines])


def measure(
    case: Case,
    measurement: Measurement,
    rounds: int,
    enabled: bool,
    advance: Callable[[float], object],
) -> None:
    """Checks and times a case.  "enabled" says whether side "on" really uses the engine."""
    sides = [side for side in case.spec.sides if side in ("off", "on")]
    with tempfile.TemporaryDirectory() as folder:
        shell(case, case.spec.prepare, case.settings(False), folder)
        check(case, measurement, enabled, folder)
        for number in pgbench.turns(len(sides), rounds):
            side = sides[number]
            shell(case, case.cleanup, case.settings(False), folder)
            start = time.perf_counter()
            shell(case, case.timed(), case.settings(enabled and side == "on"), folder)
            measurement.samples.setdefault(side, []).append(time.perf_counter() - start)
            advance(1 / (len(sides) * rounds))
