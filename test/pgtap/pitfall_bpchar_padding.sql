-- Trailing blanks of char(n) enter the key, so equal values split and characters below the blank
-- sort on the wrong side.
\ir pitfall.psql
SELECT plan(7);

CREATE COLLATION en (provider = libc, locale = 'en_US.UTF-8');
CREATE TEMP TABLE sample AS
SELECT g * 7919 % 10007 AS id, s::char(12) AS padded, s::bpchar AS loose, s::varchar AS exact
FROM generate_series(1, 6000) g,
     concat((ARRAY['', 'k', ' k', 'k k', 'kkkkkkkk', U&'\00E9'])[1 + abs(hashint4(g) % 6)],
            (ARRAY['', ' ', '   ', E'\t', E' \t', E'\t ', E'\x01', '!', U&'\00A0'])[1 + abs(hashint4(-g) % 9)]) s;
ANALYZE sample;
SET work_mem = '64MB';
SELECT is_as_stock('SELECT * FROM sample ORDER BY padded COLLATE "C", id', 'char(12)');
SELECT is_as_stock('SELECT * FROM sample ORDER BY loose COLLATE "C" DESC, id', 'bpchar desc');
SELECT is_as_stock('SELECT * FROM sample ORDER BY exact COLLATE "C", id', 'varchar keeps blanks');
SELECT is_as_stock('SELECT * FROM sample ORDER BY loose COLLATE en, id', 'libc');
SELECT is_as_stock('SELECT padded FROM sample ORDER BY padded', 'key only');
SELECT is_as_stock('SELECT sum(id * k) FROM (SELECT id, rank() OVER (ORDER BY loose COLLATE "C") AS k FROM sample) r',
                   'peers');
SET work_mem = '64kB';
SELECT is_as_stock('SELECT * FROM sample ORDER BY padded COLLATE "C", id', 'char(12) spilled');

SELECT finish();
