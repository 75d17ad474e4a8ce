"""Profiles the backend that runs one case, with perf."""

import shutil
import signal
import subprocess
import time

from . import OUT_DIR, BenchError, database, runner
from .cases import Case

SECONDS = 3
LINES = 40


def record(case: Case) -> None:
    if not shutil.which("perf"):
        raise BenchError("perf is not installed; Debian's package is linux-perf")
    if case.spec.form == "command":
        raise BenchError("a command has no single backend to profile")
    assert case.dataset is not None
    case.dataset.ensure_loaded(print)
    runner.warm_tables([case])
    OUT_DIR.mkdir(exist_ok=True)
    output = OUT_DIR / "perf.data"

    with database.connect(case.settings("on" in case.spec.sides)) as connection:

        def execute() -> None:
            if case.cleanup:
                connection.execute(case.cleanup)
            connection.execute(case.timed(), prepare=case.spec.prepared)

        command = [
            "perf",
            "record",
            "-q",
            "-o",
            str(output),
            "-p",
            str(connection.info.backend_pid),
        ]
        try:
            execute()
            with subprocess.Popen(command) as perf:
                try:
                    end = time.monotonic() + SECONDS
                    while time.monotonic() < end and perf.poll() is None:
                        execute()
                    if perf.poll() is not None:
                        raise BenchError("perf could not attach; see kernel.perf_event_paranoid")
                finally:
                    perf.send_signal(signal.SIGINT)
        finally:
            runner.clean_up([case])

    # Now, while the throw-away build and its symbols still exist.
    text = subprocess.run(
        ["perf", "report", "--stdio", "-q", "-F", "overhead,dso,symbol", "-i", str(output)],
        stdout=subprocess.PIPE,
        text=True,
        check=False,
    ).stdout
    print(case.name, *map(str.rstrip, text.splitlines()[:LINES]), f"Profile: {output}", sep="\n")
