-- rows: 10000000
CREATE {{ unlogged }} TABLE ints AS SELECT {{ m.int4() }} AS k, id FROM {{ m.ids(rows) }};
