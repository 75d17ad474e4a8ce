-- Strings that agree beyond the stored key prefix count as equal, so the next key decides too
-- early.
\ir pitfall.psql
SELECT plan(6);

CREATE TEMP TABLE sample (id int, s text COLLATE "C");
-- Prefix lengths straddle the usual key widths; the longest values are stored compressed.
INSERT INTO sample
SELECT g * 7919 % 10007,
       repeat('p', (ARRAY[4, 8, 12, 16, 24, 32, 64, 128, 256, 1024, 4096])[1 + g % 11] + hashint4(g) % 2)
         || left(translate(md5(g::text), 'cdef', 'pqpq'), g % 3)
FROM generate_series(1, 5000) g;
-- A prefix shared by every row but the last few defeats a guess made from a sample.
CREATE TEMP TABLE late AS
SELECT g * 7919 % 10007 AS id,
       CASE WHEN g > 9997 THEN (ARRAY['', 'catalog/', 'd'])[g - 9997]
            ELSE 'catalog/region/north/item/' || abs(hashint4(g) % 3000) END COLLATE "C" AS s
FROM generate_series(1, 10000) g;
ANALYZE sample, late;
SET work_mem = '64MB';
SELECT is_as_stock('SELECT * FROM sample ORDER BY s, id', 'asc');
SELECT is_as_stock('SELECT * FROM sample ORDER BY s DESC, id', 'desc');
SELECT is_as_stock('SELECT * FROM sample ORDER BY s DESC, id LIMIT 40', 'top-n');
SELECT is_as_stock('SELECT * FROM late ORDER BY s, id', 'late outliers');
SET work_mem = '64kB';
SELECT is_as_stock('SELECT * FROM sample ORDER BY s, id', 'asc spilled');
SELECT is_as_stock('SELECT * FROM late ORDER BY s, id', 'late outliers spilled');

SELECT finish();
