-- rows: 10
{% for n in range(1000) %}
CREATE {{ unlogged }} TABLE tiny_{{ n }} AS SELECT {{ m.int4() }} AS k FROM {{ m.ids(rows) }};
{% endfor %}
