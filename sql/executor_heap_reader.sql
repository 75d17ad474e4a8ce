-- Sorts that take their columns straight from a heap's pages.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/executor_setup.psql
\i :srcdir/sql/heap_tables.psql

SELECT name, count(*) AS sorts,
       array_agg(query || ' in ' || work_mem) FILTER (WHERE NOT same OR nodes <> 1) AS wrong
FROM choices,
     unnest(ARRAY['', 'WHERE k % 3 = 1', 'WHERE k % 1000 < 990']) filter,
     format('SELECT %s FROM %I %s ORDER BY k', columns, name, filter) query,
     versus_stock(query, CASE WHEN filter = '' THEN '{64kB,16MB}' ELSE '{1MB}' END::text[])
GROUP BY name ORDER BY name COLLATE "C";

-- Keys with NULLs and defaults, a bound, and rescans.
SELECT * FROM versus_stock('SELECT k, long FROM added ORDER BY word, string DESC, fixed, small, k');
SELECT * FROM versus_stock('SELECT * FROM churned ORDER BY c1, c10, k LIMIT 50');
SELECT * FROM versus_stock($$
  SELECT * FROM generate_series(2, 4) n,
    LATERAL (SELECT c9, k FROM churned WHERE k % n = 1 ORDER BY k OFFSET 0) x$$);

-- Columns that are relabelled, or wanted twice.
SELECT * FROM versus_stock($$
  SELECT string::varchar, no_default::oid, no_default, long, long FROM added
  ORDER BY string COLLATE "C", k$$);

-- A transaction sees its own changes.
BEGIN;
UPDATE added SET word = k WHERE k % 2 = 0;
SELECT * FROM versus_stock('SELECT * FROM added ORDER BY k');
ROLLBACK;

-- The scan's statistics are stock's.
SELECT name, filter, ours, ours = stock AS same
FROM unnest('{narrow,churned,temporary}'::text[]) name, unnest(ARRAY['', 'WHERE k % 3 = 1']) filter,
     format('SELECT c1 FROM %I %s ORDER BY k', name, filter) query,
     tuples_read(name::regclass, query, true) ours, tuples_read(name::regclass, query, false) stock;

-- All that was the reader's work: a comparator sees the scan move by pages.
CREATE TABLE positions (tuples bigint);
CREATE FUNCTION note_position() RETURNS void LANGUAGE sql AS $$
  INSERT INTO positions VALUES (pg_stat_get_xact_tuples_returned('narrow'::regclass))
$$;
CREATE FUNCTION watch(a int, b int) RETURNS int LANGUAGE plpgsql AS $$
BEGIN
  PERFORM note_position();
  RETURN btint4cmp(a, b);
END $$;
CALL create_int_class('watching_ops', 'watch');
SELECT k FROM narrow ORDER BY k USING <<< LIMIT 1;
SELECT count(DISTINCT tuples) BETWEEN 2 AND 100 AS by_pages FROM positions;

DROP TABLE temporary;
:teardown;
