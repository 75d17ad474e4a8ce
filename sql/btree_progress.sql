-- A build goes through the usual phases of pg_stat_progress_create_index.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/btree_setup.psql

-- An index whose expression and comparator report each state that they see.
CREATE FUNCTION watch() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  state text;
BEGIN
  PERFORM pg_stat_clear_snapshot();
  SELECT format('%s: %s of %s blocks, %s of %s tuples', phase, blocks_done, blocks_total,
                CASE WHEN tuples_done > 0 THEN 'some' ELSE 'none' END, tuples_total)
  INTO state FROM pg_stat_progress_create_index WHERE pid = pg_backend_pid();
  IF state <> current_setting('test.state') THEN
    PERFORM set_config('test.state', state, false);
    RAISE INFO '%', state;
  END IF;
END $$;
CREATE FUNCTION watched(n int) RETURNS int IMMUTABLE LANGUAGE sql
BEGIN ATOMIC SELECT n FROM watch(); END;
CREATE FUNCTION watched_cmp(a int, b int) RETURNS int IMMUTABLE
RETURN btint4cmp(watched(a), b);
CREATE OPERATOR CLASS watched_ops FOR TYPE int USING btree AS FUNCTION 1 watched_cmp;

CREATE TABLE t AS SELECT i FROM generate_series(1, 600) i;
VACUUM FULL t; -- Some versions extend a new table by more than it needs.
SET test.state = '';
SELECT last_line() AS before \gset
CREATE UNIQUE INDEX ON t (watched(i) watched_ops);
SELECT kind, rows, left_to_core FROM builds_since(:before);

:teardown;
