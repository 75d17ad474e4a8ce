"""The built-in types and citext, and every route by which a value gets into each.

A route returns an SQL expression, or bytes for the type's receive function.
Every version of the server must accept all that it returns.
"""

from collections.abc import Callable
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address
from struct import pack

from draws import Draw

Route = Callable[[Draw], str | bytes]


@dataclass(frozen=True)
class Leaf:
    name: str
    empty: str  # the text of its emptiest value
    routes: tuple[Route, ...]


DAY = 86_400_000_000
DATES = (-2_451_545, 2_145_031_948)
TIMESTAMPS = (-211_813_488_000_000_000, 9_223_371_331_199_999_999)
LONGEST_ZONE = 16 * 3600 - 1
LETTERS = (
    *"aaAbB z1_.\t\x01\x7féÉßя中😀\u00ad",
    *("e\u0301", "ss", "ch", "aaaaaaa", "        "),
)

# Comparing labels that were added between others takes a look at the catalog.
LABELS = "abcdefghijkl"
SCHEMA = "CREATE TYPE label AS ENUM ('c', 'f', 'i');\n" + "".join(
    f"ALTER TYPE label ADD VALUE '{new}' {place};\n"
    for new, place in (
        *((new, "BEFORE 'c'") for new in "ab"),
        *((new, "AFTER 'c'") for new in "ed"),
        *((new, "BEFORE 'i'") for new in "gh"),
        *((new, "") for new in "jkl"),
    )
)


def quote(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def sized(field: bytes | None) -> bytes:
    """Frames a field of a binary row, array or range."""
    return pack(">i", -1) if field is None else pack(">i", len(field)) + field


def integer(name: str, bits: int) -> Leaf:
    return Leaf(
        name,
        "0",
        (
            lambda d: quote(d.signed(bits)),
            lambda d: f"({d.signed(bits - 1)})::{name} - ({d.signed(bits - 1)})::{name}",
            lambda d: f"({d.signed(bits - 1)})::{name} << {d.randrange(bits)}",
            lambda d: f"{d.signed(bits - 2)}.5",
            lambda d: d.octets(bits // 8),
        ),
    )


def floating(name: str, bits: int, fraction_bits: int) -> Leaf:
    def any_bits(d: Draw) -> bytes:
        """Has subnormals, and NaNs of either sign with any payload."""
        exponent = d.unsigned(bits - 1 - fraction_bits)
        number = d.getrandbits(1) << bits - 1 | exponent << fraction_bits
        return (number | d.unsigned(fraction_bits)).to_bytes(bits // 8)

    def special(d: Draw) -> str:
        return quote(d.one("NaN", "-NaN", "Infinity", "-Infinity", "0", "-0", "1", "-1"))

    return Leaf(
        name,
        "0",
        (
            special,
            lambda d: quote(f"{d.signed(24)}e{d.randint(-30, 30)}"),
            lambda d: f"{special(d)}::{name} {d.one(*'*+-')} {special(d)}::{name}",
            lambda d: f"({d.signed(64)})::float4",
            any_bits,
        ),
    )


def decimal(d: Draw) -> str:
    """The exponents straddle those at which the stored header and the key change form."""
    digits = d.word(("9", "0", "1", "0" * 4, "0" * 16, "0" * 16 + "1"))
    exponent = d.usual(0, 0, 0, 1, 2, -3, 59, 62, 64, -60, -64, 255, -257, 9000, -9000)
    return quote(f"{d.one('', '-')}{d.usual(0, 1, 99, 100)}.{digits}e{exponent}") + "::numeric"


def binary_numeric(d: Draw) -> bytes:
    """Has zeros at both ends, digits beyond the scale, -0, and NaNs with digits."""
    digits = d.choices((0, 0, 1, 99, 100, 9999), k=d.choice((0, 1, 2, 4, 5, 9, 20)))
    weight = d.choice((0, 0, 1, -1, 15, 16, -15, -16, 63, 64, -64, -65, d.signed(16)))
    sign = d.choice((0, 0x4000) * 5 + (0xC000, 0xD000, 0xF000))
    scale = d.choice((0, 2, 63, 64, 400, 0x3FFF))
    return pack(f">HhHH{len(digits)}H", len(digits), weight, sign, scale, *digits)


def clock(d: Draw) -> str:
    return d.one("00:00", "24:00", "23:59:59.999999", f"{d.randrange(24)}:{d.one('00', 30)}")


def moment(name: str, other: str) -> Leaf:
    def near_2000(d: Draw) -> str:
        return f"({name} '2000-01-01' + interval '{d.signed(56)} us')"

    return Leaf(
        name,
        "-infinity",
        (
            lambda d: quote(d.one("infinity", "epoch", "4713-01-01 BC", "294276-12-30")),
            lambda d: quote(f"1999-12-31 {clock(d)}{d.randint(-15, 15):+}"),
            near_2000,
            lambda d: f"{near_2000(d)}::{other}",
            lambda d: f"{near_2000(d)}::{name}({d.randrange(6)})",
            lambda d: pack(">q", d.between(*TIMESTAMPS)),
        ),
    )


def span(d: Draw) -> str:
    return f"interval '{d.signed(20)} mons {d.signed(28)} days {d.signed(50)} us'"


def respelt_span(d: Draw) -> bytes:
    """Spreads one of a few spans over the three fields in any way."""
    days = d.choice((0, 1, -1)) * d.choice((1, 360, 1 << 26, (1 << 26) - 1, 1 << 30))
    months, in_time = d.signed(20), d.signed(20)
    return pack(">qii", in_time * DAY + d.randint(-1, 1), days - 30 * months - in_time, months)


def address(d: Draw) -> tuple[IPv4Address | IPv6Address, int]:
    host = d.choice((IPv4Address(d.unsigned(32)), IPv6Address(d.unsigned(128))))
    return host, d.between(0, host.max_prefixlen)


def inet(d: Draw) -> str:
    return "inet '{}/{}'".format(*address(d))


def binary_inet(d: Draw) -> bytes:
    """The flag for cidr may say anything."""
    host, bits = address(d)
    family = 2 if host.version == 4 else 3
    return bytes((family, bits, d.unsigned(8), len(host.packed))) + host.packed


def blob(d: Draw) -> str:
    return d.word(("00", "00", "01", "ff", "000000", "00000000000000"))


def bits(d: Draw) -> str:
    return "B" + quote(d.word(("00000000", "0", "0", "1", "0000000", "0" * 55)))


def binary_bits(d: Draw) -> bytes:
    """The last byte's spare bits may be set."""
    data = bytes.fromhex(blob(d))
    return pack(">i", max(8 * len(data) - d.randrange(8), 0)) + data


BIT_ROUTES: tuple[Route, ...] = (
    bits,
    lambda d: f"{bits(d)} || {d.one('~', '')} B'{d.pieces('01', d.randrange(9))}'",
    lambda d: f"{bits(d)} {d.one('<<', '>>')} {d.randrange(9)}",
    lambda d: f"{bits(d)}::{d.one('bit', 'varbit')}({d.between(1, 130)})",
    lambda d: f"({d.signed(64)})::int8::bit({d.between(1, 70)})",
    binary_bits,
)


def string(d: Draw) -> str:
    return quote(d.word(LETTERS))


def lone_byte(d: Draw) -> str:
    """A cast from "char" checks no encoding, so it puts any byte into a string."""
    byte = d.unsigned(8)
    char = quote(f"\\{byte:03o}") + '::"char"'

    # A typmod and the cast to text both refuse a character that is cut short.
    return f"{char}::char(1)" if byte < 0xC0 else f"concat({char}::bpchar)"


def with_lone_bytes(d: Draw) -> str:
    middle = (lone_byte(d) for _ in range(d.choice((1, 1, 2, 3))))
    return " || ".join((string(d), *middle, quote(d.pieces(LETTERS, d.randrange(2)))))


STRING_ROUTES: tuple[Route, ...] = (
    string,
    with_lone_bytes,
    lambda d: f"{string(d)}::{d.one('char', 'varchar')}({d.between(1, 70)})",
    lambda d: f"{string(d)}::name",
    lambda d: f"{string(d)} || chr({d.between(1, 0xD7FF)}) || {d.signed(8)}",
)


def spellings(d: Draw) -> str:
    """Has several spellings of each word, and nothing else that a collation may trip on."""
    return d.word(("a", "a", "b", "B", "e", "é", "É", "z"))


def json(d: Draw, depth: int = 2) -> str:
    """The keys' stored order is not the collation's, and one is too long to be expected."""
    if depth == 0 or d.random() < 0.4:
        number = d.one("1", "1.0", d.signed(8), f"{d.signed(70)}e{d.signed(6)}")
        return d.one("null", "true", "false", number, number, f'"{d.word("abz")}"')
    items = [json(d, depth - 1) for _ in range(d.randrange(3))]
    members = [f'"{d.usual("a", "z", "ab", "", "b" * 31)}": {item}' for item in items]
    return d.one(f"[{', '.join(items)}]", f"{{{', '.join(members)}}}")


def large_json(d: Draw) -> str:
    """Straddles the stride of the stored offsets, or the depth at which a key ends."""
    size = int(d.usual(30, 31, 32, 33))
    members = "".join(f'"k{n}": {n % 3}, ' for n in range(size))
    return d.usual(
        f'{{{members}"last": {json(d)}}}',
        f"[{'true, ' * size}{json(d)}]",
        "[" * size + json(d) + "]" * size,
    )


def lexeme(d: Draw) -> str:
    return d.word("abé")[:500] + "a"


def lexemes(d: Draw) -> str:
    words = (lexeme(d) + d.one("", ":1", ":1A,2") for _ in range(d.randrange(3)))
    return quote(" ".join(words)) + "::tsvector"


def binary_lexemes(d: Draw) -> bytes:
    """The lexemes come in any order."""
    words = dict.fromkeys(lexeme(d) for _ in range(d.randrange(4)))
    return pack(">i", len(words)) + b"".join(word.encode() + b"\0\0\0" for word in words)


def search(d: Draw) -> str:
    return quote(d.one("", "!") + lexeme(d) + d.one("", ":*", ":A", " & b", " | b")) + "::tsquery"


def binary_array(d: Draw) -> bytes:
    """Has empty dimensions, any lower bounds, and a flag for NULLs that may lie."""
    rows, columns = d.randrange(3), d.randrange(4)
    lengths = d.choice(((rows, columns), (rows * columns,)))
    items = (d.choice((None, d.octets(4), d.octets(4))) for _ in range(rows * columns))
    header = pack(">iiI", len(lengths), d.getrandbits(1), 23)
    dimensions = (pack(">ii", length, d.signed(30)) for length in lengths)
    return header + b"".join((*dimensions, *map(sized, items)))


def int_range(d: Draw) -> str:
    return "{}{},{}{}".format(d.one(*"[("), *sorted((d.signed(31), d.signed(31))), d.one(*"])"))


def binary_range(d: Draw) -> bytes:
    """Has flags that contradict each other, or that only an index uses."""
    empty, no_lower, no_upper = 0x01, 0x08, 0x10
    flags = d.getrandbits(8) & d.choice((0xFF, 0xFE, 0xE6))
    bounds = zip(sorted((d.signed(31), d.signed(31))), (no_lower, no_upper), strict=True)
    present = (bound for bound, absent in bounds if not flags & (empty | absent))
    return bytes((flags,)) + b"".join(sized(pack(">i", bound)) for bound in present)


def binary_multirange(d: Draw) -> bytes:
    """The ranges overlap, and come in any order."""
    count = d.randrange(4)
    return pack(">i", count) + b"".join(sized(binary_range(d)) for _ in range(count))


LEAVES = (
    Leaf(
        "bool",
        "f",
        (
            lambda d: quote(d.one("t", "f", "yes", "0")),
            lambda d: f"({d.signed(32)})::int4",
            lambda d: d.octets(1),
        ),
    ),
    Leaf(
        '"char"',
        "",
        (
            lambda d: f"'\\{d.unsigned(8):03o}'",
            lambda d: str(d.signed(8)),
            lambda d: f"{string(d)}::text",
            lambda d: d.octets(1),
        ),
    ),
    integer("int2", 16),
    integer("int4", 32),
    integer("int8", 64),
    floating("float4", 32, 23),
    floating("float8", 64, 52),
    Leaf(
        "numeric",
        "0",
        (
            *[decimal] * 4,
            lambda d: quote(d.one("NaN", "Infinity", "-Infinity", "-0.00", "1e131071", "1e-16383")),
            lambda d: f"{decimal(d)} {d.one('*', '/')} {d.one(1, -1, 3, '1.00', 10000)}",
            lambda d: f"round({decimal(d)}, {d.randint(-5, 70)})",
            lambda d: f"({d.signed(64)} / 1000.0)::numeric(40, {d.randint(-3, 20)})",
            lambda d: f"'{d.signed(53)}e{d.randint(-300, 280)}'::float8",
            binary_numeric,
        ),
    ),
    Leaf(
        "money",
        "0",
        (
            lambda d: quote(d.signed(50)),
            lambda d: f"({d.signed(40)})::money / 7",
            lambda d: d.octets(8),
        ),
    ),
    Leaf(
        "oid",
        "0",
        (
            lambda d: quote(d.one(d.unsigned(32), d.signed(32))),
            lambda d: f"({d.signed(32)})::int4",
            lambda d: d.octets(4),
        ),
    ),
    Leaf("xid8", "0", (lambda d: quote(d.unsigned(64)), lambda d: d.octets(8))),
    Leaf(
        "pg_lsn",
        "0/0",
        (
            lambda d: quote(f"{d.unsigned(32):X}/{d.unsigned(32):X}"),
            lambda d: f"pg_lsn '0/0' + {d.unsigned(64)}",
            lambda d: d.octets(8),
        ),
    ),
    Leaf(
        "tid", "(0,0)", (lambda d: quote((d.unsigned(32), d.unsigned(16))), lambda d: d.octets(6))
    ),
    Leaf(
        "date",
        "-infinity",
        (
            lambda d: quote(d.one("infinity", "epoch", "4713-01-01 BC", "5874897-12-31")),
            lambda d: f"date '2000-01-01' + {d.between(*DATES)}",
            lambda d: f"to_timestamp({d.signed(36)})",
            lambda d: pack(">i", d.between(*DATES)),
        ),
    ),
    Leaf(
        "time",
        "00:00",
        (
            lambda d: quote(clock(d)),
            lambda d: f"time '{clock(d)}' - {span(d)}",
            lambda d: f"{span(d)}::time({d.randrange(6)})",
            lambda d: pack(">q", d.between(0, DAY)),
        ),
    ),
    Leaf(
        "timetz",
        "00:00+00",
        (
            lambda d: quote(f"{clock(d)}{d.randint(-15, 15):+}"),
            lambda d: f"timetz '{clock(d)}+00' AT TIME ZONE interval '{d.signed(31)} s'",
            lambda d: f"(timetz '{clock(d)}-03' + {span(d)})::timetz({d.randrange(6)})",
            lambda d: pack(">qi", d.between(0, DAY), d.between(-LONGEST_ZONE, LONGEST_ZONE)),
        ),
    ),
    moment("timestamp", "timestamptz"),
    moment("timestamptz", "date"),
    Leaf(
        "interval",
        "0",
        (
            span,
            lambda d: f"{span(d)} * {d.one(-1, 0.5, 0, 3)}",
            lambda d: f"justify_interval({span(d)})",
            lambda d: f"{span(d)}::interval {d.one('year', 'day', 'minute', 'second(2)')}",
            lambda d: pack(">qii", d.signed(64), d.signed(32), d.signed(32)),
            lambda d: d.choice((pack(">qii", ~(-1 << 63), *[~(-1 << 31)] * 2), respelt_span(d))),
            respelt_span,
        ),
    ),
    Leaf("uuid", "0" * 32, (lambda d: quote(d.octets(16).hex()), lambda d: d.octets(16))),
    Leaf(
        "macaddr",
        "0" * 12,
        (
            lambda d: quote(d.octets(6).hex()),
            lambda d: f"trunc(~ macaddr '{d.octets(6).hex()}')",
            lambda d: d.octets(6),
        ),
    ),
    Leaf(
        "macaddr8",
        "0" * 16,
        (
            lambda d: quote(d.octets(8).hex()),
            lambda d: f"macaddr '{d.octets(6).hex()}'",
            lambda d: d.octets(d.choice((6, 8))),
        ),
    ),
    Leaf(
        "inet",
        "0.0.0.0/0",
        (
            inet,
            lambda d: f"{inet(d)}::cidr",
            lambda d: f"{d.one('~', 'broadcast', 'netmask', 'hostmask')}({inet(d)})",
            lambda d: f"set_masklen({inet(d)}, {d.between(-1, 32)})",
            binary_inet,
        ),
    ),
    Leaf("label", "a", (lambda d: quote(d.choice(LABELS)), lambda d: d.choice(LABELS).encode())),
    Leaf(
        "bytea",
        "",
        (
            lambda d: f"'\\x{blob(d)}'",
            lambda d: f"'\\x{blob(d)}' || int2send('{d.signed(16)}')",
            lambda d: bytes.fromhex(blob(d)),
        ),
    ),
    Leaf('"bit"', "", BIT_ROUTES),
    Leaf("varbit", "", BIT_ROUTES),
    Leaf("text", "", (*STRING_ROUTES, lambda d: d.word(LETTERS).encode())),
    Leaf("bpchar", "", (*STRING_ROUTES, lambda d: d.word(LETTERS).encode())),
    Leaf("name", "", (*STRING_ROUTES, lambda d: d.word(LETTERS)[-15:].encode())),
    Leaf(
        "jsonb",
        "null",
        (
            lambda d: quote(json(d)),
            lambda d: f"jsonb '{json(d)}' || jsonb '{json(d)}'",
            lambda d: b"\1" + json(d).encode(),
            lambda d: quote(large_json(d)),
            lambda d: f"jsonb_build_array({json(d)!r}::jsonb) -> 0",
            lambda d: f"to_jsonb(ROW({d.signed(8)}, ARRAY[{d.signed(8)}.50]))",
        ),
    ),
    Leaf(
        "citext",
        "",
        (
            string,
            lambda d: f"upper({string(d)})",
            lambda d: quote(d.word(("I", "i", "İ", "\u0131", "Σ", "ς", "Ⱥ", "@", "[", "Z"))),
            lambda d: f"""{string(d)} || ''::"char"::char(1) || {string(d)}""",
            lambda d: d.word(LETTERS).encode(),
        ),
    ),
    Leaf("tsvector", "", (lexemes, lambda d: f"{lexemes(d)} || {lexemes(d)}", binary_lexemes)),
    Leaf("tsquery", "a", (search, lambda d: f"{search(d)} <-> {search(d)}")),
    Leaf("oidvector", "", (lambda d: quote(d.word(("1 ", "0 ", "4294967295 "))[-600:]),)),
    Leaf("int2vector", "", (lambda d: quote(d.word(("1 ", "0 ", "9 "))[-600:]),)),
    Leaf("int4[]", "{}", (lambda d: f"'{{{d.word(('0,', '1,', 'NULL,'))}0}}'", binary_array)),
    Leaf(
        "int4range",
        "empty",
        (
            lambda d: quote(int_range(d)),
            lambda d: f"int4range '{int_range(d)}' * int4range '{int_range(d)}'",
            binary_range,
        ),
    ),
    Leaf(
        "int4multirange",
        "{}",
        (lambda d: quote(f"{{{int_range(d)},{int_range(d)}}}"), binary_multirange),
    ),
)

# Strings whose guessed keys have to be good under any collation.
PLAIN_STRINGS = tuple(
    Leaf(name, "", (lambda d: quote(spellings(d)),)) for name in ("text", "citext")
)
