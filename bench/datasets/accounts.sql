-- rows: 100000
-- An application's table as it grows from 10 columns to 100.  Text has the default collation.
{% set extras = [
	m.below(1000),
	m.pick("word", choices=200) ~ "::varchar(40)",
	"random() < 0.2",
	"CASE WHEN random() < 0.4 THEN " ~ m.timestamptz() ~ " END",
	"(" ~ m.below(100000) ~ " * 0.01)::numeric(10, 2)",
	"CASE WHEN random() < 0.7 THEN " ~ m.below(1000000) ~ "::int8 END",
	"CASE WHEN random() < 0.5 THEN " ~ m.pick("street_address", choices=200) ~ " END",
	"date '2015-01-01' + " ~ m.below(3650),
	"random()",
	"CASE WHEN random() < 0.1 THEN " ~ m.pick("sentence", choices=200) ~ " END",
] %}
CREATE {{ unlogged }} TABLE accounts_100 AS
SELECT id::int8,
	md5('account' || id)::uuid AS ref,
	{{ m.pick("user_name", choices=20000) }} || id || '@' || {{ m.pick("domain_name") }} AS email,
	{{ m.pick("name") }}::varchar(100) AS name,
	{{ m.pick("color_name", choices=6) }}::varchar(30) AS status,
	{{ m.int4() }} AS score,
	CASE WHEN random() < 0.6 THEN {{ m.below(5000) }} END AS owner,
	(random() * 1e7)::numeric(12, 2) AS balance,
	random() < 0.9 AS active,
	{{ m.timestamptz() }} AS created
	{%- for n in range(11, 101) %},
	{{ extras[loop.index0 % extras | length] }} AS extra_{{ n }}
	{%- endfor %}
FROM {{ m.ids(rows) }};

{% for width in [10, 20, 50] %}
CREATE {{ unlogged }} TABLE accounts_{{ width }} AS
SELECT id, ref, email, name, status, score, owner, balance, active, created
	{%- for n in range(11, width + 1) %}, extra_{{ n }}{% endfor %}
FROM accounts_100;
{% endfor %}
