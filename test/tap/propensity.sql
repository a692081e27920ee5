-- propensity_agg on cases that can be worked by hand, and on data with a known effect.
BEGIN;
SELECT no_plan();

CREATE TABLE eight (x int, d int, y float8);
INSERT INTO eight VALUES (0, 1, 5), (0, 0, 1), (0, 0, 2), (0, 0, 3), (1, 1, 8), (1, 1, 9), (1, 1, 10), (1, 0, 8);
CREATE VIEW ten AS TABLE eight UNION ALL VALUES (2, 1, 7), (2, 1, 9);

CREATE FUNCTION call_on(source text, treatment text, outcome text, options jsonb DEFAULT NULL) RETURNS text
RETURN format('SELECT attrib.propensity_agg(%L, %L, s, %L) FROM %s s', treatment, outcome, options, source);

CREATE FUNCTION effects_of(source text, treatment text, outcome text, options jsonb DEFAULT NULL) RETURNS text
RETURN format('SELECT method, effect, estimate, std_error FROM attrib.effects((%s))',
              call_on(source, treatment, outcome, options));

SELECT rows_agree(format('SELECT method, effect, estimate FROM (%s) e', effects_of('eight', 'd ~ x', 'y ~ x')), $$
    VALUES ('difference', 'ate', 4.5), ('naive', 'ate', 2), ('ipw_unnormalised', 'ate', 2),
           ('control_function', 'ate', 2), ('control_function_cubic', 'ate', 2)
    UNION ALL SELECT * FROM unnest('{ipw, regression, aipw}'::text[]), (VALUES ('ate', 2), ('att', 1.5)) v $$,
    'each estimator, as worked by hand', 1e-9);

-- The arms' variances are 14/4 and 29/4, over four rows each.
SELECT rows_agree(format('SELECT DISTINCT round(estimate::numeric, 9), round(std_error::numeric, 9) FROM (%s) e',
                         effects_of('eight', 'd ~ 1', 'y ~ 1')),
                  'SELECT 4.5, round(sqrt(43 / 16.0), 9)', 'without covariates, all are the difference of means');

SELECT rows_agree($$ SELECT x, attrib.predict(model, v)
                     FROM (SELECT attrib.propensity_agg('d ~ x', 'y ~ x', e) FROM eight e) m (model),
                          (VALUES (0), (1)) v (x) $$,
                  'VALUES (0, 0.25), (1, 0.75)', 'predict gives the propensity', 1e-9);

SELECT rows_agree(format($$ SELECT cpm, cpm_high / high FROM attrib.effects((%s)) WHERE method = 'ipw' AND effect = 'ate' $$,
                         call_on('eight', 'd ~ x', 'y ~ x', '{"price": 0.5}')),
                  'VALUES (1000, 500)', 'a price gives the worth of a thousand rows', 1e-9);

-- Overlap

SELECT fails(call_on('ten', 'd ~ factor(x)', 'y ~ factor(x)'), '22000', 'x = 2 has no untreated row.*trim',
             'a level without a control is named');
SELECT fails(call_on('(SELECT -x AS x, 1 - d AS d, y FROM ten)', 'd ~ factor(x)', 'y ~ 1'), '22000',
             'x = -2 has no treated row', 'also if it is the reference');
SELECT fails(call_on('ten', 'd ~ 1', 'y ~ factor(x)'), '22000', 'x = 2 has no untreated row',
             'or only in the outcome''s formula');
SELECT rows_agree(effects_of('ten', 'd ~ factor(x)', 'y ~ factor(x)', '{"trim": 0.01}'),
                  effects_of('eight', 'd ~ x', 'y ~ x'), 'trimming gives the estimate for the rest', 1e-8);
SELECT rows_agree(format($$ SELECT * FROM attrib.metrics((%s)) WHERE name IN ('n', 'trimmed_rows') $$,
                         call_on('ten', 'd ~ factor(x)', 'y ~ factor(x)', '{"trim": 0.01}')),
                  $$ VALUES ('n', 8), ('trimmed_rows', 2) $$, 'and counts what it left out');

-- The treatment adds 2 to the amount. Those with a high x get it more often, and spend more.
CREATE TABLE users AS
SELECT i, x, g, d, 3 * x + (g = 'b')::int + 2 * d::int + uniform(i, 4) AS amount,
       uniform(i, 5) < 0.1 + 0.3 * x + 0.1 * d::int AND g <> 'c' AS bought
FROM generate_series(1, 5000) i,
     LATERAL (SELECT uniform(i, 1) AS x, chr(97 + (3 * uniform(i, 2) - 0.5)::int) AS g) covariates,
     LATERAL (SELECT uniform(i, 3) < 1 / (1 + exp(2 - 4 * x)) AS d) treatment;

SELECT fails(call_on('(SELECT x, d, amount FROM users UNION ALL SELECT 8, false, 0)', 'd ~ x', 'amount ~ x'),
             '22000', 'no overlap.*weight would be', 'one row with a huge weight is refused');

CREATE VIEW estimates AS
SELECT e.* FROM (SELECT attrib.propensity_agg('d ~ x + g', outcome || ' ~ x + g', u) AS model
                 FROM users u, unnest('{amount, bought}'::text[]) outcome GROUP BY outcome) m,
     attrib.effects(model, 0.999) e;
SELECT is_empty($$ SELECT * FROM estimates
                   WHERE (CASE outcome WHEN 'amount' THEN 2 ELSE 0.1 * 2 / 3 END BETWEEN low AND high)
                         IS DISTINCT FROM (method <> 'difference') $$,
                'all but the raw difference cover the truth, even with a level that never buys');
SELECT is(count(*), 22::bigint, 'for both kinds of outcome') FROM estimates;

SELECT ok(bool_and(agrees(estimate, rate, 1e-9)) AND count(*) = 1, 'an arm in which the outcome never occurs')
FROM attrib.effects((SELECT attrib.propensity_agg('d ~ x', 'y ~ x', u)
                     FROM (SELECT *, bought AND d AS y FROM users) u)),
     (SELECT avg(bought::int) AS rate FROM users WHERE d) treated
WHERE method = 'aipw' AND effect = 'att';

-- The same answers in other ways

SELECT rows_agree(effects_of('(SELECT *, i % 3 AS n FROM users)', 'd ~ x', 'bought ~ x', '{"weights": "n"}'),
                  effects_of('(SELECT u.* FROM users u, generate_series(1, i % 3))', 'd ~ x', 'bought ~ x'),
                  'a weight counts its row that often', 1e-7);
SELECT rows_agree(effects_of('(SELECT u.* FROM users u, generate_series(1, 3))', 'd ~ x', 'amount ~ x', '{"cluster": "i"}'),
                  format('SELECT method, effect, estimate, std_error * sqrt(5000 / 4999.0) FROM (%s) e',
                         effects_of('users', 'd ~ x', 'amount ~ x')),
                  'copies within a cluster add nothing', 1e-7);
SELECT rows_agree(effects_of('(SELECT x, g, d, amount FROM users)', 'd ~ .', 'amount ~ .'),
                  effects_of('users', 'd ~ x + g', 'amount ~ d * x + g'),
                  '"." leaves out the responses, and the treatment may be in the outcome''s formula', 1e-7);

CREATE TABLE alone AS SELECT method, effect, estimate, std_error
FROM attrib.effects((SELECT attrib.propensity_agg('d ~ x + g', 'bought ~ x * g', u) FROM users u));
SELECT rows_agree(effects_of('users', 'd ~ x', 'amount ~ x', '{"trim": 0.2, "cluster": "g"}'),
                  effects_of($$ (SELECT u.* FROM users u, (SELECT attrib.logit_agg('d ~ x', u) FROM users u) m (model)
                                 WHERE attrib.predict(model, u) BETWEEN 0.2 AND 0.8) $$,
                             'd ~ x', 'amount ~ x', '{"cluster": "g"}'),
                  'trimming is the same as filtering by the propensity', 1e-7);
SELECT results_eq(format($$ SELECT level FROM attrib.balance((%s)) WHERE effect = 'ate' AND term = 'g' $$,
                         call_on('users', 'd ~ x + g', 'amount ~ x', '{"trim": 0.2, "reference": {"g": "b"}}')),
                  $$ VALUES ('a'), ('c') $$, 'and keeps the reference level');
CREATE VIEW aged AS
SELECT *, age * (g = 'b')::int AS in_b, age * z AS by_z FROM (SELECT *, 2000 + x AS age, x * x AS z FROM users) u;
SELECT rows_agree(format($$ SELECT term, smd_before FROM attrib.balance((%s))
                            WHERE effect = 'att' AND (term, level) IS DISTINCT FROM ('age:g', 'c') AND term LIKE 'age:%%' $$,
                         call_on('aged', 'd ~ age * (g + z)', 'amount ~ x')), $$
    SELECT term, (avg(v) FILTER (WHERE d::int = 1) - avg(v) FILTER (WHERE d::int = 0)) / stddev(v) FILTER (WHERE d::int = 1)
    FROM aged, LATERAL (VALUES ('age:g', in_b), ('age:z', by_z)) p (term, v) GROUP BY term $$,
    'the balance of a product is that of its column as written', 1e-9);
CALL use_workers(2);
SELECT matches(plan_of(call_on('users', 'd ~ x', 'bought ~ x')), 'Partial Mode: "Partial"', 'it runs in parallel');
SELECT rows_agree(effects_of('users', 'd ~ x + g', 'bought ~ x * g'), 'TABLE alone', 'with the same answer', 1e-7);
SELECT is(attrib.summary(model::text::attrib.model), attrib.summary(model), 'a model passes through text')
FROM (SELECT attrib.propensity_agg('d ~ x', 'bought ~ x', u) FROM users u) m (model);
SELECT is(attrib.propensity_agg('d ~ x', 'y ~ x', e)::text, NULL, 'no rows give NULL') FROM eight e WHERE false;

SELECT results_eq($$ SELECT g, attrib.propensity_agg('d ~ x', 'bought ~ x', u, '{"on_failure": "null"}') IS NULL
                     FROM users u GROUP BY g ORDER BY g $$,
                  $$ VALUES ('a', false), ('b', false), ('c', true) $$, 'a group that cannot be fitted may be NULL');

-- Bad input

SELECT fails(call_on(source, treatment, outcome, options::jsonb), state, pattern, pattern) FROM (VALUES
    ('(SELECT *, x * x AS a, sqrt(x) AS b FROM users WHERE i <= 6)', 'd ~ x + a + b', 'amount ~ x + a + b', NULL,
     '22000', 'too few'),
    ('(SELECT * FROM eight WHERE y < 9)', 'd ~ 1', 'y ~ x', NULL, '22000', 'too few treated rows'),
    ('(SELECT * FROM eight WHERE d = 0)', 'd ~ x', 'y ~ x', NULL, '22000', 'no treated row'),
    ('(SELECT x, d, 0 AS y FROM eight)', 'd ~ x', 'y ~ x', NULL, '22000', '"y" is always 0'),
    ('ten', 'x ~ d', 'y ~ 1', NULL, '22003', 'treatment "x" must be boolean'),
    ('eight', 'd ~ x + y', 'y ~ x', NULL, '22023', '"y" must not be in the treatment'),
    ('eight', 'd ~ x - 1', 'y ~ x', NULL, '0A000', 'must have an intercept'),
    ('eight', NULL, 'y ~ x', NULL, '22023', 'treatment formula'),
    ('eight', 'd ~ x', 'y ~ x', '{"trim": 0.3}', '22000', 'trimming leaves no row'),
    ('(SELECT *, CASE d WHEN 1 THEN 0 ELSE y END AS c FROM eight)', 'd ~ x', 'y ~ x', '{"cluster": "c"}', '22000',
     'All treated rows are in one'),
    ('(SELECT x, d, x = 2 AS y FROM ten)', 'd ~ factor(x)', 'y ~ 1', '{"trim": 0.01}', '22000',
     'always 0 where the arms overlap'),
    ('(SELECT *, 1 AS c FROM eight)', 'd ~ x', 'y ~ x', '{"cluster": "c"}', '22000', 'two clusters'))
    v (source, treatment, outcome, options, state, pattern);

SELECT * FROM finish();
ROLLBACK;
