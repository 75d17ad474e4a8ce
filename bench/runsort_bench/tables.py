"""A table of text, for the terminal and the report alike, and the formats of its figures."""

from dataclasses import dataclass, field


@dataclass
class Table:
    title: str
    headers: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3), ("us", 1e-6)):
        if seconds >= size:
            value = seconds / size
            return f"{value:.{(value < 10) + (value < 100)}f} {unit}"
    return f"{seconds * 1e9:.0f} ns"


def times(ratio: float) -> str:
    return f"{ratio:.2f}x"


def percent_over(ratio: float) -> str:
    return f"{ratio - 1:+.1%}"


def megabytes(size: int) -> str:
    return f"{size / 2**20:.1f} MB"
