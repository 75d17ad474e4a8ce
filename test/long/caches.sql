-- Sorts and builds while the server discards its caches at every chance.
\ir setup.psql
SELECT plan(4);

CREATE EXTENSION amcheck;
CREATE TYPE mood AS ENUM ('sad', 'glad');
ALTER TYPE mood ADD VALUE 'fine' BEFORE 'glad';
CREATE TABLE t WITH (parallel_workers = 1) AS
SELECT g, (enum_range(NULL::mood))[1 + g % 3] AS e, md5(g::text) AS s, ARRAY[g % 7] AS a,
       int4range(g % 5, 9) AS r, lpad('', 1500) AS pad
FROM generate_series(1, 80) g;

SET work_mem = '64kB';
SELECT last_line() AS before \gset
SET debug_discard_caches = 1;
CREATE UNIQUE INDEX plain ON t (e, s, (g + 1));
SELECT array_agg(g) AS ours FROM (SELECT * FROM t ORDER BY e, a, r, s OFFSET 0) s \gset
SELECT array_agg(g ORDER BY e, a, r, s) AS aggregated FROM t \gset
CREATE INDEX CONCURRENTLY concurrent ON t (a, r);
RESET debug_discard_caches;

SELECT ok(count(*) FILTER (WHERE kind = 'index') = 2 AND count(*) >= 4, 'the engine ran')
FROM pg_runsort_history WHERE id > :before;
SET pg_runsort.enabled = off;
SELECT ok(array_agg(g ORDER BY e, a, r, s) = ALL (VALUES (:'ours'::int[]), (:'aggregated')), 'sorts') FROM t;
SELECT ok(bt_index_parent_check(name, true) IS NOT NULL, 'index ' || name)
FROM unnest('{plain,concurrent}'::regclass[]) name;

CALL finish_or_fail();
