-- Rows are lost, repeated or misordered when runs outnumber the merge fan-in, or at some size of
-- work_mem.
\ir pitfall.psql
SELECT plan(6);

SET statement_timeout = '20s';
CREATE TEMP TABLE sample AS
SELECT hashint4(g) % 5000 AS k, hashint8(g) AS tie, g AS id, repeat('x', g % 120) AS pad
FROM generate_series(1, 80000) g;
ANALYZE sample;
SELECT format('SET work_mem = %L', m),
       format('SELECT is_as_stock(%L, %L)', 'SELECT * FROM sample ORDER BY k, tie, id', m)
FROM unnest(ARRAY['64kB', '100kB', '512kB', '4MB', '9MB', '1GB']) m \gexec

SELECT finish();
