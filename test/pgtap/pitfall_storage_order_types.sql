-- A type is keyed by its storage form: uuid, oid, "char" or pg_lsn as signed, enum by OID, inet or
-- arrays by raw bytes.
\ir pitfall.psql
SELECT plan(8);

CREATE TYPE size AS ENUM ('m', 'xl');
ALTER TYPE size ADD VALUE 's' BEFORE 'm';
ALTER TYPE size ADD VALUE 'l' BEFORE 'xl';
CREATE TEMP TABLE sample AS
SELECT g * 7919 % 10007 AS id,
       (repeat(left(md5(g::text), 1), 16) || right(md5((g % 500)::text), 16))::uuid AS u,
       h::oid AS o, (h % 128)::"char" AS c, (to_hex(h) || '/' || to_hex(-h))::pg_lsn AS l,
       (enum_range(NULL::size))[1 + abs(h % 4)] AS e,
       (ARRAY['192.0.2.0/24', '192.0.2.200/24', '192.0.2.1/25', '192.0.2.1', '198.51.100.9/8', '::/0', '2001:db8::1']::inet[])[1 + abs(h % 7)] AS n,
       (ARRAY['{}', '{1}', '{1,NULL}', '{1,-1}', '{1,2}', '[0:1]={1,2}', '{{1},{2}}', '{NULL}'])[1 + abs(h % 8)]::int[] AS a
FROM generate_series(1, 5000) g, hashint4(g) h;
ANALYZE sample;
SET work_mem = '64MB';
SELECT is_as_stock('SELECT u, id FROM sample ORDER BY u, id', 'uuid');
SELECT is_as_stock('SELECT o, id FROM sample ORDER BY o, id', 'oid');
SELECT is_as_stock('SELECT c::int, id FROM sample ORDER BY sample.c, id', 'char');
SELECT is_as_stock('SELECT l, id FROM sample ORDER BY l DESC, id', 'pg_lsn');
SELECT is_as_stock('SELECT e, id FROM sample ORDER BY e, id', 'enum');
SELECT is_as_stock('SELECT n, id FROM sample ORDER BY n, id', 'inet');
SELECT is_as_stock('SELECT a, id FROM sample ORDER BY a, id', 'array');
SET work_mem = '64kB';
SELECT is_as_stock('SELECT * FROM sample ORDER BY e DESC, n, a DESC, u, id', 'mixed spilled');

SELECT finish();
