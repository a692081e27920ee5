-- fit_tvc on a panel given by formulas. Its expected curves come from mgcv 1.8 (gam and bam, REML).
BEGIN;
SELECT plan(83);

CREATE TABLE p AS
SELECT i, t, x, i / 10.0::float8 + (1 + t / 40.0::float8) * x + 0.1 * cos(3 * i + 7 * t * t) AS y, m, 'g' || i % 3 AS g,
       floor(m * exp(-1 + i / 20.0::float8 + sin(t / 8.0::float8) * x) * w)::int AS count,
       floor(m * w / 2 / (1 + exp(-i / 20.0::float8 - 2 * sin(t / 8.0::float8) * x)) + 0.5)::int AS successes
FROM generate_series(1, 20) i, generate_series(1, 40) t, sin(i * t) x,
     LATERAL (SELECT 1 + 0.9 * sin(7 * i + 3 * t * t) AS w, 5 + (i + t) % 7 AS m) more;
CREATE TABLE fit AS SELECT attrib.tvc_model('p', 'y ~ x', 't', 'i', 8, options => '{"bands": "model"}') AS model;

-- One curve's estimates and errors at some times, each to within 1e-4. A NULL error is not compared.
CREATE FUNCTION curve_is(model attrib.model, times float8[], estimates float8[], errors float8[], description text,
                         of_term text DEFAULT 'x', of_level text DEFAULT NULL) RETURNS text LANGUAGE sql AS $$
    SELECT ok(count(*) = cardinality(times) AND max(greatest(abs(estimate - e), abs(std_error - s))) < 1e-4, description)
    FROM attrib.curves_at(model, times) c JOIN unnest(times, estimates, errors) w (t, e, s) USING (t)
    WHERE term = of_term AND level IS NOT DISTINCT FROM of_level
$$;
CREATE FUNCTION metric(model attrib.model, wanted text) RETURNS float8 LANGUAGE sql
RETURN (SELECT value FROM attrib.metrics(model) WHERE name = wanted);

SELECT curve_is(model, '{1, 20, 40}', '{1.02755, 1.50019, 2.00518}', '{0.01702, 0.01025, 0.01708}', 'the curve of one covariate') FROM fit;
SELECT results_eq($$ SELECT * FROM attrib.fit_tvc('p', 'y ~ x', 't', 'i', 8, options => '{"bands": "model"}') $$,
                  $$ SELECT c.* FROM fit, attrib.curves(model) c $$, 'fit_tvc is the curves of tvc_model');
SELECT curve_is(attrib.tvc_model('p', 'y ~ x', 't', 'i', 0), '{1, 20, 40}', '{1.02697, 1.50399, 1.99744}', NULL, 'without knots');
SELECT curve_is(attrib.tvc_model('(SELECT * FROM p WHERE t NOT BETWEEN 11 AND 25)', 'y ~ x', 't', 'i', 8, options => '{"bands": "model"}'),
                '{18}', '{1.39073}', '{0.09515}', 'a hole in the dates is bridged');
SELECT curve_is(model, '{40, 53, 1000, -5}', '{2.00518, 2.00518, 2.00518, 1.02755}', '{0.01708, 0.2105}',
                'outside its range a curve holds its value, and its error grows') FROM fit;
SELECT results_eq($$ SELECT extrapolated FROM fit, attrib.curves_at(model, ARRAY[40, 53, NULL, 1000, -5]) WHERE term = 'x' $$,
                  ARRAY[false, true, true, true], 'and is flagged');
SELECT ok(bool_and(agrees(high - estimate, 0.6744897501960817 * std_error, 1e-9)), 'bands follow the confidence')
FROM fit, attrib.curves(model, 0.5);
SELECT curve_is(attrib.tvc_model($$(SELECT t, x, y + (i % 3 = 1)::int * sin(t / 6.0) AS y, i % 3 = 1 AS one, i % 3 = 2 AS two FROM p)$$,
                                 'y ~ x + one + two', 't', knots => 8, penalty_order => 2, options => '{"constant": "two"}'),
                '{1, 20, 40}', '{0.123982, -0.244051, 0.304643}', '{0.163435, 0.089606, 0.162413}',
                'second differences, with a factor and a constant term', 'one', 'true');

-- Families

SELECT curve_is(attrib.tvc_model('(SELECT *, ln(m) AS exposure FROM p)', formula, 't', unit, 8, family => family,
                                 options => options || '{"bands": "model"}'),
                '{1, 20, 40}', estimates, errors, format('%s, %s', family, formula) || coalesce(', by ' || unit, ''))
FROM (VALUES
    ('poisson', 'count ~ x + offset(exposure)', NULL, '{}'::jsonb, '{0.264378, 0.776979, -1.255610}'::float8[], '{0.104121, 0.058068, 0.092312}'::float8[]),
    ('poisson', 'count ~ x + offset(exposure)', 'i', '{}', '{0.366664, 0.768445, -1.233660}', '{0.104716, 0.058504, 0.093919}'),
    ('quasipoisson', 'count ~ x + offset(exposure)', 'i', '{}', '{0.401104, 0.736998, -1.228979}', '{0.159072, 0.093367, 0.143228}'),
    ('binomial', 'successes ~ x', NULL, '{"trials": "m"}', '{0.308957, 0.815889, -1.044794}', '{0.164642, 0.105372, 0.175862}'),
    ('binomial', 'successes ~ x', 'i', '{"trials": "m"}', '{0.380815, 0.768433, -1.046509}', '{0.162249, 0.105594, 0.176156}')
) cases (family, formula, unit, options, estimates, errors);
SELECT curve_is(attrib.tvc_model('(SELECT t, x, m, successes::float8 / m AS share FROM p UNION ALL SELECT 5, 1, 0, 0)',
                                 'share ~ x', 't', knots => 8, family => 'Binomial', options => '{"trials": "m"}'),
                '{1, 40}', '{0.308957, -1.044794}', NULL, 'a share is the same as a count, and a row without trials is nothing');
SELECT rows_agree($$ SELECT estimate FROM attrib.coefficients(attrib.tvc_model(
                         '(SELECT t, (i <= 4)::int::numeric AS won, 50 AS m FROM p)', 'won ~ 1', 't', family => 'binomial',
                         options => '{"trials": "m"}')) $$,
                  'VALUES (ln(4 / 996.0))', 'rare successes are counts in a column of any type', 1e-8);
SELECT rows_agree($$ SELECT estimate FROM attrib.fit_tvc('(SELECT t, x, count * 1e-30 AS y FROM p)', 'y ~ x', 't', family => 'quasipoisson')
                     WHERE term = 'x' $$,
                  $$ SELECT estimate FROM attrib.fit_tvc('p', 'count ~ x', 't', family => 'quasipoisson') WHERE term = 'x' $$,
                  'tiny amounts converge as large ones do', 1e-4);
SELECT curve_is(attrib.tvc_model('(SELECT t, x, n <= successes AS won FROM p, generate_series(1, m) n)', 'won ~ x', 't',
                                 knots => 8, family => 'binomial'), '{1, 40}', '{0.308957, -1.044794}', NULL, 'and as one row for each trial');

CREATE TABLE with_dud AS SELECT attrib.tvc_model(
    '(SELECT i, t, x, count, ln(m) AS exposure FROM p UNION ALL SELECT 99, t, x, 0, 1 FROM p WHERE i = 1)',
    'count ~ x + offset(exposure)', 't', 'i', 8, family => 'poisson') AS model;
SELECT curve_is(model, '{1, 40}', '{0.366664, -1.233660}', NULL, 'a unit of zeros changes no curve') FROM with_dud;
SELECT results_eq($$ SELECT metric(model, 'uninformative_rows'), round(metric(model, 'deviance')::numeric, 2), attrib.predict(model, r)
                     FROM with_dud, (SELECT 99 AS i, 5 AS t, 1 AS x, 0 AS exposure) r $$,
                  $$ VALUES (40::float8, 2637.62, 0::float8) $$, 'is counted, and is predicted 0');
SELECT ok(agrees(sum(attrib.predict(model, r)), sum(count), 1e-9), 'Poisson predictions add up to the counts')
FROM with_dud, (SELECT *, ln(m) AS exposure FROM p) r;
SELECT fails($$ SELECT attrib.tvc_model('(SELECT *, (count = 0 AND x > 0)::int AS closed FROM p)', 'count ~ x + closed', 't', family => 'poisson') $$,
             '22000', '"closed" has no finite', 'a term that marks out zeros is an error');

-- Time

SET LOCAL timezone = 'Asia/Kolkata';
SELECT rows_agree($$ SELECT extract(epoch FROM at - '2020-01-01 00:00+00') / 3600, day, estimate FROM attrib.fit_tvc(
                         $q$(SELECT *, timestamptz '2020-01-01 00:00+00' + t * interval '1 hour' AS "At" FROM p)$q$, 'y ~ x', 'At', 'i', 8)
                     WHERE term = 'x' $$,
                  $$ SELECT t, day, estimate FROM fit, attrib.curves(model) WHERE term = 'x' $$, 'hours give the same curve, in any zone', 1e-7);
RESET timezone;
CREATE TABLE monthly AS SELECT attrib.tvc_model(
    $$(SELECT *, (date '2019-12-01' + t * interval '1 month')::date AS month FROM p)$$, 'y ~ x', 'month', 'i') AS model;
SELECT results_eq($$ SELECT day, t, at FROM monthly, attrib.curves(model) WHERE term = 'x' $$,
                  $$ SELECT m::date, (m::date - '2000-01-01')::float8, NULL::timestamptz
                     FROM generate_series(timestamp '2020-01-01', '2023-04-01', '1 month') m $$, 'months are spaced by their days');
SELECT is(day, '2021-02-14', 'a curve can be read at any date') FROM monthly, attrib.curves_at(model, ARRAY[date '2021-02-14']) LIMIT 1;
SELECT fails($$ SELECT attrib.curves_at(model, ARRAY['2021-02-14']) FROM monthly $$, '42804', 'type text\[\].*::date\[\]',
             'texts as times are told their cast');
SELECT fails($$ SELECT attrib.curves_at(model, ARRAY[current_date]) FROM fit $$, '42804', '::float8\[\]', 'and so are dates for numbers');
SELECT fails($$ SELECT attrib.predict(model, r) FROM monthly, (SELECT 1 AS i, 5 AS month, 1 AS x) r $$, '42804', 'must be a date', 'a number is no date');

SELECT curve_is(attrib.tvc_model('(SELECT i, t + 20260100 AS t, x, y FROM p)', 'y ~ x', 't', 'i', 8), '{20260101}', '{1.02755}', NULL,
                'a counter that passes 20260131 is no date');

-- Prediction

CREATE VIEW scores AS SELECT i, t, y, attrib.predict(model, p) AS score FROM fit, p;
SELECT is((SELECT score FROM scores WHERE (i, t) = (3, 20)),
          (SELECT (array_agg(score ORDER BY i DESC, t DESC) FILTER (WHERE (i, t) = (3, 20)))[1] FROM (TABLE scores OFFSET 0) s),
          'a prediction does not depend on the other rows');
SELECT ok(agrees((SELECT sum((y - score) ^ 2) FROM scores), metric(model, 'rss'), 1e-9), 'predictions are the fitted values') FROM fit;
SELECT rows_agree($$ SELECT attrib.predict(model, r, 'unseen'), attrib.predict(model, r, 'extrapolated'),
                            attrib.predict(model, r, unseen => 'null'), attrib.predict(model, r)
                     FROM fit, (SELECT 77 AS i, 99 AS t, 0 AS x) r $$,
                  $$ SELECT 1, 1, NULL, avg(effect) + (SELECT estimate FROM fit, attrib.curves(model) WHERE t = 40 AND term = '(Intercept)')
                     FROM fit, attrib.unit_effects(model) $$, 'an unseen unit gets the mean effect, and a flag');
SELECT rows_agree($$ SELECT name, value FROM attrib.metrics(attrib.tvc_model(
                         '(SELECT t, x, x + e AS y FROM generate_series(1, 5) t, generate_series(1, 3) x, unnest(ARRAY[-0.5, 0.5]) e
                           UNION ALL VALUES (6, 1, 0), (6, 2, 2), (6, 4, 6))', 'y ~ x', 't', options => '{"holdout": 1}'))
                     WHERE name ~ '^(holdout|training)' $$,
                  $$ VALUES ('holdout_rows', 3), ('holdout_rmse', sqrt(5 / 3.0)), ('holdout_mae', 1), ('holdout_relative_error', 0.375),
                            ('training_rmse', 0.5), ('training_mae', 0.5), ('training_relative_error', 0.25) $$,
                  'holdout and training errors, worked by hand', 1e-9);
SELECT is(metric(attrib.tvc_model('(SELECT t, x, y * (t < 40)::int AS y FROM p)', 'y ~ x', 't', options => '{"holdout": 1}'),
                 'holdout_relative_error'), NULL, 'there is no relative error of zeros');

-- Aliasing

CREATE VIEW flagged AS SELECT *, 0.1 * (i > 10)::int AS flag, 2 * x AS twice, 0 AS nothing FROM p;
CREATE TABLE absorbed AS SELECT attrib.tvc_model('flagged', 'y ~ x + flag + twice + nothing', 't', 'i', 8) AS model;
SELECT results_eq($$ SELECT shape FROM absorbed, attrib.curve_terms(model) $$,
                  ARRAY['centred', 'varying', 'centred', 'dropped', 'dropped'], 'absorbed terms are centred, and aliased ones dropped');
SELECT curve_is(model, '{1, 20, 40}', '{0, 0, 0}', NULL, 'a centred curve without change is 0', 'flag') FROM absorbed;
SELECT curve_is(model, '{1, 20, 40}', '{1.02755, 1.50019, 2.00518}', NULL, 'and leaves the others alone') FROM absorbed;
SELECT results_eq($$ SELECT shape FROM attrib.curve_terms(attrib.tvc_model('flagged', 'y ~ x + flag', 't', 'i', options => '{"constant": [" FLAG", "intercept"]}')) $$,
                  ARRAY['dropped', 'varying', 'dropped'], 'an absorbed constant is dropped');
SELECT results_eq($$ SELECT shape FROM attrib.curve_terms(attrib.tvc_model('p', 'y ~ t + x', 't', penalty_order => 2)) $$,
                  ARRAY['varying', 'dropped', 'varying'], 'under second differences the intercept holds any trend');
SELECT rows_agree($$ SELECT term, level, estimate, std_error FROM attrib.coefficients(attrib.tvc_model('p', 'y ~ x * g', 't',
                         options => '{"constant": ["(Intercept)", "x", "factor(g)", "x : g"]}')) $$,
                  $$ SELECT term, level, estimate, std_error FROM attrib.coefficients((SELECT attrib.linear_agg('y ~ x * g', p) FROM p)) $$,
                  'with every term constant it is least squares', 1e-9);

SELECT rows_agree(format(curve, 'y ~ x', 'pair', '{"bands": "model"}'), format(curve, 'y ~ x + factor(pair)', NULL, '{"constant": "pair"}'),
                  'the effects of short-lived units are as many flags', 1e-6)
FROM concat($$ SELECT t, estimate, std_error FROM attrib.fit_tvc('(SELECT *, (t + i %% 2) / 2 * 2 + i %% 2 AS pair FROM p)', %L, 't', %L, 60,
                                                                options => %L) WHERE term = 'x' $$) curve;

-- Regressors far from 0

CREATE VIEW far AS SELECT *, x - avg(x) OVER () AS z, x + 100 AS hundred, x + 1e9 AS billion, x + 1000 AS thousand FROM p;
SELECT rows_agree(format(curve, name, unit, name), format(curve, 'z', unit, 'z'), format('%s has the curve of x, by %s', name, unit), 1e-5)
FROM unnest('{hundred, billion}'::text[]) name, unnest('{i, NULL}'::text[]) unit,
     concat($$ SELECT t, estimate, std_error FROM attrib.fit_tvc('far', 'y ~ %s', 't', %L, 8) WHERE term = %L $$) curve;
SELECT ok(max(abs(attrib.predict(a, f) - attrib.predict(b, f))) < 1e-6, 'and the same predictions, by ' || coalesce(unit, 'none'))
FROM unnest('{i, NULL}'::text[]) unit, attrib.tvc_model('far', 'y ~ hundred', 't', unit, 8) a,
     attrib.tvc_model('far', 'y ~ z', 't', unit, 8) b, far f GROUP BY unit;
SELECT rows_agree($$ SELECT term, estimate, std_error FROM attrib.coefficients(attrib.tvc_model('far', 'y ~ thousand', 't',
                         options => '{"constant": ["intercept", "thousand"]}')) $$,
                  $$ SELECT term, estimate, std_error FROM attrib.coefficients((SELECT attrib.linear_agg('y ~ thousand', far) FROM far)) $$,
                  'the intercept and its error are those at 0', 1e-9);
SELECT ok(max(abs(estimate - (1 + t / 40))) < 0.2, 'an interaction is centred within its level')
FROM attrib.fit_tvc('far', 'y ~ g + g:thousand', 't', 'i', 8) WHERE term = 'g:thousand' AND level <> 'g0';
SELECT cmp_ok(sqrt(avg((estimate - 0.3 * sin(t / 15)) ^ 2)), '<', 0.1::float8, 'a nearer one is centred if its curve would be flat')
FROM attrib.fit_tvc($$(SELECT n % 100 AS t, 6 + z AS x, 0.3 * sin(n % 100 / 15.0) * z + 1.5 * uniform(n, 2) AS y
                       FROM generate_series(1, 4000) n, uniform(n, 1) u, LATERAL (SELECT u - 0.5 AS z) z)$$, 'y ~ x', 't') WHERE term = 'x';
SELECT results_eq($$ SELECT shape FROM attrib.curve_terms(attrib.tvc_model('(SELECT *, 0.1::float8 * i / i AS same FROM p)', 'y ~ x + same', 't', 'i')) $$,
                  ARRAY['centred', 'varying', 'dropped'], 'one that varies only by rounding is dropped');

-- Sums and rows, in any plan

CREATE TABLE big AS
SELECT n % 500 AS unit, n % 97 AS t, uniform(n, 1) AS x, 'g' || n % 3 AS g, uniform(n, 3) AS z,
       CASE WHEN n % 1000 > 0 THEN 1e6 + sin(n % 97 / 9.0::float8) * (uniform(n, 1) + n % 3) + uniform(n, 2) END AS y
FROM generate_series(1, 160000) n;
ANALYZE big;
CREATE FUNCTION big_fit(unit text, options text) RETURNS text LANGUAGE sql
RETURN format($$ SELECT term, level, t, estimate + 9, std_error FROM attrib.fit_tvc('big', 'y ~ x * g + offset(z)', 't', %L, 6, options => %L) $$, unit, options);
CALL use_workers(0);
SELECT big_fit(NULL, '{}') AS sums, big_fit('unit', '{"jackknife": true}') AS units \gset
CREATE TABLE serial_sums AS :sums;
CREATE TABLE serial_units AS :units;
SELECT rows_agree(big_fit('unit', '{"unit_effects": false, "bands": "model"}'), 'TABLE serial_sums', 'sums give what rows give', 1e-5);
CALL use_workers(3);
SELECT rows_agree(:'sums', 'TABLE serial_sums', 'sums merge across workers', 1e-6);
SELECT rows_agree(:'units', 'TABLE serial_units', 'and so do units', 1e-6);
SELECT is(metric(attrib.tvc_model('big', 'y ~ x', 't'), 'dropped_rows'), 160::float8, 'rows with a NULL are counted');
SET LOCAL attrib.work_mem = '64kB';
SELECT rows_agree(:'sums', 'TABLE serial_sums', 'where sums do not fit, rows spill', 1e-5);
RESET attrib.work_mem;
SELECT results_eq($$ SELECT count(*), max(abs(estimate - sin(6 * t))) < 0.05 FROM attrib.fit_tvc(
                         '(SELECT x AS t, z, sin(6 * x) * z + uniform(unit * 97 + t, 4) AS y FROM big)', 'y ~ z', 't') WHERE term = 'z' $$,
                  $$ VALUES (1001::bigint, true) $$, 'where each row has its own time, curves come on a grid');

-- Input

SELECT curve_is(attrib.tvc_model($$(SELECT CASE t % 2 WHEN 0 THEN ' ' ELSE '' END || i AS i, t::numeric, x::numeric, y FROM p
                                    UNION ALL VALUES (NULL, 1, 1, 1), ('', 1, 1, 1))$$, 'Y~X', 'T', ' I ', 8, NULL, NULL, NULL, NULL),
                '{1, 40}', '{1.02755, 2.00518}', NULL, 'spaces, capitals, other types and NULL arguments change nothing');
SELECT curve_is(attrib.tvc_model('(SELECT t, x, (1 + t) * x AS y FROM p)', 'y ~ x - 1', 't', penalty_order => 2),
                '{1, 40}', '{2, 41}', '{0, 0}', 'a perfect fit is found');
SELECT alike(attrib.summary(model), '%y ~ x%800 rows of 20 units, from 1 to 40.%', 'summary') FROM fit;
SELECT is_empty($$ SELECT * FROM attrib.curves(NULL) UNION ALL SELECT * FROM attrib.curves_at(NULL, ARRAY[1]) $$, 'NULL has no curves');
SELECT results_eq($$ SELECT c.* FROM fit, attrib.curves(model::text::attrib.model) c $$, $$ SELECT c.* FROM fit, attrib.curves(model) c $$,
                  'a model passes through text');

SELECT fails(format('SELECT attrib.tvc_model(%s)', arguments), state, pattern, 'refused: ' || arguments)
FROM (VALUES
    ($$'(SELECT * FROM p WHERE false)', 'y ~ x', 't'$$, '22000', 'source has no rows'),
    ($$'(SELECT * FROM p WHERE t = 1)', 'y ~ x', 't'$$, '22000', 'same time'),
    ($$'(SELECT t, x, 0.1 AS y FROM p)', 'y ~ x', 't'$$, '22000', 'same on all rows'),
    ($$'p', 'i ~ x', 't', 'i'$$, '22000', 'never changes within'),
    ($$'(SELECT * FROM p WHERE i = 1 AND t < 3)', 'y ~ x', 't'$$, '22000', 'too few rows'),
    ($$'(SELECT t, x, float8 ''NaN'' AS y FROM p)', 'y ~ x', 't'$$, '22003', '"y" holds NaN'),
    ($$'(SELECT t, x * 1e200 AS x, y FROM p)', 'y ~ x', 't'$$, '22003', 'too large'),
    ($$'p', 'y ~ x', 'g'$$, '42804', '"g" cannot be of type text'),
    ($$'(SELECT to_char(date ''2026-01-01'' + t, ''YYYYMMDD'')::int AS t, x, y FROM p)', 'y ~ x', 't'$$, '22000', 'as numbers.*YYYYMMDD'),
    ($$'(SELECT 202601 + t / 12 * 100 + t % 12 AS t, x, y FROM p)', 'y ~ x', 't', options => '{"holdout": 1}'$$, '22000', 'YYYYMM'''),
    ($$'(SELECT to_char(date ''2026-09-01'' + 7 * t, ''IYYYIW'')::int AS t, x, y FROM p)', 'y ~ x', 't'$$, '22000', 'IYYYIW'),
    ($$'p', 'y ~ x', 't', 'i', options => '{"reference": {"i": "3"}}'$$, '22023', 'names the unit column'),
    ($$'p', 'y ~ x', 'time'$$, '42703', '"time"'),
    ($$'p', 'y ~ 1', 't', 'i', options => '{"constant": "intercept"}'$$, '22000', 'no term'),
    ($$'p', NULL, 't'$$, '22023', '"formula"'),
    ($$'p', 'y ~ x', 't', degree => 4$$, '22023', 'degree'),
    ($$'p', 'y ~ x', 't', family => 'poisson'$$, '22003', '"y" must not be negative'),
    ($$'p', 'count ~ x', 't', family => 'binomial'$$, '22003', 'option "trials"'),
    ($$'p', 'count ~ x', 't', family => 'binomial', options => '{"trials": "m"}'$$, '22003', 'its trials'),
    ($$'p', 'y ~ x', 't', options => '{"bands": "cluster"}'$$, '22023', 'needs a unit'),
    ($$'p', 'y ~ x', 't', options => '{"constant": "z"}'$$, '22023', '"z", which is not a term'),
    ($$'p', 'y ~ x', 't', options => '{"holdout": 39}'$$, '22023', 'at most 38')
) cases (arguments, state, pattern);

SELECT * FROM finish();
ROLLBACK;
