-- Presorted, reversed, organ-pipe or duplicate-heavy input fools a shortcut for ordered runs or
-- drives quicksort quadratic.
\ir pitfall.psql
SELECT plan(18);

SET statement_timeout = '10s';
CREATE TEMP TABLE sample AS
SELECT g AS id, g AS rising, -g AS falling, -g / 3 AS falling_ties, least(g, 50000 - g) AS organ_pipe,
       g % 1024 AS sawtooth, 7 AS constant, hashint4(g) & 1 AS two_values,
       g % 50000 AS last_is_lowest, CASE WHEN g % 2 = 0 THEN g ELSE -g END AS zigzag
FROM generate_series(1, 50000) g;
ANALYZE sample;
SELECT format('SET work_mem = %L', m),
       format('SELECT is_as_stock(%L, %L)', format('SELECT id FROM sample ORDER BY %I, id', c), c || ' in ' || m)
FROM unnest('{rising,falling,falling_ties,organ_pipe,sawtooth,constant,two_values,last_is_lowest,zigzag}'::text[]) c,
     unnest('{64MB,256kB}'::text[]) m \gexec

SELECT finish();
