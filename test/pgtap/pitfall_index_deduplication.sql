-- The build merges equal but distinguishable keys into one posting list, or stops deduplicating
-- where it is safe.
\ir pitfall.psql
\if :has_icu
\else
  \echo '1..0 # SKIP the server lacks ICU'
  \quit
\endif
SELECT plan(23);

CREATE COLLATION icu_loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
CREATE TABLE sample AS
SELECT g AS id, nullif(g % 4, 0) AS k,
       (ARRAY['2 days', '48 hours', '1 day 24 hours']::interval[])[1 + g % 3] AS i,
       (ARRAY[3, 3.0, 3.00])[1 + g % 3] AS n, (ARRAY['0', '-0']::float8[])[1 + g % 2] AS f,
       (ARRAY['tag', 'Tag', 'TAG'])[1 + g % 3] COLLATE icu_loose AS s
FROM generate_series(1, 8000) g;
VACUUM (FREEZE, ANALYZE) sample;
SELECT check_build('by_k', 'sample (k)');
SELECT check_build('by_k_plain', 'sample (k) WITH (deduplicate_items = off)');
SELECT check_build('by_k_include', 'sample (k) INCLUDE (id)');
SELECT check_build('by_' || c, format('sample (%s)', c)) FROM unnest('{i,n,f,s}'::text[]) c;
SELECT cmp_ok(pg_relation_size('by_k') * 2, '<', pg_relation_size('by_k_plain'), 'deduplicated');

SET pg_runsort.enabled = off;
CREATE TABLE stock AS TABLE sample;
VACUUM (FREEZE, ANALYZE) stock;
SELECT format('CREATE INDEX ON stock (%s)', c) FROM unnest('{i,n,f,s}'::text[]) c \gexec
RESET pg_runsort.enabled;

-- Index-only scans return equal keys in heap order, each with its own spelling.
SET enable_seqscan = off;
SET enable_bitmapscan = off;
SET enable_sort = off;
SELECT unnest(ARRAY[is(explain_json(ours) ->> 'Node Type', 'Index Only Scan', c || ' is read from its index'),
                    is(digest(ours), stock_digest(stock), c || ' reads as from stock''s index')])
FROM unnest('{i,n,f,s}'::text[]) c,
     format('SELECT %s FROM sample ORDER BY 1', c) ours, format('SELECT %s FROM stock ORDER BY 1', c) stock;

SELECT finish();
