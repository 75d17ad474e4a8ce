-- rows: 5000000
-- Rows of about 190 bytes.  "big" is unique.
CREATE {{ unlogged }} TABLE wide AS
SELECT id,
	{{ m.below(100) }} AS category,
	({{ m.int8() }} >> 32 << 32) + id AS big,
	(random() - 0.5) * 1e6 AS measure,
	{{ m.timestamptz() }} AS at,
	md5('uuid' || id)::uuid AS uuid,
	(random() * 1e7)::numeric(12, 2) AS amount,
	md5(id::text) COLLATE "C" AS hash,
	({{ m.url() }}) COLLATE "C" AS url
FROM {{ m.ids(rows) }};
