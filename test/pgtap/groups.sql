-- Sorts whose parents need only some rows of each group, or only its boundaries.
SELECT no_plan();
SET pg_runsort.require = on;
SET max_parallel_workers_per_gather = 0;
SET enable_hashagg = off;
SET jit = off;

-- "cyclic" shows no duplicate for 3000 rows.  "loose" spells each of its values in three ways.
CREATE TABLE u AS
SELECT id, k, nullif(abs(k % 300), 7) AS g, id % 3000 AS cyclic, id / 100 AS clustered, abs(k / 7 % 40) AS tied,
       md5((k % 500)::text) COLLATE "en_US" AS s, round(abs(k % 50), id % 3) AS loose, lpad('', 40) AS pad
FROM t WHERE id <= 60000;
ANALYZE u;
SET work_mem = '1MB';

-- The rows that a query's only Sort node returned.
CREATE FUNCTION rows_out(query text) RETURNS numeric
RETURN jsonb_path_query_first(explain_json(query), 'strict $.** ? (@."Node Type" == "Sort")."Actual Rows"')::numeric;

CREATE FUNCTION check_reduced(query text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
  RETURN NEXT is_as_stock(query, query);
  RETURN NEXT ok(rows = 60000 AND temp_bytes = 0 AND peak_memory <= bytes('1MB'), 'stays in memory')
    FROM sorted(query, '1MB');
END $$;

CREATE FUNCTION windowed(calls text, spec text, test text) RETURNS text
RETURN format('SELECT * FROM (SELECT *, %s OVER w AS n FROM u WINDOW w AS (%s)) s WHERE %s', calls, spec, test);

SELECT check_reduced(query) FROM (VALUES
  ('SELECT DISTINCT g, pad FROM u ORDER BY 1'),
  ('SELECT DISTINCT cyclic, pad FROM u ORDER BY 1 DESC'),
  ('SELECT s, pad FROM u GROUP BY 1, 2 ORDER BY 1'),
  ('SELECT s, pad FROM u UNION SELECT s, pad FROM u WHERE false ORDER BY 1, 2'),
  ('SELECT DISTINCT ON (g) * FROM u ORDER BY g, k'),
  ('SELECT DISTINCT ON (clustered) * FROM u ORDER BY clustered, id DESC'),
  ('SELECT DISTINCT ON (loose, s) * FROM (SELECT id, loose, left(s, 1) AS s, pad FROM u) u ORDER BY loose, s, id'),
  ('SELECT count(DISTINCT s) FROM u'),
  ('SELECT count(DISTINCT s || ''.'') FILTER (WHERE k + 0 <> 0) FROM u'),
  ('SELECT string_agg(DISTINCT s, '','') FROM u'),
  (windowed('row_number()', 'PARTITION BY g ORDER BY id DESC', 'n <= 3')),
  (windowed('row_number()', 'PARTITION BY s ORDER BY k', 'n = 2')),
  (windowed('row_number()', 'ORDER BY k', '5 > n')),
  (windowed('rank() OVER w AS r, dense_rank()', 'PARTITION BY g ORDER BY k', 'r < 3'))) q(query);

-- Ties under rank are all kept.  Ordering by id then leaves none.
SELECT is_as_stock(windowed(call, 'PARTITION BY ' || part || ' ORDER BY tied DESC', test) || ' ORDER BY id',
                   format('%s by %s, %s', call, part, test))
FROM unnest('{rank(),dense_rank()}'::text[]) call, unnest('{g,loose}'::text[]) part,
     unnest('{n <= 1,n <= 6,n < 1}'::text[]) test;

-- The first of equal rows survives.
SELECT is(digest('SELECT DISTINCT loose FROM u ORDER BY 1'),
          stock_digest('SELECT DISTINCT ON (loose) loose FROM u ORDER BY loose, id'), 'the first spelling');
SELECT is(digest('SELECT DISTINCT ON (g) id FROM u ORDER BY g, tied'),
          stock_digest('SELECT DISTINCT ON (g) id FROM u ORDER BY g, tied, id'), 'the first of ties');

-- Where a dropped row could be seen, none is dropped.
CREATE SEQUENCE counter;
SELECT is(rows_out(query), 60000::numeric, query) FROM (VALUES
  (windowed('count(*) OVER (w ROWS BETWEEN 1 PRECEDING AND 9 FOLLOWING) AS c, rank()',
            'PARTITION BY g ORDER BY k', 'n <= 1')),
  (windowed('lead(id) OVER w AS l, rank()', 'PARTITION BY g ORDER BY k', 'n <= 1')),
  (windowed('nextval(''counter'') AS v, rank()', 'PARTITION BY g ORDER BY k', 'n <= 1')),
  (windowed('rank()', 'PARTITION BY g ORDER BY k', 'n >= 3')),
  ('SELECT count(DISTINCT g), count(*) FROM u GROUP BY pad'),
  ('SELECT count(DISTINCT g) FILTER (WHERE id = 60000) FROM u GROUP BY pad'),
  ('SELECT s, sum(k) FROM u GROUP BY s')) q(query);
SELECT is_as_stock(windowed('sum(k) OVER (PARTITION BY g) AS total, rank()', 'PARTITION BY g ORDER BY k', 'n <= 2'),
                   'a window above the one with the filter');
SELECT is_as_stock(format('SELECT * FROM generate_series(1, 3) i, LATERAL (%s OFFSET 0) w',
                          windowed('rank()', 'PARTITION BY g ORDER BY k', 'n <= i')), 'a limit that grows');

CREATE TABLE dirty AS
SELECT id AS g, 1 AS k, 1 AS x FROM t WHERE id <= 250
UNION ALL SELECT 999, id, (id <= 5)::int FROM t WHERE id <= 20;
SELECT is_as_stock('SELECT count(q)
                    FROM (SELECT 1 / x AS q, row_number() OVER (PARTITION BY g ORDER BY k) AS n FROM dirty) s
                    WHERE n <= 1', 'no row is projected that stock would pass over');

CREATE TABLE spelt AS SELECT * FROM (VALUES (1.0, 'a' COLLATE "en_US"), (1.00, 'B')) v(g, s);
SELECT is_as_stock('SELECT g, count(DISTINCT s) FROM spelt GROUP BY g', 'the spelling of a group''s key');

SET plan_cache_mode = force_generic_plan;
PREPARE latest_rows(int) AS
SELECT count(*) FROM (SELECT row_number() OVER (PARTITION BY g ORDER BY k) AS n FROM u) s WHERE n <= $1;
SELECT ok(rows_out(format('EXECUTE latest_rows(%s)', n)) - 300 * n BETWEEN 0 AND 256, 'a parameter of ' || n)
FROM generate_series(1, 2) n;
RESET plan_cache_mode;

SELECT cmp_ok(peak_memory, '<=', bytes('1MB'), 'more groups than the sieve holds')
FROM sorted('SELECT count(DISTINCT abs(k) % 40000) FROM t', '1MB');

-- Duplicates that start after a spill are still dropped.
SELECT cmp_ok(temp_bytes, '<', bytes('2MB'), 'late duplicates')
FROM sorted('SELECT DISTINCT least(id, 20000), lpad('''', 40) || id * 0 FROM t', '1MB');

-- Too many groups for memory, so that runs and merges drop the rest.
SET work_mem = '64kB';
SELECT is_as_stock(query, 'in 64kB: ' || query) FROM (VALUES
  ('SELECT DISTINCT k % 9000, pad FROM u ORDER BY 1'),
  ('SELECT DISTINCT ON (cyclic) * FROM u ORDER BY cyclic, k'),
  ('SELECT count(DISTINCT k % 9000 || s), mode() WITHIN GROUP (ORDER BY s) FROM u'),
  ('SELECT loose::int, count(*), sum(k) FROM u GROUP BY loose ORDER BY 1'),
  ('SELECT cyclic, s, min(id) FROM u GROUP BY 1, 2 ORDER BY 1, 2'),
  (windowed('rank()', 'PARTITION BY cyclic ORDER BY k', 'n <= 2'))) q(query);
SELECT cmp_ok(bytes_written, '<', (SELECT bytes_written FROM sorted('SELECT cyclic, pad FROM u ORDER BY 1, 2', '64kB')),
              'extra passes drop duplicates')
FROM sorted('SELECT DISTINCT cyclic, pad FROM u', '64kB');

-- An Agg node's groups by an index, with NULLs among them.
CREATE INDEX by_group ON u (g);
SET enable_sort = off;
SELECT is_as_stock('SELECT g, mode() WITHIN GROUP (ORDER BY tied), count(DISTINCT s) FROM u GROUP BY g',
                   'presorted groups');
SELECT is_as_stock(windowed(call, 'PARTITION BY g ORDER BY k', 'n <= 3'), 'an Incremental Sort under ' || call)
FROM unnest('{row_number(),rank()}'::text[]) call;
SELECT isnt_empty($$SELECT FROM pg_runsort_history WHERE kind = 'incremental sort'$$, 'which ran');
RESET enable_sort;
DROP INDEX by_group;

-- A rewind, in memory and from tape.
SET enable_material = off;
CREATE FUNCTION check_rewind(work_mem text) RETURNS text LANGUAGE plpgsql SET work_mem FROM CURRENT AS $$
BEGIN
  PERFORM set_config('work_mem', work_mem, true);
  RETURN is_as_stock($q$SELECT * FROM generate_series(1, 3) i
                        LEFT JOIN (SELECT DISTINCT ON (cyclic) * FROM u ORDER BY cyclic, k) d ON d.id % 3 < i$q$,
                     'rewinds in ' || work_mem);
END $$;
SELECT check_rewind(work_mem) FROM unnest('{64kB,8MB}'::text[]) work_mem;

-- A type with a hash function and no codec, and order that can or cannot be seen.
SET client_min_messages = warning;
CREATE TYPE opaque;
CREATE FUNCTION opaque_in(cstring) RETURNS opaque STRICT IMMUTABLE LANGUAGE internal AS 'int4in';
CREATE FUNCTION opaque_out(opaque) RETURNS cstring STRICT IMMUTABLE LANGUAGE internal AS 'int4out';
CREATE TYPE opaque (INPUT = opaque_in, OUTPUT = opaque_out, LIKE = int4);
CREATE CAST (int AS opaque) WITHOUT FUNCTION;
CREATE FUNCTION opaque_lt(opaque, opaque) RETURNS bool STRICT IMMUTABLE LANGUAGE internal AS 'int4lt';
CREATE FUNCTION opaque_eq(opaque, opaque) RETURNS bool STRICT IMMUTABLE LANGUAGE internal AS 'int4eq';
CREATE FUNCTION opaque_raw(opaque, opaque) RETURNS int STRICT IMMUTABLE LANGUAGE internal AS 'btint4cmp';
CREATE FUNCTION opaque_hash(opaque) RETURNS int STRICT IMMUTABLE LANGUAGE internal AS 'hashint4';
CREATE FUNCTION opaque_cmp(a opaque, b opaque) RETURNS int RETURN opaque_raw(a, b) + 0 * nextval('counter')::int;
CREATE OPERATOR < (FUNCTION = opaque_lt, LEFTARG = opaque, RIGHTARG = opaque);
CREATE OPERATOR = (FUNCTION = opaque_eq, LEFTARG = opaque, RIGHTARG = opaque, HASHES, MERGES);
CREATE OPERATOR CLASS opaque_ops DEFAULT FOR TYPE opaque USING btree
  AS OPERATOR 1 <, OPERATOR 3 =, FUNCTION 1 opaque_cmp;
CREATE OPERATOR CLASS opaque_ops DEFAULT FOR TYPE opaque USING hash AS OPERATOR 1 =, FUNCTION 1 opaque_hash;

SELECT nextval('counter') AS before \gset
SELECT is(count(DISTINCT (id % 9000)::opaque), 9000::int8, 'a count by hashes') FROM u;
SELECT cmp_ok(nextval('counter') - :before, '<', 100::int8, 'needs hardly a comparison');
SELECT is_as_stock('SELECT array_agg(DISTINCT g::opaque), count(DISTINCT g::opaque) FROM u', 'an order that shows');
SELECT is_as_stock('SELECT g % 3, count(DISTINCT s), array_agg(DISTINCT upper(s) || ''_'') FROM u GROUP BY 1 ORDER BY 1',
                   'and one of text');

-- Each process reduces its own rows.
SET max_parallel_workers_per_gather = 2;
SET min_parallel_table_scan_size = 0;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET work_mem = '1MB';
CREATE VIEW gathered(query) AS VALUES
  ('SELECT DISTINCT ON (g) * FROM u ORDER BY g, k'),
  (windowed('row_number()', 'PARTITION BY s ORDER BY k', 'n <= 3'));
SELECT alike(explain_json(query, 'COSTS OFF')::text, '%Gather Merge%', 'in parallel: ' || query) FROM gathered;
SELECT is_as_stock(query, query) FROM gathered;

CREATE FUNCTION gathered_line(query text) RETURNS SETOF pg_runsort_history LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE query;
  RETURN QUERY TABLE latest;
END $$;
SELECT ok(rows = 60000 AND temp_bytes = 0, 'no process spills') FROM gathered, gathered_line(query);

SELECT finish();
