"""Files as people save them either work or get a message that names the cause."""

from pathlib import Path

import pytest

from runsort_bench import BenchError, report, results, user_sql, workloads
from runsort_bench.__main__ import main
from runsort_bench.results import Check, Measurement, Run


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "No such file"),
        (b"-- nothing\r\n/* at\nall */ ;", "holds no SQL"),
        ("SELECT 1".encode("utf-16"), "UTF-16"),
        ("SELECT\n'é'".encode("latin-1"), "line 2 is not UTF-8"),
        ("SELECT 'ééé';\r\nSELECT 1 1".encode(), 'line 2: syntax error at or near "1"'),
        (b"SELECT 1;\nSELECT (\n", "line 2: syntax error at end of input"),
        (b"SELECT 'a;\nCOMMIT;", "line 1: unterminated quoted string"),
        (b"SELECT 1;\n\\timing", "line 2: syntax error"),
        (b"COPY t TO STDOUT", "COPY from or to the client"),
    ],
)
def test_bad_sql_file(tmp_path: Path, content: bytes | None, message: str) -> None:
    path = tmp_path / "query.sql"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(BenchError, match=f"query.sql: .*{message}"):
        user_sql.read_script(path, commit=False)


def test_sql_file_from_windows(tmp_path: Path) -> None:
    path = tmp_path / "query.sql"
    path.write_bytes("SELECT 'é',\r\n1::scale".encode("utf-8-sig"))
    assert user_sql.read_sql(path) == "SELECT 'é',\r\n1::scale"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('data = "ints', "Unterminated string"),
        ('data = "absent"', '"data" must name a file'),
        ('data = "ints"\nselect = ["k"]', 'needs "order"'),
        ('data = "ints"\nodrer = "k"', "odrer"),
        ('data = "ints"\norder = "{{ key }}"', "'key' is undefined"),
    ],
)
def test_bad_workload_file(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, content: str, message: str
) -> None:
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "bad.toml").write_text(content)
    monkeypatch.setattr(workloads, "WORKLOAD_DIR", tmp_path)
    with pytest.raises(BenchError, match=f"bad.toml: .*{message}"):
        workloads.select(workloads.Selection(["mine"]))


@pytest.mark.parametrize("content", ["", "{}", "[1"])
def test_bad_result_file(tmp_path: Path, content: str) -> None:
    (tmp_path / "old.json").write_text(content)
    with pytest.raises(BenchError, match=r"old\.json: not a result file"):
        results.load(tmp_path / "old.json")


def run_taking(seconds: float, name: str = "sort/int4") -> Run:
    samples = [seconds * (1 + n / 1000) for n in range(11)]
    measurement = Measurement(
        workload=name, suite="sort", check=Check.SAME, samples={"off": samples, "on": samples}
    )
    return Run(environment={}, measurements=[measurement])


@pytest.mark.parametrize(("seconds", "status"), [(1.0, 0), (0.5, 0), (1.1, 1)])
def test_exit_status_tells_of_a_regression(tmp_path: Path, seconds: float, status: int) -> None:
    results.save(run_taking(1), tmp_path / "old.json")
    results.save(run_taking(seconds), tmp_path / "new.json")
    assert main(["compare", str(tmp_path / "old.json"), str(tmp_path / "new.json")]) == status


def test_a_file_name_stays_text_in_the_report() -> None:
    page = report.render([run_taking(1, "<b>.sql")], {})
    assert "&lt;b&gt;.sql" in page
    assert "<b>" not in page
