"""Times several sides in turn, in one pgbench process and one connection.

pgbench runs a single script over and over and logs the latency of each pass.
Ours is a small state machine: one pass makes a side's settings and cleans up,
the next passes run that side's SQL, and so on.  Only those are counted.  The
sides thus share a backend, warm caches and a path through the script.
"""

import itertools
import os
import subprocess
import tempfile
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from . import BenchError, database


@dataclass
class Slot:
    """One side of one case.  Each turn adds a timing to "samples"."""

    sql: str
    settings: dict[str, str]
    cleanup: str
    executions: int
    counted_as: int  # differs from "executions" only for a planted change
    samples: list[float]


def turns(count: int, rounds: int) -> Iterator[int]:
    """Forwards, then backwards, so that no side always follows the same one."""
    cycle = itertools.cycle([*range(count), *reversed(range(count))])
    return itertools.islice(cycle, count * rounds)


def branches(variable: str, bodies: list[list[str]]) -> list[str]:
    lines = []
    for number, body in enumerate(bodies):
        lines += [f"\\{'elif' if number else 'if'} :{variable} = {number}", *body]
    return [*lines, "\\endif"]


def make_script(slots: list[Slot], warm_up: list[str], turns_per_tick: int) -> str:
    statements = list(dict.fromkeys(slot.sql for slot in slots))
    period = 2 * len(slots)
    changeovers = [
        [
            f"\\set bench_left {slot.executions}",
            f"\\set bench_sql {statements.index(slot.sql)}",
            f"RESET ALL; {database.apply_settings(slot.settings)};",
            slot.cleanup,
        ]
        for slot in slots
    ]
    lines = [
        "\\if :bench_left > 0",
        "\\set bench_left :bench_left - 1",
        *branches("bench_sql", [[statement] for statement in statements]),
        "\\else",
        "\\if :bench_turn = 0",
        *(f"{statement};" for statement in warm_up),
        f"\\elif :bench_turn % {turns_per_tick} = 0",
        "\\shell echo tick",
        "\\endif",
        f"\\set bench_slot least(:bench_turn % {period}, {period - 1} - :bench_turn % {period})",
        "\\set bench_turn :bench_turn + 1",
        *branches("bench_slot", changeovers),
        "\\endif",
    ]
    return "\n".join(lines) + "\n"


def read_log(folder: Path, schedule: list[Slot]) -> None:
    """Hands out the timings of the turns that were completed."""
    lines = (line for log in folder.glob("log.*") for line in log.read_text().splitlines())
    microseconds = (int(line.split()[2]) for line in lines)
    for slot in schedule:
        timings = list(itertools.islice(microseconds, 1, slot.executions + 1))
        if len(timings) < slot.executions:
            return
        slot.samples.append(max(sum(timings), 1) / 1e6 / slot.counted_as)


def stop(process: subprocess.Popen[str], application: str) -> None:
    """Ends pgbench through its backend: a signal would lose the log that it buffers."""
    try:
        with database.connect() as connection:
            connection.execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
                "WHERE application_name = %s AND backend_type = 'client backend'",
                [application],
            )
        process.wait(timeout=10)
    except (BenchError, subprocess.TimeoutExpired):
        process.kill()


def measure(
    slots: list[Slot],
    rounds: int,
    slices: int,
    prepared: bool,
    warm_up: list[str],
    advance: Callable[[float], object],
) -> None:
    schedule = [slots[number] for number in turns(len(slots), rounds * slices)]
    passes = sum(1 + slot.executions for slot in schedule)
    # A tick forks a shell.  An odd period spreads that disturbance over the sides.
    turns_per_tick = slices | 1
    application = f"pg_runsort bench {uuid.uuid4()}"

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        script = folder / "script.sql"
        script.write_bytes(make_script(slots, warm_up, turns_per_tick).encode())
        command = ["pgbench", "--no-vacuum", f"--transactions={passes}", f"--file={script}"]
        command += [f"--protocol={'prepared' if prepared else 'simple'}"]
        command += ["-Dbench_turn=0", "-Dbench_left=0", "--log", f"--log-prefix={folder}/log"]
        with (
            (folder / "errors").open("w") as errors,
            subprocess.Popen(
                command,
                env=os.environ | {"PGAPPNAME": application, "PGCLIENTENCODING": "UTF8"},
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
                start_new_session=True,
            ) as process,
        ):
            assert process.stdout is not None
            try:
                for line in process.stdout:
                    if line == "tick\n":
                        advance(turns_per_tick / len(schedule))
            except KeyboardInterrupt:
                stop(process, application)
                raise
            finally:
                process.wait()
                read_log(folder, schedule)

        if process.returncode != 0:
            messages = (folder / "errors").read_text(errors="replace").splitlines()
            causes = [line for line in messages if not line.startswith("NOTICE")]
            raise BenchError("\n".join(causes[-5:]))
