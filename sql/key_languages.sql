-- Guesses in languages whose letters are not their characters.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/key_setup.psql

-- Those of the collations that this server has, and what to make words of.
CREATE TABLE languages AS
SELECT name, learnable, string_to_array(pieces, ' ') AS pieces
FROM (VALUES
  ('czech', true, $$provider = icu, locale = 'cs'$$, 'a c č h i d ch Ch'),
  ('czech_libc', true, $$locale = 'cs_CZ.UTF-8'$$, 'a c č h i d ch Ch'),
  ('czech_caseless', true, $$provider = icu, locale = 'cs-u-ks-level1', deterministic = false$$, 'a A c h i ch CH'),
  ('hungarian', true, $$provider = icu, locale = 'hu'$$, 'a ö c d s z t cs sz zs dzs ssz ccs'),
  ('hungarian_libc', true, $$locale = 'hu_HU.UTF-8'$$, 'a ö c d s z t cs sz zs dzs ssz ccs'),
  ('danish', true, $$provider = icu, locale = 'da'$$, 'a b z æ ø å aa Aa'),
  ('swedish', true, $$provider = icu, locale = 'sv'$$, U&'a o z \00E5 \00F6 a\030A o\0308 a\0301'),
  ('thai', true, $$provider = icu, locale = 'th'$$, 'ข กา กำ มา มำ เก แม ไอ , -'),
  ('lao', true, $$provider = icu, locale = 'und'$$, 'ກ ຂ ມ ອ າ ເ ແ ໄ'),
  ('kana', true, $$provider = icu, locale = 'ja'$$, 'ア イ ウ カ キ く ン ー'),
  ('korean', true, $$provider = icu, locale = 'ko'$$, '가 각 간 나 난 하 .'),
  ('numbers', true, $$provider = icu, locale = 'en-u-kn'$$, '0 1 9 25 6 a . 99999999'),
  ('two_letter_rule', true, $$provider = icu, locale = 'und', rules = '&z < ab'$$, 'a b c z ab'),
  ('three_letter_rule', false, $$provider = icu, locale = 'und', rules = '&z < abc'$$, 'a b c z abc'),
  ('breton', false, $$provider = icu, locale = 'br'$$, $$a b c d c'h$$)
) l (name, learnable, options, pieces)
WHERE CASE WHEN options NOT LIKE '%rules%' OR current_setting('server_version_num')::int >= 160000
           THEN create_collation(name, options) END;

CREATE TABLE t (id int, v text);

CREATE FUNCTION repaired(name text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
  before bigint := last_line();
BEGIN
  PERFORM ids(format('SELECT id FROM t ORDER BY v COLLATE %I', name));
  RETURN (latest(before)).repaired_rows;
END $$;

CREATE FUNCTION language_faults(l languages) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
  stem text := CASE WHEN l.learnable THEN 'more than a word long: ' ELSE '' END;
BEGIN
  TRUNCATE t;
  INSERT INTO t VALUES (-1, stem || 'ия'), (-2, stem || U&'\044F\0306');
  INSERT INTO t SELECT i, stem || word(i, l.pieces, 1 + pick(i, 7)) FROM generate_series(1, 6000) i;
  IF repaired(l.name) > 6000 / 16 THEN
    RETURN NEXT 'the first sort found no good guess';
  END IF;
  RETURN QUERY SELECT * FROM faults(format('v COLLATE %I', l.name));
  RETURN QUERY SELECT * FROM faults(format('v::char(60) COLLATE %I', l.name), '{<}');
  CALL check_index(format('v COLLATE %I', l.name));
  IF NOT l.learnable THEN
    RETURN;
  END IF;

  -- Only the alphabet sees past the stem, and so stumbles on a new contraction.
  INSERT INTO t VALUES (-3, stem || U&'\0438\0306');
  IF repaired(l.name) NOT BETWEEN 1 AND 30 THEN
    RETURN NEXT 'the alphabet is not what guesses';
  END IF;
  PERFORM repaired(l.name), repaired(l.name);
  IF repaired(l.name) > 0 THEN
    RETURN NEXT 'mistakes teach nothing';
  END IF;
END $$;

SELECT name, fault FROM languages l, language_faults(l) fault;

-- Small sorts learn nothing at first, and little of a large script later.
CREATE FUNCTION learnt_bytes() RETURNS bigint
RETURN (SELECT used_bytes FROM pg_backend_memory_contexts WHERE name = 'pg_runsort alphabets');

DO $$
DECLARE
  empty bigint;
BEGIN
  IF NOT create_collation('chinese', $o$provider = icu, locale = 'zh'$o$) THEN
    RETURN;
  END IF;
  TRUNCATE t;
  INSERT INTO t
  SELECT i, chr(19968 + pick(i, 20000)::int) || chr(19968 + pick(-i, 20000)::int)
  FROM generate_series(1, 30000) i;

  PERFORM ids('SELECT id FROM t WHERE id <= 30 ORDER BY v COLLATE chinese');
  empty := learnt_bytes();
  PERFORM ids('SELECT id FROM t WHERE id <= 300 ORDER BY v COLLATE chinese');
  ASSERT learnt_bytes() = empty, 'a small sort learnt';

  -- A page of weights for every 256 characters takes 80kB of this.
  PERFORM array_agg(v ORDER BY v COLLATE chinese) FROM t GROUP BY id / 30;
  ASSERT learnt_bytes() - empty BETWEEN 1 AND 120000, 'small groups learnt nothing, or much';
END $$;

:teardown;
