-- temp_bytes is what log_temp_files reports, and no more than stock's.
SELECT plan((SELECT 2 * 4 * count(*)::int FROM shapes) + 2);

\getenv log RUNSORT_LOG
SET test.log = :'log';
SET log_temp_files = 0;

CREATE FUNCTION log_size() RETURNS int8
RETURN (pg_stat_file(current_setting('test.log'))).size;

-- Adds up the files that this connection has logged after an offset.
CREATE FUNCTION logged_bytes(since int8) RETURNS int8
RETURN (SELECT sum(size[1]::int8)
        FROM regexp_matches(pg_read_file(current_setting('test.log'), since, log_size() - since),
                            'pgsql_tmp' || pg_backend_pid() || '\.\d+", size (\d+)', 'g') size);

CREATE FUNCTION check_files(name text, work_mem text, scrollable bool) RETURNS SETOF text
LANGUAGE plpgsql AS $$
DECLARE
  label text := format('%s in %s%s', name, work_mem, CASE WHEN scrollable THEN ', scrollable' END);
  since int8 := log_size();
  ours int8 := temp_bytes FROM sorted(shape(name), work_mem, scrollable => scrollable);
BEGIN
  RETURN NEXT is(ours, logged_bytes(since), label || ': temp_bytes is as logged');

  since := log_size();
  PERFORM set_config('work_mem', work_mem, true);
  SET LOCAL pg_runsort.enabled = off;
  PERFORM finish_query(start_query(shape(name), scrollable));
  SET LOCAL pg_runsort.enabled = on;
  RETURN NEXT cmp_ok(ours, '<=', logged_bytes(since), label || ': no larger than stock''s');
END $$;

-- 64kB takes several passes.
SELECT check_files(name, work_mem, scrollable)
FROM shapes, (VALUES ('64kB'), ('1MB')) m(work_mem), (VALUES (false), (true)) s(scrollable);

-- Each gigabyte goes to the next tablespace, and rows that lie across the cut are whole.
SET allow_in_place_tablespaces = on;
CREATE TABLESPACE first_space LOCATION '';
CREATE TABLESPACE second_space LOCATION '';
SET temp_tablespaces = first_space, second_space;
CREATE FUNCTION large_row(id int) RETURNS text RETURN repeat(md5(id::text), 1000);
CREATE FUNCTION spaces_in_use() RETURNS int8 VOLATILE
RETURN (SELECT count(DISTINCT oid) FROM pg_tablespace, pg_ls_tmpdir(oid) WHERE spcname LIKE '%\_space');
SELECT is(ARRAY[count(*) FILTER (WHERE pad = large_row(id)), max(spaces_in_use()) FILTER (WHERE id = 1)],
          '{35000,2}', 'a file of over 1GB')
FROM (SELECT id, large_row(id) AS pad FROM t WHERE id <= 35000 ORDER BY k OFFSET 0) s;
SELECT cmp_ok(temp_bytes, '>', bytes('1GB'), 'on the engine') FROM pg_runsort_history WHERE rows = 35000;
RESET temp_tablespaces;
DROP TABLESPACE first_space;
DROP TABLESPACE second_space;

SELECT finish();
