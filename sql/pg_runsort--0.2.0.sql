\echo Use "CREATE EXTENSION pg_runsort" to load this file. \quit

-- Loading the library is what switches the sort on.
LOAD 'MODULE_PATHNAME';

-- Parallel restricted, because each process has a history of its own.
CREATE FUNCTION pg_runsort_history(
    OUT id bigint,
    OUT kind text,
    OUT rows bigint,
    OUT runs bigint,
    OUT merge_passes integer,
    OUT peak_memory bigint,
    OUT temp_bytes bigint,
    OUT pool_fill double precision,
    OUT duration interval,
    OUT left_to_core text,
    OUT loops bigint,
    OUT fan_in bigint,
    OUT bytes_written bigint,
    OUT bytes_read bigint,
    OUT repaired_rows bigint,
    OUT no_spill_memory bigint,
    OUT one_pass_memory bigint)
RETURNS SETOF record
AS 'MODULE_PATHNAME'
LANGUAGE C VOLATILE PARALLEL RESTRICTED ROWS 128;

CREATE VIEW pg_runsort_history AS SELECT * FROM pg_runsort_history();

COMMENT ON VIEW pg_runsort_history IS
    'the latest sorts of this connection and role, newest last';

GRANT EXECUTE ON FUNCTION pg_runsort_history() TO PUBLIC;
GRANT SELECT ON pg_runsort_history TO PUBLIC;

CREATE FUNCTION pg_runsort_version(OUT version text, OUT kernel text)
AS 'MODULE_PATHNAME'
LANGUAGE C STABLE PARALLEL SAFE;

COMMENT ON FUNCTION pg_runsort_version() IS
    'the version of the loaded library, and the sort kernel that this CPU gets';

-- In the small library, so that it works even if the engine cannot be loaded.
CREATE FUNCTION pg_runsort_autoload(enable boolean) RETURNS text
AS 'pg_runsort_autoload'
LANGUAGE C STRICT;

COMMENT ON FUNCTION pg_runsort_autoload(boolean) IS
    'make new connections to this database load pg_runsort, or stop that';

-- What we call goes in pg_catalog, where the database's owner cannot swap it.
CREATE FUNCTION pg_catalog.pg_runsort_name_next_step() RETURNS void
AS 'pg_runsort_autoload' LANGUAGE C;

SELECT pg_catalog.pg_runsort_name_next_step();

DROP FUNCTION pg_catalog.pg_runsort_name_next_step();
