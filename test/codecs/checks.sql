-- The properties.  A case supplies the table t (v, w, ballast, id), and the view
-- "class", which describes the operator class of v.

-- A varlena with a long header, in line and not compressed.
CREATE FUNCTION unpacked(anyelement) RETURNS anyelement
LANGUAGE internal IMMUTABLE STRICT AS 'byteasend';

CREATE FUNCTION unpacked_size(anyelement) RETURNS int
LANGUAGE internal IMMUTABLE STRICT AS 'byteaoctetlen';

-- The form in which a varlena of t is stored.
CREATE FUNCTION storage_form(v anyelement) RETURNS text LANGUAGE sql STABLE AS $$
  SELECT CASE WHEN pg_column_compression(v) IS NULL THEN
                CASE pg_column_size(v) - unpacked_size(v)
                  WHEN 4 THEN 'plain' WHEN 1 THEN 'short' WHEN 0 THEN 'out of line' END
              WHEN (SELECT pg_relation_size(reltoastrelid) = 0 FROM pg_class
                    WHERE oid = 't'::regclass) THEN 'compressed'
              ELSE 'compressed out of line' END
$$;

-- Run a query for (id, v, w, ballast).  Returns the ids in order, and the first
-- two neighbours that the comparison function, and then "ties", would swap.
CREATE FUNCTION run_sort(query text, descending bool, ties text,
                         OUT ids int[], OUT swapped int[])
LANGUAGE plpgsql AS $$
DECLARE
  comparison text := format('sign(%s(lag(v::%s) OVER (), v::%2$s))', compare, input) FROM class;
BEGIN
  EXECUTE format(
    'SELECT array_agg(id), min(pair) FILTER (WHERE step > 0 OR step = 0 AND tie_falls),
            count(ballast)
     FROM (SELECT id, ballast, ARRAY[lag(id) OVER (), id] AS pair, %s * %s AS step,
                  lag(ROW(%s)) OVER () > ROW(%3$s) AS tie_falls
           FROM (%s OFFSET 0) sorted) neighbours',
    comparison, CASE WHEN descending THEN -1 ELSE 1 END, ties, query)
  INTO ids, swapped;
END $$;

-- The same on the engine, which must say that it sorted, and spilled or not.
CREATE FUNCTION run_on_engine(query text, descending bool, ties text, spill bool,
                              OUT ids int[], OUT swapped int[])
LANGUAGE plpgsql SET pg_runsort.enabled = on SET pg_runsort.require = on SET work_mem = '64MB'
AS $$
DECLARE
  latest int8 := coalesce(max(id), 0) FROM pg_runsort_history;
BEGIN
  IF spill THEN
    SET LOCAL work_mem = '64kB';
  END IF;
  SELECT * INTO ids, swapped FROM run_sort(query, descending, ties);
  IF NOT EXISTS (SELECT FROM pg_runsort_history
                 WHERE id > latest AND left_to_core IS NULL AND (temp_bytes > 0) = spill) THEN
    RAISE 'the engine did not sort %: %',
          CASE WHEN spill THEN 'on disk' ELSE 'in memory' END, query;
  END IF;
END $$;

-- In memory, spilled and bounded, the engine must give the order of the
-- comparison function, which must be stock's with the position as a last key.
-- Where those two differ it may side with either, and this returns 'disputed'.
CREATE FUNCTION check_sorts(descending bool, nulls text, second_key bool, bound int)
RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
  -- No operator can be named for a domain over an enum.
  direction text := CASE WHEN less = '<' THEN CASE WHEN descending THEN 'DESC' ELSE 'ASC' END
                         ELSE 'USING ' || CASE WHEN descending THEN greater ELSE less END END
                    FROM class;
  source text := format('FROM t ORDER BY v %s NULLS %s%s', direction, nulls,
                        CASE WHEN second_key THEN ', w' END);
  narrow text := 'SELECT id, v, w, NULL AS ballast ' || source;
  ties text := CASE WHEN second_key THEN 'w, id' ELSE 'id' END;
  oracle record := run_sort(narrow || ', ctid', descending, ties);
  engine record;
  query text;
  spill bool;
  expected int[];
BEGIN
  IF oracle.swapped IS NOT NULL THEN
    RETURN NEXT 'disputed';
    engine := run_on_engine(narrow, descending, ties, false);
    IF engine.swapped IS NULL AND engine.ids @> oracle.ids
       AND cardinality(engine.ids) = cardinality(oracle.ids) THEN
      oracle := engine;
    END IF;
  END IF;

  FOR query, spill, expected IN
    VALUES (narrow, false, oracle.ids), ('SELECT * ' || source, true, oracle.ids),
           (narrow || ' LIMIT ' || bound, false, oracle.ids[:bound])
  LOOP
    engine := run_on_engine(query, descending, ties, spill);
    IF engine.swapped IS NOT NULL AND oracle.swapped IS NULL THEN
      RAISE 'the engine misplaces the rows % of: %', engine.swapped, query;
    ELSIF engine.ids IS DISTINCT FROM expected THEN
      RAISE 'the engine differs from stock on: %', query;
    END IF;
  END LOOP;
END $$;

-- The proof would hide a key that is wrong by design, so count what it repairs.
-- A connection may take many small sorts to pay for learning an alphabet.
CREATE PROCEDURE check_guess(allowed int) LANGUAGE plpgsql AS $$
DECLARE
  query text := 'SELECT id, v, w, NULL AS ballast FROM t ORDER BY v'
                || CASE WHEN less = '<' THEN '' ELSE ' USING ' || less END FROM class;
  latest int8;
  repaired int8;
BEGIN
  FOR attempt IN 1..100 LOOP
    latest := coalesce(max(id), 0) FROM pg_runsort_history;
    PERFORM run_on_engine(query, false, 'id', false);
    repaired := sum(repaired_rows) FROM pg_runsort_history WHERE id > latest;
    IF repaired <= allowed THEN
      RETURN;
    END IF;
  END LOOP;
  RAISE 'the guess misplaced % rows of: %', repaired, query;
END $$;

-- The engine must build the index, and amcheck must accept it.
CREATE PROCEDURE check_index(columns text, memory text)
LANGUAGE plpgsql SET pg_runsort.enabled = on SET pg_runsort.require = on AS $$
DECLARE
  latest int8 := coalesce(max(id), 0) FROM pg_runsort_history;
  fitting text := CASE WHEN attlen = -1 THEN 'WHERE coalesce(unpacked_size(v), 0) < 2600' END
                  FROM pg_attribute WHERE attrelid = 't'::regclass AND attname = 'v';
  all_fit bool;
BEGIN
  -- A btree refuses long values, but a predicate changes how the table is read.
  EXECUTE format('SELECT count(*) = (SELECT count(*) FROM t) FROM t %s', fitting) INTO all_fit;
  PERFORM set_config('maintenance_work_mem', memory, true);
  EXECUTE format('CREATE INDEX checked ON t (%s) %s',
                 columns, CASE WHEN NOT all_fit THEN fitting END);

  IF NOT EXISTS (SELECT FROM pg_runsort_history
                 WHERE id > latest AND kind = 'index' AND left_to_core IS NULL) THEN
    RAISE 'the engine did not build the index';
  END IF;
  PERFORM bt_index_parent_check('checked', heapallindexed => true, rootdescend => true);
END $$;
