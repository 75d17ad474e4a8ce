-- rows: 2000000
-- An untidy table: skewed keys, NULLs scattered through it, and notes of up to 600 bytes.
CREATE {{ unlogged }} TABLE orders AS
SELECT id::int8,
	floor(1e6 ^ random())::int4 AS customer,
	({{ m.pick("color_name", choices=8) }})::varchar(30) COLLATE "C" AS status,
	CASE WHEN random() < 0.1 THEN {{ m.timestamptz() }} END AS cancelled,
	random() < 0.5 AS paid,
	date '2015-01-01' + {{ m.below(3650) }} AS day,
	CASE WHEN random() < 0.5 THEN {{ m.below(50) }}::int2 END AS discount,
	(1e4 ^ random())::numeric(10, 2) AS total,
	({{ m.pick("last_name") }})::varchar(40) COLLATE "C" AS surname,
	CASE WHEN random() < 0.3 THEN repeat(md5(id::text), {{ m.below(19) }}) END AS note
FROM {{ m.ids(rows) }};
