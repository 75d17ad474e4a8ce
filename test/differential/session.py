"""Runs scripts through psql, for this tester and for test/codecs."""

import os
import subprocess
from dataclasses import dataclass


class Failure(Exception):
    pass


@dataclass(frozen=True)
class Session:
    """Gives each script a new connection to the database that the PG* variables name."""

    search_path: str

    @property
    def settings(self) -> str:
        # The timeout turns an endless loop into a failure.
        return f"""\
SET client_min_messages = warning;
SET search_path = {self.search_path}, public;
SET statement_timeout = '2min';
"""

    def run(self, script: str) -> bytes:
        result = subprocess.run(
            ["psql", "-XAtq", "-v", "ON_ERROR_STOP=1", "-P", "null=(null)"],
            input=(self.settings + script).encode(),
            capture_output=True,
            env={**os.environ, "PGCLIENTENCODING": "UTF8"},
            check=False,
        )
        if result.returncode != 0:
            raise Failure(result.stderr.decode(errors="replace").strip())
        return result.stdout

    def report(self, failure: str, script: str) -> None:
        """Prints a script for psql, with the failure as its opening comment."""
        for line in failure.splitlines():
            print("--", line)
        print(self.settings + script)
