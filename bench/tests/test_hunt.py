"""A hunt draws what it promises, the same each time, and reports only repeated losses."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from runsort_bench import BENCH_DIR, report, results, summary
from runsort_bench.__main__ import main
from runsort_bench.hunt.kinds import KINDS
from runsort_bench.hunt.languages import LANGUAGES, vocabulary
from runsort_bench.hunt.workload import Collation, Consumer, Input, Select, draw
from runsort_bench.results import Check, Measurement, Run


def test_a_workload_depends_only_on_its_seed_and_number(capsys: pytest.CaptureFixture[str]) -> None:
    def printed(*options: str) -> list[str]:
        assert main(["hunt", "--print", *options]) == 0
        return capsys.readouterr().out.strip().split("\n\n")

    twenty = printed("--seed=7", "--workloads=20")
    assert len(twenty) == 20
    assert printed("--seed=7", "--only=17,3") == [twenty[16], twenty[2]]
    assert draw(7, 17).columns != draw(8, 17).columns

    # Another process orders its sets differently.
    elsewhere = subprocess.check_output(
        [sys.executable, "-m", "runsort_bench", "hunt", "--print", "--seed=7", "--workloads=20"],
        env=os.environ | {"PYTHONPATH": str(BENCH_DIR), "PYTHONHASHSEED": "1"},
        encoding="utf-8",
    )
    assert elsewhere.strip().split("\n\n") == twenty


def test_500_workloads_cover_every_choice() -> None:
    drawn = [draw(1, number) for number in range(1, 501)]
    assert {key.column.kind for w in drawn for key in w.keys} == set(KINDS)
    assert {w.consumer for w in drawn} == set(Consumer)
    assert {w.input for w in drawn} == set(Input)
    assert {w.select for w in drawn} == set(Select)
    assert {w.collation for w in drawn} == set(Collation)
    assert len({w.language for w in drawn}) == 20
    widths, rows = [len(w.columns) for w in drawn], [w.rows for w in drawn]
    assert min(widths) == 1 and 350 < max(widths) <= 400
    assert min(rows) == 2 and 500_000 < max(rows) <= 1_000_000


@pytest.mark.parametrize("language", LANGUAGES)
def test_words_hold_no_placeholder(language: str) -> None:
    assert all(word and "-" not in word for word in vocabulary(language))


@pytest.mark.parametrize(
    ("language", "letters"),
    [("Czech", "ch"), ("Hungarian", "ssz"), ("Thai", "เก"), ("Korean", "가")],
)
def test_words_hold_what_is_hard_to_collate(language: str, letters: str) -> None:
    assert any(letters in word for word in vocabulary(language))


def timed(number: int, ratio: float, params: dict[str, str]) -> Measurement:
    off = [1 + n / 1000 for n in range(11)]
    samples = {"off": off, "on": [seconds * ratio for seconds in off]}
    return Measurement(
        workload=f"hunt-1/{number}", params=params, drawn="rows", check=Check.SAME, samples=samples
    )


@pytest.mark.parametrize(("again", "status", "found"), [(1.0, 0, "none"), (1.2, 1, "3")])
def test_only_a_repeated_loss_is_a_finding(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, again: float, status: int, found: str
) -> None:
    measurements = [timed(1, 1, {}), timed(2, 0.5, {}), timed(3, 1.3, {})]
    measurements.append(timed(3, again, summary.SECOND_TIMING))
    table = summary.worst_first(measurements)
    assert [row[0] for row in table.rows] == ["hunt-1/3", "hunt-1/1", "hunt-1/2"]
    assert table.notes[0].endswith(f"second timing: {found}.")

    monkeypatch.setattr(report, "write", lambda runs: tmp_path)
    results.save(Run(environment={}, measurements=measurements), tmp_path / "hunt.json")
    assert main(["report", str(tmp_path / "hunt.json")]) == status
