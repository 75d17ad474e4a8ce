-- What the throw-away database needs besides the data sets.
CREATE EXTENSION IF NOT EXISTS pageinspect;
CREATE EXTENSION IF NOT EXISTS pg_prewarm;

-- The data directory outlives builds, whose install scripts may differ.
DROP EXTENSION IF EXISTS pg_runsort;
CREATE EXTENSION pg_runsort;

-- A run that was killed may have left an index, which would replace a sort.
DO $$
DECLARE
	leftover regclass;
BEGIN
	FOR leftover IN SELECT oid FROM pg_class WHERE relname = 'bench_index' LOOP
		EXECUTE format('DROP INDEX %s', leftover);
	END LOOP;
END $$;

-- Stock's answer to each check, which cannot change while the data does not.
CREATE TABLE IF NOT EXISTS stock_results (key text PRIMARY KEY, ordered text, unordered text);

-- Covers every page but for its LSN, its checksum and its unused middle.
CREATE OR REPLACE FUNCTION index_digest(index regclass) RETURNS numeric
BEGIN ATOMIC
	SELECT sum(hashtextextended(
		encode(sha256(substr(page, 11, lower - 10) || substr(page, upper + 1)), 'hex'), block))
	FROM generate_series(0, pg_relation_size(index) / current_setting('block_size')::int - 1) AS block,
		get_raw_page(index::text, block) AS page,
		page_header(page);
END;
