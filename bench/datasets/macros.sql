{# A uniform integer from 0 to n - 1. #}
{% macro below(n) %}floor(random() * {{ n }})::int4{% endmacro %}

{% macro int4() %}floor(random() * 2 ^ 32 - 2 ^ 31)::int4{% endmacro %}
{% macro int8() %}hashint8extended(id, 1){% endmacro %}
{% macro timestamptz() %}timestamptz '2015-01-01 UTC' + random() * interval '87600 hours'{% endmacro %}

{# The rows to generate: "id" counts from 1, without being stored first. #}
{% macro ids(rows) %}(SELECT generate_series(1, {{ rows }}) AS id) AS ids{% endmacro %}

{# One of Faker's values.  A jsonb array, unlike a text array, is indexed in constant time. #}
{% macro pick(kind, locale="en_US", choices=2000) -%}
({{ fake(locale, kind, choices) }}::jsonb ->> {{ below(choices) }})
{%- endmacro %}

{# Three in four URLs share a 42-byte prefix. #}
{% macro url() -%}
'https://www.example.com/' || CASE WHEN random() < 0.75 THEN 'catalog/products/' || chr(97 + {{ below(26) }})
	ELSE {{ pick("uri_path", choices=200) }} END || '/' || {{ pick("slug") }} || '?id=' || {{ below(10000000) }}
{%- endmacro %}

{% macro tpch_table(name, columns, unlogged, rows) -%}
CREATE {{ unlogged }} TABLE {{ name }} ({{ columns }});
\copy {{ name }} FROM PROGRAM 'tpchgen-cli csv --stdout -T {{ name }} -s {{ rows / 6000000 }}' (FORMAT csv, HEADER)
{% endmacro %}
