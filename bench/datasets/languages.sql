-- rows: 1000000
{# Lifelike names and places, and short random words that are thick with contractions. #}
{% for name, locale in {
	"czech": "cs_CZ", "hungarian": "hu_HU", "danish": "da_DK", "thai": "th_TH",
}.items() %}
CREATE COLLATION {{ name }} (provider = icu, locale = '{{ locale[:2] }}');
CREATE {{ unlogged }} TABLE {{ name }} AS
SELECT {{ m.pick("last_name", locale) }} || ' ' || {{ m.pick("first_name", locale) }}
	|| ', ' || {{ m.pick("city", locale) }} AS k, id
FROM {{ m.ids(rows) }};
{% endfor %}

CREATE COLLATION japanese (provider = icu, locale = 'ja');
{% for name, pieces in {
	"czech": "a e i o u s t n r l k v p m d z h c ch",
	"hungarian": "a e i o ö s t n l k d z c y g cs sz zs gy ny dzs ssz",
	"thai": "ก ข ค ง จ ด ต น บ ป ม ย ร ล ว ส ห อ า เ แ โ ไ",
	"japanese": "ア イ ウ エ オ カ キ ク ケ コ サ シ ス タ ト ナ マ ラ リ ル ン ッ ー ー",
}.items() %}
CREATE {{ unlogged }} TABLE random_{{ name }} AS
SELECT concat({% for _ in range(7) %}p[1 + {{ m.below(pieces.split() | length) }}]{{ ", " if not loop.last }}{% endfor %}) AS k, id
FROM {{ m.ids(rows) }}, string_to_array('{{ pieces }}', ' ') AS p;
{% endfor %}

CREATE COLLATION numbers (provider = icu, locale = 'en-u-kn');
CREATE {{ unlogged }} TABLE numbers AS
SELECT {{ m.below(3000) }} || ' ' || {{ m.pick("street_name") }} || ', flat ' || {{ m.below(200) }} AS k, id
FROM {{ m.ids(rows) }};
