-- Formulas, effects, predictions and comparisons, against the same things worked out in SQL.
BEGIN;
\ir ../regression.sql
SELECT no_plan();

CREATE TABLE visits AS SELECT * FROM sample_visits(3000);

CREATE FUNCTION columns_of(terms text) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(concat_ws('=', term, level), ' ')
        FROM attrib.coefficients(fit(format('linear_agg(%L, t)', 'spend ~ ' || terms), '(SELECT spend, x, z, device, member, id, now() AS at FROM visits)')));

-- These are the columns of R's model.matrix.
SELECT is(columns_of(terms), want, terms) FROM (VALUES
    ('x:z + z + x', '(Intercept) z x x:z'),
    ('x * member - 1', 'x member=false member=true x:member=true'),
    ('0 + device + member', 'device=desktop device=phone device=tablet member=true'),
    ('x:device', '(Intercept) x:device=desktop x:device=phone x:device=tablet'),
    ('member + member:device', '(Intercept) member=true member:device=false:phone member:device=true:phone member:device=false:tablet member:device=true:tablet'),
    ('(x + z) * member - z:member', '(Intercept) x z member=true x:member=true'),
    ('. - id - at - device', '(Intercept) x z member=true'),
    (E'\t LOG( Z )+sqrt("z") + x + x + x:x + offset(id) ', '(Intercept) log(z) sqrt(z) x')) v (terms, want);

SELECT numbers_agree(figures(fit($$ linear_agg('spend ~ x', t) $$, 'visits'), 'r_squared'),
    (SELECT ARRAY[regr_intercept(spend, x), sqrt(s2 * (1.0 / count(*) + avg(x) ^ 2 / regr_sxx(spend, x))),
                  regr_slope(spend, x), sqrt(s2 / regr_sxx(spend, x)), regr_r2(spend, x)]
     FROM visits, (SELECT regr_syy(spend, x) * (1 - regr_r2(spend, x)) / (count(*) - 2) AS s2 FROM visits) s GROUP BY s2),
    'a line is PostgreSQL''s own');
SELECT numbers_agree(figures(fit($$ linear_agg('spend ~ x + offset(log(z))', t) $$, 'visits'), 'r_squared'),
                     figures(fit($$ linear_agg('y ~ x', t) $$, '(SELECT x, spend - ln(z) AS y FROM visits)'), 'r_squared'),
    'an offset is taken from the response');
SELECT numbers_agree(ARRAY[estimate_of(shifted, 'x') + 1, metric(shifted, 'log_likelihood'), metric(shifted, 'null_log_likelihood')],
                     ARRAY[estimate_of(plain, 'x'), metric(plain, 'log_likelihood'),
                           metric(fit(format($$ %s ~ offset(x)', t) $$, call), 'visits'), 'log_likelihood')],
    call || ': an offset fixes a coefficient, in the null model too')
FROM unnest(ARRAY[$$logit_agg('bought$$, $$probit_agg('bought$$, $$beta_agg('rate$$]) call,
     fit(format($$ %s ~ x + device + offset(x)', t) $$, call), 'visits') shifted, fit(format($$ %s ~ x + device', t) $$, call), 'visits') plain;

-- Each column of a factor, written out as a number, gives the same fit.
CREATE VIEW spelled AS
SELECT *, z + 100 AS far, (device = 'phone')::int AS phone, (device = 'tablet')::int AS tablet, device = 'tablet' AS large FROM visits;
SELECT numbers_agree(figures(fit(format($$ logit_agg('bought ~ %s', t, '{"robust": true}') $$, coded), 'spelled')),
                     figures(fit(format($$ logit_agg('bought ~ %s', t, '{"robust": true}') $$, plain), 'spelled')), coded, 1e-7)
FROM (VALUES ('far * device', 'far * (phone + tablet)'),
             ('large + device + far + device:far', 'factor(large) + phone + tablet + far + phone:far + tablet:far')) v (coded, plain);

-- Centring shows nowhere. Products that the query computes are centred on the intercept alone.
CREATE VIEW products AS
SELECT *, year * z AS yz, year * pages AS yp, z * pages AS zp, year * z * pages AS yzp, z * member::int AS zm
FROM (SELECT *, 60 + x AS year FROM visits) v;
SELECT numbers_agree(figures(centred) || ARRAY(SELECT vif FROM attrib.coefficients(centred)),
                     figures(plain) || ARRAY(SELECT vif FROM attrib.coefficients(plain)), terms || ': estimates, errors and VIF', 1e-6)
FROM (VALUES ('year * z * pages', 'year + z + pages + yz + yp + zp + yzp'), ('z + year:z', 'z + yz'),
             ('0 + z * year', '0 + z + year + yz'), ('z * member', 'z + member + zm')) v (terms, spelled),
     fit(format($$ logit_agg('bought ~ %s', t) $$, terms), 'products') centred,
     fit(format($$ logit_agg('bought ~ %s', t) $$, spelled), 'products') plain;
CREATE VIEW near AS SELECT bought, pages::float8 AS at, round(8 * z) AS u, device FROM visits;
CREATE VIEW distant AS SELECT bought, at + 1.7e12 AS at, u + 1e9 AS u, device FROM near;
SELECT numbers_agree(
    ARRAY[estimate_of(far, 'at:u'), (SELECT max(attrib.predict(far, d)) FROM distant d)]
        || ARRAY(SELECT unnest(ARRAY[estimate, std_error]) FROM attrib.effects(far)),
    ARRAY[estimate_of(near, 'at:u'), (SELECT max(attrib.predict(near, n)) FROM near n)]
        || ARRAY(SELECT unnest(ARRAY[estimate, std_error]) FROM attrib.effects(near)), terms || ' far from zero costs nothing', 1e-7)
FROM unnest('{at * u, at * u * device}'::text[]) terms, format($$ logit_agg('bought ~ %s', t) $$, terms) call,
     fit(call, 'distant') far, fit(call, 'near') near;

-- A factor with many levels takes another path through the algebra.
CREATE TABLE shops AS SELECT *, 10 + id % 60 AS shop, (id % 60) / 20 AS chain FROM visits;
SELECT format('(SELECT *, %s FROM shops)', string_agg(format('(shop = %s)::int AS s%1$s', s), ', ')) AS dummies,
       string_agg('s' || s, ' + ') AS terms FROM generate_series(11, 69) s \gset
SELECT numbers_agree(figures(fit(format(call, 'factor(shop)'), 'shops'), 'log_likelihood', 'k', 'gvif:x'),
                     figures(fit(format(call, :'terms'), :'dummies'), 'log_likelihood', 'k', 'gvif:x'), call, 1e-6)
FROM (VALUES ($$ logit_agg('bought ~ x + factor(chain) + %s + device', t) $$),
             ($$ linear_agg('spend ~ %s + device + chain + x', t, '{"cluster": "region"}') $$),
             ($$ beta_agg('rate ~ x + device | z + %s + member', t, '{"robust": true}') $$),
             ($$ lasso_agg('bought ~ x + %s + device', t, '{"lambda": 0.004}') $$)) v (call);
SELECT numbers_agree(ARRAY[estimate_of(model, 'x'), metric(model, 'k')], ARRAY[(SELECT regr_slope(dy, dx) FROM (
        SELECT spend - avg(spend) OVER w AS dy, x - avg(x) OVER w AS dx FROM sample_visits(20000) WINDOW w AS (PARTITION BY id % 4000)) d), 4001],
    'thousands of levels give the within estimate')
FROM fit($$ linear_agg('spend ~ x + factor(shop)', t) $$, '(SELECT *, id % 4000 AS shop FROM sample_visits(20000))') model;

-- Two such factors, which meet in few cells. Whichever has more levels is the cheap one.
CREATE TABLE crossed AS SELECT spend, x, 100 + id % 200 AS a, 100 + floor(200 * uniform(id, 11))::int AS b FROM sample_visits(3000);
SELECT rows_agree(format(query, 'factor(a) + factor(b)', options), format(query, 'factor(b) + factor(a)', options),
                  'the order of two large factors does not matter, with ' || options, 1e-7)
FROM unnest(ARRAY['{}', '{"robust": true}']) options, (VALUES ($$
    SELECT * FROM everything(fit($f$ linear_agg('spend ~ x + %s', t, %L) $f$, 'crossed'))
    $$)) v (query);

-- A point of the LASSO's path is a guess and one correction, which must be as good as a full solve.
CREATE TABLE sales AS SELECT *, bought AND id % 8 = 0 AS rare FROM sample_visits(2000);
SELECT numbers_agree(ARRAY(SELECT exp(estimate) FROM attrib.coefficient_path(model) p WHERE p.index = point.index),
    ARRAY(SELECT odds_ratio FROM attrib.coefficients(fit(format(call, jsonb_build_object('lambda', lambda)), 'sales'))),
    format('point %s of the path of %s', index, response), 1e-4)
FROM unnest('{bought, rare}'::text[]) response, format($$ lasso_agg('%s ~ x + pages + device + region', t, %%L) $$, response) call,
     fit(format(call, '{}'), 'sales') model, attrib.lasso_path(model) point
WHERE index IN (5, 25, 50, 100);

-- The groups share one dictionary, which has more levels than a group has rows.
SELECT models_agree(model, fit($$ linear_agg('spend ~ x + factor(shop)', t) $$, '(SELECT * FROM shops WHERE id % 20 = 3)'),
                    'a small group has only its own levels')
FROM (SELECT id % 20 AS part, attrib.linear_agg('spend ~ x + factor(shop)', t) AS model
      FROM (SELECT id, spend, x, CASE WHEN id % 20 = 3 THEN shop ELSE 1000 + id END AS shop FROM shops) t GROUP BY 1 OFFSET 0) fits
WHERE part = 3;

-- Effects are means of differences of predictions.
CREATE FUNCTION mean_at(model attrib.model, change jsonb, step text DEFAULT NULL, size float8 DEFAULT 0) RETURNS float8 LANGUAGE sql
RETURN (SELECT avg(attrib.predict(model, r)) FROM shops s, jsonb_populate_record(s, change) changed,
            LATERAL (SELECT changed.x + size * (step = 'x')::int AS x, changed.z + size * (step = 'z')::int AS z,
                            changed.device, changed.member, changed.shop) r);
SELECT numbers_agree(array_agg(estimate), array_agg(CASE
        WHEN level IS NULL THEN (mean_at(model, '{}', term, 1e-5) - mean_at(model, '{}', term, -1e-5)) / 2e-5
        ELSE mean_at(model, jsonb_build_object(term, level), '')
             - mean_at(model, jsonb_build_object(term, '{"device": "desktop", "member": false, "shop": 10}'::jsonb -> term), '') END),
    'effects of ' || call, 1e-7)
FROM unnest(ARRAY[$$logit_agg('bought$$, $$probit_agg('bought$$, $$linear_agg('spend$$, $$beta_agg('rate$$]) call,
     fit(call || $$ ~ x * device + z + log(z) + x:sqrt(z) + member + factor(shop)', t) $$, 'shops') model, attrib.effects(model)
WHERE term <> 'shop' OR level IN ('11', '37') GROUP BY call;
SELECT numbers_agree(
    ARRAY(SELECT unnest(ARRAY[estimate, std_error]) FROM attrib.effects(fit($$ logit_agg('bought ~ x + factor(shop)', t) $$, 'shops'))),
    ARRAY(SELECT unnest(ARRAY[estimate, std_error]) FROM attrib.effects(fit($$ logit_agg('bought ~ 0 + x + factor(shop):one', t) $$,
        '(SELECT *, 1 AS one FROM shops)')) WHERE term <> 'one'),
    'interpolated effects and their errors are those of a pass for each level', 1e-7);

-- Residuals and other predictions
SELECT numbers_agree(ARRAY[sum(attrib.predict(model, v, 'deviance residual') ^ 2), sum(attrib.predict(model, v, 'residual') ^ 2),
                           sum(attrib.predict(model, v, 'pearson_residual') ^ 2 * attrib.predict(model, v, 'variance')),
                           sum(1 / (1 + exp(-attrib.predict(model, v, 'link'))))],
                     ARRAY[min(metric), min(sse), min(sse), sum(bought::int)], 'the residuals of a logit add up to its metrics')
FROM visits v, (SELECT model, metric(model, 'deviance'), metric(model, 'lecessie_sse') AS sse
                FROM fit($$ logit_agg('bought ~ x * device', t) $$, 'visits') model OFFSET 0) m;
SELECT ok(agrees(attrib.predict(model, v, 'precision'), exp(gamma[1] + gamma[2] * z)), 'precision needs only its own columns')
FROM fit($$ beta_agg('rate ~ x | z', t) $$, 'visits') model, (SELECT 1.5 AS z) v,
     LATERAL (SELECT array_agg(estimate) AS gamma FROM attrib.coefficients(model) WHERE part = 'precision') g;

-- The LASSO's optimality conditions, with an offset and an interaction
SELECT is_empty($$
    SELECT term FROM fit($f$ lasso_agg('bought ~ x + z + pages + z:member + member + offset(rate)', t, '{"lambda": 0.01}') $f$, 'visits') model,
         visits v, unnest('{x, z, pages, member, z:member}'::text[], ARRAY[x, z, pages, member::int, z * member::int]) u (term, value)
         JOIN attrib.coefficients(model) USING (term)
    GROUP BY term, estimate
    HAVING abs(avg(value * attrib.predict(model, v, 'residual')) / stddev_pop(value) - 0.01 * sign(estimate))
           > CASE estimate WHEN 0 THEN 0.01 ELSE 1e-10 END $$, 'a LASSO is at its optimum');
SELECT numbers_agree(figures(refitted), figures(fit(format($$ logit_agg('bought ~ %s', t) $$,
        (SELECT string_agg(term, ' + ' ORDER BY n) FROM (
            SELECT term, min(n) AS n FROM (SELECT *, row_number() OVER () AS n FROM attrib.coefficient_path(refitted)
                                           WHERE index = (SELECT index FROM attrib.lasso_path(refitted) WHERE chosen)) p
            WHERE estimate <> 0 AND term <> '(Intercept)' GROUP BY term) chosen)), 'visits')), 'a refit is the logit of the chosen terms')
FROM fit($$ lasso_agg('bought ~ x + z + w + pages + device + member', t, '{"refit": true}') $$, 'visits') refitted;
SELECT cmp_ok(metric(fit($$ lasso_agg('bought ~ x + factor(shop)', t, '{"folds": 3, "lambda": "min"}') $$,
                         '(SELECT * FROM shops WHERE id <= 45)'), 'lambda'), '>', 0::float8, 'a LASSO takes more columns than rows');

SELECT rows_agree(format('SELECT model, versus, lr_df, lr_statistic FROM attrib.compare(%L, %L, %L, %L, NULL)', small, large, other, probit),
    format('VALUES (1, NULL, NULL, NULL), (2, 1, 4, %s), (3, NULL, NULL, NULL), (4, NULL, NULL, NULL)',
           2 * (metric(large, 'log_likelihood') - metric(small, 'log_likelihood'))), 'only nested models are tested')
FROM fit($$ logit_agg('bought ~ x', t) $$, 'visits') small, fit($$ logit_agg('bought ~ device * x', t) $$, 'visits') large,
     fit($$ logit_agg('bought ~ z + pages', t) $$, 'visits') other, fit($$ probit_agg('bought ~ x + z', t) $$, 'visits') probit;

-- Scores, with ties, and enough rows to be sorted in pieces
CREATE TABLE scored AS
SELECT p, uniform(n, 2) < p AS y FROM generate_series(1, 150000) n,
    LATERAL (SELECT CASE WHEN n % 2 = 0 THEN 0.5 ELSE round((0.001 + 0.99 * uniform(n, 1) ^ 6)::numeric, 5) END::float8 AS p) p;
CALL use_workers(2);
CREATE TABLE score AS SELECT attrib.score_agg(y, p) AS s FROM (TABLE scored UNION ALL VALUES (0.5, NULL::boolean)) t;
SELECT rows_agree('SELECT (s).n, (s).dropped_rows, (s).auc, (s).log_loss, (s).brier FROM score', $$
    SELECT count(*), 1, (sum(rank) FILTER (WHERE y) - sum(y::int) * (sum(y::int) + 1) / 2) / sum(y::int) / sum(1 - y::int),
           -avg(ln(CASE WHEN y THEN p ELSE 1 - p END)), avg((y::int - p) ^ 2)
    FROM (SELECT *, (rank() OVER w + count(*) OVER w) / 2.0 AS rank FROM scored WINDOW w AS (ORDER BY p)) r $$, 'score_agg', 1e-10);
SELECT rows_agree('SELECT decile, n, events, predicted FROM score, unnest((s).calibration)', $$
    SELECT 1 + (SELECT count(*) FROM unnest(cuts) cut WHERE cut < p), count(*), sum(y::int), avg(p)
    FROM scored, (SELECT array_agg(p) AS cuts FROM (SELECT p, row_number() OVER (ORDER BY p) AS n FROM scored) r
                  WHERE n IN (SELECT 1 + 149999 * j / 10 FROM generate_series(1, 9) j)) c GROUP BY 1 $$, 'and its deciles', 1e-10);

SELECT rows_agree(format(effects, 'x + z + log(z) + offset(x) + offset(log(z))'), format(effects, 'x + z + log(z)'),
                  'an offset that a term makes up for changes no effect', 1e-7)
FROM format($$ SELECT term, estimate, std_error
               FROM attrib.effects((SELECT attrib.logit_agg('bought ~ %%s', v) FROM visits v)) $$) effects;
SELECT numbers_agree(ARRAY(SELECT estimate FROM attrib.effects(model)), ARRAY[estimate_of(model, 'z') + (SELECT avg(1 / z) FROM visits)],
                     'an effect includes the slope of its column''s offset')
FROM fit($$ linear_agg('spend ~ z + offset(log(z)) + offset(x)', t) $$, 'visits') model;

SELECT is((SELECT versus FROM attrib.compare(fit(format($$ linear_agg('spend ~ %s', t) $$, small), 'visits'),
                                             fit(format($$ linear_agg('spend ~ %s', t) $$, large), source)) WHERE model = 2)::int,
          want, format('%s against %s on %s', small, large, source)) FROM (VALUES
    ('z', 'z:pages + z:device + x', 'visits', NULL),
    ('z:device', 'z:pages + z:device + x', 'visits', NULL),
    ('z:pages + z:device', 'z:pages + z:device + x', 'visits', 1),
    ('z', 'z:device', 'visits', 1),
    ('x', 'x + member', '(SELECT spend, z AS x, member FROM visits)', NULL)) v (small, large, source, want);

SELECT results_eq($$ SELECT message FROM unnest(ARRAY[29, 30]) clusters, attrib.warnings((
                         SELECT attrib.linear_agg('spend ~ x', t, '{"cluster": "shop"}') FROM (SELECT *, id % clusters AS shop FROM visits) t)) $$,
                  ARRAY['errors rest on only 29 clusters'], 'few clusters get a warning');

-- The VIF of z beside far and far:z, from the sums of squares in exact arithmetic.
CREATE VIEW shifted AS
SELECT shift, id, spend, round(1024 * x)::numeric + shift AS far, round(1024 * z)::numeric AS z
FROM visits, unnest(ARRAY[1e6, 1e12]) shift;
SELECT numbers_agree(ARRAY[(SELECT vif FROM attrib.coefficients(model) WHERE term = 'z')],
                     ARRAY[zz * (ff * pp - fp * fp) / (zz * (ff * pp - fp * fp) - fz * (fz * pp - fp * zp) + zp * (fz * fp - ff * zp))],
                     'the VIF of a product''s margin, with a number ' || shift || ' from zero', 1e-11)
FROM (SELECT shift, attrib.linear_agg('spend ~ far * z', t) AS model,
             count(*) * sum(far * far) - sum(far) * sum(far) AS ff, count(*) * sum(z * z) - sum(z) * sum(z) AS zz,
             count(*) * sum(p * p) - sum(p) * sum(p) AS pp, count(*) * sum(far * z) - sum(far) * sum(z) AS fz,
             count(*) * sum(far * p) - sum(far) * sum(p) AS fp, count(*) * sum(z * p) - sum(z) * sum(p) AS zp
      FROM (SELECT *, far * z AS p FROM shifted) t GROUP BY shift) s;
SELECT is(array_agg(vif IS NULL ORDER BY shift), '{f, t}', 'that of a wide term is NULL where rounding has spoilt it')
FROM (SELECT shift, attrib.linear_agg('spend ~ far * factor(shop)', t) AS model
      FROM (SELECT *, id % 100 AS shop FROM (SELECT id, spend, shift, x + shift AS far FROM visits, unnest(ARRAY[2, 1e7]) shift) v) t
      GROUP BY shift) s, attrib.coefficients(model) WHERE term = 'shop' AND level = '1';

-- Where each shop has x = 99 and 101 equally often, each of its columns has the factor 1 + 100^2.
SELECT numbers_agree(ARRAY[adjusted_vif], ARRAY[sqrt(10001)], 'the adjusted VIF of ' || shops || ' levels, whose own overflows', 1e-6)
FROM unnest(ARRAY[90, 200]) shops, attrib.coefficients((
    SELECT attrib.linear_agg('spend ~ far * factor(shop)', t)
    FROM (SELECT spend, id % shops AS shop, 99 + 2 * (id / shops % 2) AS far FROM visits WHERE id <= 4 * shops) t))
WHERE term = 'shop' AND level = '1';

SELECT is(count(DISTINCT round(span::numeric, 9)), 1::bigint, 'the grid of a LASSO is as long when its weights add up to 1')
FROM (SELECT min(lambda) / max(lambda) AS span
      FROM unnest(ARRAY[1, 0.005]) share, attrib.lasso_path((
          SELECT attrib.lasso_agg('bought ~ x + z + pages', t, '{"weights": "share", "fold": "w"}')
          FROM (SELECT *, share FROM visits WHERE id <= 200) t)) GROUP BY share) s;

SELECT * FROM finish();
ROLLBACK;
