"""Random columns, each an SQL expression of the row number g.

A distribution turns g into an int8, n, and a type turns n into a value.  No
data passes through Python, so a script that reproduces a failure is short.
"""

from dataclasses import dataclass
from random import Random


@dataclass(frozen=True)
class Type:
    name: str
    value: str  # of {n}; one that uses g spells equal values in several ways
    edges: tuple[str, ...] = ()
    collatable: bool = False


@dataclass(frozen=True)
class Column:
    name: str
    expression: str
    type: Type
    width: int  # a rough upper bound, in bytes


FLOAT_EDGES = ("NaN", "-NaN", "0", "-0", "Infinity", "-Infinity", "1e-45", "-1e-45")
ENDLESS = ("infinity", "-infinity")
TEXT_EDGES = ("", " ", "a", "a ", "A", "a\t", "é", "e\u0301", "ß", "ss", "_1_b", "_.1b", "😀")
MICROSECONDS = "({n} % 10000000000000000) * interval '1 microsecond'"
WORD = "{prefix} || translate({n}::text, '-0123456789', '-aAbB é_1.z')"
HEX = "{prefix} || left(md5({n}::text), 1 + abs({n} % 32)::int)"

# The types with a binary key come up more often than the others.
COMMON_TYPES = (
    Type("int2", "{n} % 32768", ("-32768", "32767", "0")),
    Type("int4", "{n} % 2147483648", ("-2147483648", "2147483647", "0", "-1")),
    Type("int8", "{n}", ("-9223372036854775808", "9223372036854775807", "0", "-1")),
    Type("float4", "{n} / 7.0", FLOAT_EDGES),
    Type("float8", "{n} / 7.0", (*FLOAT_EDGES, "5e-324", "1.7976931348623157e308")),
    Type("numeric", "round({n} / 100.0, 2 + g % 3)", ("NaN", "0", "0.000", *ENDLESS)),
    Type("numeric", "{n} || 'e' || {n} % 70", ("1e300", "-1e300", "1e-300", "9999", "10000")),
    Type("date", "date '2000-01-01' + ({n} % 700000)::int", ENDLESS),
    Type("timestamp", f"timestamp '2000-01-01' + {MICROSECONDS}", ENDLESS),
    Type("timestamptz", f"timestamptz '2024-01-01 UTC' + {MICROSECONDS}", ENDLESS),
    Type("uuid", "md5({n}::text)", ("0" * 32, "f" * 32)),
    Type("uuid", "lpad(to_hex({n}), 32, '7')"),
    Type("bool", "{n} % 2 = 0"),
    Type(
        "bytea",
        "{prefix}::bytea || substr(int8send({n}), 1 + abs({n} % 8)::int)",
        ("", r"\x00", r"\x0000", r"\x0001", r"\x01", r"\xff", r"\xff00"),
    ),
    Type("text", WORD, TEXT_EDGES, collatable=True),
    Type("text", HEX, TEXT_EDGES, collatable=True),
    Type("varchar", WORD, TEXT_EDGES, collatable=True),
)
OTHER_TYPES = (
    Type("bpchar", WORD + " || repeat(' ', g % 3)", TEXT_EDGES, collatable=True),
    Type("name", WORD, TEXT_EDGES, collatable=True),
    Type('"char"', "({n} % 128)::int"),
    Type("oid", "{n} & 4294967295"),
    Type("money", "{n} / 1000"),
    Type("pg_lsn", "pg_lsn '0/0' + abs({n}::numeric)", ("FFFFFFFF/FFFFFFFF",)),
    Type("time", f"time '00:00' + {MICROSECONDS}", ("24:00",)),
    Type("timetz", "time '00:00' + {n} % 24 * interval '1 hour' || '+' || g % 3"),
    Type(
        "interval",
        "make_interval(days => ({n} % 1000)::int - g % 2, hours => 24 * (g % 2))",
        ("1 mon", "30 days", "178000000 years", "-178000000 years"),
    ),
    Type("inet", "inet '0.0.0.0' + ({n} & 4294967295)", ("::/0", "192.0.2.9/24", "192.0.2.0/25")),
    Type("macaddr", "left(md5({n}::text), 12)"),
    Type("varbit", "{n}::bit(40)", ("", "0", "1")),
    Type("int8[]", "ARRAY[{n} % 3, {n}]", ("{}", "{NULL}", "{0,NULL}")),
    Type("jsonb", "jsonb_build_object('k', {n})", ("null", "[]", "1.0", "1")),
    Type("numrange", "numrange({n}, {n}::numeric + 5)", ("empty", "(,)")),
    Type("size", "(enum_range(NULL::size))[1 + abs({n} % 4)]"),
    Type("pair", "ROW({n} % 5, {n}::text)"),
    Type("amount", "{n}"),
)

# What the types above need in the database.
SCHEMA = """\
CREATE TYPE size AS ENUM ('m', 'xl');
ALTER TYPE size ADD VALUE 's' BEFORE 'm';
ALTER TYPE size ADD VALUE 'l' BEFORE 'xl';
CREATE TYPE pair AS (a int8, b text);
CREATE DOMAIN amount AS int8;
"""
ICU_SCHEMA = """\
CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
"""
COLLATIONS = ('"C"', '"C"', '"POSIX"', '"default"', '"en_US"', '"C.utf8"')
ICU_COLLATIONS = ('"en-x-icu"', '"sv-x-icu"', "caseless")


def noise(rng: Random) -> str:
    """Returns an expression for 64 random bits that depend only on g."""
    return f"hashint8extended(g, {rng.randrange(10**6)})"


def one_in(rng: Random, count: int) -> str:
    return f"{noise(rng)} % {count} = 0"


def distribution(rng: Random, rows: int) -> str:
    bits = noise(rng)
    return rng.choice(
        (
            bits,
            f"{bits} >> {rng.randrange(64)}",
            f"{bits} >> (g % 64)",
            f"{bits} % {rng.choice((1, 2, 5, 100))}",
            f"{bits} % {rows + 1}",
            f"{rng.randrange(2**62)} + {bits} % 1000",
            f"g::int8 / {rng.choice((1, 3, 1000))}",
            f"CASE WHEN {one_in(rng, 500)} THEN {bits} ELSE {bits} % 50 END",
            f"CASE WHEN g > {rows - 3} THEN {bits} ELSE {bits} % 1000 END",
        )
    )


def random_column(rng: Random, name: str, rows: int, collations: tuple[str, ...]) -> Column:
    type_ = rng.choice(COMMON_TYPES * 3 + OTHER_TYPES)

    # The longest prefix is stored compressed.
    prefix = rng.choice((0, 0, 0, 3, 7, 8, 15, 16, 40, 300, 3000 if rows < 2000 else 64))
    value = type_.value.format(n=f"({distribution(rng, rows)})", prefix=f"repeat('p', {prefix})")
    value = f"({value})::{type_.name}"

    exceptions = ""
    if share := rng.choice((0, 0, 0, 0, 1000, 10, 10, 2, 1)):
        exceptions += f"WHEN {one_in(rng, share)} THEN NULL "
    if type_.edges and (share := rng.choice((0, 0, 1000, 3))):
        edges = ", ".join(f"'{edge}'" for edge in type_.edges)
        pick = f"1 + abs({noise(rng)} % {len(type_.edges)})"
        exceptions += f"WHEN {one_in(rng, share)} THEN (ARRAY[{edges}])[{pick}]::{type_.name} "
    if exceptions:
        value = f"CASE {exceptions}ELSE {value} END"
    if type_.collatable:
        value += f" COLLATE {rng.choice(collations)}"
    return Column(name, value, type_, 40 + (prefix if "{prefix}" in type_.value else 0))
