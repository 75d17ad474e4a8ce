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
    OUT repaired_rows bigint)
RETURNS SETOF record
AS 'MODULE_PATHNAME'
LANGUAGE C VOLATILE PARALLEL RESTRICTED ROWS 128;

CREATE VIEW pg_runsort_history AS SELECT * FROM pg_runsort_history();

COMMENT ON VIEW pg_runsort_history IS
    'the latest sorts of this connection and role, newest last';

GRANT EXECUTE ON FUNCTION pg_runsort_history() TO PUBLIC;
GRANT SELECT ON pg_runsort_history TO PUBLIC;
