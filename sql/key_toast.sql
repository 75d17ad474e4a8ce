-- Keys that are compressed or stored out of line.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/key_setup.psql

-- Strings part at many depths, around word and TOAST chunk boundaries, and most
-- are short so that the sort also spills.
CREATE TABLE strings AS
SELECT i AS id,
       repeat('ab', CASE WHEN i % 20 = 0 THEN word(i, '{990,997,998,1500,4000}', 1)::int ELSE 0 END) ||
       word(i, '{a,b," ",ababab}', pick(i, 7)) AS s
FROM generate_series(1, 4000) i;

CREATE FUNCTION toasted_faults(type text, value text, storage text, OUT toasted bool,
                               OUT faults text[]) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('CREATE TABLE t (id int, v %s)', type);
  EXECUTE format('ALTER TABLE t ALTER v SET STORAGE %s', storage);
  EXECUTE format('INSERT INTO t SELECT id, %s FROM strings', value);
  toasted := pg_relation_size(reltoastrelid) > 0 OR
             EXISTS (SELECT FROM t WHERE pg_column_compression(v) IS NOT NULL)
             FROM pg_class WHERE oid = 't'::regclass;
  faults := ARRAY(SELECT faults());
  DROP TABLE t;
END $$;

SELECT type, storage, f.*
FROM (VALUES ('text COLLATE "C"', 's'),
             ('bpchar COLLATE "C"', 's'),
             ('bytea', $$decode(replace(s, 'a', '\000'), 'escape')$$),
             ('varbit', $$replace(translate(s, 'a ', '01'), 'b', '0000000')::varbit$$),
             ('numeric', $$('-0.' || translate(s, 'ab ', '120'))::numeric$$),
             ('text[]', 'ARRAY[s, s]')) types (type, value),
     unnest('{main,external}'::text[]) storage,
     toasted_faults(type, value, storage) f;

:teardown;
