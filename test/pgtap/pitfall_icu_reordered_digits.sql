-- ICU sort keys disagree with ICU comparison when digits are reordered after letters, giving
-- misordered rows and an index that fails amcheck. Stock trusts abbreviated ICU keys and has this
-- fault, so the operators are the judge.
\ir pitfall.psql
\if :has_icu
\else
  \echo '1..0 # SKIP the server lacks ICU'
  \quit
\endif
SELECT plan(4);

CREATE COLLATION digits_last (provider = icu, locale = 'en-u-kr-latn-digit');
CREATE TABLE sample (id int, s text COLLATE digits_last);
INSERT INTO sample SELECT g * 7919 % 10007, left(md5(g::text), 1 + g % 6) FROM generate_series(1, 6000) g;
ANALYZE sample;
SELECT check_against_operators();

SELECT finish();
