-- Rows larger than work_mem sort correctly, among ordinary ones.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/engine_setup.psql

-- Every 500th row is 1.6MB, and those differ only at their ends.
CREATE TEMP TABLE wide AS
SELECT g AS id, g * 7919 % 101 AS k, CASE WHEN g % 500 = 0 THEN 50000 ELSE g % 4 END AS repeats
FROM generate_series(1, 4000) g;
CREATE TEMP VIEW bodies AS
SELECT id, k, (repeat(md5(''), repeats) || k) COLLATE "C" AS body FROM wide;

-- Compares a sort with stock's, whose ties the id breaks.  Memory may exceed
-- the limit by three times the widest row, which has "copies" of the body.
CREATE FUNCTION pg_temp.check_sort(keys text, copies int, tail text, work_mem text,
                                   OUT same bool, OUT sorted_rows int8, OUT spilled bool,
                                   OUT within_limit bool)
LANGUAGE plpgsql AS $$
DECLARE
  query text := 'SELECT string_agg(id || md5(body), '','') FROM (SELECT * FROM bodies ORDER BY %s %s) s';
  ours text;
  stock text;
BEGIN
  PERFORM set_config('work_mem', work_mem, true);
  SET LOCAL pg_runsort.enabled = off;
  EXECUTE format(query, keys || ', id', tail) INTO stock;
  SET LOCAL pg_runsort.enabled = on;
  EXECUTE format(query, keys, tail) INTO ours;
  SELECT ours = stock, rows, temp_bytes > 0,
         peak_memory <= pg_size_bytes('1MB') + 3 * copies * 1600100
    INTO same, sorted_rows, spilled, within_limit
    FROM pg_runsort_history WHERE id = (SELECT max(id) FROM pg_runsort_history);
END $$;

SELECT keys, work_mem, c.*
FROM (VALUES ('k', 1), ('ARRAY[k]', 1), ('body', 1), ('body DESC', 1), ('ARRAY[body]', 2)) o(keys, copies),
     LATERAL (SELECT unnest('{64kB,1MB}'::text[]) WHERE keys IS NOT NULL) m(work_mem),
     pg_temp.check_sort(keys, copies, 'OFFSET 0', work_mem) c;

-- The rows that a LIMIT keeps are the wide ones.
SELECT same, sorted_rows, within_limit
FROM pg_temp.check_sort('length(body) DESC', 1, 'LIMIT 6', '1MB');

-- A cursor steps over them in both directions.
BEGIN;
SET LOCAL work_mem = '64kB';
DECLARE c SCROLL CURSOR FOR
SELECT id, length(body), right(body, 6)
FROM (SELECT * FROM bodies WHERE id % 500 < 2 ORDER BY k OFFSET 0) s;
FETCH 5 c;
FETCH LAST c;
FETCH BACKWARD 9 c;
FETCH FIRST c;
COMMIT;

SET client_min_messages = warning;
:teardown;
