-- rows: 4000000
-- A log of about 90 bytes a row, in the order of "at".  Each numbered column has that many values.
CREATE {{ unlogged }} TABLE events AS
SELECT id,
	timestamptz '2020-01-01 UTC' + id * interval '1 s' AS at,
	{{ m.int4() }} AS score,
	{% for n in (10, 300, 10000) %}{{ m.below(n) }} AS device_{{ n }},
	{% endfor %}
	{% for n in (5, 200, 5000) %}{{ m.below(n) }} AS code_{{ n }}, left(md5({{ m.below(n) }}::text), 8) AS name_{{ n }},
	{% endfor %}
	random() AS reading
FROM {{ m.ids(rows) }};
