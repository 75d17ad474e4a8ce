-- The fuzzer's functions, and the types and orders that codecs.c tries.
CREATE FUNCTION fuzz(VARIADIC arguments text[]) RETURNS int LANGUAGE C STRICT AS 'fuzz';
CREATE FUNCTION has_codec(less oid, collation_id oid) RETURNS bool LANGUAGE C STRICT AS 'fuzz';

CREATE TYPE label AS ENUM ('b', 'd', 'f', 'g');
ALTER TYPE label ADD VALUE 'a' BEFORE 'b';
ALTER TYPE label ADD VALUE 'c' BEFORE 'd';
ALTER TYPE label ADD VALUE 'e' BEFORE 'f';
ALTER TYPE label ADD VALUE 'h';
CREATE TYPE textrange AS RANGE (subtype = text, collation = "en-x-icu");
CREATE TYPE arrayrange AS RANGE (subtype = bytea[]);
CREATE TYPE rangerange AS RANGE (subtype = textrange);
CREATE DOMAIN texts AS text[];
CREATE TYPE pair AS (a int4, b int8);
CREATE TYPE mixed AS (a bool, b text COLLATE "C", gone text, c int2, d numeric, e uuid, f label);
ALTER TYPE mixed DROP ATTRIBUTE gone;
CREATE TYPE nested AS (a int2[], b pair, c jsonb, d numrange, e float8, f "char");
CREATE TYPE collated AS (a text COLLATE "en-x-icu", b name, c bpchar COLLATE "C.utf8", d oid);
CREATE EXTENSION citext;
CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
CREATE COLLATION contracting (provider = icu, locale = 'hu-u-kn');

-- A comparison function that we do not know, so that its abbreviations are used.
CREATE FUNCTION own_compare(uuid, uuid) RETURNS int LANGUAGE internal STRICT AS 'uuid_cmp';
CREATE OPERATOR <<< (function = uuid_lt, leftarg = uuid, rightarg = uuid);
CREATE OPERATOR CLASS abbreviating FOR TYPE uuid USING btree AS
  OPERATOR 1 <<<, FUNCTION 1 own_compare(uuid, uuid), FUNCTION 2 uuid_sortsupport(internal);

-- Each input type of an operator class is a target, with its own share of the time.
-- With nothing to collate or abbreviate, even a guess has to be right.  The database's locale is C.
CREATE TABLE subjects AS
SELECT DISTINCT input.typname AS target, t.oid AS type, amopopr AS less,
       coalesce(c.oid, 0) AS collation_id, collname,
       coalesce(collname, 'C') = 'C' AND t.typname NOT IN ('textrange', 'rangerange', 'collated')
           AND amopopr <> '<<<(uuid, uuid)'::regoperator
         OR input.typname = 'record' AND amopopr = '*<(record, record)'::regoperator AS is_right
FROM pg_amop
JOIN pg_am am ON am.oid = amopmethod
JOIN pg_type input ON input.oid = amoplefttype
JOIN pg_type t ON t.oid = ANY (CASE amoplefttype
  WHEN 'anyenum'::regtype THEN '{label}'
  WHEN 'anyarray'::regtype THEN '{int2[],uuid[],numeric[],text[],label[],numrange[],texts[],mixed[],citext[]}'
  WHEN 'anyrange'::regtype THEN '{numrange,tsrange,textrange,arrayrange,rangerange}'
  WHEN 'anymultirange'::regtype THEN '{nummultirange,tsmultirange}'
  WHEN 'record'::regtype THEN '{pair,mixed,nested,collated}'
  ELSE ARRAY[amoplefttype::regtype] END)
LEFT JOIN pg_collation c ON t.typcollation <> 0 AND collname IN ('C', 'C.utf8', 'en-x-icu', 'caseless', 'contracting')
WHERE amname = 'btree' AND amopstrategy = 1 AND amoplefttype = amoprighttype
ORDER BY type, less, collname;
DELETE FROM subjects WHERE NOT has_codec(less, collation_id);
