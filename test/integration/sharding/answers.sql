-- The sharded tables give the answers of their plain copies, local_events and local_visits.
SELECT FROM no_plan() \g /dev/null

SELECT attrib.journey_agg(user_id, at, channel, converted, value) AS whole FROM local_events \gset
SELECT rows_agree(format('SELECT * FROM attrib.%s((TABLE all_paths))', reader),
                  format('SELECT * FROM attrib.%s(%L::attrib.paths)', reader, :'whole'), reader, 1e-8)
FROM unnest('{markov, credit, transitions, list_paths, metrics}'::text[]) reader;

SELECT rows_agree('TABLE session_days', $$
    SELECT (at AT TIME ZONE 'UTC')::date, count(*) FILTER (WHERE pause IS NULL OR pause > '30 min'), count(*)
    FROM (SELECT at, at - lag(at) OVER (PARTITION BY user_id ORDER BY at) AS pause FROM local_events) e GROUP BY 1 $$,
    'sessions');

-- A p-value far out in the tail magnifies the rounding of its statistic, which is compared instead.
CREATE FUNCTION pg_temp.models_agree(have attrib.model, want attrib.model, readers text[], description text)
RETURNS SETOF text LANGUAGE sql AS $$
    SELECT rows_agree(format('SELECT ' || reader, have), format('SELECT ' || reader, want),
                      description || ': ' || substring(reader FROM 'attrib.(\w+)'), 1e-8)
    FROM unnest(readers || $r$ * FROM attrib.metrics(%L::attrib.model) WHERE name !~ '^auc|^hl_|_p$' $r$::text) reader
$$;

CREATE TEMP TABLE regressions (family text, formula text, options jsonb, source text);
INSERT INTO regressions VALUES
    ('linear', 'sales ~ x + log(cost) + device + region', '{}', '%s'),
    ('linear', 'sales ~ x * device + offset(cost)', '{"robust": "hc1", "weights": "weight"}', '%s'),
    ('linear', 'sales ~ x + factor(ad)', '{}', '%s'),
    ('logit', 'clicked ~ x + log(cost) + device + region', '{}', '%s'),
    ('logit', 'clicked ~ x * device + region', '{"cluster": "ad", "reference": {"region": "zz"}}', '%s'),
    ('logit', 'successes ~ x + offset(rate)', '{"trials": "trials", "robust": true}', '%s'),
    ('logit', 'successes ~ x + device', '{"trials": "trials"}',
     $$(SELECT x, device, successes * (device <> 'phone')::int AS successes, trials * (device <> 'phone')::int AS trials FROM %s)$$),
    ('logit', 'clicked ~ .', '{}', $$(SELECT clicked, x, x * 2 AS twice, ad %% 7 AS slot FROM %s WHERE device LIKE '%%t%%')$$),
    ('logit', 'clicked ~ x + region', '{}', $$(SELECT clicked OR region = 'zz' AS clicked, x, region FROM %s)$$),
    ('logit', 'clicked ~ x + high', '{}', $$(SELECT clicked OR cost > 90 AS clicked, x, (cost > 90)::int * cost AS high FROM %s)$$),
    ('logit', 'clicked ~ x', '{}', '(SELECT * FROM %s WHERE ad < 1)'),
    ('probit', 'clicked ~ x + device + region', '{}', '%s'),
    ('beta', 'rate ~ x + device + region | device', '{}', '%s'),
    ('beta', 'share ~ x', '{"boundary": "inflate"}', '%s'),
    ('beta', 'share ~ x | x', '{"boundary": "squeeze", "cluster": "ad"}', '%s');

CREATE FUNCTION pg_temp.by_aggregate(r regressions) RETURNS attrib.model LANGUAGE plpgsql AS $$
DECLARE
    model attrib.model;
BEGIN
    EXECUTE format('SELECT attrib.%s_agg($1, v, $2) FROM %s v', r.family, format(r.source, 'local_visits'))
        INTO model USING r.formula, r.options;
    RETURN model;
END $$;

CREATE TEMP TABLE fitted AS
SELECT r.*, attrib.regression_model(format(source, 'visits'), formula, family, options) AS have, pg_temp.by_aggregate(r) AS want
FROM regressions r;

SELECT pg_temp.models_agree(have, want, ARRAY[
    'part, term, level, estimate, std_error, vif, note FROM attrib.coefficients(%L)',
    'term, x, n, low, high FROM attrib.binned_residuals(%L)',
    'outcome, term, level, estimate, std_error FROM attrib.effects(%L)']
    || CASE WHEN family = 'beta' THEN ARRAY['* FROM attrib.fitted_density(%L)'] END, concat_ws(' ', family, formula, options))
FROM fitted;

SELECT pg_temp.models_agree(attrib.regression_model(format(source, 'local_visits'), formula, family, options), want,
                            ARRAY['term, level, estimate, note FROM attrib.coefficients(%L)'], 'trials, on one machine: ' || formula)
FROM fitted WHERE options ? 'trials';

-- Residuals are 0 here but for rounding, so only the metrics compare.
SELECT pg_temp.models_agree(attrib.regression_model('(SELECT * FROM visits WHERE ad < 7)', formula, 'logit'),
                            (SELECT attrib.logit_agg(formula, v) FROM local_visits v WHERE ad < 7), '{}', 'saturated: ' || formula)
FROM unnest('{clicked ~ factor(ad), clicked ~ factor(ad) * device}'::text[]) formula;
SELECT is(array_agg(value), '{NULL}', 'a saturated logit has no test of fit')
FROM attrib.metrics(attrib.regression_model('(SELECT * FROM visits WHERE ad < 7)', 'clicked ~ factor(ad)', 'logit'))
WHERE name = 'lecessie_sd';

SELECT cmp_ok(max(abs(binned.value - exact.value)), '<', 1e-3::float8, 'each binned AUC is near the exact one')
FROM fitted, attrib.metrics(have) binned, attrib.metrics(want) exact WHERE binned.name = 'auc_binned' AND exact.name = 'auc';

-- A flat curve is 0 but for a remnant, which is compared to 1e-8 absolutely.
CREATE FUNCTION pg_temp.off_zero(x float8) RETURNS float8 LANGUAGE sql AS 'SELECT x + (abs(x) < 1e-4)::int';

SELECT pg_temp.models_agree(
    attrib.tvc_model('(SELECT *, x + 1000 AS price FROM visits)', formula, 'day', unit,
                     family => family, options => options || '{"fetch_effects": true}'),
    attrib.tvc_model('(SELECT *, x + 1000 AS price FROM local_visits)', formula, 'day', unit,
                     family => family, options => options),
    ARRAY['term, level, day, pg_temp.off_zero(estimate), pg_temp.off_zero(std_error) FROM attrib.curves(%L)']
        || CASE WHEN unit IS NOT NULL THEN ARRAY['* FROM attrib.unit_effects(%L)'] END,
    concat_ws(' ', family, formula, unit, options))
FROM (VALUES ('gaussian', 'sales ~ log(cost) + x + region', NULL, '{"constant": "region"}'::jsonb),
             ('gaussian', 'sales ~ log(cost) + x', 'ad', '{}'),
             ('gaussian', 'sales ~ log(cost)', 'ad', '{"holdout": 5, "jackknife": true}'),
             ('gaussian', 'sales ~ log(cost) + price', 'ad', '{}'),
             ('poisson', 'orders ~ x', 'ad', '{}'),
             ('binomial', 'successes ~ x', NULL, '{"trials": "trials"}')) c (family, formula, unit, options);

-- Shards list only the last of many times, so the curves are compared on the grid that takes their place.
CREATE TEMP TABLE timed AS
SELECT attrib.tvc_model('visits', 'sales ~ log(cost)', 'at', 'ad', options => '{"holdout": 500}') AS have,
       attrib.tvc_model('local_visits', 'sales ~ log(cost)', 'at', 'ad', options => '{"holdout": 500}') AS want;
SELECT rows_agree($$ SELECT term, t, pg_temp.off_zero(estimate), pg_temp.off_zero(std_error) FROM timed, attrib.curves(have) $$,
                  $$ SELECT term, t, pg_temp.off_zero(estimate), pg_temp.off_zero(std_error)
                     FROM timed, attrib.curves_at(want, ARRAY(SELECT DISTINCT t FROM attrib.curves(have))) $$,
                  'raw timestamps: curves', 1e-8);
SELECT rows_agree($$ SELECT name, value FROM timed, attrib.metrics(have) WHERE name <> 'times' $$,
                  $$ SELECT name, value FROM timed, attrib.metrics(want) WHERE name <> 'times' $$,
                  'raw timestamps: metrics, with the holdout', 1e-8);
SELECT fails('SELECT attrib.unit_effects(have) FROM timed', '0A000', 'fetch_effects', 'unit effects stay on the shards');
SELECT fails('SELECT attrib.predict(have, v) FROM timed, local_visits v', '0A000', 'fetch_effects',
             'and no prediction goes without them');

SELECT fails($$ SELECT attrib.fit_regression('visits', 'sales ~ x', 'logit') $$, '22003', 'true, false, 0 or 1',
             'a response is checked over all shards');
SELECT fails($$ SELECT attrib.fit_regression('(SELECT * FROM visits WHERE ad < 0)', 'sales ~ x', 'linear') $$, '22000',
             'no rows', 'no shard has rows');
SELECT throws_like($$ SELECT attrib.fit_regression('visits', 'sales ~ log(x)', 'linear') $$, '%"x"%',
                   'a shard''s error reaches the caller');
SELECT throws_like($$ SELECT attrib.fit_regression('visits', 'successes ~ x', 'logit', '{"trials": "weight"}') $$,
                   '%number of trials%', 'a shard checks the trials');
