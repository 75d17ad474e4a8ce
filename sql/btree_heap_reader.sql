-- Builds that take their columns straight from a heap's pages.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/btree_setup.psql
\i :srcdir/sql/heap_tables.psql

-- The longest lists would not fit in an index.
SELECT name, count(*) AS builds, array_agg(definition) FILTER (WHERE NOT same) AS wrong
FROM choices,
     LATERAL (VALUES (format('%I (%s)', name, columns)),
                     (format('%I (k) INCLUDE (%s)', name, columns))) d(definition),
     versus_stock(definition)
WHERE choice <= 7
GROUP BY name ORDER BY name COLLATE "C";

SELECT * FROM versus_stock('added (word, string, fixed, small, long, newest, no_default, no_string)');
SELECT * FROM versus_stock('added (long, word) WHERE k % 3 = 1');
SELECT * FROM versus_stock('added (string, word, string DESC) INCLUDE (word)');
SELECT * FROM versus_stock('wide (c400, c1, c257, k)', is_unique => true);

-- The scan's statistics are stock's.
SELECT name, ours, ours = stock AS same
FROM unnest('{narrow,added,temporary,churned}'::text[]) name,
     format('CREATE INDEX built ON %I (k); DROP INDEX built', name) command,
     tuples_read(name::regclass, command, true) ours, tuples_read(name::regclass, command, false) stock;

DROP TABLE temporary;
:teardown;
