-- The installed loader is listed under $libdir.
\ir begin.psql
SELECT plan(1);
SELECT results_eq($$SELECT setting FROM pg_file_settings WHERE name = 'session_preload_libraries'$$,
                  ARRAY['"$libdir/pg_runsort_autoload"'], 'the loader is listed under $libdir');
SELECT finish();
ROLLBACK;
