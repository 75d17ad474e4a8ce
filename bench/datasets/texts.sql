-- rows: 1000000
CREATE COLLATION libc (provider = libc, locale = 'en_US.UTF-8');
CREATE COLLATION icu (provider = icu, locale = 'en-US');

{% for name, value in {
	"hashes": "md5(id::text)",
	"emails": m.pick("user_name", choices=20000) ~ " || " ~ m.below(100) ~ " || '@' || " ~ m.pick("domain_name"),
	"urls": m.url(),
	"names": m.pick("name", choices=20000) ~ " || ', ' || " ~ m.pick("company"),
	"accented": m.pick("word", "fr_FR") ~ " || ' ' || " ~ m.pick("last_name", "cs_CZ") ~ " || ' ' || " ~ m.pick("city", "de_DE"),
	"cyrillic": m.pick("name", "ru_RU", 20000) ~ " || ', ' || " ~ m.pick("city_name", "ru_RU"),
	"cjk": m.pick("name", "zh_CN", 20000) ~ " || " ~ m.pick("city", "ja_JP") ~ " || " ~ m.pick("word", "zh_CN"),
	"ten_values": m.pick("country", choices=10),
}.items() %}
CREATE {{ unlogged }} TABLE {{ name }} AS SELECT {{ value }} AS k, id FROM {{ m.ids(rows) }};
{% endfor %}

{% for collation in ["libc", "icu"] %}
CREATE {{ unlogged }} TABLE presorted_{{ collation }} AS
SELECT k, id FROM names ORDER BY k COLLATE {{ collation }}, id;
{% endfor %}
