-- fit_tvc and fit_ad_response against mgcv, on real data.
BEGIN;
SELECT plan(26);

\if :has_shared
\cd :shared

CREATE TABLE juice (store int, brand int, week int, logmove float8, price float8, deal int, feat float8);
\copy juice FROM 'data/tvc/orange_juice.csv' CSV HEADER
CREATE TABLE ads (ad text, day date, displays int, clicks int, cost float8, conversions int, sales float8,
                  high_engagement int, low_engagement int, wide_banner int, publisher_cost float8);
\copy ads FROM 'data/tvc/ad_day.csv' CSV HEADER

CREATE TABLE want_curves (term text, time text, estimate float8, model_error float8, cluster_error float8, fit text);
CREATE TABLE want_terms (term text, lambda float8, edf float8, fit text);
CREATE TABLE want_metrics (name text, value float8, fit text);
CREATE PROCEDURE name_rows(fit text) LANGUAGE sql AS $$
    UPDATE want_curves SET fit = $1 WHERE fit IS NULL;
    UPDATE want_terms SET fit = $1 WHERE fit IS NULL;
    UPDATE want_metrics SET fit = $1 WHERE fit IS NULL;
$$;
\copy want_curves (term, time, estimate, model_error, cluster_error) FROM 'reference/tvc/oj_brand1_curves.csv' CSV HEADER
\copy want_terms (term, lambda, edf) FROM 'reference/tvc/oj_brand1_terms.csv' CSV HEADER
\copy want_metrics (name, value) FROM 'reference/tvc/oj_brand1_fit.csv' CSV HEADER
CALL name_rows('juice');
\copy want_curves (term, time, estimate, model_error, cluster_error) FROM 'reference/tvc/ad_pooled_curves.csv' CSV HEADER
\copy want_terms (term, lambda, edf) FROM 'reference/tvc/ad_pooled_terms.csv' CSV HEADER
\copy want_metrics (name, value) FROM 'reference/tvc/ad_pooled_fit.csv' CSV HEADER
CALL name_rows('pooled');
\copy want_curves (term, time, estimate, model_error, cluster_error) FROM 'reference/tvc/ad_fixed_curves.csv' CSV HEADER
\copy want_terms (term, lambda, edf) FROM 'reference/tvc/ad_fixed_terms.csv' CSV HEADER
\copy want_metrics (name, value) FROM 'reference/tvc/ad_fixed_fit.csv' CSV HEADER
CALL name_rows('fixed');

CREATE VIEW brand AS SELECT store, week, logmove, ln(price) AS ln_price, deal, feat FROM juice WHERE brand = 1;
CREATE TABLE lagged AS
SELECT ad, a.day, ln(1 + a.conversions::float8) AS y, ln(1 + b.conversions::float8) AS lag,
       CASE WHEN a.cost > 0 THEN ln(a.cost) - 0.806680679057 ELSE 0 END AS ln_cost, (a.cost = 0)::int AS no_spend
FROM ads a JOIN ads b USING (ad) WHERE b.day = a.day - 1;

CREATE TABLE models AS
WITH bands (bands) AS (VALUES ('model'), ('cluster')),
     fits (fit, source, formula, time, unit, effects) AS (
         VALUES ('juice', 'brand', 'logmove ~ ln_price + deal + feat', 'week', 'store', false),
                ('pooled', 'lagged', 'y ~ lag + ln_cost + no_spend', 'day', 'ad', false),
                ('fixed', 'lagged', 'y ~ lag + ln_cost + no_spend', 'day', 'ad', true))
SELECT 'fit_tvc' AS way, fit, bands, attrib.tvc_model(source, formula, time, unit, 30,
           options => jsonb_build_object('bands', bands, 'unit_effects', effects)) AS model
FROM fits, bands
UNION ALL
SELECT 'sums alone', fit, 'model', attrib.tvc_model(source, formula, time, knots => 30) FROM fits WHERE NOT effects
UNION ALL
SELECT 'fit_ad_response', fit, bands, attrib.ad_response_model('ads', 'ad', 'day', 'conversions', 'cost', 30,
           options => jsonb_build_object('bands', bands, 'unit_effects', effects, 'jackknife', false))
FROM fits, bands WHERE fit <> 'juice';

CREATE FUNCTION oracle_name(term text) RETURNS text LANGUAGE sql
RETURN CASE term WHEN '(Intercept)' THEN 'intercept' WHEN 'carryover' THEN 'lag' WHEN 'elasticity' THEN 'ln_cost' ELSE term END;

SELECT ok(count(*) = (SELECT count(*) FROM want_curves WHERE fit = m.fit)
          AND max(abs(c.estimate - w.estimate) / w.model_error) < 0.001
          AND max(abs(c.std_error / CASE bands WHEN 'model' THEN model_error ELSE cluster_error END - 1)) < 0.001,
          format('%s gives the %s curves and their %s errors', way, m.fit, bands))
FROM models m CROSS JOIN attrib.curves(model) c
JOIN want_curves w ON (w.fit, w.term, w.time) = (m.fit, oracle_name(c.term), coalesce(to_char(c.day, 'YYYY-MM-DD'), c.t::text))
GROUP BY way, m.fit, bands;

SELECT ok(count(*) = 4 * (SELECT count(*) FROM models)
          AND max(abs(h.lambda / w.lambda - 1)) < 0.01 AND max(abs(h.edf - w.edf)) < 0.005, 'lambda and edf of each term')
FROM models m CROSS JOIN attrib.curve_terms(model) h JOIN want_terms w ON (w.fit, w.term) = (m.fit, oracle_name(h.term));

SELECT is_empty($$
    SELECT way, fit, name, h.value, w.value
    FROM models JOIN want_metrics w USING (fit)
    LEFT JOIN LATERAL attrib.metrics(model) h USING (name)
    WHERE (way, name) <> ('sums alone', 'units') AND (abs(h.value - w.value) <= CASE
        WHEN name IN ('sigma', 'rss') THEN 1e-5 * w.value WHEN name IN ('aic', 'bic') THEN 0.1
        WHEN name = 'edf' THEN 0.005 WHEN name = 'reml' THEN 0.001 ELSE 0 END) IS NOT TRUE $$,
    'the metrics of each fit');

SELECT ok(bool_and(CASE WHEN p = 0 THEN p_value < 1e-15 ELSE abs(p_value / p - 1) < 0.02 END) AND count(*) = 4,
          format('the tests of whether the %s terms vary', fit))
FROM (VALUES ('juice', ARRAY[0.01048, 0.01302, 0.2366, 0]), ('pooled', ARRAY[0.0007, 0.000513, 0.2789, 0.001361]),
             ('fixed', ARRAY[0.004102, 0.2835, 0.000938, 0.1743])) w (fit, wanted)
JOIN models USING (fit)
CROSS JOIN attrib.curve_terms(model) WITH ORDINALITY h
CROSS JOIN LATERAL (SELECT wanted[ordinality] AS p) one
WHERE (way, bands) = ('fit_tvc', 'cluster') GROUP BY fit;

SELECT results_eq($$
    SELECT c.model, round(2 * reml::numeric, 2), round(edf::numeric, 2), round(aic::numeric, 1), round(bic::numeric, 1)
    FROM models m, attrib.compare_degrees(m.model) c WHERE (way, fit, bands) = ('fit_ad_response', 'fixed', 'cluster') $$,
    $$ VALUES ('static', 17230.57, 234.00, 16801.0, 18585.5), ('linear', 17050.37, 273.49, 16567.9, 18652.4),
              ('quadratic', 17051.02, 266.45, 16580.3, 18611.3), ('cubic', 17053.22, 263.75, 16584.9, 18595.4) $$,
    'the comparison of degrees');

SELECT results_eq($$
    SELECT name, round(value::numeric, 3) FROM attrib.metrics(attrib.ad_response_model(
        'ads', 'ad', 'day', 'conversions', 'cost', 30, options => '{"jackknife": false, "sales_model": "log"}'))
    WHERE name IN ('rows_without_lag', 'smearing', 'mean_log_cost') ORDER BY name $$,
    $$ VALUES ('mean_log_cost', 0.807), ('rows_without_lag', 729), ('smearing', 1.031) $$,
    'the centre of ln cost, the rows without a lag, and the factor k');

SELECT results_eq($$
    SELECT name, abs(value - 0.4638) < 0.0001 FROM attrib.metrics(attrib.ad_response_model(
        'ads', 'ad', 'day', 'conversions', 'cost', 18, options => '{"jackknife": false, "holdout": 14}'))
    WHERE name LIKE '%holdout_rmse' $$,
    $$ VALUES ('holdout_rmse', true), ('static_holdout_rmse', true) $$,
    'the last 14 days are forecast no better than by constant coefficients');

SELECT lives_ok($$ SELECT attrib.tvc_model('(SELECT *, round(exp(logmove)) AS sold FROM juice WHERE brand = 5)',
                                           'sold ~ log(price) + deal + feat', 'week', 'store', family => 'poisson') $$,
                'a Poisson fit converges where a term is nearly collinear with the intercept');
SELECT lives_ok($$ SELECT attrib.ad_response_model('(SELECT * FROM ads WHERE hashtext(ad || 45) % 5 = 0)', 'ad', 'day', 'sales', 'cost') $$,
                'a few ads with lumpy revenue can be fitted');

CREATE TABLE paper AS SELECT attrib.ad_response_model('ads', 'ad', 'day', 'conversions', 'cost',
    options => '{"paper": true, "clicks": "clicks", "impressions": "displays"}') AS model;
SELECT results_eq($$
    SELECT name, round(value::numeric, 9) FROM paper, attrib.metrics(model)
    WHERE name IN ('control_function', 'first_stage_r2', 'rows_with_zeros') ORDER BY name $$,
    $$ VALUES ('control_function', 0.0), ('first_stage_r2', 1),
              ('rows_with_zeros', (SELECT count(*) FROM ads WHERE least(cost, conversions, clicks, displays) = 0)) $$,
    'the paper''s first stage is an identity, so its residual is dropped');

CREATE TABLE defaults AS SELECT attrib.ad_response_model('ads', 'ad', 'day', 'conversions', 'cost') AS model;
CREATE TABLE split AS
SELECT a.* FROM defaults, attrib.allocate(model, (SELECT sum(recent_cost) FROM attrib.marginal_returns(model))) a;
SELECT ok(agrees(sum(cost), sum(recent_cost), 1e-9) AND sum(sales_change) > 0, 'the recent budget is spent, and earns more')
FROM split;
SELECT ok(bool_and(cost = min_cost AND coalesce(expected_sales, 0) = 0) AND sum(recent_cost) > 0,
          'ads that never sold get their least')
FROM split WHERE ad IN (SELECT ad FROM ads GROUP BY ad HAVING sum(conversions) = 0);
SELECT ok(abs(sum(c.expected_sales) / sum(c.sales) - 1) < 0.01 AND bool_and(c.contribution <= c.sales),
          'expected sales add up to the actual ones, and no contribution exceeds them')
FROM defaults, attrib.contribution(model, 'ads') c;

\else
SELECT skip('the reference data is absent', 26);
\endif

SELECT * FROM finish();
ROLLBACK;
