"""Makes cases of the user's own SQL files."""

import codecs
import re
from pathlib import Path

from . import BenchError, pgbench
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
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BenchError(f"{path}: line {line} is not UTF-8; save the file as UTF-8") from error

    if not re.sub(r"--.*|(?s:/\*.*?\*/)|[;\s]", "", text):
        raise BenchError(f"{path}: the file holds no SQL")
    if variable := re.search(rf"(?<!:):({'|'.join(pgbench.VARIABLES)})\b", text):
        raise BenchError(f'{path}: pgbench would take "{variable[0]}" for one of its variables')
    return text


def cases(
    paths: list[Path], memories: list[str] | None, settings: dict[str, str], repeat: int
) -> list[Case]:
    texts = {str(path): read_sql(path) for path in paths}
    return [
        Case(
            name,
            {"memory": memory} if memory else {},
            Spec(
                form="script",
                sql=text,
                sorts=False,
                memory=memory,
                settings=settings,
                repeat=repeat,
                means=[["memory"]],
            ),
        )
        for name, text in texts.items()
        for memory in memories or [""]
    ]
