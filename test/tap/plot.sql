-- What pictures are drawn from. test/integration/pictures.sh looks at the pictures themselves.
BEGIN;
SELECT no_plan();

CREATE TABLE rows AS
SELECT x, uniform(n, 2) < 1 / (1 + exp(-x)) AS won, x * x + uniform(n, 3) AS amount, uniform(n, 4) ^ 2 AS rate, n % 3 + 1 AS w
FROM generate_series(1, 5000) n, LATERAL (SELECT 4 * uniform(n, 1) - 2 AS x) v;
CREATE TABLE fits AS
SELECT attrib.logit_agg('won ~ x', r, '{"weights": "w"}') AS logit, attrib.linear_agg('amount ~ x', r) AS linear,
       attrib.beta_agg('rate ~ 1', r) AS beta, attrib.propensity_agg('won ~ x', 'amount ~ x', r) AS propensity,
       attrib.path_agg('a > b', 1) AS paths
FROM rows r;

SELECT is(count(*) FILTER (WHERE NOT EXISTS (
              SELECT FROM (SELECT sum(w * won::int) OVER above / sum(w * won::int) OVER ()::float8 AS hits,
                                  sum(w * (NOT won)::int) OVER above / sum(w * (NOT won)::int) OVER ()::float8 AS misses
                           FROM rows WINDOW above AS (ORDER BY x DESC)) exact
              WHERE abs(hits - true_positive_rate) + abs(misses - false_positive_rate) < 1e-12)) || ' of ' || count(*),
          '1 of 101', 'every point of the ROC curve but the origin is that of some threshold')
FROM fits, attrib.roc(logit);
SELECT rows_agree('SELECT count(*), sum(n), sum(n * observed), sum(n * predicted) FROM fits, attrib.calibration(logit)',
                  'SELECT 10, sum(w), sum(w * won::int), sum(w * won::int) FROM rows', 'calibration groups add up', 1e-9);
SELECT rows_agree(
    'SELECT x, n, residual, high - residual FROM fits, attrib.binned_residuals(linear)',
    $$ SELECT avg(x), count(*), avg(residual), 2 * stddev(residual) / sqrt(count(*)) FROM (
           SELECT x, amount - attrib.predict(linear, r) AS residual, least(width_bucket(x, min(x) OVER (), max(x) OVER (), 24), 24) AS bin
           FROM rows r, fits) binned GROUP BY bin $$, 'binned residuals equal those of plain SQL', 1e-9);

-- The square of a uniform number has the distribution Beta(1/2, 1), whose integral is the root.
SELECT cmp_ok(max(abs(fitted * (bin_end - bin_start) / (sqrt(bin_end) - sqrt(bin_start)) - 1)), '<', 0.1::float8,
              'the fitted density is the true one, even where that is unbounded')
FROM fits, attrib.fitted_density(beta);
SELECT rows_agree(
    'SELECT bin_start, treated FROM fits, attrib.propensity_histogram(propensity) WHERE treated > 0',
    $$ SELECT floor(40 * attrib.predict(propensity, r)) / 40, count(*) / sum(count(*)) OVER () FROM rows r, fits WHERE won GROUP BY 1 $$,
    'the histogram of propensities');

SELECT is(attrib.plot(logit), attrib.plot(logit, ' Coefficients'), 'a regression''s first picture is its coefficients') FROM fits;
SELECT fails($$ SELECT attrib.plot(linear, 'roc') FROM fits $$, '22023', '"coefficients", "effects", "residuals"', 'a picture that it lacks');
SELECT fails($$ SELECT attrib.plot(paths, NULL, '{"terms": "x"}') FROM fits $$, '22023', 'unknown option', 'an option for models');
SELECT fails($$ SELECT attrib.plot(logit, NULL, '{"terms": "z"}') FROM fits $$, '22023', 'terms are .*"x"', 'a term that it lacks');
SELECT fails($$ SELECT attrib.plot(paths, 'credit', '{"models": "time_decay"}') FROM fits $$, '0A000', 'time decay', 'a model that it lacks');
SELECT matches(attrib.report(paths, '{"width": 560}'), 'width="560"', 'a report takes any width') FROM fits;
SELECT matches(attrib.report(attrib.linear_agg('y ~ x', r)), 'no association is clear', 'noise is not announced as a finding')
FROM (VALUES (1, 1), (2, 3), (3, 2), (4, 1), (5, 2)) r (x, y);
SELECT is(attrib.plot(NULL::attrib.paths) || attrib.report(NULL::attrib.model), NULL, 'NULL gives NULL');
SELECT matches(attrib.report(attrib.linear_agg('amount ~ x', r, '{"effects": false}')), 'Over 5000 observations', 'a report without effects')
FROM rows r;
SELECT matches(attrib.report(attrib.path_agg('Email > email', 1)), 'class="warning">channels .* differ only in letter case',
               'a report shows its warnings');
SELECT cmp_ok(length(attrib.plot(attrib.tvc_model('rows', 'amount ~ 1', 'x'))), '<', 70000, 'a curve is not drawn at each of 5,000 times');

CREATE TABLE doubtful AS
SELECT n, attrib.linear_agg('amount ~ x + twice', r) AS model
FROM (SELECT n, amount, x, CASE n WHEN 1 THEN 2 * x ELSE rate END AS twice FROM rows, generate_series(1, 2) n) r GROUP BY n;
SELECT results_eq('SELECT n, message FROM doubtful, attrib.warnings(model::text::attrib.model)',
                  $$ VALUES (1, 'aliased terms have no estimate: "twice"') $$, 'each group''s model keeps its own warnings');
SELECT matches(attrib.report(model), 'class="warning">aliased terms', 'and its report shows them') FROM doubtful WHERE n = 1;
SELECT results_eq(
    $$ SELECT message FROM attrib.warnings(attrib.tvc_model(
           $q$ (SELECT r.* FROM rows r, (SELECT attrib.linear_agg('x ~ w + twice', t) AS m FROM (SELECT x, w, 2 * w AS twice FROM rows) t) i
                WHERE m IS NOT NULL) $q$, 'amount ~ x', 'rate', 'w', knots => 4)) $$,
    $$ VALUES ('bands are clustered on only 3 units') $$, 'a fit keeps its warnings, and not those of a fit in its source');

-- A band of x is treated, which a propensity that only rises with x cannot balance.
CREATE TABLE unbalanced AS SELECT attrib.propensity_agg('offered ~ x', 'amount ~ x', r) AS model
FROM (SELECT amount, x, x BETWEEN 0.5 AND 1.8 AS offered FROM rows) r;
SELECT results_eq('SELECT message FROM unbalanced, attrib.warnings(model) UNION ALL SELECT message FROM fits, attrib.warnings(propensity)',
                  $$ VALUES ('the arms still differ in "x" after weighting') $$, 'a fit warns of arms that stay apart');

SELECT * FROM finish();
ROLLBACK;
