-- Neither the order of rows, nor workers, spilling or the layout of the data changes a fit.
BEGIN;
\ir ../regression.sql
SELECT no_plan();

CREATE TABLE visits AS SELECT *, id % 700 AS visitor, 'v' || id % 40 AS cookie FROM sample_visits(12000);
CREATE TABLE shuffled AS SELECT * FROM visits ORDER BY uniform(id, 0);
ANALYZE visits, shuffled;

CREATE TABLE calls (name, call) AS VALUES
    ('logit', $$ logit_agg('bought ~ x * device + log1p(pages) + region + member', t, '{"cluster": "visitor"}') $$),
    ('probit', $$ probit_agg('bought ~ x + region + member * device', t, '{"robust": true}') $$),
    ('linear', $$ linear_agg('spend ~ x + z:region + device', t, '{"cluster": "cookie"}') $$),
    ('beta', $$ beta_agg('rate ~ x + device + region | z + device', t, '{"robust": "hc0"}') $$),
    ('lasso', $$ lasso_agg('bought ~ x + z + pages + device + member', t, '{"folds": 3}') $$);

CALL use_workers(0);
CREATE TABLE wanted AS SELECT *, fit(call, 'visits') AS want FROM calls;
SELECT models_agree(fit(call, 'shuffled'), want, name || ', in another order') FROM wanted;
SET LOCAL attrib.work_mem = '64kB';
SELECT models_agree(fit(call, 'shuffled'), want, name || ', spilled') FROM wanted;
CALL use_workers(2);
SELECT matches(plan_of(format('SELECT attrib.%s FROM shuffled t', call)), 'Partial', name || ' can run in parallel') FROM wanted;
SELECT models_agree(fit(call, 'shuffled'), want, name || ', spilled in workers') FROM wanted;
RESET attrib.work_mem;
SET LOCAL parallel_leader_participation = off;
SELECT models_agree(fit(call, 'shuffled'), want, name || ', with a leader that sees no row') FROM wanted;
RESET parallel_leader_participation;

-- A weight is a number of copies.
SELECT models_agree(fit(replace(call, '''{', '''{"weights": "w", '), '(SELECT * FROM visits WHERE id <= 3000)'),
                    fit(call, '(SELECT v.* FROM visits v, generate_series(1, w) WHERE id <= 3000)'), name || ', weighted')
FROM calls;
SELECT models_agree(
    fit(format($$ %s('bought ~ pages + device', t, '{"trials": "n", %s}') $$, aggregate, options),
        '(SELECT pages, device, cookie, sum(bought::int) AS bought, count(*) AS n FROM visits GROUP BY 1, 2, 3)'),
    fit(format($$ %s('bought ~ pages + device', t, '{%s}') $$, aggregate, options), 'visits'),
    aggregate || ' of counts, with ' || options)
FROM (VALUES ('logit_agg', '"robust": true'), ('probit_agg', '"cluster": "cookie"'), ('lasso_agg', '"measure": "auc"')) v (aggregate, options);

-- Enough rows to start from a sample and to sort the scores in pieces. One level is too rare for the sample.
CREATE TABLE many AS
SELECT bought, rate, x, z, pages, CASE WHEN id IN (5, 6, 9) THEN 'watch' ELSE device END AS device, region, member, w
FROM visits, generate_series(1, 24);
ANALYZE many;
SELECT models_agree(fit(format($$ %s_agg('%s', t) $$, method, formula), 'many'),
                    fit(format($$ %s_agg('%s', t, '{"weights": "copies"}') $$, method, formula),
                        '(SELECT *, count(*) AS copies FROM many GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9)'),
                    method || ' on many rows: ' || formula)
FROM (VALUES ('logit', 'bought ~ .'), ('probit', 'bought ~ x + z + pages + w + rate + region + member'), ('beta', 'rate ~ . | z')) v (method, formula);

-- Groups have their own levels, and fail alone.
CREATE TABLE groups AS
SELECT region, attrib.logit_agg('bought ~ x + place', t, '{"on_failure": "null"}') AS model
FROM (SELECT region, x, region || device AS place, bought AND region <> 'r3' AS bought FROM shuffled) t GROUP BY region;
SELECT is(ARRAY(SELECT region FROM groups WHERE model IS NULL), '{r3}', 'a group that fails is NULL');
SELECT models_agree(model, fit($$ logit_agg('bought ~ x + place', t) $$,
                               format('(SELECT *, region || device AS place FROM visits WHERE region = %L)', region)),
                    'group ' || region || ' is fitted as if alone')
FROM groups WHERE region IN ('r0', 'r19');
SELECT is_empty($$
    SELECT region FROM groups JOIN (SELECT *, region || device AS place FROM shuffled) t USING (region)
    WHERE model IS NOT NULL GROUP BY region HAVING abs(sum(attrib.predict(model, t, 'residual'))) > 1e-8 $$,
    'predict follows a model that changes from row to row');
SET LOCAL attrib.work_mem = '64kB';
SELECT is_empty($$
    SELECT id FROM groups JOIN (SELECT *, region || device AS place FROM shuffled WHERE id <= 500) t USING (region),
                   unnest('{response, link, residual, Response, Link, Residual}'::text[]) WITH ORDINALITY k (kind, n),
                   LATERAL (SELECT estimate_of(model, '(Intercept)') + x * estimate_of(model, 'x')
                                   + coalesce(estimate_of(model, 'place', place), 0) AS eta OFFSET 0) e
    WHERE abs(attrib.predict(model, t, kind)
              - (ARRAY[bought::int - 1 / (1 + exp(-eta)), 1 / (1 + exp(-eta)), eta])[1 + n % 3]) > 1e-12 $$,
    'also when the kind changes too, and it cannot keep them all');
RESET attrib.work_mem;
SELECT models_agree(model, fit($$ linear_agg('spend ~ x', t) $$, '(SELECT * FROM visits WHERE id <= ' || id || ')'), 'a window of ' || id || ' rows')
FROM (SELECT id, attrib.linear_agg('spend ~ x', t) OVER (ORDER BY id) AS model FROM visits t WHERE id <= 40) w WHERE id IN (5, 40);

SELECT * FROM finish();
ROLLBACK;
