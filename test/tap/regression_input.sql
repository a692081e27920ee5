-- Input as people bring it, and the errors that they get.
BEGIN;
\ir ../regression.sql
SELECT no_plan();

CREATE TABLE visits AS SELECT * FROM sample_visits(400);
CREATE EXTENSION IF NOT EXISTS citext;
CREATE TYPE device AS ENUM ('tablet', 'phone', 'desktop');
CREATE DOMAIN count AS smallint CHECK (VALUE >= 0);
CREATE DOMAIN kind AS device;
CREATE TABLE typed AS SELECT 1 AS gone, * FROM visits;
ALTER TABLE typed DROP gone, ALTER pages TYPE count, ALTER device TYPE kind USING device::device, ALTER bought TYPE numeric USING bought::int;

CREATE TABLE clean AS SELECT fit($$ logit_agg('bought ~ pages + device + factor(w)', t) $$, 'visits') AS want;
SELECT models_agree(fit($$ logit_agg('bought ~ pages + device + factor(w)', t) $$, source), want, description) FROM clean, (VALUES
    ($$ (SELECT bought, pages, CASE WHEN member THEN upper(device) ELSE device END::citext AS device, w FROM visits) $$, 'citext'),
    ('typed', 'domains, an enum and a dropped column'),
    ($$ (SELECT bought::int::real AS bought, pages::numeric, (' ' || device)::char(12) AS device, w::float8 FROM visits) $$, 'padded text, and floats'),
    ($$ (SELECT bought, pages::money, device::name, w::numeric(4, 2) FROM visits) $$, 'money, names and numerics'),
    ($$ (SELECT bought, pages, device, w::money FROM visits) $$, 'money as a factor')) v (source, description);
SELECT is(attrib.predict(want, t), attrib.predict(want, v), 'predict takes other types than the fit did')
FROM clean, typed t JOIN visits v USING (id) WHERE id = 7;
CREATE VIEW capitals AS SELECT id, bought, pages, initcap(device) AS device, w FROM visits;
CREATE VIEW loose AS SELECT id, bought, pages, device::citext, w FROM capitals;
SELECT numbers_agree(ARRAY[attrib.predict(fit(call, 'loose'), c), attrib.predict(fit(call, 'capitals'), l)],
                     ARRAY[attrib.predict(want, v), attrib.predict(want, v)], 'and citext for text, or text for citext')
FROM clean, format($$ logit_agg('bought ~ pages + device + factor(w)', t) $$) call,
     visits v JOIN capitals c USING (id) JOIN loose l USING (id) WHERE id = 7;
SELECT is(attrib.predict(fit($$ logit_agg('bought ~ device', t) $$, 'visits'), l, unseen => 'null'), NULL,
          'but only a factor fitted on citext ignores case') FROM loose l WHERE id = 7;

CREATE VIEW exported AS
SELECT initcap(bought::text) AS bought, CASE WHEN id % 9 = 0 THEN ' ' ELSE format(' %s ', pages) END::varchar AS pages,
       w::text, CASE WHEN id % 11 = 0 THEN '' ELSE region END AS region FROM visits;
SELECT models_agree(fit(call, 'exported'),
    fit(call, '(SELECT bought, CASE WHEN id % 9 > 0 THEN pages END AS pages, w, CASE WHEN id % 11 > 0 THEN region END AS region FROM visits)'),
    'text is read where only a number will do, and a blank number or cluster is NULL')
FROM format($$ logit_agg('bought ~ log1p(pages)', t, '{"weights": "w", "cluster": "region"}') $$) call;
SELECT matches((SELECT coalesce(string_agg(w::text, ''), 'none') FROM attrib.warnings(fit(format($$ linear_agg('bought ~ %s', t) $$, term), source)) w),
               pattern, term || ' warns of: ' || pattern)
FROM (VALUES ('w', 'exported', 'numbers as text'), ('factor(w)', 'exported', '^none$'), ('region', 'exported', 'blank text'),
             ('g', $$ (SELECT bought, CASE WHEN member THEN 'Москва' ELSE 'москва' END AS g FROM visits) $$, 'letter case')) v (term, source, pattern);
SELECT is(count(*) FILTER (WHERE attrib.predict(model, a, 'residual') <> attrib.predict(model, b, 'residual')), 0::bigint,
          'a numeric is read as its cast to float8')
FROM fit($$ linear_agg('y ~ 0 + x', t) $$, '(SELECT 1 AS y, 1 AS x)') model, generate_series(1, 5000) n,
     LATERAL (SELECT round((uniform(n, 1) - 0.5)::numeric, n % 19) * ('1e' || n % 61 - 30)::numeric AS y, 0 AS x) a,
     LATERAL (SELECT y::float8, x) b;
SELECT numbers_agree(figures(fit($$ logit_agg('"Bought?" ~ "pages ""seen""" + Gerät + factor(W)', t, '{"Weights": "The Weight"}') $$,
        $$ (SELECT bought AS "Bought?", pages AS "pages ""seen""", device AS gerät, w, 1 AS "The Weight" FROM visits) $$)),
    figures(want), 'names follow SQL''s rules') FROM clean;
SET LOCAL datestyle = 'German';
SELECT is(ARRAY(SELECT level FROM attrib.coefficients(fit($$ linear_agg('spend ~ 0 + factor(day)', t) $$,
    $$ (SELECT spend, date '2026-01-31' + id % 2 AS day FROM visits) $$))), '{2026-01-31, 2026-02-01}', 'dates are levels in ISO form');
SELECT is(ARRAY(SELECT level FROM attrib.coefficients(fit($$ logit_agg('bought ~ device', t, '{"weights": "w", "reference": {"DEVICE": "tablet"}}') $$,
    $$ (SELECT bought, device, (device <> 'phone')::int AS w FROM visits) $$))), '{NULL, desktop}', 'rows of weight 0 bring no level');
SELECT numbers_agree(ARRAY[estimate_of(fit($$ logit_agg('bought ~ x', t, '{"weights": "w"}') $$, '(SELECT bought, x, ' || w || ' AS w FROM visits)'), 'x')],
    ARRAY[estimate_of(fit($$ logit_agg('bought ~ x', t) $$, 'visits'), 'x')], 'weights of ' || w || ' give the same estimate')
FROM unnest('{1e-18, 1e12}'::text[]) w;
SELECT is(metric(attrib.logit_agg('bought ~ x', v), 'dropped_rows'), 5::float8, 'a NULL record is a dropped row')
FROM generate_series(-4, 400) id LEFT JOIN visits v USING (id);
SELECT ok(attrib.logit_agg('bought ~ x', v) IS NULL AND attrib.score_agg(bought, rate) IS NULL, 'no rows give NULL') FROM visits v WHERE false;
SELECT is((attrib.score_agg(actual, 0.5)).dropped_rows, 2::bigint, 'a blank outcome is not scored') FROM unnest('{yes, 0, " ", NULL}'::text[]) actual;
SELECT is_empty('SELECT FROM attrib.coefficients(NULL) UNION ALL SELECT FROM attrib.lasso_path(NULL)', 'and NULL gives no rows');

SELECT fails(format('SELECT attrib.%s FROM (SELECT *%s FROM visits) t', call, ', ' || extra), state, pattern, call) FROM (VALUES
    ($$logit_agg('bought ~ pagse', t)$$, NULL, '42703', '"pagse".*Did you mean "pages"'),
    ($$logit_agg('bought ~ Visits', t)$$, '1 AS "Visits"', '42703', 'Did you mean "Visits".*double quotes'),
    ($$logit_agg('bought ~ x', ROW(bought, x))$$, NULL, '42703', 'ROW.* loses the names'),
    ($$logit_agg('bought ~ x', t)$$, 'x', '22023', 'two columns named "x"'),
    ($$logit_agg('bought ~ x', t, '{"weights": "ww"}')$$, NULL, '42703', '"ww"'),
    ($$logit_agg('bought ~ x +', t)$$, NULL, '42601', 'end of formula'),
    ($$logit_agg('bought = x', t)$$, NULL, '42601', 'Expected "~"'),
    ($$logit_agg('', t)$$, NULL, '42601', 'name of a column'),
    ($$logit_agg('bought ~ x^2', t)$$, NULL, '42601', 'at "\^2"'),
    ($$logit_agg('bought ~ x + z - (z + 1)', t)$$, NULL, '42601', 'at "1'),
    ($$logit_agg('bought ~ x - (offset(z))', t)$$, NULL, '42601', 'at "offset'),
    ($$logit_agg('bought ~ exp(x)', t)$$, NULL, '42601', 'at "exp'),
    ($$logit_agg('bought ~ t.x', t)$$, NULL, '42601', 'bare name'),
    ($$logit_agg('bought ~ "x', t)$$, NULL, '42601', 'closing double quote'),
    ($$logit_agg('bought ~ x | z', t)$$, NULL, '42601', 'only beta_agg'),
    ($$logit_agg('bought ~ x + bought', t)$$, NULL, '22023', 'both sides'),
    ($$logit_agg('bought ~ 0', t)$$, NULL, '22023', 'no terms'),
    ($$logit_agg(NULL, t)$$, NULL, '22023', 'formula .* is NULL'),
    ($$logit_agg('bought ~ x + ' || device, t)$$, '1 AS phone, 1 AS tablet, 1 AS desktop', '22023', 'changes within a group'),
    ($$logit_agg('bought ~ at', t)$$, 'now() AS at', '42804', 'column "at" cannot be of type timestamp'),
    ($$logit_agg('device ~ x', t)$$, NULL, '42804', 'column "device" must hold numbers'),
    ($$linear_agg('y ~ x', t)$$, $$'1,234.5' AS y$$, '42804', 'the text "1,234.5"'),
    ($$linear_agg('y ~ x', t)$$, $$'NaN' AS y$$, '22003', '"y" holds NaN'),
    ($$logit_agg('pages ~ x', t)$$, NULL, '22003', '"pages" must be true, false, 0 or 1'),
    ($$logit_agg('rate ~ x', t)$$, NULL, '22003', 'not all are whole'),
    ($$logit_agg('pages ~ x', t, '{"trials": "w"}')$$, NULL, '22003', 'successes in \d trials'),
    ($$logit_agg('rate ~ x', t, '{"trials": "w"}')$$, NULL, '22003', 'looks like a rate'),
    ($$logit_agg('y ~ x', t)$$, 'false AS y', '22000', 'one class only'),
    ($$logit_agg('bought ~ n', t)$$, 'CASE WHEN NOT bought THEN x END AS n', '22000', 'dropped for a NULL: [1-9]'),
    ($$logit_agg('bought ~ day', t)$$, 'current_date AS day', '42804', 'date in factor'),
    ($$logit_agg('bought ~ n', t)$$, 'NULL::int AS n', '22000', 'no rows are left'),
    ($$logit_agg('bought ~ n', t)$$, $$'NaN'::numeric AS n$$, '22003', 'column "n" holds NaN'),
    ($$logit_agg('bought ~ n', t)$$, '1e200 * x AS n', '22003', '"n" is too large'),
    ($$logit_agg('bought ~ log(pages)', t)$$, NULL, '22003', 'log of column "pages".*log1p'),
    ($$logit_agg('bought ~ z', t, '{"weights": "x"}')$$, NULL, '22003', 'weight "x" must not be negative'),
    ($$logit_agg('bought ~ x', t, '{"cluster": "c"}')$$, '1 AS c', '22000', 'two clusters'),
    ($$logit_agg('bought ~ device', t, '{"reference": {"device": "tv"}}')$$, NULL, '22000', '"tv".*"desktop"'),
    ($$logit_agg('bought ~ w', t, '{"reference": {"w": 2}}')$$, NULL, '22023', 'not a factor'),
    ($$logit_agg('bought ~ x', t, '{"lambda": 1}')$$, NULL, '22023', 'unknown option "lambda"'),
    ($$beta_agg('y ~ x', t)$$, '0.5 AS y', '22000', 'does not vary'),
    ($$beta_agg('bought ~ x', t, '{"boundary": "inflate"}')$$, NULL, '22000', 'no rows are left to fit "0 < bought < 1"'),
    ($$lasso_agg('bought ~ x', t, '{"lambda": 0}')$$, NULL, '22023', 'positive number'),
    ($$lasso_agg('bought ~ x', t, '{"fold": "f"}')$$, 'bought AS f', '22000', 'only 1 of the 2 folds'),
    ($$lasso_agg('bought ~ x', t, '{"cluster": "w"}')$$, NULL, '22023', 'refit'),
    ($$score_agg(bought, x)$$, NULL, '22003', 'column "x" must lie between 0 and 1')) v (call, extra, state, pattern);

SELECT fails(format('SELECT attrib.%s FROM clean, visits v', call), state, pattern, call) FROM (VALUES
    ($$predict(want, v, 'odds')$$, '22023', 'unknown kind of prediction'),
    ($$predict(want, v, 'precision')$$, '22023', 'beta_agg'),
    ($$predict(want, clean)$$, '42703', 'no column "pages"'),
    ($$coefficients(want, 95)$$, '22023', 'between 0 and 1'),
    ($$lasso_path(want)$$, '42804', 'lasso_path cannot read a model of kind "logit"'),
    ($$effects(fit('logit_agg(''bought ~ x'', t, ''{"effects": false}'')', 'visits'))$$, '22023', 'without effects'),
    ($$compare(want, fit('logit_agg(''member ~ x'', t)', 'visits'))$$, '22023', 'responses are "bought" and "member"'),
    ($$compare(want, fit('linear_agg(''bought ~ x'', t)', 'visits'))$$, '22023', 'not on the same scale'),
    ($$summary(overlay(want::text PLACING 'AAAA' FROM 41)::attrib.model)$$, '22P03', 'digest')) v (call, state, pattern);
SELECT is(want::text::attrib.model::text, want::text, 'a model passes through its text') FROM clean;

SELECT numbers_agree(
    figures(fit(call, format('(SELECT spend * %s AS y, x * %s AS x, region FROM visits)', of_y, of_x))),
    ARRAY[want[1] * of_y, want[2] * of_y, want[3] * of_y / of_x, want[4] * of_y / of_x],
    format('errors follow scales of %s and %s, with %s', of_y, of_x, options))
FROM unnest('{1e-95, 1e95}'::float8[]) of_y, unnest('{1e-95, 1e95}'::float8[]) of_x,
     unnest(ARRAY['{}', '{"robust": true}', '{"cluster": "region"}']) options,
     format($$ linear_agg('y ~ x', t, %L) $$, options) call,
     figures(fit(call, '(SELECT spend AS y, x, region FROM visits)')) want;

CREATE VIEW counts AS SELECT device, w * (device <> 'desktop')::int AS shown, (bought AND device <> 'desktop')::int AS won FROM visits;
SELECT models_agree(fit(call, 'counts'), fit(call, '(SELECT * FROM counts WHERE shown > 0)'), 'rows without trials bring no level, and no log of 0')
FROM format($$ logit_agg('won ~ device + log(shown)', t, '{"trials": "shown"}') $$) call;
SELECT fails($$ SELECT attrib.logit_agg('bought ~ x', t, '{"trials": "pages"}') FROM visits t $$,
             '22003', '1 successes in 0 trials', 'but a success needs a trial');

SELECT is(ARRAY(SELECT level FROM attrib.coefficients(fit($$ logit_agg('bought ~ device + member', t, '{"reference": {"device": "Phone", "member": "TRUE"}}') $$,
    '(SELECT bought, initcap(device)::citext AS device, member FROM visits)'))), '{NULL, desktop, tablet, false}',
    'a reference is found as it is written in a citext column');

SELECT * FROM finish();
ROLLBACK;
