"""The cases of a round, each a script that fills a table and checks its sorts.

A round has every built-in type in each storage and under each provider of
collations, as an element and as a field, and every way to nest types.
All else is drawn at random.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from random import Random

from catalog import Catalog, OperatorClass
from draws import Draw
from leaves import LEAVES, PLAIN_STRINGS, Leaf
from pools import POOL_SIZE, WRAPPERS, Pool, leaf_pool

from columns import noise, one_in

MAX_DEPTH = 3

# What each form of a varlena takes, in a row that is too long to be left as it is.
STORAGES = {
    "plain": "PLAIN",
    "short": "MAIN",
    "compressed": "MAIN",
    "out of line": "EXTERNAL",
    "compressed out of line": "EXTENDED",
}
INLINE = ("plain", "short")
TOAST_THRESHOLD = 2100

# A longer one would not fit on a page in plain storage.
LONGEST_VALUE = 5500

# This much ballast in all makes a sort spill.
SPILLING_BYTES = 200_000

# The engine corrects a guess at collated strings until it misplaces no more than this share.
REPAIRED_SHARE = 1 / 16

CROWDS = ("mixed", "mostly NULL", "mostly empty", "mostly equal")


@dataclass(frozen=True)
class Plan:
    """What a round fixes about a case."""

    leaf: Leaf | None = None
    nesting: tuple[str, ...] = ()  # innermost first
    class_: OperatorClass | None = None
    provider: str | None = None
    storage: str | None = None
    crowd: str | None = None


@dataclass(frozen=True)
class Case:
    title: str
    script: str


def plan_round(catalog: Catalog) -> Iterator[Plan]:
    for leaf in LEAVES:
        type_ = catalog.types[leaf.name]
        providers = list(catalog.collations) if type_.collatable else [None]
        storages = list(STORAGES) if type_.toastable else ["plain"]
        for class_ in catalog.classes_of(type_):
            if class_.is_default:
                for provider, storage in product(providers, storages):
                    yield Plan(leaf, (), class_, provider, storage, "mixed")
            yield Plan(leaf, (), class_, crowd=None if class_.is_default else "mixed")

    for leaf in LEAVES:
        if catalog.types[leaf.name].input != "anyarray":
            yield Plan(leaf, ("array",), provider="bytes", crowd="mixed")
        for class_ in catalog.classes:
            if class_.input == "record":
                yield Plan(leaf, ("record",), class_, "bytes", crowd="mixed")
    for leaf, provider in product(PLAIN_STRINGS, catalog.collations):
        for wrapper in ("domain", "array", "record", "range"):
            yield Plan(leaf, (wrapper,), provider=provider, crowd="mixed")
    for depth in range(1, MAX_DEPTH + 1):
        for nesting in product(WRAPPERS, repeat=depth):
            # An array of arrays is only an array with more dimensions.
            if "array array" not in " ".join(nesting):
                for crowd in CROWDS if depth < MAX_DEPTH else [None]:
                    yield Plan(nesting=nesting, crowd=crowd)


def random_leaf(rng: Random, catalog: Catalog, nesting: tuple[str, ...]) -> Leaf:
    """Strings come up more often, since their codecs keep state."""
    types = catalog.types
    leaves = [
        leaf for leaf in LEAVES if nesting[0] != "array" or types[leaf.name].input != "anyarray"
    ]
    return rng.choices(leaves, [6 if types[leaf.name].collatable else 1 for leaf in leaves])[0]


def pick(rng: Random, crowd: str, rows: int) -> str:
    """Returns an expression for row g's place in the pool, or NULL."""
    any_value = f"abs({noise(rng)} % {POOL_SIZE})"
    if crowd == "mixed":
        return f"CASE WHEN NOT {one_in(rng, rng.choice((20, 10**9)))} THEN {any_value} END"
    usual = {"mostly NULL": "NULL", "mostly empty": 0, "mostly equal": rng.randrange(POOL_SIZE)}
    few = rng.choice((1, 3, 20))
    odd = rng.choice((f"g <= {few}", f"g > {rows - few}", one_in(rng, rows // few)))
    return f"CASE WHEN {odd} THEN {any_value} ELSE {usual[crowd]} END"


def fill_table(rng: Random, pool: Pool, storage: str, crowd: str, rows: int) -> str:
    """The key is v, and a second one is w.  Adding id afterwards makes it follow the ctid."""
    ballast = max(SPILLING_BYTES // rows, 0 if storage in INLINE else TOAST_THRESHOLD)

    # Core's btree asserts that equal bpchars are equally padded, unless it also has a numeric.
    second = "numeric" if pool.type.input == "character" else rng.choice(("int2", "int8", "text"))
    stored = f"ALTER v SET STORAGE {STORAGES[storage]}, " if pool.type.toastable else ""
    fitting = f" AND unpacked_size(v) < {LONGEST_VALUE}" if pool.type.varlena else ""
    return f"""\
CREATE UNLOGGED TABLE t (v {pool.type.name}{pool.collate}, w {second}, ballast text)
  WITH (autovacuum_enabled = off);
ALTER TABLE t {stored}ALTER ballast SET STORAGE PLAIN;
INSERT INTO t
SELECT {"unpacked(v)" if pool.type.varlena else "v"}, {noise(rng)} % 4, repeat('.', {ballast})
FROM generate_series(1, {rows}) g
LEFT JOIN {pool.table} ON n = {pick(rng, crowd, rows)}{fitting}
ORDER BY g;
ALTER TABLE t ADD id serial;
"""


def check_sorts(rng: Random, pool: Pool, rows: int) -> str:
    """Both directions get the second key, and one is also tried without it."""
    script = "SELECT DISTINCT storage_form(v) FROM t;\n" if pool.type.varlena else ""
    for descending, second_key in ((False, True), (True, True), (rng.random() < 0.5, False)):
        nulls = rng.choice(("FIRST", "LAST"))
        bound = rng.randint(1, rng.choice((10, rows // 3)))
        script += f"SELECT check_sorts({descending}, '{nulls}', {second_key}, {bound});\n"
    return script


def check_index(rng: Random, pool: Pool, class_: OperatorClass) -> str:
    key = f"v {class_.name} {rng.choice(('ASC', 'DESC'))} NULLS {rng.choice(('FIRST', 'LAST'))}"
    if pool.type.input == "character" or rng.random() < 0.5:
        key += ", w"
    return f"CALL check_index('{key}', '{rng.choice(('1MB', '64MB'))}');\n"


def check_guess(catalog: Catalog, leaf: Leaf, collation: str, rows: int) -> str:
    """Only a collation excuses a wrong guess, and only odd strings excuse many."""
    few = f"CALL check_guess({int(rows * REPAIRED_SHARE)});\n"
    if leaf.name == "jsonb":  # its strings go by the database's collation
        return few
    if not catalog.types[leaf.name].collatable or collation in catalog.collations["bytes"]:
        return "CALL check_guess(0);\n"
    return few if leaf in PLAIN_STRINGS else ""


def random_case(rng: Random, catalog: Catalog, plan: Plan) -> Case:
    """The script prints the forms in which values were stored, and what check_sorts returns."""
    leaf = plan.leaf or random_leaf(rng, catalog, plan.nesting)
    leaf_type = catalog.types[leaf.name]
    storage = plan.storage or rng.choice((*STORAGES, *INLINE, *INLINE))
    crowd = plan.crowd or rng.choice(CROWDS)

    # A short value is never toasted, and the longest stems pass the end of a guessed key.
    stems = (0, 0, 0, 6, 7, 8, 15, 60) if storage in INLINE else (40, 64, 130)
    stem = rng.choice(stems if plan.nesting or not leaf_type.toastable else (*stems, 1020, 2300))
    rows = rng.randint(150, 250 if storage not in INLINE or stem > 100 or plan.nesting else 1500)

    # The pattern classes refuse to index under a nondeterministic collation.
    collations = catalog.collations[plan.provider or rng.choice(list(catalog.collations))]
    if plan.class_ and not plan.class_.is_default:
        collations = [name for name in collations if name != '"caseless"']
    collation = rng.choice(collations)

    pool = leaf_pool(Draw(rng.random(), stem), leaf, leaf_type, collation)
    for wrapper in plan.nesting:
        pool = WRAPPERS[wrapper](rng, pool)
    class_ = plan.class_ or next(c for c in catalog.classes_of(pool.type) if c.is_default)

    title = " of ".join((*reversed(plan.nesting), leaf.name))
    if leaf_type.collatable:
        title += f" COLLATE {collation}"
    script = f"""\
DROP SCHEMA IF EXISTS runsort_codecs_case CASCADE;
CREATE SCHEMA runsort_codecs_case;
SET pg_runsort.enabled = off;
SET max_parallel_workers_per_gather = 0;
SET max_parallel_maintenance_workers = 0;
SET synchronous_commit = off;
SET jit = off;
SET default_toast_compression = {rng.choice(catalog.compressions)};
{pool.script}\
CREATE VIEW class (compare, input, less, greater) AS
  VALUES ('{class_.compare}', '{pool.type.base}', '{class_.less}', '{class_.greater}');
{fill_table(rng, pool, storage, crowd, rows)}{check_sorts(rng, pool, rows)}\
{check_guess(catalog, leaf, collation, rows)}{check_index(rng, pool, class_)}"""
    return Case(f"{title}, {class_.name}, {storage}, {crowd}", script)
