-- What a fit may read, and with whose rights.
BEGIN;
SELECT plan(35);

CREATE SCHEMA "Ad ""Data""";
CREATE TABLE "Ad ""Data"""."Days; 2026" AS
SELECT n % 40 AS "Select", n % 30 AS t, uniform(n, 1) AS "x y", uniform(n, 1) + uniform(n, 2) AS y, 'hidden' AS secret
FROM generate_series(1, 6000) n;
CREATE VIEW days AS SELECT * FROM "Ad ""Data"""."Days; 2026";
CREATE TEMPORARY TABLE temporary_days AS TABLE days;
CREATE MATERIALIZED VIEW kept_days AS TABLE days;
CREATE TABLE parted (LIKE days) PARTITION BY HASH (t);
CREATE TABLE parted_0 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE parted_1 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO parted TABLE days;
ANALYZE parted;

CREATE FUNCTION fit_of(source text) RETURNS text LANGUAGE sql
RETURN format($$ SELECT term, t, estimate + 9, std_error FROM attrib.fit_tvc(%L, 'y ~ "x y"', 't', 'Select', 2) $$, source);
CREATE FUNCTION rows_read(source text) RETURNS float8 LANGUAGE sql
RETURN (SELECT value FROM attrib.metrics(attrib.tvc_model(source, 'y ~ "x y"', 't')) WHERE name = 'n');
SELECT fit_of('days') AS plain \gset
CREATE TABLE wanted AS :plain;

CALL use_workers(2);
SET LOCAL enable_partitionwise_aggregate = on;
SELECT rows_agree(fit_of(source), 'TABLE wanted', 'the source ' || replace(source, E'\n', ' '), 1e-6)
FROM unnest(ARRAY['"Ad ""Data"""."Days; 2026"', ' Public . DAYS ', 'temporary_days', 'pg_temp.temporary_days', 'kept_days', 'parted',
                  '(SELECT * FROM days)', '(SELECT * FROM days) AS d', 'select * from days;', E'(TABLE days) -- all\n',
                  '(WITH d AS (TABLE days) SELECT *, 1 / 0 AS unused FROM d)',
                  '(SELECT * FROM days WHERE t < 9) UNION ALL (SELECT * FROM days WHERE t >= 9)']) source;

SELECT results_eq(format($$ SELECT count(*) FROM attrib.curve_terms(attrib.tvc_model(%L, 'y ~ .', 't', options => %L)) WHERE shape <> 'dropped' $$,
                         format('(SELECT t, y, %s FROM days)', string_agg(format('sin(%s * "x y" * y * 99) AS x%1$s', n), ', ')),
                         jsonb_build_object('constant', jsonb_agg('x' || n))),
                  ARRAY[121::bigint], 'more columns than a function has arguments')
FROM generate_series(1, 120) n;
SELECT is(rows_read($$(SELECT t, estimate + std_error AS y, low AS "x y" FROM attrib.fit_tvc('days', 'y ~ "x y"', 't'))$$), 60::float8,
          'a source may call another fit');
WITH gone AS (DELETE FROM parted WHERE t < 15 RETURNING 1)
SELECT is(value, 6000::float8, 'a fit sees the caller''s snapshot')
FROM (SELECT count(*) FROM gone) g (deleted), attrib.metrics(attrib.tvc_model('parted', 'y ~ "x y"', 't', knots => deleted::int / 1000))
WHERE name = 'n';
SELECT is(rows_read('parted'), 3000::float8, 'with the transaction''s earlier changes');

SELECT set_config(name, 'on', true) AS forced FROM pg_settings WHERE name IN ('force_parallel_mode', 'debug_parallel_query') \gset
SELECT is(rows_read('(TABLE days LIMIT 500)'), 500::float8, 'where all queries are forced into workers');
SELECT set_config(name, 'off', true) AS forced FROM pg_settings WHERE name IN ('force_parallel_mode', 'debug_parallel_query') \gset

CREATE SEQUENCE counter;
CREATE FUNCTION writes() RETURNS boolean LANGUAGE plpgsql AS 'BEGIN DELETE FROM parted; RETURN true; END';
SELECT throws_ok(fit_of(source), state, NULL, 'refused: ' || coalesce(source, 'NULL'))
FROM (VALUES ('(SELECT * FROM days WHERE writes())', '25006'), ($$(SELECT * FROM days WHERE nextval('counter') > 0)$$, '25006'),
             ('(WITH d AS (DELETE FROM parted RETURNING *) TABLE d)', '0A000'), ('(SELECT * FROM parted FOR UPDATE)', '0A000'),
             ('(SELECT 1); DROP TABLE parted', '42601'), ('(SELECT * INTO copy FROM days)', '42601'),
             ('(TABLE days) a, (TABLE days)', '42601'), ('days; DROP TABLE parted', '42602'), ('', '42602'), (NULL, '22023')) v (source, state);
SELECT fails(fit_of('nowhere'), '42P01', 'schema', 'a missing table gets a hint about the search path');
SELECT fails('SELECT attrib.scan_agg(1, t) FROM parted', '0A000', 'directly', 'the scan''s aggregate is of no use by itself');
SELECT is(current_setting('transaction_read_only'), 'off', 'the transaction can write again afterwards');

CREATE ROLE analyst;
CREATE TABLE guarded AS TABLE days;
GRANT SELECT (t, "x y", y) ON guarded TO analyst;
ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
CREATE POLICY early ON guarded USING (t < 10);
SET LOCAL ROLE analyst;
SELECT is(rows_read('guarded'), 2000::float8, 'row security holds, and only the named columns need a privilege');
SELECT throws_ok(fit_of('guarded'), '42501', NULL, 'another column is refused');
SELECT throws_ok(fit_of('days'), '42501', NULL, 'and so is another table');
RESET ROLE;

SET TRANSACTION READ ONLY;
SELECT is(rows_read('days'), 6000::float8, 'a fit runs in a read-only transaction');
SET LOCAL search_path = pg_catalog;
SELECT count(*) AS points FROM attrib.fit_tvc('public.days', 'y ~ "x y"', 't') \gset
RESET search_path;
SELECT is(:points, 60, 'and with a bare search path');

SELECT * FROM finish();
ROLLBACK;
