-- rows: 10000000
-- In "nearly_sorted", one row in a hundred is out of place.
CREATE {{ unlogged }} TABLE patterns AS
SELECT id,
	id AS sorted,
	-id AS reversed,
	CASE WHEN random() < 0.01 THEN {{ m.below(rows) }} ELSE id END AS nearly_sorted,
	{{ m.below(100) }} AS duplicated,
	CASE WHEN random() >= 0.2 THEN {{ m.int4() }} END AS nullable
FROM {{ m.ids(rows) }};
