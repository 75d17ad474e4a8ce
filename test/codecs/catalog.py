"""What the server under test has: types, operator classes, collations and compression."""

import json
from dataclasses import dataclass

from leaves import LEAVES, quote

from session import Session


@dataclass(frozen=True)
class Type:
    name: str
    base: str  # differs for a domain
    input: str  # the input type of its operator classes
    collatable: bool = False
    varlena: bool = True
    toastable: bool = True


@dataclass(frozen=True)
class OperatorClass:
    name: str
    input: str
    is_default: bool
    compare: str
    less: str
    greater: str


@dataclass(frozen=True)
class Catalog:
    types: dict[str, Type]
    classes: list[OperatorClass]
    collations: dict[str, list[str]]  # by what compares the strings
    compressions: list[str]

    def classes_of(self, type_: Type) -> list[OperatorClass]:
        return [class_ for class_ in self.classes if class_.input == type_.input]


# Those that the server lacks are left out.
COLLATIONS = {
    "bytes": ("C", "POSIX", "ucs_basic", "pg_c_utf8"),
    "libc": ("default", "en_US", "C.utf8"),
    "icu": ("en-x-icu", "sv-x-icu", "cs-x-icu", "caseless"),
}

TYPES = f"""\
SELECT name, name AS base,
       CASE WHEN EXISTS (SELECT FROM pg_opclass WHERE opcintype = t.oid) THEN t.oid::regtype::text
            WHEN typtype = 'e' THEN 'anyenum'
            WHEN typtype = 'r' THEN 'anyrange'
            WHEN typtype = 'm' THEN 'anymultirange'
            ELSE 'anyarray' END AS input,
       typcollation <> 0 AS collatable, typlen = -1 AS varlena, typstorage <> 'p' AS toastable
FROM unnest(ARRAY[{", ".join(quote(leaf.name) for leaf in LEAVES)}]) name
JOIN pg_type t ON t.oid = name::regtype"""

CLASSES = """\
SELECT opcname AS name, opcintype::regtype AS input, opcdefault AS is_default, amproc AS compare,
       min(oprname) FILTER (WHERE amopstrategy = 1) AS less,
       min(oprname) FILTER (WHERE amopstrategy = 5) AS greater
FROM pg_opclass
JOIN pg_am am ON am.oid = opcmethod
JOIN pg_amproc
  ON (amprocfamily, amproclefttype, amprocrighttype) = (opcfamily, opcintype, opcintype)
JOIN pg_amop ON (amopfamily, amoplefttype, amoprighttype) = (opcfamily, opcintype, opcintype)
JOIN pg_operator o ON o.oid = amopopr
WHERE amname = 'btree' AND amprocnum = 1
  AND opcnamespace IN ('pg_catalog'::regnamespace, 'runsort_codecs'::regnamespace)
GROUP BY 1, 2, 3, 4 ORDER BY 1"""

NAMES = """\
SELECT ARRAY(SELECT collname FROM pg_collation WHERE pg_collation_is_visible(oid)) AS collations,
       enumvals AS compressions
FROM pg_settings WHERE name = 'default_toast_compression'"""


def read_catalog(session: Session) -> Catalog:
    types, classes, (names,) = (
        json.loads(
            session.run(f"SET pg_runsort.enabled = off; SELECT json_agg(q) FROM ({query}) q")
        )
        for query in (TYPES, CLASSES, NAMES)
    )
    collations = {
        provider: present
        for provider, wanted in COLLATIONS.items()
        if (present := [f'"{name}"' for name in wanted if name in names["collations"]])
    }
    return Catalog(
        {row["name"]: Type(**row) for row in types},
        [OperatorClass(**row) for row in classes],
        collations,
        names["compressions"],
    )
