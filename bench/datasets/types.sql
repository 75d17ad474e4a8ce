-- rows: 200000
-- One table for each type that has a built-in btree operator class.
CREATE TYPE label AS ENUM ({% for n in range(50) %}'label {{ n }}'{{ ", " if not loop.last }}{% endfor %});
CREATE TYPE pair AS (number int4, word text);

{% set hash = "md5(id::text)" %}
{% set word = "left(md5(id::text), 4 + id % 20)" %}
{% set address = "'0.0.0.0'::inet + floor(random() * 2 ^ 32)::int8" %}
{% set span = "int4range(" ~ m.below(1000000) ~ ", 1000000 + " ~ m.below(1000000) ~ ")" %}
{% for name, value in {
	"array": "ARRAY[" ~ m.below(100) ~ ", " ~ m.int4() ~ ", id]",
	"bit": m.int8() ~ "::bit(64)",
	"bool": "random() < 0.5",
	"bpchar": word ~ "::char(24)",
	"bytea": "decode(" ~ hash ~ ", 'hex')",
	"char": "chr(32 + " ~ m.below(95) ~ ")::\"char\"",
	"cidr": "network(set_masklen(" ~ address ~ ", 16 + " ~ m.below(17) ~ "))",
	"date": "date '1970-01-01' + " ~ m.below(20000),
	"enum": "('label ' || " ~ m.below(50) ~ ")::label",
	"float4": "(random() - 0.5)::float4",
	"float8": "random() - 0.5",
	"inet": address,
	"int2": m.below(32768) ~ "::int2",
	"int4": m.int4(),
	"int8": m.int8(),
	"interval": "make_interval(months => " ~ m.below(24) ~ ", days => " ~ m.below(60) ~ ", secs => random() * 86400)",
	"jsonb": "jsonb_build_object('kind', " ~ m.below(100) ~ ", 'token', " ~ word ~ ")",
	"macaddr": "left(" ~ hash ~ ", 12)::macaddr",
	"macaddr8": "left(" ~ hash ~ ", 16)::macaddr8",
	"money": "(random() * 1e6)::numeric::money",
	"multirange": "int4multirange(" ~ span ~ ", int4range(3000000, 3000000 + id))",
	"name": word ~ "::name COLLATE \"C\"",
	"numeric": "((random() - 0.5) * 1e9)::numeric(15, 4)",
	"oid": m.int4() ~ "::oid",
	"oidvector": "(" ~ m.below(100) ~ " || ' ' || " ~ m.below(1000000) ~ ")::oidvector",
	"pg_lsn": "'0/0'::pg_lsn + floor(random() * 1e13)::numeric",
	"range": span,
	"record": "ROW(" ~ m.below(1000) ~ ", " ~ word ~ ")::pair",
	"text": word,
	"tid": "format('(%s,%s)', " ~ m.below(1000000) ~ ", 1 + " ~ m.below(200) ~ ")::tid",
	"time": "(" ~ m.timestamptz() ~ ")::time",
	"timestamp": "(" ~ m.timestamptz() ~ ")::timestamp",
	"timestamptz": m.timestamptz(),
	"timetz": "(" ~ m.timestamptz() ~ ")::timetz AT TIME ZONE make_interval(hours => " ~ m.below(24) ~ " - 12)",
	"tsquery": "('a' || " ~ m.below(1000) ~ " || ' & b' || " ~ word ~ ")::tsquery",
	"tsvector": "('a' || " ~ m.below(1000) ~ " || ' b' || " ~ word ~ ")::tsvector",
	"uuid": hash ~ "::uuid",
	"varbit": "substring(" ~ m.int8() ~ "::bit(64) FOR 16 + id % 48)::varbit",
	"varchar": word ~ "::varchar(24)",
	"xid8": "floor(random() * 1e12)::int8::text::xid8",
}.items() %}
CREATE {{ unlogged }} TABLE of_{{ name }} AS SELECT {{ value }} AS k, id FROM {{ m.ids(rows) }};
{% endfor %}
