-- rows: 6000000
{{ m.tpch_table("lineitem", "
	l_orderkey int8, l_partkey int4, l_suppkey int4, l_linenumber int4,
	l_quantity numeric(15, 2), l_extendedprice numeric(15, 2), l_discount numeric(15, 2),
	l_tax numeric(15, 2), l_returnflag char(1), l_linestatus char(1),
	l_shipdate date, l_commitdate date, l_receiptdate date,
	l_shipinstruct char(25), l_shipmode char(10), l_comment varchar(44)", unlogged, rows) }}
