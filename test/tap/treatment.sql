-- fit_treatment on simulated data with known effects, and on bad input.
BEGIN;
SELECT no_plan();
\i test/bench/workloads/offers.sql

CREATE TABLE impressions AS SELECT * FROM offers(30000, -3, 1);
\set terms 'wifi + version + resolution + language + brand + region'

CREATE TABLE fits AS
SELECT delta, attrib.treatment_model('impressions', 'incentive ~ volume + ' || :'terms',
                                     'click ~ incentive * language + ' || :'terms', 'install',
                                     price => 0.52, delta => delta) AS model
FROM unnest('{0, 0.25}'::float8[]) delta;
CREATE TABLE effects AS SELECT f.delta AS asked, e.* FROM fits f, attrib.effects(model) e;

-- The true values are exact sums over the covariates' distribution.
SELECT ok(coalesce(truth BETWEEN low AND high AND converged, false),
          format('delta %s: the interval covers the true %s of %s', asked, effect, outcome))
FROM (VALUES ('click', 'ate', 0.075325), ('install', 'ate', 0.018239), ('install', 'baseline', 0.020747),
             ('install', 'lift', 0.018239 / 0.020747), ('install', 'att', 0.009633),
             ('install', 'gained', 0.009633 * 0.65958 * 30000), ('install', 'att_paper', 0.018144),
             ('install', 'selection_cost', 0.018811), ('install', 'selection_cost_paper', 0.012903))
         t (outcome, effect, truth)
     LEFT JOIN (SELECT * FROM effects WHERE method = 'clayton' AND term IS NULL) e USING (outcome, effect);

SELECT results_eq($$ SELECT method, bool_and(low > 0), bool_and(high < 0) FROM effects
                     WHERE asked = 0 AND effect = 'ate' AND outcome = 'click' AND term IS NULL GROUP BY 1 ORDER BY 1 $$,
                  $$ VALUES ('aipw', false, true), ('clayton', true, false), ('difference', false, true),
                            ('independent', false, true), ('naive', false, true), ('other_delta', true, false) $$,
                  'only the estimates that allow for selection have the right sign');

SELECT ok(rival.delta = own.asked AND abs(rival.estimate - own.estimate) < 0.2 * own.std_error
          AND agrees(rival.std_error, own.std_error, 0.15), 'the row at the other delta is close to a whole fit')
FROM effects own JOIN effects rival USING (effect, outcome)
WHERE own.method = 'clayton' AND rival.method = 'other_delta' AND own.asked <> rival.asked
  AND effect = 'ate' AND outcome = 'click' AND own.term IS NULL;

SELECT ok(coalesce(abs(mean - truth) < 3 * sd AND ess > 1000, false), format('parameter %s %s', part, term))
FROM (VALUES ('selection', '(Intercept)', '', 2.1), ('selection', 'volume', '', -3),
             ('outcome', '(Intercept)', '', -1.5), ('outcome', 'version', '', -0.3),
             ('outcome', 'incentive', '', 0.5), ('outcome', 'incentive:language', 'l1', -0.1),
             ('outcome', '(Average effect)', '', 0.483), ('next_outcome', '(Intercept)', '', -1.5),
             ('next_outcome', 'incentive', '', 0.3), ('next_outcome', '(Carryover)', '', 0.5),
             ('direct', 'volume', '', 0), ('copula', 'theta', '', -0.35), ('copula', 'tau', '', -0.212))
         t (part, term, level, truth)
     LEFT JOIN (SELECT part, term, coalesce(level, '') AS level, mean, sd, ess
                FROM fits, attrib.posterior(model) WHERE delta = 0.25) p USING (part, term, level);

SELECT rows_agree($$ SELECT outcome, sum(estimate * rows) / 30000 FROM effects
                     JOIN (SELECT language AS level, count(*) AS rows FROM impressions GROUP BY 1) g USING (level)
                     WHERE asked = 0 AND effect = 'ate' GROUP BY 1 $$,
                  $$ SELECT outcome, estimate FROM effects
                     WHERE asked = 0 AND effect = 'ate' AND method = 'clayton' AND term IS NULL $$,
                  'the groups'' effects average to the overall one', 1e-9);

SELECT is_empty($$ SELECT * FROM effects WHERE NOT agrees(cpm, CASE WHEN outcome = 'install'
                       AND effect NOT IN ('lift', 'lift_paper', 'gained') THEN 520 * estimate END) $$,
                'the CPM is a thousand times the price times the effect on the last outcome');

SELECT ok(agrees(s.ate, e.estimate, 0.01) AND (SELECT count(*) FROM attrib.sensitivity(model)) = 26,
          'the sensitivity table starts from no selection')
FROM fits f, attrib.sensitivity(model) s JOIN effects e USING (outcome)
WHERE f.delta = 0 AND asked = 0 AND tau = 0 AND effect = 'ate' AND method = 'independent';

-- Between a volume of 0 and 1, the true chance of treatment moves by 0.555.
SELECT ok(abs(value - 0.555) < 0.02, 'the instrument''s shift')
FROM fits, attrib.metrics(model) WHERE delta = 0 AND name = 'instrument_shift';

SELECT ok(agrees(high - low, 2 * 0.6745 * std_error, 0.1), 'a reader takes any confidence')
FROM fits f, attrib.effects(model, 0.5) WHERE f.delta = 0 AND effect = 'ate' AND outcome = 'click'
  AND method = 'clayton' AND term IS NULL;

SELECT is(attrib.summary(model::text::attrib.model), attrib.summary(model), 'a model passes through text')
FROM fits WHERE delta = 0;

-- A small model, in several ways

CREATE TABLE few AS SELECT volume, wifi, version, language, incentive, click, install FROM offers(8000, -3, 2);

CREATE FUNCTION call_on(source text, arguments text DEFAULT '', form text DEFAULT 'fit_treatment') RETURNS text
RETURN format($$ SELECT * FROM attrib.%s(%L, 'incentive ~ volume + wifi', 'click ~ incentive + wifi'%s) $$,
              form, source, arguments);

CREATE FUNCTION main_rows(source text, arguments text DEFAULT '') RETURNS text
RETURN format($$ SELECT effect, outcome, estimate, low, high FROM (%s) e WHERE method = 'clayton' $$,
              call_on(source, arguments));

CREATE TABLE usual AS SELECT * FROM attrib.fit_treatment('few', 'incentive ~ volume + wifi', 'click ~ incentive + wifi');
\set usual 'SELECT effect, outcome, estimate, low, high FROM usual WHERE method = ''clayton'''

SET LOCAL max_parallel_workers = 0;
SELECT rows_agree(main_rows('(SELECT * FROM few ORDER BY volume DESC, click)'), :'usual',
                  'neither the order of the rows nor the workers change a bit', 0);
RESET max_parallel_workers;
SELECT rows_agree(main_rows('(SELECT volume, wifi, incentive::int, click::int, count(*) AS n FROM few GROUP BY 1, 2, 3, 4)',
                            $$, options => '{"weights": "n"}' $$), :'usual', 'nor do counted rows', 0);
SELECT results_ne(main_rows('few', ', seed => 2'), :'usual', 'the seed does');

CREATE FUNCTION resembles(arguments text, description text, source text DEFAULT 'few') RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    other record;
BEGIN
    EXECUTE call_on(source, arguments) || $q$ WHERE effect = 'ate' AND method = 'clayton' $q$ INTO other;
    RETURN (SELECT ok(other.converged AND abs(other.estimate - estimate) < 0.2 * std_error
                      AND agrees(other.std_error, std_error, 0.1), description)
            FROM usual WHERE effect = 'ate' AND method = 'clayton');
END $$;

SELECT resembles($$, options => '{"method": "mala", "draws": 40000}' $$, 'long chains agree with the grid');
SELECT resembles($$, options => '{"method": "ml"}' $$, 'so does maximum likelihood');
SELECT resembles('', 'and a fit in other units',
                 '(SELECT 1.7e12 + 1e6 * volume AS volume, 1e-9 * wifi AS wifi, incentive, click FROM few)');

SELECT fails(call_on('few', $$, options => '{"method": "mala", "draws": 100}' $$, 'treatment_model'), '54000',
             'did not converge.*R-hat', 'short chains give no model');
SELECT results_eq(format('SELECT DISTINCT converged FROM (%s) e',
                         call_on('few', $$, options => '{"method": "mala", "draws": 100}' $$)),
                  'VALUES (false)', 'and rows that say so');

SELECT results_eq(format($$ SELECT DISTINCT term, count(*) FROM (%s) e WHERE effect = 'lift' GROUP BY 1 ORDER BY 1 $$,
                         call_on('few', $$, options => '{"by": ["WiFi", "language"]}' $$)),
                  $$ VALUES ('language', 6::bigint), ('wifi', 2), (NULL, 1) $$, 'effects by any column');

SELECT ok(mean = -0.7 AND sd = 0 AND converged, 'theta may be fixed at -0.7 for two equations')
FROM attrib.posterior(attrib.treatment_model('few', 'incentive ~ volume', 'click ~ incentive', theta => -0.7))
WHERE term = 'theta';

-- Of 8,000 rows, each rare level has 8 and no click. Its posterior is then about half of its prior.
CREATE TABLE rare AS
SELECT *, CASE WHEN NOT click AND place <= 32 THEN 'rare ' || place % 4 ELSE 'common' END AS source
FROM (SELECT *, row_number() OVER (PARTITION BY click) AS place FROM few) f;
SELECT ok(count(*) = 4 AND bool_and(converged AND agrees(mean, -sqrt(2 / pi()) * 2.5 / sqrt(0.001), 0.1)),
          'rare levels that never click are sampled right')
FROM attrib.posterior(attrib.treatment_model('rare', 'incentive ~ volume + source', 'click ~ incentive + source'))
WHERE part = 'outcome' AND term = 'source';

CREATE TABLE weak AS SELECT * FROM offers(4000, -0.09, 3);
SELECT results_eq(format('SELECT DISTINCT weak_instrument FROM (%s) e',
                         call_on('weak', $$, options => '{"allow_weak_instrument": true}' $$)),
                  'VALUES (true)', 'a weak instrument that is allowed is marked');

SELECT rows_agree(format($$ SELECT effect, outcome, estimate, low, high FROM (%s) e WHERE method = 'clayton' AND term IS NULL $$,
                         call_on($$(SELECT *, CASE WHEN wifi = 1 THEN 'wifi' END AS network FROM few)$$,
                                 $$, options => '{"by": "network"}' $$)),
                  :'usual', 'a NULL in a column of "by" loses no row', 1e-9);

-- Normal errors with a correlation of `rho`.
\i test/bench/workloads/mixture.sql
CREATE FUNCTION correlated(count int, rho float8, strength float8, seed int)
RETURNS TABLE (volume float8, wifi int, version int, incentive boolean, click boolean) LANGUAGE sql AS $$
    SELECT volume, wifi, version, incentive, -0.7 + 0.3 * incentive::int - 0.3 * version + rho * a + sqrt(1 - rho ^ 2) * b > 0
    FROM generate_series(1, count) i,
         LATERAL (SELECT floor(11 * chance(i, 1, seed)) / 10 AS volume, (chance(i, 2, seed) < 0.8)::int AS wifi,
                         floor(3 * chance(i, 3, seed))::int - 1 AS version, gaussian(i, 4, seed) AS a, gaussian(i, 5, seed) AS b) users,
         LATERAL (SELECT 1 - strength * volume + 0.2 * wifi + a > 0 AS incentive) first $$;

-- A correlation of -0.95 is a tau of -0.8. From independence, the scan follows a lower ridge, on
-- which the volume acts directly and the effect is negative.
CREATE TABLE opposed AS SELECT * FROM correlated(20000, -0.95, 1.6, 3);
CREATE FUNCTION ridges(theta float8) RETURNS attrib.model
RETURN attrib.treatment_model('opposed', 'incentive ~ volume + wifi + version', 'click ~ wifi + version',
                              copula => 'gaussian', delta => 0.25, theta => theta);
SELECT ok(abs(mean + 0.8) < 0.1, 'a delta does not hide the peak at which the instrument is valid')
FROM attrib.posterior(ridges(NULL)) WHERE term = 'tau';
SELECT ok(low > 0, 'nor does it with a fixed theta') FROM attrib.effects(ridges(-0.87)) WHERE (effect, method) = ('ate', 'gaussian');

-- These likelihoods rise toward an edge. Whether a climb also ends on a lower peak hangs on
-- rounding, so each is tried in several units of the volume.
CREATE FUNCTION refusal(seed int, unit float8) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    detail text;
BEGIN
    PERFORM attrib.treatment_model(
        format('(SELECT volume * %s AS volume, wifi, version, incentive, click FROM correlated(150, -0.7, 0.5, %s))', unit, seed),
        'incentive ~ volume + wifi + version', 'click ~ wifi + version', copula => 'gaussian',
        options => '{"method": "ml", "allow_weak_instrument": true}');
    RETURN 'none';
EXCEPTION WHEN data_exception THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
    RETURN SQLERRM || detail;
END $$;
SELECT ok(every(refusal ~ 'no peak') AND bool_or(refusal ~ 'better at a Kendall''s tau of'), 'a lower peak does not pass for the maximum')
FROM unnest('{1, 15, 19}'::int[]) seed, unnest('{0.3, 1, 1.1, 3, 7.7, 13}'::float8[]) unit, refusal(seed, unit);

SELECT matches(attrib.report(model), 'class="warning">the effect on .* changes sign with the', 'a report says that rivals disagree')
FROM attrib.treatment_model('(SELECT * FROM offers(4000, -3, 5))', 'incentive ~ log1p(volume) + wifi',
                            'click ~ volume + wifi', options => '{"allow_weak_instrument": true}') model;

SELECT results_eq(format($$ SELECT method FROM (%s) e WHERE effect = 'ate' $$,
                         call_on('(SELECT volume, wifi, incentive OR wifi = 0 AS incentive, click AND wifi = 0 AS click FROM few)',
                                 $$, theta => 0, options => '{"allow_unconverged": true}' $$)),
                  $$ VALUES ('independent'), ('other_delta') $$, 'a fit stands where AIPW has nothing to compare');

SELECT rows_agree(
    format('SELECT outcome, effect, method, estimate FROM (%s) e',
           call_on('(SELECT volume, wifi, incentive, click, nullif(install, false) AS install FROM few)', arguments)),
    format('SELECT outcome, effect, method, estimate FROM (%s) e', call_on('few', arguments)), 'a NULL next outcome is false', 1e-9)
FROM (VALUES ($$, 'install', theta => 0, options => '{"method": "ml"}' $$)) v (arguments);

-- Bad input

SELECT fails(format($$ SELECT attrib.fit_treatment('few', 'incentive ~ %s(volume)', 'click ~ volume') $$, transform),
             '22000', 'no instrument', transform || ' of a covariate is no instrument')
FROM unnest('{log1p, factor}'::text[]) transform;

SELECT fails(call_on(source, arguments), state, pattern, pattern) FROM (VALUES
    ('weak', '', '22000', 'instrument is weak.*chi-square.*propensity_agg'),
    ('(SELECT wifi, 2 * wifi AS volume, incentive, click FROM few)', '', '22000', 'no instrument'),
    ('few', $$, 'install', theta => -0.7 $$, '22023', 'from -0.5 to 18'),
    ('few', $$, 'install', copula => 'Frank' $$, '0A000', 'takes no next_outcome'),
    ('few', $$, 'click' $$, '22023', '"click" must not be in a formula'),
    ('few', $$, delta => 0.25, options => '{"method": "ml"}' $$, '22023', 'needs a delta of 0'),
    ('few', $$, price => 'NaN' $$, '22023', 'price is out of range'),
    ('few', $$, options => '{"by": "click"}' $$, '22023', 'which the model explains'),
    ('(TABLE few UNION ALL SELECT 0, 0, 0, '''', true, false, true FROM generate_series(1, 3))', $$, 'install' $$,
     '22000', '3 rows have "install" without "click"'),
    ('(SELECT *, click AS twin FROM few)', $$, 'twin' $$, '22000', 'always follows'),
    ('(SELECT volume, wifi, incentive, version AS click FROM few)', '', '22003', '"click" must be boolean'),
    ('(SELECT volume, incentive AS wifi, incentive, click FROM few)', '', '22000', 'separated by "wifi"'),
    ('(SELECT * FROM few WHERE NOT incentive)', '', '22000', 'no treated row'),
    ('(SELECT * FROM few WHERE NOT click)', '', '22000', '"click" is always 0'),
    ('(SELECT i AS volume, i * i AS wifi, i % 2 AS incentive, i > 4 AS click FROM generate_series(1, 6) i)', '',
     '22000', 'too few rows'))
    v (source, arguments, state, pattern);

SELECT fails($$ SELECT attrib.fit_treatment('(SELECT * FROM few WHERE incentive OR language <> ''l0'')',
                                            'incentive ~ volume', 'click ~ incentive * language') $$,
             '22000', 'effect modifier "incentive:language"', 'a modifier needs both arms at each level');

SELECT * FROM finish();
ROLLBACK;
