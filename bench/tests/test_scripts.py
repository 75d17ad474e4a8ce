"""Which statements need --commit, and what is sent for a file.  tests/server runs such files."""

import pytest

from runsort_bench import BenchError, scripts


@pytest.mark.parametrize(
    "statement",
    [
        "commit work",
        "END AND CHAIN",
        "COMMIT PREPARED 'a'",
        "ROLLBACK PREPARED 'a'",
        "VACUUM (ANALYZE) t",
        "DROP INDEX CONCURRENTLY i",
        "REINDEX INDEX CONCURRENTLY i",
        "REINDEX SCHEMA s",
        "ALTER SYSTEM SET work_mem = 64",
        "CREATE DATABASE d",
        "DISCARD ALL",
        "COPY t TO '/tmp/t'",
        "COPY t TO PROGRAM 'cat'",
        "COPY t FROM PROGRAM 'true'",
        "SELECT pg_catalog.\"setval\" /* why not */ ('s', 1)",
        "EXPLAIN ANALYZE SELECT * FROM SETVAL('s', 1)",
        "PREPARE p AS SELECT pg_stat_reset()",
        "SELECT dblink_exec('DELETE FROM t')",
        "DO $$ BEGIN EXECUTE 'SELECT SetVal(''s'', 1)'; END $$",
        "DO $$ BEGIN COPY t TO '/tmp/t'; END $$",
        "DO $$ BEGIN EXECUTE format('COPY t TO %L', f); END $$",
        "DO $$ BEGIN EXECUTE format('copy t to %s', quote_literal(f)); END $$",
        "DO $$ BEGIN EXECUTE format('COPY t FROM PROGRAM %1$s', p); END $$",
        "DO $$ BEGIN EXECUTE 'COPY t TO ' || quote_literal(f); END $$",
        'DO LANGUAGE plpython3u $$ plpy.execute(f"COPY t TO {f}") $$',
        "SELECT query_to_xml('select setval(''s'', 555)', true, true, '')",
        "SELECT * FROM ts_stat(query => 'SELECT ' || 'setval(s, 1)'::text)",
        "CALL run($$COPY t TO '/tmp/t'$$)",
        "CREATE FUNCTION f() RETURNS int8 RETURN setval('s', 1)",
        "CREATE FUNCTION f() RETURNS int8 LANGUAGE sql AS 'SELECT setval(s, 1)'",
    ],
)
def test_needs_the_flag(statement: str) -> None:
    text = f"SELECT 'é';\r\n-- é;\r\n{statement}"
    with pytest.raises(BenchError, match=r"cannot be rolled back.*--commit") as refused:
        scripts.parse(text, commit=False)
    assert str(refused.value).startswith(f'line 3, "{statement}"')
    assert scripts.parse(text, commit=True).steps[1].commands[0] == statement


@pytest.mark.parametrize(
    "statement",
    [
        "ANALYZE t",
        "CLUSTER t",
        "REINDEX (CONCURRENTLY false) TABLE t",
        "REFRESH MATERIALIZED VIEW CONCURRENTLY v",
        "COPY t FROM '/tmp/t'",
        "CREATE SEQUENCE s AS int",
        "ALTER SEQUENCE s RESTART",
        "SELECT nextval('s'), 'setval(1)' AS setval, commit, copy(1) FROM vacuum",
        "DO $$ BEGIN /* é setval(s, 1) */ NULL; -- copy it to 'here'\nEND $$",
        "SELECT query_to_xml('SELECT count(*) FROM t', true, true, NULL)",
        "DO $$ BEGIN RAISE NOTICE 'copy % to %', a, b; END $$",
        "DO LANGUAGE plpython3u $$ # it's not SQL $$",
        "CREATE RULE r AS ON INSERT TO t DO (DELETE FROM a; DELETE FROM b)",
        pytest.param(f"SELECT {'+'.join('1' * 3000)}", id="deep"),
    ],
)
def test_is_sent_as_it_is(statement: str) -> None:
    steps = scripts.parse(f"{statement};", commit=False).steps
    assert [(step.commands, step.timed) for step in steps] == [([statement], True)]


def test_the_rollback_is_not_timed() -> None:
    steps = scripts.parse("BEGIN; CREATE INDEX ON t (a); ROLLBACK;", commit=False).steps
    assert [step.commands for step in steps if step.timed] == [["CREATE INDEX ON t (a)"]]


@pytest.mark.parametrize("text", ["BEGIN; SELECT 1", "BEGIN; COMMIT AND CHAIN"])
def test_with_the_flag_a_file_must_end_its_transaction(text: str) -> None:
    with pytest.raises(BenchError, match="leaves a transaction open"):
        scripts.parse(text, commit=True)
