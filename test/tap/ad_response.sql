-- fit_ad_response and the readers for budgets, on cases worked by hand and on simulated ads.
BEGIN;
SELECT plan(84);
\ir ../ad_simulation.sql

CREATE FUNCTION metric(model attrib.model, wanted text) RETURNS float8 LANGUAGE sql
RETURN (SELECT value FROM attrib.metrics(model) WHERE name = wanted);
CREATE FUNCTION ad_model(source text, options jsonb DEFAULT '{}') RETURNS attrib.model LANGUAGE sql
RETURN attrib.ad_response_model(source, 'ad', 'day', 'sales', 'cost', options => options);

-- Without noise: an elasticity of 0.2 and a carryover of 0.5. At the cost 50 of the last 40 days, sales settle at 99.

CREATE TABLE exact AS
WITH RECURSIVE days (ad, day, cost, y) AS (
    SELECT ad, date '2026-01-01', 50::float8, ln(100::float8) FROM unnest('{A, B, C}'::text[]) ad
    UNION ALL
    SELECT ad, day + 1, spend, (y + ln(100::float8)) / 2 + 0.2 * ln(spend / 50)
    FROM days, LATERAL (SELECT 50 * exp((day < '2026-02-20')::int * sin(ascii(ad) * (day - '2025-12-01') ^ 2)) AS spend) s
    WHERE day < '2026-04-01'
)
SELECT ad, day, cost, exp(y) - 1 AS sales FROM days;
CREATE TABLE dense AS SELECT ad_model('exact') AS model;

SELECT rows_agree($$ SELECT term, estimate FROM dense, attrib.curves(model) WHERE day = '2026-02-01' AND term <> '(Intercept)' $$,
                  $$ VALUES ('carryover', 0.5), ('elasticity', 0.2), ('long_run_elasticity', 0.4), ('adjustment_rate', 0.5),
                            ('half_life', 1), ('days_to_90_percent', 3.321928) $$, 'the curves, and those that follow from them', 1e-6);
SELECT matches(string_agg(term, ' '), '^elasticity carryover .* \(Intercept\)$', 'the elasticity stands first, and the intercept last')
FROM dense, attrib.curves_at(model, ARRAY[date '2026-02-01']);
SELECT results_eq($$ SELECT * FROM attrib.fit_ad_response('exact', 'ad', 'day', 'sales', 'cost') $$,
                  $$ SELECT c.* FROM dense, attrib.curves(model) c $$, 'fit_ad_response is the curves of ad_response_model');

CREATE TABLE three_days (ad, day, cost, sales, other) AS
VALUES ('A', date '2026-03-01', 50, 99, 25), ('A', '2026-03-02', 50, 99, 50), ('A', '2026-03-03', 50, 99, 50),
       ('A', '2026-03-05', 50, 99, 50), ('B', '2026-03-06', 50, 99, 50);
SELECT rows_agree($$ SELECT day, contribution, expected_sales, same_day_return, marginal_return
                     FROM dense, attrib.contribution(model, 'three_days', alternative_column => 'other') $$,
                  $$ SELECT date '2026-03-01' + n, c, 99, 0.4, 0.8 FROM (VALUES (0, 12.945), (1, 6.697), (2, 3.406), (4, 0), (5, 0)) v (n, c) $$,
                  'contributions are in sales, carry over, and end at a gap', 2e-4);
SELECT rows_agree($$ SELECT r.* FROM dense, attrib.marginal_returns(model) r WHERE ad = 'A' $$,
                  $$ VALUES ('A', 50, 99, 0.4, 0.8, 0.4) $$, 'marginal returns on the day and in the long run', 1e-6);
SELECT fails($$ SELECT c.* FROM dense, attrib.contribution(model, 'exact') c $$, '22023', 'alternative => 0.5',
             'no spend is no alternative unless the fit saw it');

CREATE VIEW lagged AS SELECT *, lag(sales) OVER (PARTITION BY ad ORDER BY day) AS previous_sales FROM exact;
SELECT ok(bool_and(agrees(attrib.predict(model, l), sales, 1e-6) AND agrees(attrib.predict(model, l, 'link'), ln(1 + sales), 1e-6)),
          'predictions are the fitted values') FROM dense, lagged l WHERE previous_sales IS NOT NULL;
SELECT rows_agree($$ SELECT cost, attrib.predict(model, r) FROM dense,
                         (SELECT 'A' AS ad, date '2026-03-01' AS day, cost FROM unnest(ARRAY[50000, 50, 0]) cost) r $$,
                  $$ VALUES (50, 99), (50000, 100 * 1000 ^ 0.4 - 1), (0, NULL) $$,
                  'without the previous sales they are the settled ones, whatever the other rows', 1e-6);

-- Lags

SELECT results_eq($$ SELECT metric(m, 'n'), metric(m, 'rows_without_lag'), metric(m, 'rss') < 1e-9
                     FROM ad_model($q$(SELECT * FROM exact WHERE (ad, day) <> ('A', '2026-01-10') AND (ad <> 'B' OR day > '2026-01-09')
                                       ORDER BY md5(day::text))$q$) m $$,
                  $$ VALUES (259::float8, 4::float8, true) $$, 'the lag is the same ad''s previous calendar day');
SELECT fails($$ SELECT ad_model($q$(TABLE exact UNION ALL SELECT ' A', '2026-03-02', 1, 1)$q$) $$, '22000',
             'ad "A" has more than one row for day 2026-03-02', 'a repeated day is an error');
SET LOCAL timezone = 'Europe/London';
SELECT is(metric(ad_model('(SELECT ad, day::timestamptz, cost, sales FROM exact)'), 'rows_without_lag'), 3::float8,
          'local midnights follow each other when the clocks change');
RESET timezone;

-- Budgets: p, q and r sell 1, 2 and 3 times the root of their cost.

CREATE TABLE roots AS
SELECT ad, day, cost, size * sqrt(cost) AS sales
FROM (VALUES ('p', 1), ('q', 2), ('r', 3)) ads (ad, size), generate_series(1, 60) day,
     LATERAL (SELECT CASE WHEN day > 46 THEN 40 ELSE 40 * exp(sin(size * day * day)) END AS cost) c;
CREATE TABLE root AS SELECT ad_model('roots') AS model;
CREATE FUNCTION split(budget float8, bounds jsonb DEFAULT '{"r": [0, 70], "p": [20, 100], "q": [0, 100]}') RETURNS text LANGUAGE sql
RETURN format('SELECT ad, cost, unspent FROM root, attrib.allocate(model, %s, 0, ''infinity'', %L)', budget, bounds);

SELECT rows_agree(split(140, '{}'), $$ VALUES ('p', 10, 0), ('q', 40, 0), ('r', 90, 0) $$, 'without bounds', 1e-6);
SELECT rows_agree(split(140), $$ VALUES ('p', 20, 0), ('q', 50, 0), ('r', 70, 0) $$, 'bounds are matched by name', 1e-6);
SELECT rows_agree(split(300), $$ VALUES ('p', 100, 30), ('q', 100, 30), ('r', 70, 30) $$, 'what cannot be spent is reported');
SELECT fails(split(15), '22003', 'at least 20 ', 'a budget below the bounds states the least');
SELECT rows_agree(split(0.6, '{"p": [0.1, 0.1], "q": [0.2, 0.2], "r": [0.3, 0.3]}'),
                  $$ VALUES ('p', 0.1, 0), ('q', 0.2, 0), ('r', 0.3, 0) $$, 'equal bounds are met exactly', 0);
SELECT rows_agree($$ SELECT a.* FROM root, attrib.allocate(model, 120) a $$,
                  $$ SELECT ad, 40, c, size * sqrt(c), size / 2 / sqrt(c), size * (sqrt(c) - sqrt(40)), 20, 80, 0
                     FROM (VALUES ('p', 1.0, 20), ('q', 2, 400 / 13.0), ('r', 3, 900 / 13.0)) v (ad, size, c) $$,
                  'by default an ad gets from half to twice its recent cost', 1e-5);
SELECT rows_agree($$ SELECT ad, cost FROM root, attrib.allocate(model, 230, bounds => '{"p": [150, null], "r": [null, 5]}') $$,
                  $$ VALUES ('p', 150), ('q', 75), ('r', 5) $$, 'one bound moves the default of the other', 1e-9);
SELECT rows_agree($$ SELECT ad, recent_cost, cost > 0 FROM attrib.allocate(ad_model($q$(SELECT * FROM roots WHERE ad = 'p' OR day <= 46 + 7 * (ad = 'q')::int)$q$), 60) $$,
                  $$ VALUES ('p', 40, true), ('q', 20, true), ('r', 0, false) $$, 'a stopped ad has no recent cost, and gets none');
SELECT rows_agree($$ SELECT ad, cost, expected_sales, marginal_return, unspent
                     FROM attrib.allocate(ad_model($q$(TABLE roots UNION ALL SELECT 'dud', day, 0.5, 0 FROM generate_series(1, 60) day)$q$), 300) WHERE ad = 'dud' $$,
                  $$ VALUES ('dud', 0.25, 0, 0, 59.75) $$, 'an ad that never sells gets its least, even with money to spare');
SELECT rows_agree($$ SELECT cost, unspent FROM attrib.allocate(ad_model('(SELECT ad, day, cost, sales / cost AS sales FROM roots)'), 100) $$,
                  $$ VALUES (20, 40), (20, 40), (20, 40) $$, 'where spend does not help, all get their least');
SELECT fails($$ SELECT attrib.allocate(ad_model('(SELECT ad, day, cost, sales * cost / 99 AS sales FROM roots)'), 100) $$, '22000',
             'no diminishing returns', 'growing returns are refused');
SELECT is_empty($$ SELECT ad FROM attrib.allocate(NULL, 1) UNION ALL SELECT ad FROM attrib.contribution(NULL, 'roots') $$, 'NULL has no budget');

-- Sparse counts

CREATE TABLE sparse AS SELECT * FROM sparse_ads(1, 200);
CREATE TABLE counts AS SELECT ad_model('sparse') AS model;
SELECT ok(after > 1.15 * before AND abs(expected / after - 1) < 0.15, 'the allocation truly earns more, and about what it promises')
FROM counts, budget_scores(1, model);
SELECT ok(bool_and(cost = min_cost AND expected_sales = 0) AND count(*) = 20, 'ads that never sell win nothing')
FROM counts, attrib.allocate(model, 600) WHERE ad::int % 10 = 0;
SELECT ok(max(marginal_return) / min(marginal_return) < 1 + 1e-9 AND count(*) > 20, 'ads off their bounds have equal returns')
FROM counts, attrib.allocate(model, 600) WHERE cost > min_cost AND cost < max_cost;
SELECT ok(abs(sum(contribution) / sum(sales) - 1) < 1e-3, 'where nothing sells without spend, spend earns all sales')
FROM counts, attrib.contribution(model, 'sparse');
SELECT ok(abs(sum(contribution) / sum(sales) - (1 - sqrt(0.5))) < 0.04 AND bool_and(sales > 0 OR contribution = 0),
          'half the spend would lose what the square root says') FROM counts, attrib.contribution(model, 'sparse', 0.5);
SELECT ok(abs(-sum(contribution) / sum(sparse_mean(1, ad::int, 2)) - 1) < 0.15, 'spend on the idle days would have sold')
FROM counts, attrib.contribution(model, '(SELECT *, coalesce(nullif(cost, 0), 2) AS filled FROM sparse)', alternative_column => 'filled')
WHERE cost = 0;
SELECT rows_agree($$ SELECT ad, cost / 100, expected_sales FROM attrib.allocate(ad_model('(SELECT ad, day, 100 * cost AS cost, sales FROM sparse)'), 60000) $$,
                  $$ SELECT ad, cost, expected_sales FROM counts, attrib.allocate(model, 600) $$, 'the currency changes nothing', 1e-4);
SELECT rows_agree($$ SELECT ad, cost, 1e6 * expected_sales FROM attrib.allocate(ad_model('(SELECT ad, day, cost, sales / 1e6 AS sales FROM sparse)'), 600) $$,
                  $$ SELECT ad, cost, 1e5 * expected_sales FROM attrib.allocate(ad_model('(SELECT ad, day, cost, sales / 1e5 AS sales FROM sparse)'), 600) $$,
                  'sales in millions settle, though their carryover is far above 1', 1e-3);
SELECT fails($$ SELECT attrib.allocate(ad_model($q$(SELECT ad, day, cost, exp(5 * 1.02 ^ day + ascii(ad) % 3 * 1.02 ^ day) AS sales FROM roots)$q$,
                                                '{"constant": ["intercept", "carryover", "elasticity"]}'), 100) $$,
             '22000', 'never settle', 'sales that feed on themselves are refused');

SELECT lives_ok($$ SELECT ad_model(format('(SELECT * FROM sparse_ads(%s, %s) WHERE day <= %s)', seed, ads, days))
                   FROM (VALUES (13, 3, 20), (20, 1, 90), (54, 10, 5), (75, 30, 5), (124, 1, 20)) few (seed, ads, days) $$,
                'a handful of sales can be fitted');

-- The table's end

CREATE FUNCTION budget_of(source text) RETURNS text LANGUAGE sql
RETURN format('SELECT ad, recent_cost, cost, expected_sales FROM attrib.allocate(ad_model(%L), 150)', source);
SELECT rows_agree(budget_of(format('(TABLE roots UNION ALL %s)', more)), budget_of('roots'), description || ' leaves the budget alone', 1e-6)
FROM (VALUES ($$VALUES ('p', 9000, 40, 6)$$, 'a stray date'),
             ($$VALUES ('p', 9000, 40, 6), ('p', 9001, 40, 6)$$, 'a pair of them'),
             ($$SELECT ad, day + 60, 0, NULL FROM roots$$, 'a calendar that runs on with NULLs'),
             ($$SELECT ad, day + 60, 0, 0 FROM roots$$, 'or with zeros'),
             ($$SELECT ad, day + 5, 40, 0 FROM roots WHERE day > 55$$, 'spend whose sales are still 0')) cases (more, description);
SELECT rows_agree(budget_of($$(SELECT ad, day, cost, CASE WHEN ad = 'p' OR day < 55 THEN sales END AS sales FROM roots)$$),
                  budget_of('roots'), 'the cost of a day without its sales is still recent cost', 1e-6);
SELECT results_eq($$ SELECT metric(m, 'n'), metric(m, 'late_rows'), (SELECT message FROM attrib.warnings(m) WHERE message LIKE 'rows after%')
                     FROM ad_model('(TABLE sparse UNION ALL VALUES (1, 93, 5, 0))') m $$,
                  $$ SELECT metric(model, 'n'), 1::float8, 'rows after day 90 were left out' FROM counts $$, 'a near stray among many ads is counted');
SELECT is(metric(ad_model('(SELECT ad, day, cost, sales * (day % 7 NOT IN (5, 6))::int AS sales FROM sparse)'), 'late_rows'), 0::float8,
          'a shop that is closed at weekends may end on one');
SELECT fails($$ SELECT ad_model('(SELECT * FROM roots WHERE day < 3)') $$, '22000', 'too few days.*three days', 'two days are too few');
SELECT fails($$ SELECT ad_model('(SELECT ad, day, cost, NULL::int AS sales FROM roots)') $$, '22000', '"sales" is always NULL', 'no sales are known');

-- Text as a control or instrument

CREATE TABLE weather_days AS
SELECT ad, day, cost, sky, arm, (1 + sales) * CASE sky WHEN 'rain' THEN 2 WHEN 'sun' THEN 1.5 ELSE 1 END AS sales,
       sky = 'rain' AS rain, sky = 'sun' AS sun, arm = 'low' AS low
FROM dense_ads(1, 40, 120), LATERAL (SELECT (ARRAY['sun', 'fog', 'rain'])[1 + floor(3 * draw(1, ad, day, 20))] AS sky,
                                            CASE WHEN price > 0 THEN 'high' ELSE 'low' END AS arm) labels;
CREATE TABLE skies AS SELECT ad_model('weather_days', '{"controls": "sky", "instruments": "arm"}') AS named,
                             ad_model('weather_days', '{"controls": ["rain", "sun"], "instruments": "low"}') AS flagged;
SELECT rows_agree($$ SELECT coalesce(replace(term, 'sky', level), term), t, estimate, std_error FROM skies, attrib.curves(named) $$,
                  $$ SELECT term, t, estimate, std_error FROM skies, attrib.curves(flagged) $$, 'each level but the first is a flag', 1e-9);
SELECT results_eq($$ SELECT level FROM skies, attrib.first_stage(named) WHERE term = 'arm' $$, ARRAY['low'], 'in the first stage too');
SELECT ok(bool_and(agrees(attrib.predict(named, w), attrib.predict(flagged, w), 1e-9)), 'and in predictions') FROM skies, weather_days w;
SELECT rows_agree($$ SELECT sum(expected_sales) FROM skies, attrib.contribution(named, 'weather_days', 0.5) $$,
                  $$ SELECT sum(expected_sales) FROM skies, attrib.contribution(flagged, 'weather_days', 0.5) $$, 'and contributions', 1e-9);
SELECT fails($$ SELECT attrib.predict(named, r) FROM skies, (SELECT 1 AS ad, 9 AS day, 1 AS cost, 'hail'::text AS sky) r $$, '22000',
             'level "hail" of "sky"', 'an unseen level is an error');
SELECT is(attrib.predict(named, r, unseen => 'null'), NULL, 'or NULL') FROM skies, (SELECT 1 AS ad, 9 AS day, 1 AS cost, 'hail'::text AS sky) r;

-- Bands, over a few seeded runs. `make bench` has the whole study.

SELECT ok(avg(coverage) >= 0.9 AND max(rmse) < CASE term WHEN 'carryover' THEN 0.035 ELSE 0.025 END,
          format('bands cover the %s, with %s days for each ad', term, days))
FROM (VALUES (200, 120), (800, 30)) sizes (ads, days), generate_series(1, 8) seed,
     curve_scores(ad_model(format('(SELECT * FROM dense_ads(%s, %s, %s))', seed, ads, days), '{"compare": false}'))
GROUP BY days, term;

CREATE TABLE confounded AS SELECT *, draw(2, ad, day, 9) AS noise FROM dense_ads(1, 200, 120, 0.8);
CREATE TABLE corrected AS SELECT ad_model('confounded', '{"instruments": "price", "holdout": 5}') AS model;
SELECT ok(bias > 0.35 AND coverage = 0, 'a shock to both cost and sales inflates the elasticity')
FROM curve_scores(ad_model('confounded')) WHERE term = 'elasticity';
SELECT ok(abs(bias) < 0.02 AND coverage > 0.8, 'an instrument removes that') FROM corrected, curve_scores(model) WHERE term = 'elasticity';
SELECT ok(abs(estimate - 0.8) < 3 * std_error AND p_value < 1e-9, 'the control function finds the shock')
FROM corrected, attrib.coefficients(model) WHERE term = 'control_function';
SELECT ok(abs(estimate - 0.5) < 3 * std_error AND agrees(statistic ^ 2, metric(model, 'first_stage_f'), 1e-9), 'the first stage and its F')
FROM corrected, attrib.first_stage(model) WHERE term = 'price';
SELECT cmp_ok(metric(ad_model('confounded', '{"instruments": "noise"}'), 'first_stage_f'), '<', 10::float8, 'noise is a weak instrument');
SELECT ok(abs(metric(ad_model('confounded', '{"instruments": "price", "sales_model": "counts"}'), 'sales_elasticity') - 0.2) < 0.1,
          'the fit of sales uses the instrument too');

-- With constant terms and model bands, the delta method can be checked against least squares.
CREATE TABLE static AS SELECT ad_model('confounded',
    '{"constant": ["intercept", "carryover", "elasticity"], "unit_effects": false, "bands": "model"}') AS model;
CREATE VIEW logs AS
SELECT ln(1 + sales) AS y, ln(cost) AS x, lag(ln(1 + sales)) OVER (PARTITION BY ad ORDER BY day) AS l FROM confounded;
SELECT ok(agrees(long.std_error, shifted.std_error / (1 - gamma.estimate), 1e-6), 'the error of the long-run elasticity')
FROM static, attrib.curves_at(model, '{1}'::int[]) long, attrib.curves_at(model, '{1}'::int[]) gamma,
     attrib.coefficients((SELECT attrib.linear_agg('y ~ x + l', s) FROM (SELECT y, x, l - long.estimate * x AS l FROM logs) s)) shifted
WHERE (long.term, gamma.term, shifted.term) = ('long_run_elasticity', 'carryover', 'x');

-- Revenue scatters in proportion to its mean, so most of the noise is that of a few large ads. The elasticity is 0.5.

SELECT cmp_ok(sqrt(avg((metric(ad_model(format(
                  $$ SELECT ad, day, cost, -ln(uniform(100 * ad + day, %s)) * sqrt(cost) * 200 / ad AS sales
                     FROM generate_series(1, 100) ad, generate_series(1, 70) day, exp(2 * uniform(100 * ad + day, 100 + %1$s)) cost $$,
                  seed), '{"compare": false}'), 'sales_elasticity') - 0.5) ^ 2)), '<', 0.11::float8,
              'the noise of large ads does not pass for a change in the elasticity')
FROM generate_series(1, 10) seed;

-- The paper's controls

CREATE TABLE search AS
SELECT ad, day, cost, clicks, 1000 AS impressions, position, keyword, impressions_elsewhere,
       exp(5 + 0.3 * ln(cost) + 0.1 * ln(clicks / 1000.0) - 0.05 * position + (day - 20.5) / 100 * (words + 2 * brand + 3 * holiday)
           + draw_normal(3, ad, day, 0) / 1e5) - 1 AS sales
FROM (VALUES (1, 'ACME shoes', 2, 1, 0), (2, 'acmes', 1, 0, 0), (3, U&'Acme\2019s  Black-Friday\00A0sale', 3, 1, 1),
             (4, 'black shoes friday', 3, 0, 0), (5, 'black friday', 2, 0, 1), (6, 'red shoes', 2, 0, 0)) k (ad, keyword, words, brand, holiday),
     generate_series(0, 40) day,
     LATERAL (SELECT 1 + 9 * draw(3, ad, day, 2) AS cost, ceil(50 * draw(3, ad, day, 3)) AS clicks,
                     5 * draw(3, ad, day, 4) AS position, 1 + draw(3, ad, day, 5) AS impressions_elsewhere) r;
\set columns '"clicks": "clicks", "impressions": "impressions", "position": "position", "keyword": "keyword"'
CREATE TABLE controlled AS
SELECT ad_model('search', ('{' || :'columns' || ', "brands": "acme", "holidays": ["Black Friday"]}')::jsonb) AS model;
SELECT rows_agree($$ SELECT term, estimate FROM controlled, attrib.curves(model) WHERE t = 30 AND term ~ 'ctr|position|keyword|brand|holiday' $$,
                  $$ SELECT prefix || term, value / CASE WHEN prefix = '' OR term = 'position' THEN 1 ELSE 0.3 END
                     FROM (VALUES ('ctr', 0.1), ('position', -0.05), ('keyword_length', 0.095), ('brand', 0.19), ('holiday', 0.285)) v (term, value),
                          unnest(ARRAY['', 'structural_']) prefix $$,
                  'controls, whole-word flags and structural coefficients', 2e-3);
SELECT ok(bool_and(agrees(attrib.predict(model, s), sales, 1e-3)), 'predictions use them') FROM controlled, search s WHERE day > 0;

CREATE TABLE paper AS SELECT ad_model('search', ('{' || :'columns' || ', "paper": true, "demand": "impressions_elsewhere"}')::jsonb) AS model;
SELECT results_eq($$ SELECT term FROM paper, attrib.first_stage(model) $$, ARRAY['(Intercept)', 'demand', 'cpc', 'ctr'], 'the paper''s first stage');
SELECT fails($$ SELECT attrib.allocate(model, 1) FROM paper $$, '0A000', 'literal model', 'the paper''s model has no budget');
SELECT ok(attrib.report(model) !~ 'Marginal returns' AND (SELECT attrib.report(model) FROM root) ~ 'Marginal returns',
          'and its report has no returns') FROM paper;
SELECT rows_agree($$ SELECT t, estimate, std_error FROM attrib.curves(ad_model('confounded', '{"paper": true}')) WHERE term = 'elasticity' $$,
                  $$ SELECT t, estimate, std_error FROM attrib.fit_tvc(
                         '(SELECT day, y, (l - avg(l) OVER ()) / stddev(l) OVER () AS l, (x - avg(x) OVER ()) / stddev(x) OVER () AS x
                           FROM (SELECT day, ln(sales) AS y, ln(cost) AS x, lag(ln(sales)) OVER (PARTITION BY ad ORDER BY day) AS l
                                 FROM confounded) s WHERE l IS NOT NULL)', 'y ~ l + x', 'day', knots => 30) WHERE term = 'x' $$,
                  'it is pooled and standardised', 1e-5);

SELECT fails(statement, state, pattern, 'refused: ' || statement)
FROM (VALUES
    ($$SELECT ad_model('(SELECT ad, day, cost - 20 AS cost, sales FROM roots)')$$, '22003', '"cost" must not be negative'),
    ($$SELECT ad_model('(SELECT ad, day, cost, -sales AS sales FROM roots)')$$, '22003', '"sales" must not be negative'),
    ($$SELECT ad_model('(SELECT ad, day, cost, 0 AS sales FROM roots)')$$, '22000', 'never changes'),
    ($$SELECT ad_model('(SELECT ad, day, ascii(ad) AS cost, sales FROM roots)')$$, '22000', '"cost" changes too little'),
    ($$SELECT ad_model('(SELECT ad, 7 * day AS day, cost, sales FROM roots)')$$, '22000', 'two days in a row'),
    ($$SELECT ad_model('(SELECT ad, 1.3 * day AS day, cost, sales FROM roots)')$$, '22000', 'whole days'),
    ($$SELECT ad_model($q$(SELECT ad, to_char(day, 'YYYYMMDD')::int AS day, cost, sales FROM exact)$q$)$$, '22000', 'to_date'),
    ($$SELECT ad_model('search', '{"clicks": "clicks"}')$$, '22023', '"impressions"'),
    ($$SELECT ad_model('search', '{"brands": "acme"}')$$, '22023', '"keyword"'),
    ($$SELECT ad_model('search', '{"instruments": "impressions"}')$$, '22000', 'no instrument adds'),
    ($$SELECT ad_model('search', '{"instruments": "cost"}')$$, '22023', 'named twice'),
    ($$SELECT attrib.allocate(model, NULL) FROM root$$, '22023', 'budget must be'),
    ($$SELECT attrib.allocate(model, 100, 2, 1) FROM root$$, '22023', 'min_ratio'),
    ($$SELECT attrib.allocate(model, 100, bounds => '{"s": [1, 2]}') FROM root$$, '22023', 'unknown ad "s"'),
    ($$SELECT attrib.allocate(model, 100, bounds => '{"p": [2, 1]}') FROM root$$, '22023', 'out of order'),
    ($$SELECT attrib.allocate(model, 100, bounds => '{"p": 1}') FROM root$$, '22023', 'pair of numbers'),
    ($$SELECT attrib.allocate(attrib.tvc_model('roots', 'sales ~ cost', 'day'), 100)$$, '42804', 'kind "tvc"')
) cases (statement, state, pattern);

SELECT * FROM finish();
ROLLBACK;
