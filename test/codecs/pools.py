"""Types composed from the built-in ones, each with a pool of its values.

A pool is a table (n, v) whose value 0 is the type's empty one.  Values pass from
a pool to the next as Datums, since no text can spell some of them.
"""

from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass, replace
from gzip import compress
from random import Random
from struct import pack

from catalog import Type
from draws import Draw
from leaves import Leaf, quote, sized

from columns import noise

POOL_SIZE = 120


@dataclass(frozen=True)
class Pool:
    type: Type
    collate: str  # a COLLATE clause, if the type takes one
    depth: int
    script: str

    @property
    def table(self) -> str:
        return f"pool{self.depth}"


def copy_binary(table: str, rows: dict[int, bytes]) -> str:
    """Binary data cannot follow COPY in a script, so a program prints it."""
    body = b"".join(pack(">h", 2) + sized(pack(">i", n)) + sized(v) for n, v in rows.items())
    data = b64encode(compress(b"PGCOPY\n\xff\r\n\0" + bytes(8) + body + pack(">h", -1), mtime=0))
    return f"\\copy {table} FROM PROGRAM 'echo {data.decode()} | base64 -d | gunzip' BINARY\n"


def leaf_pool(draw: Draw, leaf: Leaf, type_: Type, collation: str) -> Pool:
    values = [quote(leaf.empty), *(draw.choice(leaf.routes)(draw) for _ in range(1, POOL_SIZE))]
    rows = (f"({n}, ({v})::{leaf.name})" for n, v in enumerate(values) if isinstance(v, str))
    script = f"CREATE TABLE pool0 (n int, v {leaf.name});\nINSERT INTO pool0 VALUES\n"
    script += ",\n".join(rows) + ";\n"
    if binary := {n: v for n, v in enumerate(values) if isinstance(v, bytes)}:
        script += copy_binary("pool0", binary)
    return Pool(type_, f" COLLATE {collation}" if type_.collatable else "", 0, script)


def wrap(rng: Random, inner: Pool, type_: Type, definition: str, forms: list[str]) -> Pool:
    """Each form makes a value from three inner ones, a, b and c.  The first makes the empty one."""
    outer = Pool(type_, inner.collate if type_.collatable else "", inner.depth + 1, "")

    # Few choices of "a" leave more to the parts after it.
    joins = "".join(
        f"\n  JOIN {inner.table} {part} (n, {part}) ON {part}.n = abs({noise(rng)} % {choices})"
        for part, choices in (("a", rng.choice((5, POOL_SIZE))), ("b", POOL_SIZE), ("c", 3))
    )
    cases = "".join(f"\n  WHEN {n} THEN ({form})::{type_.name}" for n, form in enumerate(forms))
    script = f"""\
{definition}CREATE TABLE {outer.table} (n int, v {type_.name});
INSERT INTO {outer.table}
SELECT g, CASE least(g, 1) * (1 + g % {len(forms) - 1}){cases} END
FROM generate_series(0, {POOL_SIZE - 1}) g{joins};
"""
    return replace(outer, script=inner.script + script)


def array(rng: Random, inner: Pool) -> Pool:
    name = f"{inner.type.name}[]"
    forms = [
        "'{}'",
        "ARRAY[a]",
        "ARRAY[a, b]",
        "ARRAY[a, c, b]",
        f"array_prepend(NULL, ARRAY[a]::{name})",
        f"(array_append(ARRAY[a, b]::{name}, NULL))[:2]",  # a bitmap, but no NULL
        f"ARRAY[ARRAY[a]::{name}, ARRAY[b]::{name}]",
        "array_fill(a, '{2}', ARRAY[g % 3 - 1])",
    ]
    return wrap(rng, inner, Type(name, name, "anyarray", inner.type.collatable), "", forms)


def define_range(rng: Random, inner: Pool) -> str:
    """Defines rangeN, multirangeN, and spanN(), which takes its bounds in either order."""
    number, subtype = inner.depth + 1, inner.type.name
    options = inner.collate.replace(" COLLATE", ", collation =")
    if inner.type.input in ("text", "character") and rng.random() < 0.25:
        options += (
            f", subtype_opclass = {inner.type.input.replace('character', 'bpchar')}_pattern_ops"
        )
    return f"""\
CREATE TYPE range{number} AS RANGE (subtype = {subtype}{options});
CREATE FUNCTION span{number}(a {subtype}, b {subtype}, ends text) RETURNS range{number}
LANGUAGE plpgsql AS $$
BEGIN
  RETURN range{number}(a, b, ends);
EXCEPTION WHEN data_exception THEN
  RETURN range{number}(b, a, ends);
END $$;
"""


def range_(rng: Random, inner: Pool) -> Pool:
    name, span = f"range{inner.depth + 1}", f"span{inner.depth + 1}"
    bounds = ("a, b, '[)'", "a, b, '(]'", "a, c, '[]'", "a, NULL, '[)'", "NULL, a, '()'")
    forms = ["'empty'", *(f"{span}({arguments})" for arguments in bounds)]
    return wrap(rng, inner, Type(name, name, "anyrange"), define_range(rng, inner), forms)


def multirange(rng: Random, inner: Pool) -> Pool:
    name, span = f"multirange{inner.depth + 1}", f"span{inner.depth + 1}"
    forms = [
        "'{}'",
        f"{name}({span}(a, b, '[)'))",
        f"{name}({span}(a, a, '[]'), {span}(b, NULL, '()'))",
        f"{name}({span}(NULL, c, '(]'), {span}(a, b, '()'))",
    ]
    return wrap(rng, inner, Type(name, name, "anymultirange"), define_range(rng, inner), forms)


def record(rng: Random, inner: Pool) -> Pool:
    """A field is dropped and another added, so the values' layout is not quite their type's."""
    name, field = f"record{inner.depth + 1}", inner.type.name + inner.collate
    gone, number = rng.choice(("int2", "int8", "text")), rng.choice(("int2", "int4", "float8"))
    definition = f"CREATE TYPE {name} AS (x {field}, gone {gone}, n {number}, y {field});\n"
    forms = [
        "ROW(NULL, NULL, NULL, NULL)",
        "ROW(a, g, 0, b)",
        "ROW(a, NULL, g % 3 - 1, c)",
        "ROW(a, -g, NULL, NULL)",
        "ROW(NULL, g, g % 2, b)",
    ]
    outer = wrap(rng, inner, Type(name, name, "record"), definition, forms)
    changes = f"ALTER TYPE {name} DROP ATTRIBUTE gone, ADD ATTRIBUTE added int;\n"
    return replace(outer, script=outer.script + changes)


def domain(rng: Random, inner: Pool) -> Pool:
    name = f"domain{inner.depth + 1}"
    outer = replace(inner, type=replace(inner.type, name=name), depth=inner.depth + 1)
    script = f"""\
CREATE DOMAIN {name} AS {inner.type.name}{inner.collate};
CREATE TABLE {outer.table} AS SELECT n, v::{name} FROM {inner.table};
"""
    return replace(outer, script=inner.script + script)


Wrapper = Callable[[Random, Pool], Pool]
WRAPPERS: dict[str, Wrapper] = {
    "array": array,
    "range": range_,
    "multirange": multirange,
    "record": record,
    "domain": domain,
}
