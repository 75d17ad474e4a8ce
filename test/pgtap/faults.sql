-- Each fault gives the usual error, leaves no file or memory, and spares the connection.
SELECT no_plan();
SET pg_runsort.require = on;
SET work_mem = '64kB';
SET maintenance_work_mem = '1MB';

-- Runs a command and returns its SQLSTATE, with a remark on anything amiss.
CREATE FUNCTION outcome(command text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE state text;
BEGIN
  BEGIN
    EXECUTE command;
    RAISE SQLSTATE 'OKAY0';
  EXCEPTION WHEN OTHERS OR query_canceled THEN
    state := SQLSTATE;
  END;
  RETURN state || leftovers('pg\_runsort%');
END $$;

-- An operator class whose comparator counts its calls, and acts at one of them.
CREATE UNLOGGED SEQUENCE calls;
CREATE FUNCTION meddle(a int, b int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$
BEGIN
  IF nextval('public.calls') = current_setting('test.call')::int THEN
    EXECUTE current_setting('test.action');
  END IF;
  RETURN btint4cmp(a, b);
END $$;
CALL create_int_class('meddling_ops', 'meddle');

CREATE UNLOGGED TABLE few AS SELECT id, k, lpad('', 1500) AS pad FROM t WHERE id <= 900;
CREATE TABLE commands (name text, command text);
INSERT INTO commands VALUES
  ('sort', 'SELECT count(pad) FROM (SELECT * FROM few ORDER BY k USING <<< OFFSET 0) s'),
  ('top-N', 'SELECT count(pad) FROM (SELECT * FROM few ORDER BY k USING <<< LIMIT 200) s'),
  ('scrollable sort',
   $$SELECT finish_query(start_query('SELECT * FROM few ORDER BY k USING <<<', true))$$),
  ('index', 'CREATE UNIQUE INDEX ON few (k meddling_ops) INCLUDE (pad)');

-- Acts at calls spread over a whole command, and so in each of its phases.
CREATE FUNCTION sweep(command text, action text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE total int;
BEGIN
  PERFORM set_config('test.action', action, true), set_config('test.call', '0', true),
          setval('calls', 1, false);
  ASSERT outcome(command) = 'OKAY0';
  total := currval('calls');
  FOR step IN 0..11 LOOP
    PERFORM set_config('test.call', (1 + (total - 1) * step / 11)::text, true),
            setval('calls', 1, false);
    RETURN NEXT outcome(command);
  END LOOP;
END $$;

SELECT is(ARRAY(SELECT sweep(command, action)), array_fill(state, '{12}'), name || ': ' || fault)
FROM commands, (VALUES
  ('a cancel', 'SELECT pg_cancel_backend(pg_backend_pid())', '57014'),
  ('a comparator that fails', 'SELECT 1 / 0', '22012'),
  ('a comparator that sorts', 'SELECT lpad('''', 1500) FROM generate_series(1, 200) g ORDER BY -g', 'OKAY0')
) f(fault, action, state);

-- Whatever the comparator says, each row comes out once.
CREATE OR REPLACE FUNCTION meddle(a int, b int) RETURNS int IMMUTABLE
RETURN CASE current_setting('test.action')
  WHEN 'random' THEN floor(random() * 3)::int - 1
  WHEN 'cyclic' THEN ((a % 3 - b % 3 + 7) % 3) - 1
  WHEN 'less' THEN -1 WHEN 'greater' THEN 1 END;
CREATE FUNCTION survivors(answers text, bound text) RETURNS int8[] LANGUAGE plpgsql AS $$
DECLARE counts int8[];
BEGIN
  PERFORM set_config('test.action', answers, true), setseed(0);
  EXECUTE 'SELECT ARRAY[count(*), count(DISTINCT id)] FROM (SELECT * FROM t WHERE id <= 12000
           ORDER BY k USING <<< LIMIT ' || bound || ' OFFSET 0) s' INTO counts;
  RETURN counts;
END $$;
SELECT is(survivors(answers, bound), ARRAY[rows, rows]::int8[],
          format('a comparator that is %s, LIMIT %s', answers, bound))
FROM unnest('{random,cyclic,less,greater}'::text[]) answers,
     (VALUES ('ALL', 12000), ('50', 50), ('6000', 6000)) b(bound, rows);

-- A timeout, in the phases that call no comparator.  The repetition outlasts it.
\set big_sort 'SELECT * FROM t ORDER BY k OFFSET 300000'
\set big_index 'CREATE INDEX ON t (k)'
CREATE FUNCTION forever(command text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  LOOP EXECUTE command; END LOOP;
END $$;
CREATE TABLE timeouts (outcome text);
SELECT 'SET statement_timeout = ' || ms,
       format('INSERT INTO timeouts SELECT outcome(%L)', format('SELECT forever(%L)', command)),
       'RESET statement_timeout'
FROM unnest(ARRAY[:'big_sort', :'big_index']) command, generate_series(300, 360, 12) ms \gexec
SELECT set_eq('TABLE timeouts', ARRAY['57014'], 'a timeout');

SET temp_file_limit = '200kB';
SELECT is(outcome(command), '53400', 'temp_file_limit: ' || command)
FROM unnest(ARRAY[:'big_sort', :'big_index']) command;
RESET temp_file_limit;

-- A connection numbers its files, so the next one can be made to lead to /dev/full.
CREATE FUNCTION on_full_disk(command text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  c refcursor := start_query('SELECT * FROM few ORDER BY k');
  parts text[] := string_to_array(name, '.') FROM pg_ls_tmpdir();
BEGIN
  CLOSE c;
  PERFORM shell(format('ln -s /dev/full base/pgsql_tmp/%s.%s', parts[1], parts[2]::int + 1));
  RETURN outcome(command);
END $$;
SELECT is(on_full_disk(command), '53100', 'a full disk: ' || command)
FROM unnest(ARRAY[:'big_sort', :'big_index']) command;

SELECT is(outcome($$
  SELECT finish_query(c) FROM start_query('SELECT * FROM t ORDER BY k') c
  WHERE shell('truncate -s 1000 base/pgsql_tmp/*' || left(c::text, 0))
$$), 'XX001', 'a short read');

-- Workers that end in mid-scan, while the leader waits in its own.
ALTER TABLE t SET (parallel_workers = 2);
SELECT set_config('test.leader', pg_backend_pid()::text, false) \gset
CREATE FUNCTION lose_worker(id int) RETURNS int IMMUTABLE PARALLEL SAFE LANGUAGE plpgsql AS $$
BEGIN
  IF pg_backend_pid() = current_setting('test.leader')::int THEN
    PERFORM pg_sleep(600);
  ELSIF id = 250000 THEN
    PERFORM pg_terminate_backend(pg_backend_pid());
  END IF;
  RETURN id;
END $$;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SELECT is(outcome(command), '57P01', 'a killed worker: ' || command)
FROM unnest(ARRAY['SELECT * FROM t WHERE lose_worker(id) > 0 ORDER BY k',
                  'CREATE INDEX ON t (lose_worker(id))']) command;

-- Workers that the postmaster cannot fork.
\set limit_forks 'prlimit --pid $(head -1 postmaster.pid) --nproc='
SELECT shell(:'limit_forks' || '1:') \gset
SELECT is(outcome(command), '55000', 'no worker starts: ' || command)
FROM unnest(ARRAY[:'big_sort', :'big_index']) command;
SELECT shell(:'limit_forks' || '$(prlimit --nproc --noheadings --output SOFT | xargs):') \gset

SELECT is(outcome(command), 'OKAY0', 'afterwards: ' || command)
FROM unnest(ARRAY[:'big_sort', :'big_index']) command;

SELECT finish();
