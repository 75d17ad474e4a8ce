"""Draws a workload, which depends on nothing but a seed and its number."""

import math
import random
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TypeVar

from .kinds import KINDS
from .languages import LANGUAGES

MAX_COLUMNS = 400
MAX_ROWS = 1_000_000
# Stock's estimated seconds to load a workload and execute it as often as a hunt usually does.
BUDGET = 8.0
EXECUTIONS = 12
# A row has to fit in a page, where a value too long for this becomes a pointer.
MAX_INLINE_VALUE, MAX_INLINE_ROW = 24, 7000
TOAST_THRESHOLD = 2000

# Ranges for the percentage of NULLs, and how often each is drawn.
KEY_NULLS = {(0, 0): 7.0, (1, 10): 2, (10, 99): 1}
PAYLOAD_NULLS = {(0, 0): 3.0, (0, 10): 3, (0, 100): 2, (90, 100): 1}

T = TypeVar("T")


class Consumer(StrEnum):
    CLIENT = "client"
    COPY = "COPY"
    SPI = "SPI"
    SPI_LOOP = "SPI loop"
    CURSOR = "cursor"
    SCROLL_CURSOR = "scroll cursor"
    MERGE_JOIN = "merge join (plan forced)"
    CREATE_TABLE = "CREATE TABLE AS"


class Input(StrEnum):
    RANDOM = "random"
    SORTED = "sorted"
    REVERSED = "reversed"
    NEARLY_SORTED = "nearly sorted"
    RANDOM_TAIL = "random-tailed"
    SAWTOOTH = "sawtooth"
    ORGAN_PIPE = "organ-pipe"


class Collation(StrEnum):
    LIBC = "libc"
    ICU = "ICU"
    ICU_NUMERIC = "ICU numeric"
    ICU_CASELESS = "ICU caseless"
    C = "C"


class Select(StrEnum):
    STAR = "*"
    COLUMNS = "columns"
    EXPRESSIONS = "expressions"


@dataclass(frozen=True)
class Column:
    name: str
    kind: str
    null_percent: int = 0
    distinct: int | None = None  # None gives each row a draw of its own


@dataclass(frozen=True)
class Key:
    column: Column
    descending: bool
    nulls_first: bool


@dataclass(frozen=True)
class Filter:
    column: Column
    percent: int  # of the rows pass


# Counts the rows as they are made.  Any table with room for more than its keys has it.
ID = Column("id", "int4")


@dataclass(frozen=True)
class Workload:
    seed: int
    number: int

    rows: int
    columns: list[Column]
    input: Input
    language: str
    collation: Collation
    labels: int  # of the enum
    late_label: bool  # added out of order, so that the enum's OIDs do not tell its order

    keys: list[Key]
    select: Select
    outputs: list[Column]
    filter: Filter | None
    limit: int | None
    offset: int

    consumer: Consumer
    work_mem: int  # in kB
    prepared: bool
    parallel: bool

    @property
    def name(self) -> str:
        return f"hunt-{self.seed}/{self.number}"

    @property
    def matches(self) -> float:
        """How many rows share one row's keys, on average."""
        combinations = math.prod(self.distinct(key.column) for key in self.keys)
        return 1 + self.rows / combinations

    def distinct(self, column: Column) -> int:
        possible = self.labels if column.kind == "enum" else KINDS[column.kind].distinct
        return min(possible, column.distinct or possible)

    def scaled(self, scale: float) -> "Workload":
        return replace(self, rows=max(2, round(self.rows * scale)))

    def describe(self) -> str:
        keys = ", ".join(f"{key.column.kind} {key.column.name}" for key in self.keys)
        collated = any("COLLATE" in KINDS[key.column.kind].value for key in self.keys)
        star = self.select == Select.STAR
        parts = [
            f"{self.rows} x {len(self.columns)} by {keys}",
            collated and f"{self.language}, {self.collation}",
            f"{self.input} input",
            "SELECT *" if star else f"SELECT {self.select} ({len(self.outputs)})",
            self.filter and f"WHERE {self.filter.percent}%",
            self.limit and f"LIMIT {self.limit}",
            self.offset and f"OFFSET {self.offset}",
            f"{self.work_mem}kB",
            self.consumer,
            self.prepared and "prepared",
        ]
        return "; ".join(str(part) for part in parts if part)


def weighted(rng: random.Random, weights: dict[T, float]) -> T:
    return rng.choices(list(weights), list(weights.values()))[0]


def log_uniform(rng: random.Random, least: int, most: int) -> int:
    return min(most, int(least * ((most + 1) / least) ** rng.random()))


def draw_table(rng: random.Random, rows: int) -> tuple[list[Column], list[Key]]:
    width = log_uniform(rng, 1, MAX_COLUMNS)
    key_count = min(width, weighted(rng, {1: 10, 2: 5, 3: 2, 4: 1, log_uniform(rng, 5, 32): 1}))
    # Tables tend to have their keys near the front.
    reach = max(key_count, rng.choice([min(width, 10), width]))
    key_places = rng.sample(range(reach), key_count)
    id_place = next((place for place in range(width) if place not in key_places), None)

    key_kinds = {name: kind.as_key for name, kind in KINDS.items()}
    payload_kinds = {name: kind.as_payload for name, kind in KINDS.items()}
    if rng.random() < 0.3:
        payload_kinds = {weighted(rng, payload_kinds): 1 for _ in range(rng.randint(1, 3))}
    sparseness = weighted(rng, PAYLOAD_NULLS)

    columns = []
    for place in range(width):
        if place in key_places:
            kind, nulls = weighted(rng, key_kinds), weighted(rng, KEY_NULLS)
        else:
            kind, nulls = weighted(rng, payload_kinds), sparseness
        distinct = log_uniform(rng, 1, rows) if rng.random() < 0.4 else None
        column = Column(f"c{place + 1}", kind, rng.randint(*nulls), distinct)
        columns.append(ID if place == id_place else column)

    keys = []
    for place in key_places:
        descending = rng.random() < 0.3
        keys.append(Key(columns[place], descending, descending != (rng.random() < 0.15)))
    return columns, keys


def draw_filter(rng: random.Random, columns: list[Column]) -> Filter | None:
    if rng.random() < 0.65:
        return None
    column = rng.choice(columns)
    if ID in columns and not 0 < column.null_percent < 100:
        return Filter(ID, rng.randint(5, 99))
    return Filter(column, 100 - column.null_percent)


def draw_any(rng: random.Random, seed: int, number: int) -> Workload:
    rows = log_uniform(rng, 2, MAX_ROWS)
    columns, keys = draw_table(rng, rows)
    select = weighted(rng, {Select.STAR: 2, Select.COLUMNS: 1, Select.EXPRESSIONS: 1})
    some = rng.sample(columns, log_uniform(rng, 1, len(columns)))
    halves = (Consumer.SPI, Consumer.SPI_LOOP, Consumer.CURSOR, Consumer.SCROLL_CURSOR)
    consumer = weighted(rng, {each: 1 if each in halves else 2 for each in Consumer})
    # A join has no order, so stock would not say which rows a LIMIT keeps.
    limited = consumer != Consumer.MERGE_JOIN and rng.random() < 0.45
    collations = {Collation.LIBC: 8.0, Collation.ICU: 8, Collation.C: 2}
    return Workload(
        seed=seed,
        number=number,
        rows=rows,
        columns=columns,
        input=weighted(rng, dict.fromkeys(Input, 1.0) | {Input.RANDOM: 8, Input.SORTED: 2}),
        language=rng.choice(list(LANGUAGES)),
        collation=weighted(rng, dict.fromkeys(Collation, 1.0) | collations),
        labels=log_uniform(rng, 2, 500),
        late_label=rng.random() < 0.3,
        keys=keys,
        select=select,
        outputs=columns if select == Select.STAR else some,
        filter=draw_filter(rng, columns),
        limit=log_uniform(rng, 1, 2 * rows) if limited else None,
        offset=log_uniform(rng, 1, rows) - 1 if limited and rng.random() < 0.2 else 0,
        consumer=consumer,
        work_mem=4096 if rng.random() < 0.3 else log_uniform(rng, 64, 2**20),
        prepared=rng.random() < 0.5,
        parallel=rng.random() < 0.5,
    )


def present(columns: list[Column]) -> list[tuple[float, int, float]]:
    """For each column: the share of its values that are not NULL, their width and their cost."""
    return [(1 - c.null_percent / 100, KINDS[c.kind].width, KINDS[c.kind].make) for c in columns]


def estimated_seconds(w: Workload) -> float:
    """A fixed model, and no measurement, so that a seed means the same on every machine."""
    row_bytes = sum(share * width for share, width, _ in present(w.columns))

    def handling(columns: list[Column]) -> float:
        toasting = 4 if row_bytes > TOAST_THRESHOLD else 0
        return sum(
            0.05 + share * (make + toasting * (width > MAX_INLINE_VALUE))
            for share, width, make in present(columns)
        )

    comparison, ties = 0.01, 1.0
    for key in w.keys:
        comparison += ties * KINDS[key.column.kind].compare
        if w.distinct(key.column) > w.rows and not key.column.null_percent:
            ties /= 10
    kept = min(w.rows, w.offset + (w.limit or w.rows))
    carrying = 0.1 + 0.01 * len(w.columns) + 0.001 * min(row_bytes, TOAST_THRESHOLD)
    sorting = w.rows * (carrying + comparison) + kept * math.log2(w.rows) * comparison
    execution = sorting + kept * (0.1 + handling(w.outputs) / 2)
    if w.consumer == Consumer.MERGE_JOIN:
        pairs = w.rows * w.matches
        execution = 2 * execution + pairs * (carrying + comparison)
        execution += 0 if ID in w.columns else pairs * handling(w.outputs)

    loading = w.rows * (0.5 + handling(w.columns))
    if w.input != Input.RANDOM:
        loading += w.rows * (1 + math.log2(w.rows) * comparison)
    return (loading + EXECUTIONS * execution) / 1e6


def draw(seed: int, number: int) -> Workload:
    """Draws until one is small enough, so sizes are log-uniform within the budget."""
    rng = random.Random(f"{seed}/{number}")
    while True:
        workload = draw_any(rng, seed, number)
        inline = sum(min(KINDS[c.kind].width + 4, MAX_INLINE_VALUE) for c in workload.columns)
        if inline <= MAX_INLINE_ROW and estimated_seconds(workload) <= BUDGET:
            return workload
