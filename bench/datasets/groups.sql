-- rows: 10000000
-- Ten large groups, and groups of ten rows.  The table is in the order of both.
CREATE {{ unlogged }} TABLE groups AS
SELECT ((id - 1) * 10::int8 / {{ rows }})::int4 AS large,
	(id - 1) / 10 AS tiny,
	{{ m.int4() }} AS k,
	{{ m.int4() }} AS other,
	random() AS x
FROM {{ m.ids(rows) }};
-- Covering, so that reading the large groups costs little beside sorting them.
CREATE INDEX ON groups (large) INCLUDE (k, other, x);
CREATE INDEX ON groups (tiny);
