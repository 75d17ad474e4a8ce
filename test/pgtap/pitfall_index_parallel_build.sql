-- A parallel build hangs or loses rows when a worker gets no input or never starts, or misses a
-- duplicate split between workers.
\ir pitfall.psql
SELECT plan(9);

SET statement_timeout = '20s';
CREATE TABLE sample WITH (parallel_workers = 2) AS
SELECT g * 7919 % 50021 AS id, nullif(hashint4(g) % 20, 0) AS k FROM generate_series(1, 50000) g;
CREATE TABLE one_page WITH (parallel_workers = 2) AS SELECT -g AS id FROM generate_series(1, 5) g;
CREATE TABLE no_rows (id int) WITH (parallel_workers = 2);
SET max_parallel_maintenance_workers = 2;
SET maintenance_work_mem = '1MB';
SELECT check_build('by_k', 'sample (k DESC NULLS LAST)');
SELECT check_build('one_page_id', 'one_page (id)', 'UNIQUE');
SELECT check_build('no_rows_id', 'no_rows (id)', 'UNIQUE');
SET max_parallel_workers = 0;
SELECT check_build('by_id', 'sample (id)', 'UNIQUE');
RESET max_parallel_workers;
DROP INDEX by_id;
INSERT INTO sample VALUES (7919, 0);
SELECT throws_ok('CREATE UNIQUE INDEX ON sample (id)', '23505', NULL, 'the first and last rows are equal');

SELECT finish();
