"""Compares PostgreSQL with pg_runsort off and on.  See docs/benchmarking.md."""

from pathlib import Path

BENCH_DIR = Path(__file__).resolve().parent.parent
OUT_DIR = BENCH_DIR / "out"


class BenchError(Exception):
    """A failure that the message alone explains to the user."""
