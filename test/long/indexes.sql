-- Four random indexes on each of :tables random tables, page for page against stock's.
\ir ../../sql/btree_setup.psql
\set ECHO none
SELECT setseed(0.5) \gset
\ir ../../sql/btree_random.psql

\set ECHO none
SELECT * FROM trials WHERE same IS NOT TRUE;
DO $$ BEGIN ASSERT (SELECT bool_and(same IS TRUE) AND bool_or(spilled) FROM trials); END $$;
SELECT count(*) || ' indexes equal stock''s' FROM trials;
\echo 1 passed, 0 failed
