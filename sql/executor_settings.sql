-- The pg_runsort.* parameters.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/executor_setup.psql

SELECT name, boot_val, unit, context, min_val FROM pg_settings
WHERE name ~ '^pg_runsort\.(?!debug_)' ORDER BY name COLLATE "C";

SET pg_runsort.run_size = '2MB';
SHOW pg_runsort.run_size;

-- The wording of these errors is core's, and varies with its version.
\set VERBOSITY sqlstate
SET pg_runsort.run_size = -1;
SET pg_runsort.run_size = '3TB';
SET pg_runsort.merge_buffer = '1s';
SET pg_runsort.log_min_duration = -2;
SET pg_runsort.enabled = maybe;
SET pg_runsort.enable = on;

CREATE ROLE regress_runsort_user;
SET ROLE regress_runsort_user;
SET pg_runsort.merge_buffer = '8kB';
SET pg_runsort.log_min_duration = 0;
RESET ROLE;
DROP ROLE regress_runsort_user;
\set VERBOSITY default

-- A sort that is slow enough logs one line, whose text holds its duration.
\set VERBOSITY sqlstate
SET client_min_messages = log;
SET pg_runsort.log_min_duration = '1h';
SELECT k FROM t ORDER BY s LIMIT 1;
SET pg_runsort.log_min_duration = 0;
SELECT k FROM t ORDER BY s LIMIT 1;
RESET pg_runsort.log_min_duration;
SET client_min_messages = warning;
\set VERBOSITY default

-- Any accepted value sorts correctly.
SET pg_runsort.run_size = '1kB';
SET pg_runsort.merge_buffer = '1GB';
SELECT work_mem, same FROM versus_stock('SELECT * FROM t ORDER BY s');
SET pg_runsort.run_size = '1GB';
SET pg_runsort.merge_buffer = '1kB';
SELECT work_mem, same FROM versus_stock('SELECT * FROM t ORDER BY s');

:teardown;
