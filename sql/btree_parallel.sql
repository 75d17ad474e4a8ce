-- Workers share the scan, and the index is stock's all the same.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/btree_setup.psql

CREATE TABLE t WITH (parallel_workers = 2, fillfactor = 80) AS
SELECT i, hashint4(i) % 1000 AS k, md5((i % 30000)::text) AS s
FROM generate_series(1, 60000) i;
SET max_parallel_maintenance_workers = 2;

-- The leader waits in its scan until a worker has filled its queue.
SET maintenance_work_mem = '8MB';
CREATE FUNCTION await_worker(n int) RETURNS int IMMUTABLE PARALLEL SAFE
LANGUAGE plpgsql AS $$
BEGIN
  WHILE n % 50 = 0 AND current_setting('pg_runsort.enabled')::bool LOOP
    PERFORM pg_stat_clear_snapshot();
    EXIT WHEN NOT EXISTS (SELECT FROM pg_stat_progress_create_index
                          WHERE pid = pg_backend_pid() AND phase LIKE 'building%');
    EXIT WHEN EXISTS (SELECT FROM pg_stat_activity
                      WHERE leader_pid = pg_backend_pid() AND wait_event = 'MessageQueueSend');
    PERFORM pg_sleep(0.01);
  END LOOP;
  RETURN n;
END $$;
SET statement_timeout = '3min';

-- With this much memory nobody writes a file.
SELECT * FROM versus_stock('t (k DESC) WHERE await_worker(i) > 0');
SELECT key, same, entries
FROM unnest('{k, i, s, "s COLLATE \"C\", k DESC", (0)}'::text[]) key,
     versus_stock(format('t (%s)', key));

-- Dead rows, and a broken HOT chain, that a worker is the one to see.
BEGIN;
UPDATE t SET k = -1 WHERE i = 50000;
DELETE FROM t WHERE i % 9 = 0;
SELECT * FROM versus_stock('t (i) WHERE await_worker(i) > 0', is_unique => true);
CREATE INDEX t_k ON t (k) WHERE await_worker(i) > 0;
SELECT indcheckxmin FROM pg_index WHERE indexrelid = 't_k'::regclass;
ROLLBACK;

-- A duplicate between the leader's first row and a worker's last.
SELECT * FROM error_versus_stock(
  'CREATE UNIQUE INDEX u ON t ((i % 59999)) WHERE await_worker(i) > 0');

-- The memory is shared out.
SET maintenance_work_mem = '1500kB';
SELECT last_line() AS before \gset
SELECT * FROM versus_stock('t (s) INCLUDE (i)');
SELECT peak_memory <= 1500 * 1024 AS within_memory FROM builds_since(:before);
SET maintenance_work_mem = '8MB';

-- Concurrently, by our scan and by core's.
SELECT last_line() AS before \gset
CREATE INDEX CONCURRENTLY by_page ON t (k) WHERE await_worker(i) > 0;
SET default_transaction_isolation = serializable;
CREATE INDEX CONCURRENTLY by_tuple ON t (k) WHERE await_worker(i) > 0;
RESET default_transaction_isolation;
SET pg_runsort.enabled = off;
CREATE INDEX CONCURRENTLY stock ON t (k);
RESET pg_runsort.enabled;
SELECT rows, runs > 1 AS from_workers FROM builds_since(:before);
SELECT pages('by_page') = pages('stock') AS by_page,
       pages('by_tuple') = pages('stock') AS by_tuple;

-- Workers with nothing to do, and none to be had.
CREATE TABLE tiny (i int) WITH (parallel_workers = 2);
SELECT same, entries FROM versus_stock('tiny (i)');
INSERT INTO tiny VALUES (2), (1);
SELECT same, entries FROM versus_stock('tiny (i)');
SET max_parallel_workers = 0;
SELECT * FROM versus_stock('t (k)');

:teardown;
