"""Describes the server and the machine, for the record."""

import os
import platform
import re
import shlex
import subprocess
import sys
from datetime import datetime
from importlib import metadata
from pathlib import Path

from . import BENCH_DIR, database


def describe(connection: database.Connection) -> dict[str, str]:
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    commit = subprocess.getstatusoutput(
        shlex.join(["git", "-C", str(BENCH_DIR), "describe", "--always", "--dirty"])
    )
    return {
        "command": shlex.join(["bench/run", *sys.argv[1:]]),
        "started": datetime.now().astimezone().isoformat(timespec="seconds"),
        "server": database.value(connection, "SELECT version()"),
        "pg_runsort": database.value(
            connection, "SELECT extversion FROM pg_extension WHERE extname = 'pg_runsort'"
        ),
        "commit": commit[1] if commit[0] == 0 else "unknown",
        "rivals": ", ".join(f"{name} {metadata.version(name)}" for name in ("duckdb", "chdb")),
        "client CPU": f"{cpu[1] if cpu else platform.machine()}, {os.cpu_count()} cores",
        "client system": f"{platform.platform()}, {memory / 2**30:.0f} GB",
    }


def server_settings(connection: database.Connection) -> dict[str, str]:
    """Those that bear on speed and are not at their default.  Others may hold secrets."""
    found = connection.execute(
        "SELECT name, current_setting(name) FROM pg_settings WHERE source <> 'default' AND "
        "(category ~ '^(Resource Usage|Query Tuning|Write-Ahead Log / (Settings|Checkpoints))' "
        "OR name ~ '^(pg_runsort\\.|autovacuum$)')"
    )
    return dict(sorted(found))
