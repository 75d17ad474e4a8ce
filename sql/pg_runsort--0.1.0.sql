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

-- The login trigger's function.  It runs as a superuser in a database whose
-- owner may rename and replace any schema, so it must look up no name.  It is
-- not in C, because a missing library would then block every login.
CREATE FUNCTION pg_runsort_login() RETURNS event_trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    LOAD 'MODULE_PATHNAME';
EXCEPTION WHEN OTHERS THEN
    RAISE LOG 'could not load pg_runsort at login: %', SQLERRM;
END
$$;

REVOKE ALL ON FUNCTION pg_runsort_login() FROM PUBLIC;

-- Leaves at most one way of loading in force, and returns its name.  It is one
-- function because it could reach a helper only by name.
CREATE FUNCTION pg_runsort_autoload(enable boolean) RETURNS text
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp
SET pg_runsort.enabled = off  -- keeps its own sorts out of the history
AS $$
DECLARE
    this_database CONSTANT oid :=
        (SELECT oid FROM pg_database WHERE datname = current_database());
    method text;
    login_function regprocedure;
    inherited text[];
    listed text[];
    wanted text[];
BEGIN
    IF NOT (SELECT rolsuper FROM pg_roles WHERE rolname = current_user) THEN
        RAISE insufficient_privilege USING
            MESSAGE = 'permission denied to change how pg_runsort is loaded',
            DETAIL = 'Only superusers may do this.';
    END IF;

    -- Core takes a snapshot for any login trigger.  A serializable one fails
    -- on a standby, and may wait on a primary.
    method := CASE
        WHEN NOT enable THEN 'off'
        WHEN current_setting('event_triggers', true) IS NULL OR EXISTS (
            SELECT FROM (
                SELECT name || '=' || reset_val FROM pg_settings
                UNION ALL
                SELECT name || '=' || setting FROM pg_file_settings
                WHERE applied
                UNION ALL
                SELECT unnest(setconfig) FROM pg_db_role_setting
                WHERE setdatabase IN (0, this_database)) AS defaults (item)
            WHERE lower(item) = 'default_transaction_isolation=serializable')
        THEN 'session_preload_libraries'
        ELSE 'login trigger'
    END;

    -- As a member of the extension, the trigger goes with DROP EXTENSION.
    IF EXISTS (SELECT FROM pg_event_trigger
               WHERE evtname = 'pg_runsort_login') THEN
        ALTER EXTENSION pg_runsort DROP EVENT TRIGGER pg_runsort_login;
        DROP EVENT TRIGGER pg_runsort_login;
    END IF;

    IF method = 'login trigger' THEN
        SELECT p.oid INTO STRICT login_function
        FROM pg_extension e
        JOIN pg_depend d ON d.refclassid = e.tableoid AND d.refobjid = e.oid
        JOIN pg_proc p ON d.classid = p.tableoid AND d.objid = p.oid
        WHERE e.extname = 'pg_runsort' AND d.deptype = 'e'
          AND p.proname = 'pg_runsort_login';

        EXECUTE format('CREATE EVENT TRIGGER pg_runsort_login ON login '
                       'EXECUTE FUNCTION %s', login_function);
        ALTER EVENT TRIGGER pg_runsort_login ENABLE ALWAYS;

        -- That command had to name the function.
        IF NOT EXISTS (SELECT FROM pg_event_trigger
                       WHERE evtname = 'pg_runsort_login'
                         AND evtfoid = login_function) THEN
            RAISE object_in_use USING
                MESSAGE = 'the schema of pg_runsort was concurrently renamed';
        END IF;

        -- CREATE EXTENSION adopts what its script makes.
        IF NOT EXISTS (SELECT FROM pg_event_trigger t JOIN pg_depend d
                       ON d.classid = t.tableoid AND d.objid = t.oid
                       WHERE t.evtname = 'pg_runsort_login'
                         AND d.deptype = 'e') THEN
            ALTER EXTENSION pg_runsort ADD EVENT TRIGGER pg_runsort_login;
        END IF;
    END IF;

    -- The database's list replaces the one that it would inherit, so it starts
    -- as a copy.  Names are split as by SplitDirectoriesString.
    WITH lists (priority, list) AS (
        SELECT CASE setdatabase WHEN 0 THEN 2 ELSE 1 END,
               substring(item FROM '=(.*)')
        FROM pg_db_role_setting, unnest(setconfig) AS item
        WHERE setdatabase IN (0, this_database) AND setrole = 0
          AND starts_with(item, 'session_preload_libraries=')
        UNION ALL
        SELECT 3, reset_val FROM pg_settings
        WHERE name = 'session_preload_libraries' AND source = 'command line'
        UNION ALL
        SELECT 4, setting FROM pg_file_settings
        WHERE lower(name) = 'session_preload_libraries' AND applied
        UNION ALL
        SELECT 5, ''
    ), split (priority, libraries) AS (
        SELECT priority, ARRAY(
            SELECT coalesce(replace(part[1], '""', '"'), part[2])
            FROM regexp_matches(
                list, E'"((?:[^"]|"")*)"|([^,"\\s](?:[^,]*[^,\\s])?)', 'g') part)
        FROM lists
    )
    SELECT (SELECT libraries FROM split ORDER BY priority LIMIT 1),
           (SELECT libraries FROM split WHERE priority > 1
            ORDER BY priority LIMIT 1)
    INTO listed, inherited;

    wanted := ARRAY(SELECT library FROM unnest(listed) AS library
                    WHERE library !~ '(^|/)pg_runsort([.][a-z]+)?$');
    IF method = 'session_preload_libraries' THEN
        IF wanted <> listed THEN
            RETURN method;  -- we are listed already
        END IF;
        wanted := wanted || text 'MODULE_PATHNAME';
    ELSIF listed IN (wanted, inherited) THEN
        RETURN method;  -- we are not listed, or only for the whole cluster
    END IF;

    -- An empty list cannot be set: core would take it for one empty name.
    IF wanted IN (inherited, '{}') THEN
        EXECUTE format('ALTER DATABASE %I RESET session_preload_libraries',
                       current_database());
    ELSE
        EXECUTE format('ALTER DATABASE %I SET session_preload_libraries = %s',
                       current_database(),
                       (SELECT string_agg(quote_literal(library), ', ')
                        FROM unnest(wanted) AS library));
    END IF;

    RETURN method;
END
$$;

COMMENT ON FUNCTION pg_runsort_autoload(boolean) IS
    'make new connections to this database load pg_runsort, or stop that';

-- Only the trigger may be set up unasked.  The setting would outlive DROP
-- EXTENSION, and block every login once the library is deleted.
DO $$
BEGIN
    IF EXISTS (SELECT FROM pg_catalog.pg_settings
               WHERE name IN ('shared_preload_libraries',
                              'session_preload_libraries')
                 AND source IN ('configuration file', 'command line',
                                'global', 'database')
                 AND setting ~ E'\\mpg_runsort\\M') THEN
        RETURN;
    END IF;

    IF pg_runsort_autoload(true) <> 'login trigger' THEN
        RAISE SQLSTATE 'RS001';  -- undoes that call
    END IF;
EXCEPTION WHEN SQLSTATE 'RS001' THEN
    RAISE WARNING 'new connections will not use pg_runsort yet' USING
        DETAIL = 'Loading it at login needs PostgreSQL 17 or later, and no '
                 'serializable default isolation level.',
        HINT = 'Run "SELECT pg_runsort_autoload(true)", or add pg_runsort to '
               '"shared_preload_libraries".';
END
$$;
