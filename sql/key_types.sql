-- Every built-in btree operator class, against its operators.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/key_setup.psql

SET timezone = 'UTC';
SET lc_monetary = 'C';
CREATE TYPE mood AS ENUM ('b', 'd', 'f');
ALTER TYPE mood ADD VALUE 'a' BEFORE 'b';
ALTER TYPE mood ADD VALUE 'e' AFTER 'd';
ALTER TYPE mood ADD VALUE 'c' BEFORE 'd';
ALTER TYPE mood ADD VALUE 'g';
CREATE TYPE pair AS (a int, b numeric);
CREATE TYPE holder AS (a text[], b pair, c jsonb);
CREATE TYPE textrange AS RANGE (subtype = text, collation = "C");

-- For each class's input type: edge values, and the text of random value i.
CREATE TABLE samples (input regtype, type text, edges text[], random text);
\set ECHO none
INSERT INTO samples VALUES
('bool', 'bool', '{t,f}', 'pick(i, 2)'),
('"char"', '"char"', ARRAY['', '\001', '\177', '\200', '\377'], 'chr(32 + pick(i, 90)::int)'),
('int2', 'int2', '{-32768,-1,0,1,32767}', 'pick(i, 65536) - 32768'),
('int4', 'int4', '{-2147483648,-1,0,1,2147483647}', 'hashint4(i)'),
('int8', 'int8', '{-9223372036854775808,-1,0,1,4294967296,9223372036854775807}',
 'hashint4extended(i, 1) >> pick(i, 64)::int'),
('money', 'money', '{-92233720368547758.08,-0.01,0,92233720368547758.07}', 'hashint4(i)'),
('oid', 'oid', '{0,1,2147483647,2147483648,4294967295}', 'pick(i, 4294967296)'),
('xid8', 'xid8', '{0,3,9223372036854775807,9223372036854775808,18446744073709551615}',
 'pick(i, 1e18::bigint)'),
('pg_lsn', 'pg_lsn', '{0/0,0/FFFFFFFF,1/0,80000000/0,FFFFFFFF/FFFFFFFF}',
 $$to_hex(hashint4(i)) || '/' || to_hex(i)$$),
('tid', 'tid', '{"(0,0)","(0,65535)","(65535,1)","(65536,0)","(4294967295,65535)"}',
 '(pick(i, 200000), pick(i, 300))'),
('float4', 'float4', '{-Infinity,-3.4e38,-1e-45,-0,0,1e-45,3.4e38,Infinity,NaN,-NaN}',
 'hashint4(i) / 1e5'),
('float8', 'float8', '{-Infinity,-1.7e308,-5e-324,-0,0,5e-324,1.7e308,Infinity,NaN,-NaN}',
 $$hashint4(i) || 'e' || pick(i, 400) - 200$$),
('numeric', 'numeric',
 '{NaN,Infinity,-Infinity,0,0.000,1,1.00,-1,-1.0,99,100,9999,10000,0.01,0.0099,
   1e63,1e64,-1e63,-1e64,1e-60,1e-61,-1e-60,-1e-61,1e255,1e256,1e-256,1e-257,
   1e131071,-1e131071,1e-16383,-1e-16383,0e-100}',
 $$word(i, '{+,-}', 1) || word(i / 2, '{1,1.,99.,.01}', 1) ||
   word(i / 2, '{0,0000,00000000,0000000000000,1,9999}', pick(i / 2, 6)) ||
   'e' || word(i / 2, '{0,0,0,0,1,2,-3,60,62,-60,300,-300}', 1)$$),
('numeric', 'numeric(12, 2)', '{0,0.01,-0.01}', '(pick(i, 20000000) - 1000000) / 100.0'),
('date', 'date', '{-infinity,4713-01-01 BC,1999-12-31,2000-01-01,5874897-12-31,infinity}',
 $$date '1900-01-01' + pick(i, 70000)::int$$),
('time', 'time', '{00:00,00:00:00.000001,23:59:59.999999,24:00}',
 $$time '00:00' + pick(i, 86400000) * interval '1 ms'$$),
('timetz', 'timetz', '{00:00+15:59,24:00-15:59,12:00+00,13:00+01,11:00-01,00:00+00,24:00+00}',
 $$pick(i, 24) || ':00' || to_char(pick(i, 31) - 15, 'S00')$$),
('timestamp', 'timestamp', '{-infinity,4713-01-01 BC,2000-01-01,294276-12-31,infinity}',
 $$timestamp '2000-01-01' + hashint4(i) * interval '1.000001 s'$$),
('timestamptz', 'timestamptz', '{-infinity,2000-01-01 00:00+00,2000-01-01 01:00+01,infinity}',
 'to_timestamp(hashint4(i))'),
('interval', 'interval',
 '{0,1 us,-1 us,1 year,360 days,8640 hours,1 mon -30 days,1 day -1 us,-1 day +1 us,
   67108864 days,67108864 days -1 us,67108864 days 1 us,67108863 days 24 hours,
   -67108864 days,-67108863 days -1 us,-67108863 days,178000000 years,
   178000000 years 1 us,-178000000 years,-178000000 years -1 us,2562047788 hours,
   -2562047788 hours,2147483647 days 2562047788 hours}',
 $$make_interval(months => hashint4(i) >> pick(i, 32)::int, days => pick(i, 61)::int - 30,
                 hours => pick(i, 97)::int - 48)$$),
('uuid', 'uuid', ARRAY[repeat('0', 32), repeat('f', 32)],
 $$word(i, '{00000000,00000001,80000000,7fffffff,ffffffff}', 4)$$),
('macaddr', 'macaddr', '{000000000000,ffffffffffff}', $$word(i, '{00,01,7f,80,ff}', 6)$$),
('macaddr8', 'macaddr8', '{0000000000000000,ffffffffffffffff}', $$word(i, '{00,80,ff}', 8)$$),
('inet', 'inet', '{0.0.0.0/0,255.255.255.255/0,255.255.255.255,::/0,::,::1/127,::1/64,::1/65}',
 $$substr(word(i, '{.0,.1,.128,.255}', 4), 2) || '/' || pick(i, 33)$$),
('inet', 'inet', '{0.0.0.0,255.255.255.255,ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff/0}',
 $$substr(word(i, '{:0,:0,:0,:0,:0,:1,:8000}', 8), 2) || '/' ||
   word(i, '{0,1,62,63,64,65,126,127,128}', 1)$$),
('inet', 'cidr', '{0.0.0.0/0,10.0.0.0/8,10.0.0.0/9,::/0}',
 $$network(set_masklen('0.0.0.0'::inet + pick(i, 4294967296), pick(i, 33)::int))$$),
('bytea', 'bytea', ARRAY['', '\x00', '\x0000', '\xff'],
 $$'\x' || word(i, '{00,00,000000,00000000000000,01,ff}', pick(i, 7))$$),
('bit', 'bit(70)', '{0,1}', $$word(i, '{0,1,0000000000000000}', 9)$$),
('varbit', 'varbit', '{"",0,00,1,10}',
 $$word(i, ARRAY['0', '1', '0000000', repeat('0', 55)], pick(i, 7))$$),
('text', 'text COLLATE "C"', ARRAY['', ' ', E'\x01', 'é', '😀'],
 $$word(i, '{a,b," ",é,aaaaaaa}', pick(i, 8))$$),
('text', 'varchar', '{"",a,A}', $$word(i, '{a,B," ",é,aaaaaaa}', pick(i, 8))$$),
('bpchar', 'bpchar COLLATE "C"', ARRAY['', '  ', 'a', 'a  ', E'a\t'],
 $$word(i, ARRAY['a', ' ', E'\t', 'é', '        '], pick(i, 8))$$),
('bpchar', 'char(20)', '{"",a,A}', $$word(i, '{a,B," ",é}', pick(i, 12))$$),
('name', 'name', ARRAY['', repeat('z', 63), repeat('z', 62)],
 $$word(i, '{a,B," ",é,aaaaaaaaaaaaaaa}', pick(i, 8))$$),
('anyenum', 'mood', '{a,g}', $$word(i, letters('abcdefg'), 1)$$),
('oidvector', 'oidvector', '{"",0,4294967295,0 0}', $$word(i, '{"1 ","2 ","9 "}', pick(i, 6))$$),
('anyarray', 'int[]', ARRAY['{}', '{NULL}', '{NULL,1}', '{1,NULL}', '{{1},{2}}', '[0:1]={1,2}'],
 'ARRAY[pick(i, 999) - 500, pick(i, 7)]'),
('anyarray', 'text[]', ARRAY['{}', '{""}', '{NULL}'],
 $$ARRAY[word(i, '{a,B,é,aaaaaaaaaaaaaaa}', pick(i, 6)), pick(i, 3)::text]$$),
('anyarray', 'mood[]', ARRAY['{}'], $$letters(word(i, letters('abcdefg'), 3))$$),
('anyarray', 'pair[]', ARRAY['{}'], 'ARRAY[(pick(i, 99), 1)]'),
('anyarray', 'int4range[]', ARRAY['{}', '{empty}'], 'ARRAY[int4range(pick(i, 99)::int, 200)]'),
('anyrange', 'numrange', '{empty,"(,)","(,1)","[1,)","(1,)","[1.0,2]","[1,2)"}',
 'numrange(pick(i, 999) - 500, 500 + pick(i, 3))'),
('anyrange', 'textrange', '{empty,"(,a)"}', $$textrange(left(md5(i::text), 3), 'z')$$),
('anymultirange', 'int4multirange', ARRAY['{}', '{(,)}', '{[1,2),[4,5)}'],
 'int4multirange(int4range(pick(i, 99)::int, 100 + pick(i, 9)::int))'),
('record', 'pair', '{"(1,1.0)","(1,1.00)","(1,)"}', '(pick(i, 99), pick(i, 7))'),
('record', 'holder', ARRAY['(,,)', '({},,)', '(,"(,)",null)'],
 $$ROW(letters(word(i, '{a,b}', pick(i, 4))), (pick(i, 3), pick(i, 5)), to_jsonb(pick(i, 7)))$$),
('jsonb', 'jsonb', ARRAY['null', 'true', '1', '1.0', '""', '[]', '{}', '[[]]'],
 $$jsonb_build_object(word(i, '{a,b}', 1), pick(i, 99))$$),
('tsvector', 'tsvector', '{"",a,a:1,a:1A}', $$word(i, '{a,b," "}', 8)$$),
('tsquery', 'tsquery', '{a,!a,a & b,a | b}', $$word(i, '{a,b,c}', 5)$$);
\set ECHO all

CREATE VIEW classes AS
SELECT opcname, opcintype::regtype AS input,
       ARRAY(SELECT oprname::text
             FROM pg_amop JOIN pg_operator o ON o.oid = amopopr
             WHERE amopfamily = opcfamily AND amopstrategy IN (1, 5)
               AND amoplefttype = opcintype AND amoprighttype = opcintype) AS operators
FROM pg_opclass JOIN pg_am am ON am.oid = opcmethod
WHERE amname = 'btree' AND opcnamespace = 'pg_catalog'::regnamespace;

-- No class lacks samples.
SELECT opcname FROM classes WHERE input NOT IN (SELECT input FROM samples);

CREATE FUNCTION class_faults(sample samples) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
  class classes;
BEGIN
  EXECUTE format('CREATE TABLE t (id int, v %s)', sample.type);
  EXECUTE format('INSERT INTO t
                  SELECT i, (CASE WHEN i %% 97 = 0 THEN NULL
                                  WHEN i %% 7 = 0 THEN $1[1 + i / 7 %% cardinality($1)]
                                  ELSE (%s)::text END)::%s
                  FROM generate_series(1, 6000) i', sample.random, sample.type)
  USING sample.edges;
  FOR class IN SELECT * FROM classes WHERE input = sample.input LOOP
    RETURN QUERY SELECT * FROM faults('v', class.operators);
    -- Core's btree takes equal bpchars to be equally padded, and asserts it.
    CONTINUE WHEN sample.type LIKE 'bpchar%';
    CALL check_index(format('v %I', class.opcname));
  END LOOP;
  DROP TABLE t;
END $$;

SELECT type, ARRAY(SELECT class_faults(s)) AS faults FROM samples s;

-- A class of one's own orders a built-in type its own way.  Its abbreviated
-- keys, which here are the right ones, are taken as a guess.
CREATE FUNCTION own_compare(uuid, uuid) RETURNS int
LANGUAGE internal IMMUTABLE STRICT AS 'uuid_cmp';
CREATE OPERATOR <<< (function = uuid_lt, leftarg = uuid, rightarg = uuid);
CREATE OPERATOR === (function = uuid_eq, leftarg = uuid, rightarg = uuid);
CREATE OPERATOR CLASS abbreviating FOR TYPE uuid USING btree AS
  OPERATOR 1 <<<, OPERATOR 3 ===,
  FUNCTION 1 own_compare(uuid, uuid), FUNCTION 2 uuid_sortsupport(internal);
CREATE TABLE t AS
SELECT i AS id, md5((i % 5000)::text)::uuid AS v FROM generate_series(1, 6000) i;
SELECT * FROM faults('v', '{<<<}');
SELECT cardinality(ids('SELECT * FROM t ORDER BY v USING <<<')), (latest()).repaired_rows;
SET pg_runsort.debug_corrupt_guesses = 0.01;
SELECT cardinality(ids('SELECT * FROM t ORDER BY v USING <<<')), (latest()).repaired_rows > 0 AS guessed;
RESET pg_runsort.debug_corrupt_guesses;

CREATE FUNCTION backwards(uuid, uuid) RETURNS int IMMUTABLE RETURN uuid_cmp($2, $1);
CREATE OPERATOR >>> (function = uuid_gt, leftarg = uuid, rightarg = uuid);
CREATE OPERATOR CLASS backwards FOR TYPE uuid USING btree AS
  OPERATOR 1 >>>, OPERATOR 3 ===, FUNCTION 1 backwards(uuid, uuid);
SELECT * FROM faults('v', '{>>>}');
DROP TABLE t;

-- A citext is known by its library and symbol, whatever its function's name.
CREATE EXTENSION citext;
ALTER FUNCTION citext_cmp RENAME TO renamed;
CREATE TABLE t AS
SELECT i AS id, word(i, '{a,A,b,B,z,_,aaaaaaa}', pick(i, 9))::citext AS v FROM generate_series(1, 6000) i;
SELECT * FROM faults('v', '{<,>,~<~}') UNION ALL SELECT * FROM faults('v COLLATE "C"');
CALL check_index('v');
CALL check_index('v citext_pattern_ops');
DROP TABLE t;

-- Values made of parts have guessed keys, which need no repair unless corrupted.
CREATE FUNCTION repairs(key text, operator text, corrupted float8) RETURNS bigint
LANGUAGE plpgsql SET pg_runsort.debug_corrupt_guesses = 0 AS $$
DECLARE
  query text := format('SELECT id FROM t ORDER BY %s USING %s', key, operator);
  expected int[] := stock_ids(query || ', id');
  before bigint := last_line();
BEGIN
  PERFORM set_config('pg_runsort.debug_corrupt_guesses', corrupted::text, true);
  ASSERT ids(query) = expected;
  RETURN (latest(before)).repaired_rows;
END $$;
CREATE TABLE t AS
SELECT i AS id, pick(i, 2000)::int - 1000 AS n, word(i, letters('abcde'), 4) AS s FROM generate_series(1, 3000) i;
SELECT key, operator, repairs(key, operator, 0), repairs(key, operator, 0.01) > 0 AS guessed
FROM (VALUES ('(1, nullif(n, 7), s)', '<'), ('(1, n, s, n * 0.5)', '*<'), ('((s, n), id % 2 = 0)', '>'),
             ('ARRAY[[0, 0], [n, id]]', '<'), ('ARRAY[NULL, s, s]', '<'), ('format(''1 %s'', id % 999)::oidvector', '<'),
             ('int4range(-1000, n)', '<'), ('int4multirange(''(,-2000)'', int4range(n, NULL))', '<'),
             ('jsonb_build_object(left(s, 1), ARRAY[n], ''id'', s)', '<'),
             ('CASE id % 4 WHEN 0 THEN ''[]'' WHEN 1 THEN to_jsonb(n) ELSE to_jsonb(ARRAY[n]) END', '<'),
             ('(CASE WHEN n > 0 THEN upper(s) ELSE s END)::citext', '<'),
             ('(s::citext, n)', '<')) v (key, operator);

-- Records of one sort may have several row types.
CREATE TYPE holed AS (a int, gone text, b numeric);
ALTER TYPE holed DROP ATTRIBUTE gone;
CREATE FUNCTION any_row(i int, n int) RETURNS record LANGUAGE plpgsql AS $$
DECLARE
  result record;
BEGIN
  CASE i % 3 WHEN 0 THEN SELECT n / 9 AS x, i * 0.5 AS y INTO result;
             WHEN 1 THEN result := (n / 9, i)::pair;
             ELSE result := (n / 9, i)::holed;
  END CASE;
  RETURN result;
END $$;
SELECT repairs('any_row(id, n)', '<', 0);

-- What follows a unique field is never compared, so it may be anything: of no
-- order, of a type that varies, or in a collation whose locale is gone.
CREATE COLLATION gone (locale = 'C');
UPDATE pg_collation SET collcollate = 'no such locale' WHERE oid = 'gone'::regcollation;
SELECT key, repairs(key, '<', 0)
FROM unnest(ARRAY['(hashint4(id), point(n, n))', '(hashint4(id), ARRAY[point(n, n)])',
                  '(hashint4(id), s COLLATE gone)', '(hashint4(id), ARRAY[s COLLATE gone])',
                  'CASE WHEN n > 0 THEN (hashint4(id), s) ELSE (hashint4(id), n, n) END']) key;
SELECT ids('SELECT id FROM t ORDER BY (n, point(id, n))');

-- Strings that differ only in case must not be ordered by the field after them.
SELECT repairs('(CASE WHEN n > 0 THEN upper(left(s, 2)) ELSE left(s, 2) END, id)', '<', 0)
       <= 3000 / 16 AS few_repairs;
DROP TABLE t;

-- Labels that appear after a spilling sort has ranked the others.  Only a bare
-- OID can name a label before it is committed.
CREATE FUNCTION as_mood(oid, oid) RETURNS mood LANGUAGE internal STRICT AS 'oidsmaller';
CREATE FUNCTION new_mood(label text) RETURNS mood LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('ALTER TYPE mood ADD VALUE %L BEFORE %L', label, 'c');
  RETURN as_mood(oid, oid) FROM pg_enum
  WHERE enumtypid = 'mood'::regtype AND enumlabel = label;
END $$;
CREATE FUNCTION growing(new_labels int) RETURNS text LANGUAGE sql SET work_mem = '64kB' AS $$
  SELECT string_agg(v::text, ' ') FILTER (WHERE i > 20000 OR i <= 7)
  FROM (SELECT i, CASE WHEN i > 20000 THEN new_mood(format('b%s_%s', new_labels, i - 20000))
                       ELSE (letters('abcdefg'))[1 + i % 7]::mood END AS v
        FROM generate_series(1, 20000 + new_labels) i ORDER BY v OFFSET 0) s
$$;
SELECT growing(3);
SELECT growing(100) = 'a b ' || string_agg('b100_' || i, ' ') || ' c d e f g' AS in_order
FROM generate_series(1, 100) i;

-- Odd labels are placed only for a sort that is large enough, and the places
-- that a connection has kept do not outlive a change.
CREATE TABLE t AS SELECT i AS id, (letters('abcdefg'))[1 + pick(i, 7)]::mood AS v FROM generate_series(1, 6000) i;
SELECT * FROM faults();
ALTER TYPE mood ADD VALUE 'between' BEFORE 'e';
UPDATE t SET v = 'between' WHERE id % 5 = 0;
SELECT * FROM faults() UNION ALL SELECT * FROM faults('(id % 2, v)');
SELECT string_agg(v::text, ' ' ORDER BY v) FROM t WHERE id <= 8;

:teardown;
