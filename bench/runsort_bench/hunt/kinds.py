"""The kinds of column: how to make their values, and roughly what those cost stock."""

from dataclasses import dataclass

from .languages import VOCABULARY_SIZE


@dataclass(frozen=True)
class Kind:
    """The costs only bound a workload's size.  They are in microseconds for one value."""

    value: str  # SQL that depends only on the integer {n}; {space} separates words
    expression: str  # something that a select list might compute from the column {c}
    width: int  # in bytes
    make: float
    compare: float
    as_key: float = 1  # how often it is drawn
    as_payload: float = 1
    distinct: int = 2**31


def dice(salt: int, sides: int) -> str:
    return f"dice({{n}}, {salt}, {sides})"


def word(salt: int, words: str = "vocabulary") -> str:
    return f"({words}() ->> {dice(salt, VOCABULARY_SIZE)}::int4)"


def several(aggregate: str, least: int, most: int) -> str:
    """Aggregates over "i", which counts the parts of one value."""
    count = f"{least} + {dice(9, most - least + 1)}"
    return f"(SELECT {aggregate} FROM generate_series(1, {count}) AS i)"


def text(value: str) -> str:
    return f"({value}) COLLATE language"


NTH_WORD = f"vocabulary() ->> dice({{n}}, i, {VOCABULARY_SIZE})::int4"
PROSE = f"string_agg({NTH_WORD}, '{{space}}')"
COMPOUND = f"{word(1)} || {word(2)}"
NAME = f"{word(1, 'names')} || '{{space}}' || {word(2, 'names')}"
PREFIX = " || '/' || ".join(f"(vocabulary() ->> {n})" for n in range(5))
MOMENT = f"'2015-01-01' + {dice(1, 3 * 10**11)} * interval '1 ms'"

# fmt: off
KINDS = {
    "bool": Kind(f"{dice(1, 2)} = 0", "NOT {c}", 1, 0.06, 0.02, 1, 5, distinct=2),
    "int2": Kind(f"{dice(1, 2**15)}::int2", "{c} / 2", 2, 0.06, 0.015, 1, 2, distinct=2**15),
    "int4": Kind(f"({dice(1, 2**32)} - {2**31})::int4", "{c} / 2", 4, 0.06, 0.01, 8, 10),
    "int8": Kind(dice(1, 2**62), "{c} + 1", 8, 0.08, 0.01, 4, 5),
    "float8": Kind(f"{dice(1, 2**40)} / 1e6::float8 - 5e5", "{c} * 2", 8, 0.15, 0.02, 2, 3),
    "numeric": Kind(f"{dice(1, 10**8)} * 0.01", "round({c})", 9, 0.25, 0.03, 4, 4),
    "date": Kind(f"date '2000-01-01' + {dice(1, 10**4)}::int4", "{c} + 1", 4, 0.12, 0.01, 2, 3,
        distinct=10**4),
    "timestamptz": Kind(f"timestamptz {MOMENT}", "date_trunc('day', {c})", 8, 0.3, 0.01, 4, 5),
    "interval": Kind(f"{dice(1, 10**7)} * interval '1 s'", "-{c}", 16, 0.3, 0.03, 0.5, 0.5),
    "uuid": Kind(f"encode(int8send({dice(1, 2**62)}) || int8send({dice(2, 2**62)}), 'hex')::uuid",
        "{c}::text", 16, 0.4, 0.015, 2, 2),
    "inet": Kind(f"inet '0.0.0.0' + {dice(1, 2**32)}", "host({c})", 7, 0.3, 0.02, 0.5, 0.5),
    "bytea": Kind("sha256(int8send({n}))", "length({c})", 33, 0.6, 0.02, 0.5, 0.5),
    "enum": Kind("(labels())[1 + dice({n}, 1, {labels})]", "{c}::text", 4, 0.2,
        0.04, 3, 2),
    "word": Kind(text(COMPOUND), "upper({c})", 16, 0.3, 0.2, 10, 8),
    "name": Kind(text(f"({NAME})::varchar(80)"), "lower({c})", 18, 0.4, 0.2, 7, 3),
    "char": Kind(text(f"({COMPOUND})::char(16)"), "length({c})", 22, 0.4, 0.25, 1, 1),
    "numbered": Kind(text(f"(vocabulary() ->> {dice(1, 8)}::int4) || '-' || {dice(2, 10**6)}"),
        "{c} || '.'", 16, 0.3, 0.3, 3, 1),
    "prefixed": Kind(text(f"{PREFIX} || '/' || {COMPOUND}"), "right({c}, 8)", 60, 0.4, 0.5, 3, 1),
    "sentence": Kind(text(several(PROSE, 2, 16)), "left({c}, 10)", 80, 3, 0.25, 4, 2),
    "long text": Kind(text(several(PROSE, 40, 120)), "length({c})", 700, 16, 0.4, 1.5, 0.2),
    "toasted text": Kind(text(several(PROSE, 500, 1500)), "left({c}, 10)", 9000, 400, 20, 1.5, 0.1),
    "citext": Kind(text(f"({NAME})::citext"), "{c}::text", 18, 0.5, 0.7, 3, 0.5),
    "int4[]": Kind(several("array_agg(dice({n}, i, i * i * 8)::int4)", 2, 8), "{c}[1]", 44, 2,
        0.12, 2, 1),
    "text[]": Kind(text(several(f"array_agg({NTH_WORD})", 2, 4)), "cardinality({c})", 60, 2.5,
        0.3, 1.5, 0.5),
    "record": Kind(f"ROW({dice(3, 100)}, {COMPOUND}, {dice(4, 10**4)} * 0.1)::triple",
        "({c}).word", 52, 1, 0.3, 3, 0.3),
    "jsonb": Kind(f"jsonb_build_object('kind', {dice(3, 20)}, 'title', {COMPOUND}, "
        f"'sizes', jsonb_build_array({dice(4, 10)}, {dice(5, 1000)}))", "{c} -> 'title'", 100, 3,
        0.6, 3, 1),
}
# fmt: on
