-- A cursor over the sort cannot step backward, is off by one at either end, or loses its place at
-- COMMIT or a rolled-back savepoint.
\ir pitfall.psql
SELECT plan(34);

CREATE TABLE sample AS SELECT g * 7919 % 10007 AS id, hashint4(g) % 300 AS k FROM generate_series(1, 10000) g;
ANALYZE sample;

CREATE EXTENSION dblink;
SELECT dblink_connect('stock', own_connection() || ' options=-cpg_runsort.enabled=off') AS stock,
       dblink_connect('engine', own_connection() || ' options=-cpg_runsort.require=on') AS engine \gset

-- The rows of a FETCH, or the tag of another command.
CREATE FUNCTION reply(connection text, command text) RETURNS text[]
RETURN CASE WHEN command LIKE 'FETCH%'
  THEN ARRAY(SELECT r::text FROM dblink(connection, command) AS r(id int, k int))
  ELSE ARRAY[dblink_exec(connection, command)] END;

SELECT is(reply('engine', command), reply('stock', command), command)
FROM unnest(ARRAY[
  'BEGIN',
  $$SET LOCAL work_mem = '64kB'$$,
  'DECLARE spilled SCROLL CURSOR FOR SELECT * FROM sample ORDER BY k, id',
  'FETCH 2 FROM spilled',
  'FETCH PRIOR FROM spilled',
  'FETCH PRIOR FROM spilled',
  'FETCH NEXT FROM spilled',
  'FETCH ABSOLUTE 7000 FROM spilled',
  'MOVE BACKWARD 4321 FROM spilled',
  'FETCH RELATIVE 0 FROM spilled',
  'MOVE ALL FROM spilled',
  'FETCH NEXT FROM spilled',
  'FETCH BACKWARD 2 FROM spilled',
  'FETCH FIRST FROM spilled',
  $$SET LOCAL work_mem = '64MB'$$,
  -- Stock lets a cursor on a Sort run backward even without SCROLL.
  'DECLARE plain CURSOR FOR SELECT * FROM sample ORDER BY k DESC, id',
  'FETCH LAST FROM plain',
  'FETCH BACKWARD 2 FROM plain',
  'DECLARE bounded SCROLL CURSOR FOR SELECT * FROM sample ORDER BY k, id LIMIT 4 OFFSET 2',
  'MOVE ALL FROM bounded',
  'FETCH BACKWARD ALL FROM bounded',
  $$SET LOCAL work_mem = '64kB'$$,
  'DECLARE held SCROLL CURSOR WITH HOLD FOR SELECT * FROM sample ORDER BY k, id',
  'DECLARE held_forward NO SCROLL CURSOR WITH HOLD FOR SELECT * FROM sample ORDER BY k, id',
  -- This sort runs, and opens its files, inside a savepoint that is then undone.
  'SAVEPOINT s',
  'FETCH 2 FROM held_forward',
  'ROLLBACK TO s',
  'FETCH NEXT FROM held_forward',
  'FETCH 2 FROM held',
  'COMMIT',
  'FETCH NEXT FROM held',
  'FETCH LAST FROM held',
  'FETCH NEXT FROM held_forward']) command;

SELECT cmp_ok(sorts, '>=', 5::int8, 'each cursor ran on the engine')
FROM dblink('engine', 'SELECT count(*) FROM pg_runsort_history WHERE left_to_core IS NULL') AS r(sorts int8);

SELECT finish();
