-- Regressions on public data, against R's glm, sandwich, rms, glmnet and betareg, and NIST.
BEGIN;
\if :has_shared
SELECT no_plan();
\cd :shared

CREATE TABLE shoppers (
    administrative int, administrative_duration float8, informational int, informational_duration float8,
    productrelated int, productrelated_duration float8, bouncerates float8, exitrates float8,
    pagevalues float8, specialday float8, month text, operatingsystems int, browser int, region int,
    traffictype int, visitortype text, weekend boolean, revenue boolean);
\copy shoppers FROM 'data/regression/online_shoppers_intention.csv' CSV HEADER
ALTER TABLE shoppers ADD id serial;
CREATE TABLE longley (y float8, x1 float8, x2 float8, x3 float8, x4 float8, x5 float8, x6 float8);
\copy longley FROM 'data/regression/longley.csv' CSV HEADER
CREATE TABLE gasoline (yield float8, gravity float8, pressure float8, temp10 float8, temp float8, batch int);
\copy gasoline FROM 'data/regression/GasolineYield.csv' CSV HEADER
CREATE TABLE food (food float8, income float8, persons int);
\copy food FROM 'data/regression/FoodExpenditure.csv' CSV HEADER
CREATE TABLE reading (accuracy float8, dyslexia text, iq float8, accuracy1 float8);
\copy reading FROM 'data/regression/ReadingSkills.csv' CSV HEADER

-- Each line of these arrives with the name of its file in front.
\cd reference/regression
CREATE TABLE want (file text, part text, term text, level text, estimate float8, std_error float8);
\copy want FROM PROGRAM 'grep -E "^(mean|precision|zero|one|ame)," *.csv | sed "s/\.csv:/,/"' CSV
CREATE TABLE want_metrics (file text, name text, value float8);
\copy want_metrics FROM PROGRAM 'grep -v ^name, *_metrics.csv | sed "s/_metrics\.csv:/,/"' CSV
CREATE TABLE want_path (index int, lambda float8, deviance float8, deviance_se float8, auc float8, auc_se float8);
\copy want_path FROM 'lasso_cv_path.csv' CSV HEADER

\set pages 'administrative + administrative_duration + informational + informational_duration + productrelated + productrelated_duration'
\set codes 'factor(browser) + factor(traffictype) + factor(operatingsystems) + factor(region)'
\set full 'revenue ~ ' :pages ' + exitrates + bouncerates + visitortype + ' :codes ' + month + weekend + specialday'
\set paper 'revenue ~ administrative + informational + productrelated + productrelated_duration + exitrates + specialday + month + factor(traffictype) + visitortype'
\set small 'revenue ~ administrative + informational + productrelated_duration + exitrates + specialday + visitortype + weekend'
\set exit 'y ~ ' :pages ' + visitortype + factor(browser) + factor(traffictype) + factor(region) + month + weekend + specialday'
\set bounce 'y ~ visitortype + ' :codes ' + month + weekend + specialday'
\set squeeze '{"boundary": "squeeze"}'

CREATE VIEW exits AS SELECT *, exitrates / 0.2 AS y FROM shoppers WHERE exitrates < 0.2;
CREATE VIEW bounces AS SELECT *, bouncerates / 0.2 AS y FROM shoppers WHERE bouncerates < 0.2;

CREATE TABLE fits (file, model) AS
SELECT 'logit_paper', attrib.logit_agg(:'paper', s) FROM shoppers s WHERE traffictype NOT IN (12, 15, 17, 18)
UNION ALL SELECT file, attrib.logit_agg(formula, s, options::jsonb) FROM shoppers s, (VALUES
    ('logit_paper_all', :'paper', NULL), ('logit_full', :'full', NULL),
    ('logit_small', :'small', NULL), ('logit_ame', :'small', NULL),
    ('logit_hc0', :'small', '{"robust": "HC0"}'), ('logit_hc1', :'small', '{"robust": true}'),
    ('logit_cluster', :'small', '{"cluster": "traffictype"}'),
    ('logit_weighted', :'small', '{"weights": "region"}'),
    ('logit_interaction', 'revenue ~ administrative + exitrates * visitortype + visitortype * weekend', NULL)
    ) v (file, formula, options) GROUP BY file
UNION ALL SELECT 'logit_counts', attrib.logit_agg('buys ~ month + visitortype + weekend', c, '{"trials": "sessions"}')
    FROM (SELECT month, visitortype, weekend, sum(revenue::int) AS buys, count(*) AS sessions
          FROM shoppers GROUP BY 1, 2, 3) c
UNION ALL SELECT 'probit', attrib.probit_agg(:'small', s) FROM shoppers s
UNION ALL SELECT 'linear_cluster', attrib.linear_agg(
    'pagevalues ~ administrative + productrelated + exitrates + visitortype + weekend', s,
    '{"cluster": "traffictype"}') FROM shoppers s
UNION ALL SELECT 'longley', attrib.linear_agg('y ~ .', l) FROM longley l
UNION ALL SELECT 'lasso_' || lambda, attrib.lasso_agg(:'full', s, jsonb_build_object('lambda', lambda))
    FROM shoppers s, unnest('{0.02, 0.005, 0.002}'::numeric[]) lambda GROUP BY lambda
UNION ALL SELECT 'lasso_cv', attrib.lasso_agg(:'full', s, '{"fold": "fold"}')
    FROM (SELECT *, (row_number() OVER (PARTITION BY revenue ORDER BY id) - 1) % 10 AS fold FROM shoppers) s
UNION ALL SELECT 'beta_a', attrib.beta_agg(:'exit' || ' | visitortype', s, :'squeeze') FROM exits s
UNION ALL SELECT 'beta_c', attrib.beta_agg(:'exit' || ' | productrelated', s, :'squeeze') FROM exits s
UNION ALL SELECT 'beta_d', attrib.beta_agg(:'bounce' || ' | visitortype', s, :'squeeze') FROM bounces s
UNION ALL SELECT 'beta_inflated', attrib.beta_agg('y ~ visitortype + weekend + specialday | visitortype', s,
    '{"boundary": "inflate"}') FROM (SELECT *, bouncerates / 0.2 AS y FROM shoppers) s
UNION ALL SELECT 'beta_gasoline', attrib.beta_agg('yield ~ factor(batch) + temp', g) FROM gasoline g
UNION ALL SELECT 'beta_food', attrib.beta_agg('y ~ income + persons', f) FROM (SELECT *, food / income AS y FROM food) f
UNION ALL SELECT 'beta_reading', attrib.beta_agg('accuracy ~ dyslexia * iq | dyslexia + iq', r) FROM reading r;

SELECT set_eq('SELECT file FROM fits', 'SELECT file FROM want', 'every reference has a fit');

CREATE TABLE have AS
SELECT file, part, term, level, estimate, std_error FROM fits, attrib.coefficients(model)
UNION ALL SELECT file, effect, term, level, estimate, std_error FROM fits, attrib.effects(model)
WHERE file IN ('logit_ame', 'logit_interaction');
DELETE FROM have WHERE file = 'logit_ame' AND part = 'mean';

-- A LASSO's estimates are compared on the scale of their column.
CREATE TABLE spreads AS
SELECT term, level, stddev_pop(CASE WHEN level IS NULL THEN (j ->> term)::float8 ELSE (j ->> term = level)::int END) AS sd
FROM want, (SELECT to_jsonb(s) AS j FROM shoppers s OFFSET 0) s WHERE file = 'lasso_cv' GROUP BY 1, 2;

CREATE TABLE misses AS
SELECT file, part, term, level, h.estimate, w.estimate AS wanted, h.std_error, w.std_error AS wanted_error
FROM (SELECT file, part, term, coalesce(level, '') AS level, estimate, std_error, true AS found FROM have) h
FULL JOIN (SELECT file, part, term, coalesce(level, '') AS level, estimate, std_error, true AS found FROM want) w
    USING (file, part, term, level)
LEFT JOIN (SELECT term, coalesce(level, '') AS level, sd FROM spreads) s USING (term, level)
WHERE (h.found AND w.found AND agrees(h.std_error, w.std_error, CASE file WHEN 'longley' THEN 1e-9 ELSE 1e-6 END)
       AND CASE WHEN file = 'longley' THEN agrees(h.estimate, w.estimate, 1e-9)
                WHEN file LIKE 'lasso%' THEN (h.estimate = 0) = (w.estimate = 0)
                     AND abs(h.estimate - w.estimate) * coalesce(sd, 0.1) <= 1e-5
                WHEN w.std_error IS NULL THEN h.estimate IS NOT DISTINCT FROM w.estimate
                ELSE abs(h.estimate - w.estimate) <= 1e-6 * w.std_error END) IS NOT TRUE;
SELECT is_empty(format('SELECT * FROM misses WHERE file = %L', file), file || ': estimates and errors')
FROM fits ORDER BY file;

CREATE TABLE have_metrics AS
SELECT file, name, value FROM fits, attrib.metrics(model)
UNION ALL SELECT 'logit_full', 'lr_vs_seed_' || name, value
FROM attrib.compare(VARIADIC ARRAY(SELECT model FROM fits WHERE file IN ('logit_full', 'logit_paper_all'))),
     LATERAL (VALUES ('statistic', lr_statistic), ('df', lr_df), ('p', lr_p)) v (name, value)
WHERE versus = 1;

CREATE TABLE metric_misses AS
SELECT file, name, h.value, w.value AS wanted FROM want_metrics w LEFT JOIN have_metrics h USING (file, name)
WHERE CASE WHEN name = 'deviance_at_min' THEN abs(h.value - w.value) <= 2e-6
           WHEN name = 'auc_at_min' THEN abs(h.value - w.value) <= 2e-5
           WHEN name ~ 'lambda' THEN agrees(h.value, w.value, 1e-10)
           WHEN name = 'log_likelihood' AND file LIKE 'lasso%' THEN agrees(h.value, w.value, 1e-6)
           WHEN name ~ 'log_likelihood|aic|bic|objective' OR file = 'longley' THEN agrees(h.value, w.value, 1e-9)
           ELSE agrees(h.value, w.value, 1e-6) END IS NOT TRUE;
SELECT is_empty(format('SELECT * FROM metric_misses WHERE file = %L', file), file || ': metrics')
FROM fits ORDER BY file;

SELECT is_empty($$
    SELECT index, h.deviance - w.deviance, h.auc - w.auc FROM want_path w
    LEFT JOIN attrib.lasso_path((SELECT model FROM fits WHERE file = 'lasso_cv')) h USING (index)
    WHERE (agrees(h.lambda, w.lambda, 1e-10) AND h.chosen = (index = 28)
           AND greatest(abs(h.deviance - w.deviance), abs(h.deviance_se - w.deviance_se)) <= 2e-6
           AND greatest(abs(h.auc - w.auc), abs(h.auc_se - w.auc_se)) <= 2e-5) IS NOT TRUE $$,
    'the cross-validated path is glmnet''s');

SELECT fails(format('SELECT attrib.beta_agg(%L, s, %L) FROM %I s', formula || ' | factor(browser)', :'squeeze', source),
             '22000', '"browser" level "9"', source || ': a level of one row has no finite precision')
FROM (VALUES (:'exit', 'exits'), (:'bounce', 'bounces')) v (formula, source);

SELECT rows_agree($$
    SELECT sum(r ^ 2), min(r), max(r) FROM (
        SELECT attrib.predict(model, s, 'deviance_residual') AS r FROM bounces s, fits WHERE file = 'beta_d') r $$, $$
    SELECT v[3], v[2], v[1] FROM (SELECT array_agg(value ORDER BY name) AS v FROM want_metrics
                                  WHERE file = 'beta_d' AND name LIKE 'deviance_residual%') v $$,
    'predict gives betareg''s deviance residuals', 1e-6);
\else
SELECT plan(1);
SELECT skip('the shoppers data and the results from R are absent');
\endif
SELECT * FROM finish();
ROLLBACK;
