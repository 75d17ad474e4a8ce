-- rows: 300000
-- Values that are made of parts, as applications have them, and some that are hard to key.
CREATE EXTENSION IF NOT EXISTS citext SCHEMA public;
CREATE TYPE edge AS (source int4, target int4);
CREATE TYPE person AS (surname text, forename text, born date);
CREATE TYPE visit AS (session text, account uuid);
CREATE TYPE sale AS (country text, day date, amount numeric, note text);

{% set day = "date '2020-01-01' + " ~ m.below(2000) %}
{% set amount = "(random() * 1000)::numeric(8, 2)" %}
{% set tag = m.pick("word", choices=200) %}
{% set email = m.pick("first_name") ~ " || '.' || " ~ m.pick("last_name") ~ " || " ~ m.below(100) ~ " || '@' || " ~ m.pick("domain_name") %}
{% set sale = "ROW(" ~ m.pick("country", choices=30) ~ ", " ~ day ~ ", " ~ amount ~ ", CASE WHEN random() < 0.2 THEN " ~ m.pick("sentence") ~ " END)::sale" %}
{% set stem = "repeat('/srv/archive', 25)" %}
{% for name, value in {
	"record_edges": "ROW(" ~ m.below(50000) ~ ", " ~ m.below(50000) ~ ")::edge",
	"record_people": "ROW(" ~ m.pick("last_name") ~ ", " ~ m.pick("first_name") ~ ", " ~ day ~ ")::person",
	"record_visits": "ROW(md5('s' || abs(hashint4(id)) % 60000), md5('a' || abs(hashint4(id)) % 300)::uuid)::visit",
	"record_sales": sale,
	"array_paths": "(ARRAY[" ~ m.below(10) ~ ", " ~ m.below(100) ~ ", " ~ m.below(1000) ~ ", " ~ m.below(10000) ~ ", id])[:3 + id % 3]",
	"array_tags": "(ARRAY[" ~ [tag, tag, tag, tag] | join(", ") ~ "])[:2 + id % 3]",
	"array_readings": "ARRAY[round(random() * 40)::float8, random(), random(), random()]",
	"jsonb_events": "jsonb_build_object('type', " ~ m.pick("word", choices=12) ~ ", 'user', " ~ m.below(20000) ~ ", 'device', jsonb_build_object('os', " ~ m.pick("word", choices=4) ~ ", 'beta', random() < 0.1), 'amount', " ~ amount ~ ")",
	"jsonb_profiles": "jsonb_build_object('name', " ~ m.pick("name", choices=20000) ~ ", 'email', " ~ email ~ ", 'interests', ARRAY[" ~ tag ~ ", " ~ tag ~ "])",
	"citext_emails": "(" ~ email ~ ")::public.citext",
	"citext_names": "(" ~ m.pick("first_name", "fr_FR") ~ " || ' ' || " ~ m.pick("last_name", "de_DE") ~ ")::public.citext",
	"record_stems": "ROW(" ~ stem ~ ", " ~ stem ~ " || " ~ m.below(1000000) ~ ", NULL)::person",
	"array_stems": "array_fill(7, '{60}') || " ~ m.below(1000000),
	"jsonb_stems": "jsonb_build_object('dir', " ~ stem ~ ", 'flags', array_fill(true, '{20}'), 'serial', " ~ m.below(1000000) ~ ")",
	"citext_stems": "(" ~ stem ~ " || " ~ m.below(1000000) ~ ")::public.citext",
	"record_copies": "ROW(" ~ m.pick("last_name", choices=5) ~ ", " ~ m.pick("first_name", choices=2) ~ ", NULL)::person",
	"array_copies": "ARRAY[1, 2, " ~ m.below(10) ~ "]",
	"jsonb_copies": "jsonb_build_object('theme', " ~ m.pick("color_name", choices=5) ~ ", 'notify', random() < 0.5)",
	"citext_copies": m.pick("country", choices=10) ~ "::public.citext",
}.items() %}
CREATE {{ unlogged }} TABLE {{ name }} AS SELECT {{ value }} AS k, id FROM {{ m.ids(rows // 5 if "stems" in name else rows) }};
{% endfor %}
