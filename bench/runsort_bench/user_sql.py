"""Makes cases of the user's own SQL files."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import BenchError, database, scripts, sessions
from .cases import Case
from .spec import Spec


def read_sql(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise BenchError(f"{path}: {error.strerror}") from error
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in data:
        raise BenchError(f"{path}: the file is UTF-16 or binary; save it as UTF-8")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BenchError(f"{path}: line {line} is not UTF-8; save the file as UTF-8") from error


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except BenchError as error:
        raise BenchError(f"{path}: {error}") from error


def read_script(path: Path, commit: bool) -> scripts.Script:
    text = read_sql(path)
    with blaming(path):
        return scripts.parse(text, commit)


def cases(
    paths: list[Path],
    memories: list[str] | None,
    settings: dict[str, str],
    repeat: int,
    commit: bool,
) -> list[Case]:
    """Every file is accepted before the first one runs."""
    files = {path: read_script(path, commit) for path in paths}
    with database.connect() as connection:
        for path, script in files.items():
            with blaming(path):
                sessions.check_stored_routines(connection, script)
    return [
        Case(
            str(path),
            {"memory": memory} if memory else {},
            Spec(
                form="script",
                sql=script.text,
                sorts=False,
                memory=memory,
                settings=settings,
                repeat=repeat,
                means=[["memory"]],
            ),
            script,
        )
        for path, script in files.items()
        for memory in memories or [""]
    ]
