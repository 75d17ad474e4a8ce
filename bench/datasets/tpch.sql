-- rows: 1200000
{% include "lineitem.sql" %}
{% for name, columns in {
	"region": "r_regionkey int4, r_name char(25), r_comment varchar(152)",
	"nation": "n_nationkey int4, n_name char(25), n_regionkey int4, n_comment varchar(152)",
	"supplier": "s_suppkey int4, s_name char(25), s_address varchar(40), s_nationkey int4,
		s_phone char(15), s_acctbal numeric(15, 2), s_comment varchar(101)",
	"customer": "c_custkey int4, c_name varchar(25), c_address varchar(40), c_nationkey int4,
		c_phone char(15), c_acctbal numeric(15, 2), c_mktsegment char(10), c_comment varchar(117)",
	"part": "p_partkey int4, p_name varchar(55), p_mfgr char(25), p_brand char(10),
		p_type varchar(25), p_size int4, p_container char(10), p_retailprice numeric(15, 2),
		p_comment varchar(23)",
	"partsupp": "ps_partkey int4, ps_suppkey int4, ps_availqty int4,
		ps_supplycost numeric(15, 2), ps_comment varchar(199)",
	"orders": "o_orderkey int8, o_custkey int4, o_orderstatus char(1),
		o_totalprice numeric(15, 2), o_orderdate date, o_orderpriority char(15),
		o_clerk char(15), o_shippriority int4, o_comment varchar(79)",
}.items() %}
{{ m.tpch_table(name, columns, unlogged, rows) }}
{% if name != "partsupp" %}ALTER TABLE {{ name }} ADD PRIMARY KEY ({{ columns.split()[0] }});{% endif %}
{% endfor %}
ALTER TABLE lineitem ADD PRIMARY KEY (l_orderkey, l_linenumber);
-- Not a primary key: the smallest scale factors repeat some pairs.
CREATE INDEX ON partsupp (ps_partkey, ps_suppkey);
-- Without this, queries 17 and 20 take hours.
CREATE INDEX ON lineitem (l_partkey, l_suppkey);
