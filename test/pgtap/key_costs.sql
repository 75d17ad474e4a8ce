-- How often keys are fetched and compared.
SELECT no_plan();
SET pg_runsort.require = on;
SET max_parallel_workers_per_gather = 0;

-- 6MB of keys, all out of line.
CREATE TABLE documents (id int, body text, copy bytea);
ALTER TABLE documents ALTER body SET STORAGE EXTERNAL, ALTER copy SET STORAGE EXTERNAL;
INSERT INTO documents
SELECT id, body, body::bytea FROM t, repeat(md5(id::text) || 'é', 90) body WHERE id <= 2000;

CREATE FUNCTION fetches(query text, work_mem text) RETURNS int8 LANGUAGE plpgsql AS $$
DECLARE
  toast oid := indexrelid FROM pg_index, pg_class c
               WHERE c.oid = 'documents'::regclass AND indrelid = reltoastrelid;
  before int8 := pg_stat_get_xact_numscans(toast);
  line pg_runsort_history := sorted(query, work_mem);
BEGIN
  ASSERT line.temp_bytes = 0 AND line.peak_memory <= bytes(work_mem);
  RETURN pg_stat_get_xact_numscans(toast) - before;
END $$;

CREATE VIEW keys AS
SELECT 'copy' AS key, true AS has_heads
UNION ALL
SELECT format('body COLLATE %I DESC', collname), collname <> 'en_US'
FROM pg_collation WHERE collname IN ('C', 'en_US', 'en-x-icu');

-- Where the keys fit, and where only their heads do.  libc has no last character for a bracket.
SELECT is(fetches('SELECT id FROM documents ORDER BY ' || key, '16MB'), 2000::int8, key || ' is fetched once')
FROM keys;
SELECT cmp_ok(fetches('SELECT id FROM documents ORDER BY ' || key, '1MB'), '<=',
              CASE WHEN has_heads THEN 2000 ELSE 4100 END::int8, key || ' in little memory')
FROM keys;
SELECT cmp_ok(fetches(format('SELECT id FROM documents ORDER BY %s LIMIT 5', key), '1MB'), '<', 2400::int8,
              key || ' under a LIMIT')
FROM keys;

-- A join's copies of a row need no look at their later keys.
SELECT is(fetches('SELECT d.* FROM documents d, generate_series(1, 5) ORDER BY id, body', '4MB'), 0::int8,
          'identical values are not fetched');

-- Brackets that overlap, heads that tie, and keys that part at any place or not at all.
CREATE TABLE copies AS
SELECT id, CASE WHEN id % 9 = 0 THEN left(model, abs(k % 3000))
                ELSE overlay(model PLACING chr(97 + id % 3) || 'É9' FROM 1 + abs(k % 3100)) END AS s
FROM t, repeat('abcd 1234é', 300) model WHERE id <= 1500;
CREATE VIEW inline_copies AS SELECT id, (s || '') AS s FROM copies;
CREATE FUNCTION check_copies(query text, work_mem text) RETURNS text LANGUAGE plpgsql
SET work_mem FROM CURRENT AS $$
BEGIN
  PERFORM set_config('work_mem', work_mem, true);
  RETURN is_as_stock(query, format('%s, in %s', query, work_mem));
END $$;
SELECT check_copies(format('SELECT id FROM %s ORDER BY %s, id', source, key), work_mem)
FROM (VALUES ('copies', '64kB'), ('copies', '1MB'), ('inline_copies', '16MB')) s(source, work_mem),
     (SELECT 's::bytea DESC' UNION ALL
      SELECT format('s COLLATE %I', collname) FROM pg_collation
      WHERE collname IN ('C', 'en-x-icu')) k(key);

-- A bracket holds only for the key that it was made for.
SELECT count(*) > 0 AS has_icu FROM pg_collation WHERE collname = 'en-x-icu' \gset
\if :has_icu
CREATE COLLATION letters (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
CREATE TABLE twice (id int, s text COLLATE letters);
ALTER TABLE twice ALTER s SET STORAGE EXTERNAL;
INSERT INTO twice SELECT id, lpad((id % 150)::text, 22, '0') || '😀' || chr(65 + id / 151 * 32) || repeat('x', 3000)
FROM t WHERE id <= 300;
SELECT check_copies('SELECT array_agg(id + 0 ORDER BY s, s USING ~<~) FILTER (WHERE id + 0 > 0) FROM twice', '512kB');
\endif

-- A comparator that counts its calls.
CREATE SEQUENCE calls;
CREATE FUNCTION compare_counting(a int, b int) RETURNS int
RETURN btint4cmp(a, b) + 0 * nextval('calls')::int;
CALL create_int_class('counting_ops', 'compare_counting');
CREATE FUNCTION comparisons(query text) RETURNS int8 LANGUAGE plpgsql AS $$
DECLARE before int8 := nextval('calls');
BEGIN
  PERFORM sorted(query, '4MB');
  RETURN nextval('calls') - before - 1;
END $$;

SELECT is(comparisons('SELECT id FROM t WHERE id <= 9000 ORDER BY id / 10000 USING <<<'), 0::int8,
          'identical values are not compared');
SELECT cmp_ok(comparisons('SELECT id FROM t WHERE id <= 20000 ORDER BY -id USING <<< LIMIT 1'), '<',
              21000::int8, 'rows that each beat the cutoff are compared about once');
SELECT cmp_ok(comparisons('SELECT id FROM t WHERE id <= 20000 ORDER BY k USING <<< LIMIT 1'), '<',
              21000::int8, 'and so are those that do not');

SELECT finish();
