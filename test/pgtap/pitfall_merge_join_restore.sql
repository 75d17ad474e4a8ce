-- Mark and restore on the inner sort lose duplicates that span buffers or runs, or the order
-- differs from the one the join compares by.
\ir pitfall.psql
SELECT plan(10);

CREATE COLLATION en (provider = libc, locale = 'en_US.UTF-8');
-- Key 0 is one group larger than work_mem; the last key ends at the end of the input.
CREATE TEMP TABLE a AS
SELECT g AS id, k, translate(k::text, '123', 'aB_') COLLATE en AS s
FROM generate_series(1, 6000) g, nullif(CASE WHEN g % 2000 = 0 THEN 0 ELSE 1 + abs(hashint4(g) % 1500) END, 77) k;
CREATE TEMP TABLE b AS
SELECT g AS id, k, translate(k::text, '123', 'aB_') COLLATE en AS s
FROM generate_series(1, 9000) g, nullif(CASE WHEN g % 2 = 0 THEN 0 ELSE 1 + abs(hashint4(-g) % 1500) END, 78) k;
ALTER TABLE b ALTER k TYPE int8;
ANALYZE a, b;
SET enable_hashjoin = off;
SET enable_nestloop = off;
SET enable_material = off;
\set pairs 'SELECT count(*), sum(hashint4(a.id * 10000 + b.id)) FROM '
CREATE TEMP TABLE joins (name, query) AS VALUES
  ('inner', :'pairs' || 'a JOIN b ON a.k = b.k'),
  ('left', :'pairs' || 'a LEFT JOIN b ON a.k = b.k AND a.id < b.id'),
  ('full', :'pairs' || 'a FULL JOIN b ON a.k = b.k'),
  ('anti', 'SELECT count(*), sum(a.id) FROM a WHERE NOT EXISTS (SELECT FROM b WHERE a.k = b.k AND a.id > b.id)'),
  ('text', :'pairs' || 'a JOIN b ON a.s = b.s');
SET work_mem = '64MB';
SELECT is_as_stock(query, name) FROM joins;
SET work_mem = '64kB';
SELECT is_as_stock(query, name || ' spilled') FROM joins;

SELECT finish();
