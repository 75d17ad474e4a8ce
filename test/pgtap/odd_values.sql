-- Values that a codec could assume too much about.
SELECT no_plan();
SET client_min_messages = warning;
CREATE EXTENSION amcheck;
CREATE EXTENSION dblink;
SET pg_runsort.require = on;

CREATE FUNCTION check_index(label text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
  CREATE INDEX odd_v ON odd (v);
  RETURN NEXT is((SELECT kind FROM latest), 'index', label || ': the index is ours');
  RETURN NEXT lives_ok('SELECT bt_index_parent_check(''odd_v'', true)', label || ': and sound');
  DROP INDEX odd_v;
END $$;

-- Sorts and indexes odd (id, v).  Each row must follow the last by the operators, or tie and lie
-- after it in the table.
CREATE FUNCTION check_odd(label text) RETURNS SETOF text LANGUAGE plpgsql SET work_mem FROM CURRENT AS $$
DECLARE
  memory text;
  wrong int8;
  total int8;
BEGIN
  FOREACH memory IN ARRAY '{64kB,4MB}'::text[] LOOP
    PERFORM set_config('work_mem', memory, true);
    EXECUTE 'SELECT count(*) FILTER (WHERE (last_v, last_place) >= (v, place)), count(*)
             FROM (SELECT *, lag(v) OVER () AS last_v, lag(place) OVER () AS last_place
                   FROM (SELECT v, ctid AS place FROM odd ORDER BY v OFFSET 0) s) p' INTO wrong, total;
    RETURN NEXT is(ARRAY[wrong, total], ARRAY[0, (SELECT rows FROM latest)], label || ' in ' || memory);
  END LOOP;
  RETURN QUERY SELECT check_index(label);
END $$;

-- The rows that are sampled have no part to learn from.
CREATE TABLE odd (id int, v int4range[]);
INSERT INTO odd SELECT g, '{}' FROM generate_series(1, 128) g;
INSERT INTO odd VALUES (129, '{"[5,6)"}'), (130, '{"[1,2)"}'), (131, '{"[3,4)"}');
SELECT check_odd('nested containers');
DROP TABLE odd;

-- Zero bytes at the end of a string and within it, on both sides of a word's end.
CREATE FUNCTION zeros(n int) RETURNS text RETURN repeat(''::"char"::char(1), n);
CREATE FUNCTION matches(enabled bool, OUT count int8) LANGUAGE plpgsql SET pg_runsort.enabled = on AS $$
BEGIN
  PERFORM set_config('pg_runsort.enabled', enabled::text, true);
  EXECUTE 'WITH few AS (SELECT * FROM odd LIMIT 60) SELECT count(*) FROM few a JOIN few b USING (v)' INTO count;
END $$;
CREATE FUNCTION check_zeros(type text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('CREATE TABLE odd (id int, v %s)', type);
  INSERT INTO odd
  SELECT id, repeat('a', abs(k % 18)) || zeros(abs(k / 18 % 11)) || left('ba', k / 200 % 2 + 1)
  FROM t WHERE id <= 5000;
  IF type LIKE '%"C"' THEN
    RETURN QUERY SELECT check_odd('zero bytes in ' || type);
  ELSE
    RETURN QUERY SELECT check_index('zero bytes in ' || type);
  END IF;

  -- Under a collation, stock's sorts and merge joins may disagree with the operators.
  SET LOCAL enable_hashjoin = off;
  SET LOCAL enable_nestloop = off;
  RETURN NEXT is(matches(true), matches(false), type || ': a merge join');
  RESET enable_hashjoin;
  RESET enable_nestloop;

  TRUNCATE odd;
  INSERT INTO odd VALUES (1, 'a'), (2, 'a' || zeros(1)), (3, 'a'), (4, 'b'), (5, 'c');
  RETURN NEXT throws_ok('CREATE UNIQUE INDEX ON odd (v)', '23505', NULL, type || ': a duplicate');
  DROP TABLE odd;
END $$;
SELECT check_zeros(format('%s COLLATE %I', type, collname))
FROM unnest('{text,bpchar}'::text[]) type, pg_collation
WHERE collname IN ('C', 'en_US', 'en-x-icu');

-- Values that agree for thousands of words are fetched once each.
CREATE FUNCTION check_fetches(type text, value text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
  toast oid;
  before int8;
BEGIN
  EXECUTE format('CREATE TABLE odd (id int, v %s); ALTER TABLE odd ALTER v SET STORAGE EXTERNAL;
                  INSERT INTO odd SELECT id, (%s)::%1$s FROM t WHERE id <= 50', type, value);
  toast := indexrelid FROM pg_index, pg_class c WHERE c.oid = 'odd'::regclass AND indrelid = reltoastrelid;
  before := pg_stat_get_xact_numscans(toast);
  PERFORM sorted('SELECT * FROM odd ORDER BY v', '4MB');
  RETURN NEXT is(pg_stat_get_xact_numscans(toast) - before, count(*), 'fetches of ' || value)
    FROM odd WHERE pg_column_size(v) > 2000;
  ALTER TABLE odd ALTER v SET STORAGE MAIN;
  RETURN QUERY SELECT check_odd(value);
  DROP TABLE odd;
END $$;
SELECT check_fetches(type, value) FROM (VALUES
  ('numeric', $$repeat('9', 40000)$$),
  ('numeric', $$'-0.' || repeat('1', 16000) || abs(k % 20)$$),
  ('text COLLATE "C"', $$'a' || zeros(id % 5 * 20000)$$)) v(type, value);

-- Labels that another connection adds once this one has listed the others.
CREATE TYPE label AS ENUM ('l0');
CREATE TABLE odd (id int, v label) WITH (autovacuum_enabled = off);
INSERT INTO odd SELECT g, 'l0' FROM generate_series(1, 5) g;
PREPARE labels AS SELECT array_agg(id) FROM (SELECT * FROM odd ORDER BY v OFFSET 0) s;
SELECT dblink_connect(own_connection()) \gset
BEGIN;
EXECUTE labels \gset
SELECT count(dblink_exec(format('ALTER TYPE label ADD VALUE ''l%s'' BEFORE ''l%s''', g, g - 1)) ||
             dblink_exec(format('INSERT INTO odd VALUES (%s, ''l%s'')', -g, g)))
FROM generate_series(1, 70) g \gset
EXECUTE labels \gset
SELECT is(:'array_agg', array_agg(g), 'a stale list of labels') FROM generate_series(-70, 5) g WHERE g <> 0;
SELECT is(rows, 75::int8, 'on the engine') FROM latest;
COMMIT;

SELECT finish();
