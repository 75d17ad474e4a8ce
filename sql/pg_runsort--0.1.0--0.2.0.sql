\echo Use "ALTER EXTENSION pg_runsort UPDATE TO '0.2.0'" to load this file. \quit

CREATE OR REPLACE FUNCTION pg_runsort_autoload(enable boolean) RETURNS text
AS 'pg_runsort_autoload'
LANGUAGE C STRICT;

-- This takes the login trigger with it, if there is one.
DROP FUNCTION pg_runsort_login() CASCADE;

-- What we call goes in pg_catalog, where the database's owner cannot swap it.
CREATE FUNCTION pg_catalog.pg_runsort_clear_login_flag() RETURNS void
AS 'pg_runsort_autoload' LANGUAGE C SET search_path = pg_catalog, pg_temp;

CREATE FUNCTION pg_catalog.pg_runsort_clear_database_preload() RETURNS void
AS 'pg_runsort_autoload' LANGUAGE C;

CREATE FUNCTION pg_catalog.pg_runsort_name_next_step() RETURNS void
AS 'pg_runsort_autoload' LANGUAGE C;

SELECT pg_catalog.pg_runsort_clear_login_flag();
SELECT pg_catalog.pg_runsort_clear_database_preload();
SELECT pg_catalog.pg_runsort_name_next_step();

DROP FUNCTION pg_catalog.pg_runsort_clear_login_flag(),
              pg_catalog.pg_runsort_clear_database_preload(),
              pg_catalog.pg_runsort_name_next_step();
