-- Random indexes over random types, dead rows and HOT chains equal stock's.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/btree_setup.psql

SELECT FROM setseed(0.25);
\set tables 60
\i :srcdir/sql/btree_random.psql

SELECT count(*), bool_or(spilled) AS some_spilled FROM trials;
SELECT * FROM trials WHERE same IS NOT TRUE;

:teardown;
