"""TPC-H's queries, which are not ours to ship, from DuckDB's tpch extension."""

import json
import subprocess
import sys
import tempfile
from functools import cache

from . import OUT_DIR, BenchError

# It needs an older DuckDB than the one we compare with, so it is installed apart.
PACKAGE = "duckdb-extension-tpch==1.5.5"

PRINT_QUERIES = """
import json, pathlib, duckdb
duckdb.load_extension(str(next(pathlib.Path().rglob("tpch.duckdb_extension")).resolve()))
print(json.dumps([row[0] for row in duckdb.sql(
    "SELECT query FROM tpch_queries() ORDER BY query_nr").fetchall()]))
"""


@cache
def queries() -> list[str]:
    path = OUT_DIR / "tpch-queries.json"
    if not path.exists():
        with tempfile.TemporaryDirectory() as folder:
            pip = ["pip", "install", "-q", "--disable-pip-version-check", "--target", folder]
            try:
                subprocess.run([sys.executable, "-m", *pip, PACKAGE], check=True)
                output = subprocess.check_output([sys.executable, "-c", PRINT_QUERIES], cwd=folder)
            except subprocess.CalledProcessError as error:
                raise BenchError(f"could not get TPC-H's queries from {PACKAGE}") from error
        OUT_DIR.mkdir(exist_ok=True)
        path.write_bytes(output)
    return list(json.loads(path.read_text()))


def query(number: int | str) -> str:
    return queries()[int(number) - 1]
