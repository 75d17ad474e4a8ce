-- Keys made with strxfrm order some plain ASCII strings differently from the strcoll comparison
-- behind the < operator. The operators are the judge.
\ir pitfall.psql
SELECT plan(4);

CREATE COLLATION en (provider = libc, locale = 'en_US.UTF-8');
CREATE TABLE sample (id int, s text COLLATE en);
INSERT INTO sample VALUES (-1, '_1_b'), (-2, '_.1b');
INSERT INTO sample
SELECT g * 7919 % 10007, translate(left(md5(g::text), 2 + g % 4), '0123456789abcdef', '___...111bbB-2 a')
FROM generate_series(1, 5998) g;
ANALYZE sample;
SELECT check_against_operators();

SELECT finish();
