-- A key or payload larger than work_mem, or than a merge buffer, fails the sort or comes back
-- damaged.
\ir pitfall.psql
SELECT plan(6);

CREATE TEMP TABLE sample (id int, k int, body text COLLATE "C");
ALTER TABLE sample ALTER body SET STORAGE EXTERNAL;
INSERT INTO sample
SELECT g * 7919 % 10007, hashint4(g) % 50,
       repeat(md5((g % 4)::text), CASE WHEN g % 1000 = 0 THEN 40000 WHEN g % 150 = 0 THEN 2100
                                       WHEN g % 40 = 0 THEN 255 + g % 3 ELSE g % 3 END) || g
FROM generate_series(1, 3000) g;
ANALYZE sample;
SET work_mem = '64kB';
SELECT is_as_stock('SELECT * FROM sample ORDER BY k, id', 'toast pointers');
-- Concatenation puts the whole value in the sorted row.
SELECT is_as_stock($$SELECT k, id, body || '.' FROM sample ORDER BY k, id$$, 'inline payload');
SELECT is_as_stock('SELECT id FROM sample ORDER BY body DESC', 'toasted key');
SELECT is_as_stock($$SELECT body || '.' FROM sample ORDER BY 1$$, 'inline key only');
SELECT is_as_stock($$SELECT id, body || '.' FROM sample ORDER BY octet_length(body) DESC, id LIMIT 5$$,
                   'top-n of the widest');
SELECT is_as_stock($$SELECT k, body || '.' FROM sample WHERE id = 1000 * 7919 % 10007 ORDER BY 2, 1$$,
                   'one row');

SELECT finish();
