-- rows: 1000000
\! pgbench --initialize --quiet --scale={{ [rows // 100000, 1] | max }} 2>/dev/null
SELECT FROM pgbench_accounts LIMIT 1;
