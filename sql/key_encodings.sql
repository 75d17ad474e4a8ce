-- Strings in databases that are not UTF8.  A server without ICU tests only "C".
\getenv srcdir PG_ABS_SRCDIR
\set original :DBNAME
CREATE DATABASE regression_latin1 TEMPLATE template0 ENCODING 'LATIN1' LOCALE 'C';
CREATE DATABASE regression_euc_jp TEMPLATE template0 ENCODING 'EUC_JP' LOCALE 'C';

\c regression_latin1
\encoding UTF8
\i :srcdir/sql/key_setup.psql
CREATE TABLE t AS
SELECT i AS id, word(i, letters('aAáÄeéÈsßæ -ÿ1'), pick(i, 12)) AS v
FROM generate_series(1, 4000) i;
SELECT * FROM faults();
SELECT faults('v COLLATE icu') WHERE create_collation('icu', $$provider = icu, locale = 'de'$$);

-- A contraction of single bytes.
UPDATE t SET v = word(id, '{a,aa,Aa,å,æ,z,b}', pick(id, 12));
SELECT faults('v COLLATE danish') WHERE create_collation('danish', $$provider = icu, locale = 'da'$$);

-- Characters of one, two and three bytes.
\c regression_euc_jp
\encoding UTF8
\i :srcdir/sql/key_setup.psql
CREATE TABLE t AS
SELECT i AS id, word(i, letters('aAあアｱかがー日本語é丂 '), pick(i, 12)) AS v
FROM generate_series(1, 4000) i;
SELECT * FROM faults();
SELECT faults('v COLLATE icu') WHERE create_collation('icu', $$provider = icu, locale = 'ja'$$);

\c :original
DROP DATABASE regression_latin1;
DROP DATABASE regression_euc_jp;
