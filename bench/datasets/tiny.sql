-- rows: 1000
CREATE {{ unlogged }} TABLE tiny AS
SELECT id, {{ m.int4() }} AS int_key, md5(id::text) COLLATE "C" AS text_key,
	md5(id::text) AS collated_key
FROM {{ m.ids(rows) }};
