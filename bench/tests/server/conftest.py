"""A small shop on test/with-server's server, and a PgBouncer in transaction mode before it."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psycopg
import pytest

from runsort_bench import report, results
from runsort_bench.__main__ import main

POOL_SIZE = 3
POOL_PORT = "6432"

SHOP = """
DROP SCHEMA public CASCADE;
CREATE SCHEMA public;
CREATE TABLE orders (id serial PRIMARY KEY, amount int, note text);
INSERT INTO orders (amount, note) SELECT n * 7919 % 2003, 'secret' FROM generate_series(1, 2000) n;
CREATE TABLE visits (enabled text, work_mem text, zone text, pid int);
CREATE PROCEDURE raise_and_commit() LANGUAGE plpgsql
    AS 'BEGIN UPDATE orders SET amount = amount + 1; COMMIT; END';
CREATE FUNCTION rewind() RETURNS bigint RETURN setval('orders_id_seq', 1);
CREATE PROCEDURE tidy() LANGUAGE plpgsql AS 'BEGIN PERFORM rewind(); END';
"""

CONTENTS = """
SELECT (SELECT md5(string_agg(o::text, '' ORDER BY id)) FROM orders AS o),
    (SELECT last_value FROM orders_id_seq),
    ARRAY(SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace ORDER BY 1),
    ARRAY(SELECT proname FROM pg_proc WHERE pronamespace = 'public'::regnamespace ORDER BY 1),
    ARRAY(SELECT gid FROM pg_prepared_xacts)
"""

# Its sort also gives each pooled backend a history that the tool must not count.
SESSION_STATE = """
SELECT (SELECT jsonb_object_agg(name, setting ORDER BY name) FROM pg_settings),
    current_user, current_setting('shop.tenant', true),
    ARRAY(SELECT name FROM pg_prepared_statements),
    ARRAY(SELECT name FROM pg_cursors WHERE is_holdable),
    ARRAY(SELECT pg_listening_channels()),
    ARRAY(SELECT relname FROM pg_class WHERE relnamespace = pg_my_temp_schema()),
    ARRAY(SELECT objid FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid())
"""


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)


@dataclass
class Outcome:
    status: int
    output: str
    measurements: list[results.Measurement]


@dataclass
class Shop:
    direct: psycopg.Connection[tuple[Any, ...]]
    folder: Path
    capture: pytest.CaptureFixture[str]

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        return self.direct.execute(query).fetchall()

    def wait_for(self, query: str) -> None:
        wait_until(lambda: self.rows(query)[0][0])

    def contents(self) -> list[tuple[Any, ...]]:
        return self.rows(CONTENTS)

    def pooled_state(self) -> list[object]:
        """That of every backend in the pool, which one open transaction each holds."""
        with ExitStack() as stack:
            clients = [
                stack.enter_context(psycopg.connect(port=POOL_PORT)) for _ in range(POOL_SIZE)
            ]
            return [client.execute(SESSION_STATE).fetchone() for client in clients]

    def arguments(self, *files: str | bytes) -> list[str]:
        paths = [self.folder / f"{number}.sql" for number in range(len(files))]
        for path, content in zip(paths, files, strict=True):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        output = f"--output={self.folder}/results.json"
        return ["sql", *map(str, paths), "--rounds=2", "--memory=77MB", output]

    def bench(self, *files: str | bytes, options: str = "") -> Outcome:
        status = main([*self.arguments(*files), *options.split()])
        saved = self.folder / "results.json"
        measurements = results.load(saved).measurements if saved.exists() else []
        return Outcome(status, "".join(self.capture.readouterr()), measurements)


@pytest.fixture(scope="session")
def pgbouncer() -> Iterator[None]:
    """It hands out its backends in rotation, and listens beside the server's private socket."""
    if not {"RUNSORT_PGBOUNCER", "RUNSORT_LOG"} <= os.environ.keys():
        pytest.exit("these tests need their own server: use bench/tests/run", returncode=2)
    folder = Path(os.environ["PGHOST"])
    with psycopg.connect(autocommit=True) as connection:
        connection.execute("CREATE SCHEMA ext; CREATE EXTENSION pg_runsort SCHEMA ext")

    config = folder / "pgbouncer.ini"
    config.write_text(
        f"[databases]\npostgres = host={folder} port={os.environ['PGPORT']} user=postgres\n"
        f"[pgbouncer]\nunix_socket_dir = {folder}\nlisten_port = {POOL_PORT}\nauth_type = any\n"
        f"pool_mode = transaction\ndefault_pool_size = {POOL_SIZE}\nserver_round_robin = 1\n"
    )
    user = ["--user=nobody"] if os.geteuid() == 0 else []
    command = [os.environ["RUNSORT_PGBOUNCER"], "--quiet", *user, str(config)]
    with subprocess.Popen(command) as process:
        try:
            wait_until(lambda: process.poll() is not None or any(folder.glob(f"*.{POOL_PORT}")))
            assert process.poll() is None, "PgBouncer did not start"
            yield
        finally:
            process.kill()


@pytest.fixture(params=["direct", "pooled"])
def shop(
    request: pytest.FixtureRequest,
    pgbouncer: None,
    tmp_path: Path,
    monkeypatch: pytest.MonkeyPatch,
    capsys: pytest.CaptureFixture[str],
) -> Iterator[Shop]:
    """After each test, no pooled backend may differ from before it."""
    # Plots take a second, and would replace the user's latest report.
    monkeypatch.setattr(report, "write", lambda runs: tmp_path)
    with psycopg.connect(autocommit=True, prepare_threshold=None) as direct:
        direct.execute(SHOP)
        shop = Shop(direct, tmp_path, capsys)
        before = shop.pooled_state()
        with pytest.MonkeyPatch.context() as route:
            if request.param == "pooled":
                route.setenv("PGPORT", POOL_PORT)
            yield shop
        monkeypatch.undo()
        after = shop.pooled_state()
        if after != before:
            # So that one failure does not hide or cause the next.
            direct.execute(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
                "WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"
            )
        assert after == before
