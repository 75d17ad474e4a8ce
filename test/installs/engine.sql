-- An ordinary user gets the engine.  The work comes first, because reading the history loads the
-- library, and the index stays for removed.sql to check.
\connect - alice
SELECT k FROM t ORDER BY -k OFFSET 5000;
CREATE INDEX ON t (k);

\ir begin.psql
SELECT plan(1);
SELECT is(ARRAY(SELECT kind FROM pg_runsort_history WHERE rows = 5000), '{sort,index}',
          'a sort and an index build');
SELECT finish();
ROLLBACK;
