"""Every choice that a hunt can draw runs on a server, and a loss or a wrong result is found."""

import itertools
import os
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import psycopg
import pytest

from runsort_bench import report, results
from runsort_bench.__main__ import main
from runsort_bench.hunt import statements, workload
from runsort_bench.hunt.kinds import KINDS
from runsort_bench.hunt.languages import LANGUAGES
from runsort_bench.hunt.runner import Hunter, make_case
from runsort_bench.hunt.workload import (
    ID,
    Collation,
    Column,
    Consumer,
    Input,
    Key,
    Select,
    Workload,
)
from runsort_bench.results import Check, Measurement

COLUMNS = [ID, *(Column(f"c{n}", kind, 10, 20) for n, kind in enumerate(KINDS))]
PLAIN = replace(
    workload.draw(1, 1),
    rows=40,
    columns=COLUMNS[:4],
    input=Input.RANDOM,
    language="English",
    keys=[Key(COLUMNS[3], descending=False, nulls_first=False)],
    select=Select.STAR,
    outputs=COLUMNS[:4],
    filter=None,
    limit=None,
    offset=0,
    consumer=Consumer.CLIENT,
    parallel=False,
)

Hunt = Callable[..., list[Measurement]]


@pytest.fixture(scope="module", autouse=True)
def own_database() -> Iterator[None]:
    if "RUNSORT_LOG" not in os.environ:
        pytest.exit("these tests need their own server: use bench/tests/run", returncode=2)
    with psycopg.connect(autocommit=True) as connection, pytest.MonkeyPatch.context() as patch:
        connection.execute("CREATE DATABASE hunt")
        patch.setenv("PGDATABASE", "hunt")
        with psycopg.connect() as inside:
            inside.execute("CREATE EXTENSION pg_runsort")
        yield
        connection.execute("DROP DATABASE hunt WITH (FORCE)")


@pytest.fixture
def hunt(tmp_path: Path) -> Hunt:
    def run(drawn: list[Workload], rounds: int = 0, **settings: str) -> list[Measurement]:
        cases = [make_case(replace(w, number=n), {}, settings, True) for n, w in enumerate(drawn)]
        hunter = Hunter(cases, rounds, None, tmp_path / "hunt.json")
        hunter.measure_all()
        assert len(hunter.run.measurements) >= len(drawn)
        return hunter.run.measurements

    return run


def assert_sound(measurements: list[Measurement]) -> None:
    for m in measurements:
        assert (m.error, m.check) == ("", Check.SAME), m.drawn
        assert m.engine.sorts, m.drawn


def test_every_kind_language_and_order(hunt: Hunt) -> None:
    """Only English uses libc, so that the tests need install no other locale."""
    languages = [
        *(("English", collation) for collation in Collation),
        *((language, Collation.ICU) for language in LANGUAGES),
    ]
    assert len(KINDS) >= len(languages)
    drawn = [
        replace(
            PLAIN,
            columns=[ID, column],
            keys=[Key(column, descending=n % 2 == 0, nulls_first=n % 3 == 0)],
            select=Select.EXPRESSIONS,
            outputs=[column, ID],
            language=language,
            collation=collation,
            input=order,
        )
        for n, (column, (language, collation), order) in enumerate(
            zip(COLUMNS[1:], itertools.cycle(languages), itertools.cycle(Input))
        )
    ]
    assert_sound(hunt(drawn))


@pytest.mark.parametrize("prepared", [False, True])
def test_every_consumer_is_timed(
    hunt: Hunt, monkeypatch: pytest.MonkeyPatch, prepared: bool
) -> None:
    monkeypatch.setattr("runsort_bench.hunt.runner.SCREEN_ROUNDS", 1)
    wide = replace(PLAIN, rows=8, columns=COLUMNS, collation=Collation.LIBC, prepared=prepared)
    measurements = hunt([replace(wide, consumer=consumer) for consumer in Consumer], rounds=1)
    assert_sound(measurements)
    assert all(m.has("off", "on") for m in measurements)


def test_a_parallel_plan_is_named(hunt: Hunt) -> None:
    free = {"parallel_setup_cost": "0", "parallel_tuple_cost": "0"}
    drawn = replace(PLAIN, rows=2000, parallel=True)
    (m,) = hunt([drawn], min_parallel_table_scan_size="0", **free)
    assert_sound([m])
    assert m.drawn.endswith("; parallel")


def test_a_wrong_result_is_found(hunt: Hunt, monkeypatch: pytest.MonkeyPatch) -> None:
    query = statements.query
    monkeypatch.setattr(
        statements,
        "query",
        lambda w, break_ties=False: query(w, break_ties).replace("ctid", "ctid DESC"),
    )
    drawn = [replace(PLAIN, consumer=each) for each in Consumer if each != Consumer.MERGE_JOIN]
    assert all(m.check in (Check.DIFFERENT, Check.REORDERED) and m.failed for m in hunt(drawn))


def test_a_planted_loss_is_timed_again(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """The timings are made up, so that a busy machine cannot change the verdicts."""

    def measure(slots: list, rounds: int, *rest: object) -> None:
        for slot in slots:
            slot.samples += [slot.executions / slot.counted_as + n / 1000 for n in range(rounds)]

    monkeypatch.setattr("runsort_bench.pgbench.measure", measure)
    monkeypatch.setattr(report, "write", lambda runs: tmp_path)
    monkeypatch.setattr(workload, "draw", lambda seed, number: PLAIN)
    path = tmp_path / "hunt.json"
    for factor, status, rounds in ((0.5, 0, [3]), (1, 0, [11]), (1.2, 1, [11, 22])):
        assert main(["hunt", "--workloads=1", f"--plant={factor}", f"--output={path}"]) == status
        assert [len(m.samples["on"]) for m in results.load(path).measurements] == rounds


def test_a_printed_workload_runs_in_psql() -> None:
    script = statements.as_file(replace(PLAIN, seed=2, prepared=True))
    script += "SELECT 'sorted', rows FROM pg_runsort_history;"
    command = ["psql", "-XqAt", "-v", "ON_ERROR_STOP=1"]
    output = subprocess.check_output(command, input=script, encoding="utf-8").splitlines()
    assert len(output) == PLAIN.rows + 1
    assert output[-1] == f"sorted|{PLAIN.rows}"
