-- Removal leaves no file, and spares logins and indexes.
\connect - alice
SELECT current_user AS login \gset
\connect - postgres

\ir begin.psql
SELECT plan(3);
SELECT is(:'login'::text, 'alice', 'an ordinary user can log in');
SELECT is_empty($$
  SELECT file FROM pg_config, pg_ls_dir(setting || CASE name WHEN 'SHAREDIR' THEN '/extension' ELSE '' END) file
  WHERE name IN ('PKGLIBDIR', 'SHAREDIR') AND file LIKE 'pg_runsort%'$$, 'the files are gone');
SELECT ok(count(bt_index_parent_check(oid, true)) > 0, 'every btree passes amcheck')
FROM pg_class WHERE relam = (SELECT oid FROM pg_am WHERE amname = 'btree');
SELECT finish();
ROLLBACK;
