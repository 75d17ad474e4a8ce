"""The database stays as it was.  Fixture "shop" checks the pooled backends after each test."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import Outcome, Shop

from runsort_bench import BENCH_DIR
from runsort_bench.results import Check

UPDATE = "UPDATE orders SET amount = amount + 1 WHERE id <= 100"
SORT = "SELECT amount, id FROM orders ORDER BY amount, id"
INDEX = "CREATE INDEX by_amount ON orders (amount)"
VISIT = (
    "INSERT INTO visits SELECT current_setting('pg_runsort.enabled'), "
    "current_setting('work_mem'), current_setting('TimeZone'), pg_backend_pid()"
)
SESSION_STATE = """
SET random_page_cost = 9; SET shop.tenant = 'a'; SELECT set_config('jit', 'off', false);
PREPARE mine (int) AS SELECT $1; CREATE TEMP TABLE scratch AS SELECT 1; LISTEN news;
DECLARE held CURSOR WITH HOLD FOR SELECT 1; SELECT pg_advisory_lock(7);
"""


def holds(condition: str) -> str:
    """A statement that fails the run unless the condition is true."""
    return f"DO $$ BEGIN ASSERT {condition}; END $$"


def assert_measured(outcome: Outcome, sorts: int) -> None:
    assert outcome.status == 0, outcome.output
    assert outcome.measurements
    for measurement in outcome.measurements:
        assert (measurement.check, measurement.engine.sorts) == (Check.SAME, sorts)
        assert [len(measurement.samples[side]) for side in ("off", "on")] == [2, 2]


HARMLESS = {
    "query": SORT,
    "update": f"{UPDATE} RETURNING amount; {SORT};",
    "index": INDEX,
    "own rollback": f"BEGIN; {INDEX}; ANALYZE orders; ROLLBACK;",
    "after own rollback": f"BEGIN; {UPDATE}; ABORT; {UPDATE}; {SORT}",
    "stray rollback": f"{UPDATE}; ROLLBACK; {UPDATE}; {SORT}",
    "open transaction": f"START TRANSACTION; BEGIN; {UPDATE}; {SORT}",
    "own rollback undoes only its own": f"""
        CREATE TEMP TABLE kept (); BEGIN; CREATE TABLE gone (); ROLLBACK AND CHAIN;
        CREATE TABLE gone (); SAVEPOINT s; DROP TABLE kept; ROLLBACK TO s; RELEASE s; ROLLBACK;
        CREATE TABLE gone (); TABLE kept; {SORT}""",
    "transaction modes": f"""
        BEGIN ISOLATION LEVEL REPEATABLE READ; SET TRANSACTION READ ONLY, DEFERRABLE;
        {holds("current_setting('transaction_isolation') = 'repeatable read'")};
        {holds("current_setting('transaction_read_only')::bool")};
        {SORT}; ROLLBACK; {UPDATE}""",
    "session state": f"{SESSION_STATE} {SORT}",
    "role": f"SET ROLE pg_read_all_data; {SORT}",
    "quoting": rf"""
        -- COMMIT;
        /* ; /* COMMIT; */ END; */ {UPDATE};
        SELECT '; COMMIT; setval(', E'\'; COMMIT;', $a$ $$; COMMIT; $a$, ':scale' AS "; COMMIT";
        CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT 1; SELECT CASE WHEN 't' THEN 2 END; END;
        CREATE PROCEDURE p() LANGUAGE plpgsql AS $$ BEGIN COMMIT; END $$;
        DO $$ BEGIN {UPDATE}; END $$; {SORT}""",
    "windows": f"\ufeff-- é\r\nUPDATE orders\r\nSET note = 'é';;\r\n{SORT}\r\n-- COMMIT;",
    "copy to nowhere": f"COPY ({SORT}) TO '/dev/null'",
}


@pytest.mark.parametrize("name", HARMLESS)
def test_is_measured_and_rolled_back(shop: Shop, name: str) -> None:
    before = shop.contents()
    outcome = shop.bench(HARMLESS[name], options="--repeat=2")
    assert shop.contents() == before
    assert_measured(outcome, sorts=1)


@pytest.mark.parametrize(
    ("statement", "status"),
    [
        ("COMMIT", 2),
        ("END", 2),
        ("COMMIT AND CHAIN", 2),
        ("PREPARE TRANSACTION 'mine'", 2),
        ("CREATE INDEX CONCURRENTLY ON orders (amount)", 2),
        ("VACUUM orders", 2),
        ("SELECT setval('orders_id_seq', 1)", 2),
        ("CALL tidy()", 2),
        ("SELECT query_to_xml('SELECT rewind()', true, true, '')", 2),
        # Only the server can tell.
        ("CALL raise_and_commit()", 1),
        ("DO 'BEGIN COMMIT; END'", 1),
        ("DO 'BEGIN ROLLBACK; DELETE FROM orders; END'", 1),
        ("CLUSTER", 1),
    ],
)
def test_what_cannot_be_rolled_back_is_refused(shop: Shop, statement: str, status: int) -> None:
    before = shop.contents()
    outcome = shop.bench(f"{UPDATE};\n{statement};\n{UPDATE}")
    assert shop.contents() == before
    assert outcome.status == status
    assert f'line 2, "{statement}" cannot be rolled back' in outcome.output
    assert "--commit" in outcome.output


def test_no_file_runs_if_one_is_refused(shop: Shop) -> None:
    target = Path(os.environ["PGHOST"]) / "orders.csv"
    before = shop.contents()
    outcome = shop.bench("INSERT INTO orders DEFAULT VALUES", f"COPY orders TO '{target}'")
    assert (outcome.status, shop.contents(), target.exists()) == (2, before, False)


def test_commit_that_only_the_server_sees(shop: Shop) -> None:
    """Under this setting, what our parser takes for two strings holds a COMMIT."""
    before = shop.contents()
    text = rf"{UPDATE}; SELECT 'a\', '; COMMIT; --'"
    outcome = shop.bench(text, options="--set=standard_conforming_strings=off")
    assert (outcome.status, shop.contents()) == (1, before)


def test_nextval_leaves_a_gap(shop: Shop) -> None:
    assert_measured(shop.bench("INSERT INTO orders DEFAULT VALUES"), sorts=0)
    assert shop.rows("SELECT count(*), nextval('orders_id_seq') FROM orders") == [(2000, 2007)]


@pytest.mark.parametrize(
    ("failure", "message"),
    [
        ("SELECT note::int FROM orders", "invalid input syntax"),
        ("CREATE UNIQUE INDEX ON orders (note)", "could not create unique index"),
        # The two checks pass, and the second timing fails.
        ("SELECT 1 / (nextval('fuse') < 4)::int", "division by zero"),
        ("SELECT 1 FROM pg_sleep(9)", "statement timeout"),
    ],
)
@pytest.mark.parametrize("commit", [False, True])
def test_error(shop: Shop, failure: str, message: str, commit: bool) -> None:
    shop.direct.execute("CREATE SEQUENCE fuse")
    before = shop.contents()
    timeout = "SET statement_timeout = 50;" if "sleep" in failure else ""
    text = f"{SESSION_STATE} BEGIN; {UPDATE}; {timeout} {failure}; ROLLBACK"
    outcome = shop.bench(text, options="--commit" if commit else "")
    assert (outcome.status, shop.contents()) == (1, before)
    assert message in outcome.output
    assert "secret" not in outcome.output + (shop.folder / "results.json").read_text()


def test_lost_connection(shop: Shop) -> None:
    text = f"{SESSION_STATE} SELECT pg_terminate_backend(pg_backend_pid())"
    outcome = shop.bench(text, options="--commit")
    assert outcome.status == 1
    assert "terminating connection" in outcome.output


def test_a_setting_stays_text(shop: Shop) -> None:
    text = holds("current_setting('shop.tenant') = $x$%s\\');COMMIT;--$x$")
    assert_measured(shop.bench(text, options="--set=shop.tenant=%s\\');COMMIT;--"), sorts=0)


def test_each_side_has_its_settings(shop: Shop) -> None:
    """The sequence counts the executions, whose sides are off, on, off, on, on, off."""
    shop.direct.execute("CREATE SEQUENCE turn")
    side = "(ARRAY['off', 'on', 'off', 'on', 'on', 'off'])[(SELECT nextval('turn'))]"
    check = holds(f"current_setting('pg_runsort.enabled') = {side}")
    memory = holds("current_setting('work_mem') = '77MB'")
    assert_measured(shop.bench(f"BEGIN; ROLLBACK; {memory}; RESET ALL; {check}"), sorts=0)


def test_commit_runs_the_file_as_written(shop: Shop, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("PGTZ", "Asia/Tokyo")
    [(total,)] = shop.rows("SELECT sum(amount) FROM orders")
    text = f"""
        {SESSION_STATE} BEGIN; {UPDATE}; COMMIT AND CHAIN; RESET ALL; DELETE FROM orders; ROLLBACK;
        CALL raise_and_commit(); VACUUM orders; DISCARD ALL;
        BEGIN; {UPDATE}; PREPARE TRANSACTION 'mine'; COMMIT PREPARED 'mine';
        CREATE INDEX CONCURRENTLY by_amount ON orders (amount); DROP INDEX CONCURRENTLY by_amount;
        {SESSION_STATE} {VISIT}"""
    assert_measured(shop.bench(text, options="--commit"), sorts=1)

    assert shop.rows("SELECT sum(amount) FROM orders") == [(total + 6 * 2200,)]
    visits = shop.rows("TABLE visits")
    sides = ["off", "on", "off", "on", "on", "off"]
    assert [visit[:3] for visit in visits] == [(side, "77MB", "Asia/Tokyo") for side in sides]
    assert len({visit[3] for visit in visits[2:]}) == 1, "the timings share a backend"


@pytest.mark.parametrize(
    ("sent", "options"),
    [(signal.SIGINT, []), (signal.SIGINT, ["--commit"]), (signal.SIGKILL, [])],
    ids=["Ctrl-C", "Ctrl-C with --commit", "killed"],
)
def test_interruption(shop: Shop, sent: signal.Signals, options: list[str]) -> None:
    """The fourth execution, which is a timing, waits for a lock that we hold."""
    shop.direct.execute("CREATE SEQUENCE turn; SELECT pg_advisory_lock(4)")
    before = shop.contents()
    wait = "SELECT pg_advisory_xact_lock(nextval('turn'))"
    text = f"{SESSION_STATE} BEGIN; {UPDATE}; {wait}; ROLLBACK"

    # A copy of the tool writes its report beside itself.
    for part in ("runsort_bench", "datasets"):
        shutil.copytree(BENCH_DIR / part, shop.folder / part)
    command = [sys.executable, "-m", "runsort_bench", *shop.arguments(text), *options]
    with subprocess.Popen(
        command,
        cwd=shop.folder,
        # A shell has its background jobs ignore SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            shop.wait_for("SELECT count(*) FROM pg_locks WHERE NOT granted")
            process.send_signal(sent)
            assert process.wait(timeout=30) == (130 if sent == signal.SIGINT else -sent)
        finally:
            process.kill()

    # Ctrl-C cancels the statement.  After a kill, it has to finish.
    if sent == signal.SIGKILL:
        shop.direct.execute("SELECT pg_advisory_unlock(4)")
    shop.wait_for(
        "SELECT count(*) = 0 FROM pg_locks WHERE locktype = 'advisory' AND pid <> pg_backend_pid()"
    )
    assert shop.contents() == before
