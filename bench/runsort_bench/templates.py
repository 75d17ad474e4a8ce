"""Fills in the Jinja templates of workloads and data sets."""

import json
from functools import cache

import jinja2
from faker import Faker
from psycopg import sql

from . import BENCH_DIR, tpch

DATASET_DIR = BENCH_DIR / "datasets"


@cache
def fake(locale: str, kind: str, count: int) -> str:
    """An SQL literal: a JSON array of seeded, lifelike values such as names."""
    faker = Faker(locale, use_weighting=False)
    faker.seed_instance(f"{locale} {kind}")
    values = [faker.format(kind) for _ in range(count)]
    return sql.quote(json.dumps(values, ensure_ascii=False))


ENVIRONMENT = jinja2.Environment(
    loader=jinja2.FileSystemLoader(DATASET_DIR), undefined=jinja2.StrictUndefined
)
ENVIRONMENT.globals.update(fake=fake, tpch_query=tpch.query)
ENVIRONMENT.globals["m"] = ENVIRONMENT.get_template("macros.sql").module
compile_template = cache(ENVIRONMENT.from_string)


def render(value: object, context: dict[str, object]) -> object:
    """Fills in every string within a value that was read from TOML."""
    match value:
        case str():
            return compile_template(value).render(context)
        case list():
            return [render(item, context) for item in value]
        case dict():
            return {key: render(item, context) for key, item in value.items()}
    return value
