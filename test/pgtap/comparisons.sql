-- No row is compared with itself, and no key before the earlier ones have tied.
SELECT no_plan();
SET pg_runsort.require = on;

-- The values are all different, so they tie only if a row meets itself.
CREATE FUNCTION compare_others(a int, b int) RETURNS int IMMUTABLE PARALLEL SAFE
RETURN btint4cmp(a, b) * (1 / (a <> b)::int);
CALL create_int_class('others_ops', 'compare_others');

-- Comparing two of "docs" raises an error.
CREATE TABLE u WITH (parallel_workers = 0) AS
SELECT id * 7919 % 20011 AS k, -id AS falling, md5(id::text) AS s, ARRAY['{}'::json] AS docs
FROM t WHERE id <= 20000;

SELECT is(rows, 20000::int8, format('ORDER BY %s LIMIT %s in %s', keys, bound, memory))
FROM unnest('{"k, ROW(docs)", "falling, ROW(docs)", "s, ROW(docs)", "ROW(k, docs)", k USING <<<}'::text[]) keys,
     unnest('{1,50,2000,15000,ALL}'::text[]) bound, unnest('{64kB,8MB}'::text[]) memory,
     sorted(format('SELECT * FROM u ORDER BY %s LIMIT %s', keys, bound), memory);

SELECT is(count, 20000::int8, 'a DISTINCT aggregate')
FROM (SELECT json_object_agg(DISTINCT s, ROW(docs)) FILTER (WHERE k + 0 >= 0) AS object FROM u) a,
     LATERAL (SELECT count(*) FROM json_object_keys(object)) c;
SELECT is(kind, 'aggregate', 'on the engine') FROM latest;

CREATE FUNCTION check_builds(workers int) RETURNS SETOF text LANGUAGE plpgsql
SET maintenance_work_mem = '1MB' AS $$
DECLARE command text;
BEGIN
  EXECUTE format('ALTER TABLE u SET (parallel_workers = %s)', workers);
  FOR command IN
    SELECT format('CREATE %s INDEX ON u (%s, docs)', kind, key)
    FROM unnest('{"",UNIQUE}'::text[]) kind, unnest('{k,s,s COLLATE \"C\",k others_ops}'::text[]) key
  LOOP
    RETURN NEXT lives_ok(command, format('%s, with %s workers', command, workers));
    RETURN NEXT is(rows, 20000::int8, 'on the engine') FROM latest;
  END LOOP;
END $$;
SELECT check_builds(workers) FROM generate_series(0, 1) workers;

SELECT finish();
