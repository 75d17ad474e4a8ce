-- Merge joins mark and restore the Sort on their inner side.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/executor_setup.psql

SET enable_hashjoin = off;
SET enable_nestloop = off;
SET enable_material = off;

-- Both sides repeat their keys, and each has keys that the other lacks.
CREATE TABLE few AS
SELECT nullif(i % 40 + 20, 30) AS g, i FROM generate_series(1, 120) i;
ANALYZE few;

-- Core does not define the order of ties, so compare the rows as a bag.
CREATE FUNCTION bag(query text) RETURNS text
RETURN format('SELECT count(*), sum(hashtext(j::text)) FROM (%s) j', query);

EXPLAIN (COSTS OFF) SELECT * FROM few LEFT JOIN t USING (g);

SELECT kind, v.*
FROM unnest('{INNER,LEFT,RIGHT,FULL}'::text[]) kind,
     versus_stock(bag(format('SELECT * FROM few %s JOIN t USING (g)', kind))) v;

-- Keys passed by reference, and a join filter.
SELECT * FROM versus_stock(bag($$
  SELECT a.k, b.s FROM t a JOIN t b ON left(a.s, 3) = left(b.s, 3)
  AND a.k < b.k$$));

-- Semi and anti joins, and one join feeding another.
SELECT * FROM versus_stock(bag($$
  SELECT * FROM few WHERE NOT EXISTS
    (SELECT FROM t WHERE t.g = few.g AND t.k < few.i)$$));
SELECT * FROM versus_stock(bag($$
  SELECT * FROM few a JOIN few b USING (g) JOIN t USING (g) WHERE k < 2000$$),
  '{16MB}');

-- A rescanned join, with one side sorted again and the other rewound.
SELECT * FROM versus_stock($$
  SELECT n, (SELECT sum(k + i) FROM few JOIN t USING (g) WHERE i > n)
  FROM unnest('{0,200,60,0}'::int[]) n$$);
SELECT * FROM versus_stock($$
  SELECT n, (SELECT sum(k + i) FROM few JOIN t USING (g) WHERE k > n)
  FROM unnest('{0,20000,6000,0}'::int[]) n$$);

-- The marks follow the rows when the sorts change hands.
SELECT engine, (SELECT count(*) FROM few JOIN t USING (g)
                WHERE k + n > n AND i + n > n)
FROM (SELECT *, set_config('pg_runsort.enabled', engine::text, true)
      FROM unnest('{t,f,t}'::bool[]) WITH ORDINALITY u (engine, n)) switching;

-- EXPLAIN sees the real tree.
SELECT method_lines('SELECT * FROM few LEFT JOIN t USING (g)');

:teardown;
