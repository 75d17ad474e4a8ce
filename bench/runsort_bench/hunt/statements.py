"""Writes a drawn workload's SQL: its set-up, what is timed, and what checks the result."""

import json

from psycopg import sql

from ..cases import SERIAL
from .kinds import KINDS
from .languages import LANGUAGES, vocabulary
from .workload import ID, Collation, Column, Consumer, Input, Select, Workload

PAGE = 100  # the rows of one FETCH

# What to load the rows by, given each one's "place" in the sorted order.
ARRANGEMENTS = {
    Input.SORTED: "place",
    Input.REVERSED: "-place",
    Input.NEARLY_SORTED: "CASE dice(n, 0, 50) WHEN 0 THEN dice(n, 1, {rows}) ELSE place END",
    Input.RANDOM_TAIL: "CASE dice(n, 0, 10) WHEN 0 THEN {rows} + n ELSE place END",
    Input.SAWTOOTH: "place % 8",
    Input.ORGAN_PIPE: "CASE place % 2 WHEN 0 THEN place ELSE 2 * {rows} - place END",
}

DICE = """CREATE FUNCTION dice(n int8, salt int8, sides int8) RETURNS int8 IMMUTABLE
RETURN (hashint8extended(n, salt) & 9223372036854775807) % sides"""

SPI_DIGEST = """CREATE FUNCTION pg_temp.digest(query text, OUT count int8, OUT sum numeric)
LANGUAGE plpgsql AS $$
DECLARE
    r record;
BEGIN
    count := 0;
    sum := 0;
    FOR r IN EXECUTE query LOOP
        count := count + 1;
        sum := sum + hashtextextended(r::text, count);
    END LOOP;
END $$"""


def schema(w: Workload) -> str:
    return f"hunt_{w.seed}_{w.number}"


def settings(w: Workload) -> dict[str, str]:
    found = {
        "search_path": f"{schema(w)}, public",
        "work_mem": f"{w.work_mem}kB",
        "jit": "off",
        "synchronize_seqscans": "off",
    }
    if w.consumer == Consumer.MERGE_JOIN:
        found |= {"enable_hashjoin": "off", "enable_nestloop": "off"}
    return found if w.parallel else found | SERIAL


def set_commands(values: dict[str, str]) -> list[str]:
    return [
        f"SET {name} = {value if name == 'search_path' else sql.quote(value)}"
        for name, value in values.items()
    ]


def collation(w: Workload) -> str:
    locale = LANGUAGES[w.language].locale
    icu = f"provider = icu, locale = '{locale.replace('_', '-')}"
    return {
        Collation.LIBC: f"(provider = libc, locale = '{locale}.UTF-8')",
        Collation.ICU: f"({icu}')",
        Collation.ICU_NUMERIC: f"({icu}-u-kn-true')",
        Collation.ICU_CASELESS: f"({icu}-u-ks-level2', deterministic = false)",
        Collation.C: 'FROM "C"',
    }[w.collation]


def constant(name: str, type_name: str, value: str) -> str:
    """The planner calls such a function once, so a long constant is written only once."""
    return (
        f"CREATE FUNCTION {name}() RETURNS {type_name} IMMUTABLE LANGUAGE plpgsql\n"
        f"AS $$BEGIN RETURN {value}; END$$"
    )


def word_list(name: str, words: list[str]) -> str:
    """A jsonb array, unlike a text array, is indexed in constant time."""
    return constant(name, "jsonb", f"{sql.quote(json.dumps(words, ensure_ascii=False))}::jsonb")


def types(w: Workload) -> list[str]:
    kinds = {column.kind for column in w.columns}
    found = []
    if "citext" in kinds:
        found.append("CREATE EXTENSION IF NOT EXISTS citext SCHEMA public")
    if "record" in kinds:
        found.append("CREATE TYPE triple AS (number int4, word text COLLATE language, sum numeric)")
    if "enum" in kinds:
        first, *rest = (f"'label {n}'" for n in range(w.labels))
        labels = rest if w.late_label else [first, *rest]
        found.append(f"CREATE TYPE label AS ENUM ({', '.join(labels)})")
        if w.late_label:
            found.append(f"ALTER TYPE label ADD VALUE {first} BEFORE {rest[0]}")
        found.append(constant("labels", "label[]", "enum_range(NULL::label)"))
    return found


def value(w: Workload, place: int, column: Column) -> str:
    if column == ID:
        return "n"
    salt = (w.seed * 1_000_003 + w.number) % 2**20 * 2**10 + 2 * place
    source = f"dice(n, {salt}, {column.distinct})" if column.distinct else "n"
    made = KINDS[column.kind].value.format(
        n=f"({source} + {salt << 24})", space=LANGUAGES[w.language].space, labels=w.labels
    )
    if column.null_percent:
        return f"CASE WHEN dice(n, {salt + 1}, 100) >= {column.null_percent} THEN {made} END"
    return made


def order(w: Workload) -> str:
    return ", ".join(
        key.column.name
        + " DESC" * key.descending
        + (" NULLS FIRST" if key.nulls_first else " NULLS LAST")
        * (key.nulls_first != key.descending)
        for key in w.keys
    )


def create_table(w: Workload) -> str:
    values = ",\n".join(f"    {value(w, *each)} AS {each[1].name}" for each in enumerate(w.columns))
    series = f"FROM (SELECT generate_series(1, {w.rows}) AS n) AS series"
    if w.input == Input.RANDOM:
        return f"CREATE UNLOGGED TABLE t AS SELECT\n{values}\n{series}"
    return (
        f"CREATE UNLOGGED TABLE t AS SELECT {', '.join(column.name for column in w.columns)}\n"
        f"FROM (SELECT *, row_number() OVER (ORDER BY {order(w)}, n) AS place FROM (SELECT n,\n"
        f"{values}\n{series} OFFSET 0) AS made) AS placed\n"
        f"ORDER BY {ARRANGEMENTS[w.input].format(rows=w.rows)}, place"
    )


def spi_function(w: Workload) -> str:
    """PL/pgSQL keeps the plan of a static query, and plans that of EXECUTE each time."""
    source = query(w) if w.prepared else f"EXECUTE {sql.quote(query(w))}"
    if w.consumer == Consumer.SPI_LOOP:
        body = f"DECLARE r record; BEGIN FOR r IN {source} LOOP END LOOP; END"
    else:
        body = f"BEGIN {source.replace('SELECT', 'PERFORM', 1) if w.prepared else source}; END"
    return f"CREATE FUNCTION consume() RETURNS void LANGUAGE plpgsql AS $${body}$$"


def set_up(w: Workload) -> list[str]:
    """Stock loads the rows, to be neutral."""
    loading = {"work_mem": "256MB", "timezone": "UTC", "pg_runsort.enabled": "off"}
    # ANALYZE sorts a sample of every column, which by default takes longer than all the rest.
    loading["default_statistics_target"] = "5"
    words = vocabulary(w.language)
    return [
        f"CREATE SCHEMA {schema(w)}",
        *set_commands(settings(w) | SERIAL | loading),
        f"CREATE COLLATION language {collation(w)}",
        DICE,
        word_list("vocabulary", words),
        word_list("names", [word.capitalize() for word in words]),
        *types(w),
        create_table(w),
        "VACUUM (FREEZE, ANALYZE) t",
        *([spi_function(w)] if w.consumer in (Consumer.SPI, Consumer.SPI_LOOP) else []),
        "RESET ALL",
    ]


def select_list(w: Workload, table: str) -> str:
    if w.select == Select.STAR:
        return f"{table}.*"
    names = [f"{table}.{column.name}" for column in w.outputs]
    if w.select == Select.EXPRESSIONS:
        names = [
            f"{KINDS[column.kind].expression.format(c=name)} AS of_{column.name}"
            for column, name in zip(w.outputs, names, strict=True)
        ]
    return ", ".join(names)


def where(w: Workload) -> str:
    if not w.filter:
        return ""
    if w.filter.column == ID:
        return f" WHERE t.id * 37 % 100 < {w.filter.percent}"
    return f" WHERE t.{w.filter.column.name} IS NOT NULL"


def query(w: Workload, break_ties: bool = False) -> str:
    if w.consumer == Consumer.MERGE_JOIN:
        conditions = [f"t.{key.column.name} = u.{key.column.name}" for key in w.keys]
        if ID in w.columns:
            # Equal keys still make the join go back, but the result stays the size of the table.
            conditions.append(f"(t.id - u.id) % {round(w.matches)} = 0")
        outputs = f"{select_list(w, 't')}, {select_list(w, 'u')}"
        return f"SELECT {outputs} FROM t JOIN t AS u ON {' AND '.join(conditions)}{where(w)}"
    text = f"SELECT {select_list(w, 't')} FROM t{where(w)} ORDER BY {order(w)}"
    text += ", ctid" * break_ties
    return text + f" LIMIT {w.limit}" * bool(w.limit) + f" OFFSET {w.offset}" * bool(w.offset)


def timed(w: Workload, break_ties: bool = False) -> list[str]:
    text = query(w, break_ties)
    match w.consumer:
        case Consumer.CLIENT | Consumer.MERGE_JOIN:
            return [text]
        case Consumer.COPY:
            return [f"COPY ({text}) TO '/dev/null'"]
        case Consumer.SPI | Consumer.SPI_LOOP:
            return ["SELECT consume()"]
        case Consumer.CREATE_TABLE:
            return [f"CREATE TEMP TABLE result ON COMMIT DROP AS {text}"]
        case Consumer.CURSOR | Consumer.SCROLL_CURSOR:
            half = min(w.rows, w.limit or w.rows) // 2 + 1
            moves = [f"FETCH {PAGE}", f"MOVE {half}", f"FETCH {PAGE}", "MOVE ALL"]
            scroll = "NO SCROLL"
            if w.consumer == Consumer.SCROLL_CURSOR:
                moves += [f"FETCH BACKWARD {PAGE}", f"MOVE BACKWARD {half}", f"FETCH {PAGE}"]
                scroll = "SCROLL"
            declare = f"DECLARE sorted {scroll} CURSOR FOR {text}"
            return ["BEGIN", declare, *(f"{move} FROM sorted" for move in moves), "COMMIT"]


def digest(source: str, place: str = "row_number() OVER ()") -> str:
    hashes = f'SELECT hashtextextended(r::text COLLATE "C", {place}) AS hash FROM {source} AS r'
    return f"SELECT count(*), sum(hash) FROM ({hashes}) AS hashes"


def check(w: Workload, break_ties: bool) -> list[str]:
    """Statements whose few rows stand for all that the consumer gets."""
    text = query(w, break_ties)
    match w.consumer:
        case Consumer.CLIENT | Consumer.COPY:
            return [digest(f"({text})")]
        case Consumer.MERGE_JOIN:
            return [digest(f"({text} OFFSET 0)", place="0")]
        case Consumer.SPI | Consumer.SPI_LOOP:
            return [SPI_DIGEST, f"SELECT pg_temp.digest({sql.quote(text)})"]
        case Consumer.CREATE_TABLE:
            return ["BEGIN", *timed(w, break_ties), digest("result", "hashtid(ctid)"), "COMMIT"]
        case Consumer.CURSOR | Consumer.SCROLL_CURSOR:
            return timed(w, break_ties)


def as_file(w: Workload) -> str:
    """For psql, on a database that the workload may leave its schema in."""
    before, statements = [*set_up(w), *set_commands(settings(w))], timed(w)
    if w.prepared and statements == [query(w)]:
        before.append(f"PREPARE {schema(w)} AS {query(w)}")
        statements = [f"EXECUTE {schema(w)}"]
    lines = [f"-- {w.name}: {w.describe()}", *(f"{each};" for each in before), "-- timed:"]
    return "\n".join([*lines, *(f"{each};" for each in statements)])
