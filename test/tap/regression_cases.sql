-- Small inputs for faults that users have met in other regression software.
BEGIN;
\ir ../regression.sql
SELECT no_plan();

-- Separation

CREATE VIEW split AS SELECT x, x > 3 AS y FROM generate_series(1, 6) x;
SELECT fails(format($$ SELECT attrib.%s_agg('y ~ x', t) FROM split t $$, link), '22000', 'complete separation .*"x"',
             link || ': complete separation is an error')
FROM unnest('{logit, probit}'::text[]) link;

SELECT fails($$ SELECT attrib.logit_agg('y ~ x + device', t) FROM (SELECT x > 0 AS y, x, device FROM sample_visits(5000)) t $$,
    '22000', 'by "x" \|', 'and names only the terms at fault');

CREATE VIEW pure AS SELECT * FROM unnest('{a,a,a,b,b,b,c,c,c}'::text[], '{1,0,0,1,1,0,0,0,0}'::int[]) u (g, y);
SELECT numbers_agree(figures(fit($$ logit_agg('y ~ g', t) $$, 'pure'), 'log_likelihood', 'separated_rows', 'k'),
    '{-0.693147180560, 1.22474487139, 1.38629436112, 1.73205080757, -Infinity, NULL, -3.81908500977, 3, 3}',
    'a level with one class is infinite, and the others are fitted without it');
SELECT numbers_agree(figures(fit($$ logit_agg('y ~ b + c', t) $$, $$ (SELECT y, (g = 'b')::int AS b, (g = 'c')::int AS c FROM pure) $$)),
    '{-0.693147180560, 1.22474487139, 1.38629436112, 1.73205080757, -Infinity, NULL}', 'so is a number that stands for it');
SELECT numbers_agree(figures(model) || ARRAY(SELECT attrib.predict(model, p) FROM (SELECT DISTINCT g FROM pure) p ORDER BY g),
    ARRAY['-Infinity', NULL, 'Infinity', NULL, 'Infinity', NULL, 1 / 3.0, 2 / 3.0, 0]::float8[],
    'a separated reference makes the intercept infinite, and predictions stay right')
FROM fit($$ logit_agg('y ~ g', t, '{"reference": {"g": "c"}}') $$, 'pure') model;
SELECT numbers_agree(figures(model, 'separated_rows') || ARRAY(SELECT attrib.predict(model, p) FROM (VALUES (2), (3), (4)) p (x)),
    '{-Infinity, NULL, Infinity, NULL, 4, 0, 0.25, 1}', 'a threshold with ties on it separates the other rows')
FROM fit($$ logit_agg('y ~ x', t) $$, $$ (SELECT * FROM unnest('{1,2,3,3,3,3,4,5}'::int[], '{0,0,0,0,0,1,1,1}'::int[]) u (x, y)) $$) model;
SELECT numbers_agree(figures(fit($$ logit_agg('y ~ x', t) $$, format(
    $$ (SELECT * FROM unnest('{0,1,2,3,4,5,%s}'::float8[], '{0,0,1,0,1,1,1}'::int[]) u (x, y)) $$, huge)), 'separated_rows')
    , figures(fit($$ logit_agg('y ~ x', t) $$, $$ (SELECT * FROM unnest('{0,1,2,3,4,5}'::int[], '{0,0,1,0,1,1}'::int[]) u (x, y)) $$)) || 0::float8,
    'an outlier of ' || huge || ' on the right side is not separation', 1e-6)
FROM unnest('{1e3, 1e6, 999999999, 1e15}'::text[]) huge;

-- The solver

SELECT numbers_agree(figures(fit($$ logit_agg('y ~ x', t, '{"weights": "w"}') $$,
        $$ (SELECT * FROM unnest('{1,3,3,4,40}'::int[], '{1,0,1,1,0}'::int[], '{1,200,1,1,5}'::int[]) u (x, y, w)) $$), 'log_likelihood'),
    '{2.19189986595, 3.01430886291, -2.18908460220, 1.04831390210, -14.1464810122}', 'a step that overshoots is halved', 1e-7);
SELECT numbers_agree(figures(fit($$ probit_agg('y ~ x', t, '{"weights": "w"}') $$,
        $$ (SELECT * FROM unnest('{-1,-1,1,1,60}'::int[], '{0,1,0,1,0}'::int[], '{45000,5000,5000,45000,1}'::int[]) u (x, y, w)) $$), 'log_likelihood'),
    '{-0.00187963400262, 0.00511181707326, 1.16410758625, 0.00511181707326, -35195.4082834}',
    'a probit row far in the wrong tail keeps its influence');
SELECT ok(agrees(estimate_of(fit($$ logit_agg('y ~ g', t, '{"trials": "n"}') $$,
        $$ (SELECT * FROM (VALUES ('a', 10, 1e7), ('b', 9000, 1e7), ('c', 1, 2)) v (g, y, n)) $$), 'g', 'c'), ln(999999.0), 1e-9),
    'a rare level far from the overall rate is found');

CREATE VIEW far AS
SELECT 1700000000000 + n - 1 AS x, (1700000000000 + n - 1)::float8 AS f, y, b
FROM unnest('{1,3,2,5,4,6}'::int[], '{0,0,1,0,1,1}'::int[]) WITH ORDINALITY u (y, b, n);
SELECT numbers_agree((figures(fit(format($$ linear_agg('y ~ %s', t) $$, x), 'far'), 'r_squared'))[3:]
                     || (figures(fit(format($$ logit_agg('b ~ %s', t) $$, x), 'far')))[3:],
    '{0.885714285714, 0.232115382990, 0.784489795918, 1.21402758585, 0.912585559885}', 'a large offset in ' || x || ' costs nothing', 1e-7)
FROM unnest('{x, f}'::text[]) x;
SELECT ok(agrees(attrib.predict(fit($$ linear_agg('y ~ x', t) $$, 'far'), far), 3.5 - 2.5 * 31 / 35), 'nor in a prediction')
FROM far WHERE y = 1;

-- Aliasing and collinearity

CREATE VIEW dependent AS
SELECT a, 0.1::float8 AS k, b, 0.1::float8 * a + 0.3::float8 * b AS c, y
FROM unnest('{2,1,4,3,6,8}'::int[], '{1,3,2,5,4,6}'::int[]) WITH ORDINALITY u (b, y, a);
SELECT numbers_agree(figures(model, 'residual_df', 'aliased_columns'),
    '{0.180180180180, 0.742792656210, 1.57657657658, 0.435300797244, NULL, NULL, -0.549549549550, 0.312297874464, NULL, NULL, 3, 2}',
    'constant and dependent columns have no estimate')
    || E'\n' || is(ARRAY(SELECT term FROM attrib.coefficients(model) WHERE note = 'aliased'), '{k, c}', 'and are named')
FROM fit($$ linear_agg('y ~ a + k + b + c', t) $$, 'dependent') model;
SELECT numbers_agree(ARRAY(SELECT vif FROM attrib.coefficients(fit($$ linear_agg('y ~ a + b', t) $$,
        format('(SELECT a + %1$s AS a, b + %1$s AS b, y FROM dependent)', shift)))),
    '{NULL, 5.36036036036, 5.36036036036}', 'VIF ignores a shift of ' || shift)
FROM unnest('{0, 1000}'::int[]) shift;

-- Prediction

CREATE TABLE two_levels AS SELECT attrib.logit_agg('y ~ g', t) AS model FROM pure t WHERE g <> 'c';
SELECT numbers_agree(ARRAY(SELECT attrib.predict(model, t, unseen => 'null') FROM two_levels, (VALUES ('b'), (NULL), ('z')) t (g)),
    ARRAY[2 / 3.0, NULL, NULL], 'a NULL gives NULL, and so does an unseen level on request');
SELECT fails($$ SELECT attrib.predict(model, t) FROM two_levels, (VALUES ('z')) t (g) $$, '22000', '"z" of "g"',
    'an unseen level is an error');

-- Beta responses at 0 or 1

CREATE VIEW ends AS SELECT unnest('{0, 0.1, 0.25, 0.4, 0.7, 0, 1, 0.55}'::float8[]) AS y;
SELECT fails($$ SELECT attrib.beta_agg('y ~ 1', t) FROM ends t $$, '22003', '2 zeros and 1 one.*inflate.*squeeze',
    'zeros and ones need a choice');
SELECT numbers_agree(ARRAY(SELECT estimate FROM attrib.coefficients(model)) || metric(model, 'log_likelihood'),
    '{-0.367233061651, 0.718717002993, 0.439867213017}', 'squeezed')
FROM fit($$ beta_agg('y ~ 1', t, '{"boundary": "squeeze"}') $$, 'ends') model;
SELECT numbers_agree(ARRAY(SELECT estimate FROM attrib.coefficients(model))
                     || ARRAY(SELECT attrib.predict(model, t, kind) FROM (SELECT) t, unnest('{zero, one, response}'::text[]) kind),
    ARRAY[-0.422937828513, 1.53257391526, -1.09861228867, -1.60943791243, 0.25, 0.125, 0.125 + 0.625 / (1 + exp(0.422937828513))],
    'inflated')
FROM fit($$ beta_agg('y ~ 1', t, '{"boundary": "inflate"}') $$, 'ends') model;
SELECT fails(format($$ SELECT attrib.beta_agg('y ~ 1', t, '{"boundary": "%s"}') FROM (SELECT y * 1.2 AS y FROM ends) t $$, choice),
             '22003', '"y" must lie between 0 and 1.*1.2', 'a rate above 1 is an error with ' || choice)
FROM unnest('{error, inflate, squeeze}'::text[]) choice;
SELECT fails($$ SELECT attrib.beta_agg('y ~ x', t) FROM (SELECT x, 1 / (1 + exp(x / 9.0)) AS y FROM generate_series(1, 9) x) t $$,
    '22000', 'precision has no finite estimate', 'an exact fit has no finite precision');

-- The LASSO

CREATE VIEW rare AS SELECT x, x IN (1, 5, 9, 13) AS y FROM generate_series(1, 40) x;
-- Without terms, each fold is predicted by the rate of the others.
SELECT numbers_agree(ARRAY[deviance, deviance_se + 1], ARRAY[-2 * (0.1 * ln(0.1) + 0.9 * ln(0.9)), 1],
    'each fold gets one of four events, with seed ' || seed)
FROM generate_series(1, 3) seed, attrib.lasso_path(fit(
    format($$ lasso_agg('y ~ k', t, '{"folds": 4, "seed": %s}') $$, seed), '(SELECT 1 AS k, y FROM rare)')) WHERE index = 1;
SELECT is(count(auc), 100::bigint, 'so each has an AUC') FROM attrib.lasso_path(fit($$ lasso_agg('y ~ x', t, '{"folds": 4}') $$, 'rare'));
SELECT fails($$ SELECT attrib.lasso_agg('y ~ x', t, '{"folds": 5}') FROM rare t $$, '22000', '5 folds .* events, .* only 4',
    'more folds than events is an error');

CREATE VIEW flat AS
SELECT x, 7 AS k, z, y FROM unnest('{1,0,0,1,1,0,1,0}'::int[], '{0,0,1,0,0,1,1,1}'::int[]) WITH ORDINALITY u (z, y, x);
SELECT numbers_agree(figures(fit($$ lasso_agg('y ~ x + k + z', t, '{"lambda": 0.05}') $$, 'flat'), 'lambda_max'),
    '{-2.47824770137, NULL, 0.879645831098, NULL, 0, NULL, -2.72586625431, NULL, 0.327326835354}', 'a constant column gets 0');
SELECT numbers_agree(figures(fit($$ lasso_agg('y ~ x + k + z', t, '{"lambda": 0.33}') $$, 'flat')),
    '{0, NULL, 0, NULL, 0, NULL, 0, NULL}', 'past the largest lambda, all do');

-- Ties, missing values and counts

CREATE VIEW tied AS
SELECT x, i <= events AS y, uniform(10 * x + i, 0) AS luck
FROM (VALUES (1, 1, 6), (2, 3, 6), (3, 2, 6), (4, 4, 5)) v (x, events, n), generate_series(1, n) i;
SELECT numbers_agree(ARRAY[estimate_of(model, '(Intercept)'), estimate_of(model, 'x')]
                     || (figures(model, 'auc', 'hl_statistic', 'hl_df', 'hl_p'))[5:],
    ARRAY[-2.11720647167, 0.745392508125, 92 / 130.0, 1.80709326533, 2, 0.405130260523], 'ties are not split, by ' || sort)
FROM unnest('{y, y DESC, luck}'::text[]) sort, fit($$ logit_agg('y ~ x', t) $$, '(TABLE tied ORDER BY ' || sort || ')') model;
SELECT is((figures(fit($$ logit_agg('y ~ 1', t) $$, 'tied'), 'auc', 'hl_statistic', 'hl_p', 'lecessie_p'))[3:], '{0.5, NULL, NULL, NULL}',
    'one prediction for all has no test of calibration');

CREATE VIEW gaps AS SELECT * FROM unnest('{1,2,3,4,5,6,NULL,NULL,NULL}'::int[], '{0,0,1,0,1,1,1,1,1}'::int[]) u (x, y);
SELECT numbers_agree((figures(fit($$ logit_agg('y ~ x', t) $$, 'gaps'), 'n', 'dropped_rows', 'log_likelihood', 'null_log_likelihood', 'mcfadden_r2'))[5:],
    '{6, 3, -2.47798683505, -4.15888308336, 0.404170113614}', 'the null model has the same rows');
SELECT fails($$ SELECT * FROM attrib.compare((SELECT attrib.logit_agg('y ~ 1', t) FROM gaps t), (SELECT attrib.logit_agg('y ~ x', t) FROM gaps t)) $$,
    '22023', '9 and 6 observations', 'models of other rows are not compared');

CREATE VIEW counts AS SELECT * FROM (VALUES (0, 2, 10), (1, 3, 6), (2, 7, 8)) v (x, y, n);
SELECT numbers_agree(figures(fit(format($$ logit_agg('y ~ x', t, %L) $$, options), source), 'n', 'log_likelihood', 'mcfadden_r2', 'bic'),
    '{-1.46778730320, 0.747232067921, 1.63780680067, 0.643701397394, 24, -12.2125832606, 0.265873612226, 30.7812741820}',
    'the layout of the data does not matter: ' || options, 1e-7)
FROM (VALUES ('{"trials": "n"}', 'counts'),
             ('{"weights": "w"}', '(SELECT x, v.* FROM counts, LATERAL (VALUES (1, y), (0, n - y)) v (y, w))'),
             ('{}', '(SELECT x, i <= y AS y FROM counts, generate_series(1, n) i)')) v (options, source);

SELECT * FROM finish();
ROLLBACK;
