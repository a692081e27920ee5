-- Curves and budgets from tables as people have them give what clean tables give.
BEGIN;
SELECT plan(15);
CREATE EXTENSION citext;

CREATE TABLE clean AS
SELECT 'ad ' || ad AS ad, date '2026-03-01' + n AS day, cost, ceil(ad * sqrt(cost) * (1 + uniform(ad * 99 + n, 2)))::float8 AS sales,
       (ARRAY['nord', 'süd'])[1 + n % 2] AS region
FROM generate_series(1, 6) ad, generate_series(0, 39) n, round(10 + 40 * uniform(ad * 99 + n, 1)) cost;

CREATE DOMAIN amount AS numeric(12, 2);
CREATE DOMAIN calendar_day AS date;
CREATE TYPE side AS ENUM ('süd', 'nord');
CREATE SCHEMA "My Shop";
CREATE TABLE "My Shop"."Ad Days" AS
SELECT 0 AS gone, (CASE WHEN cost > 30 THEN ' ' || upper(ad) ELSE ad END)::citext AS "广告", day::calendar_day AS "Day", cost::numeric::money AS "Cost (€)",
       sales::amount AS "Продажи", region::side AS "Re""gion", ' ' || cost || ' ' AS cost_text, sales::text AS sales_text
FROM clean ORDER BY md5(ad || day);
ALTER TABLE "My Shop"."Ad Days" DROP gone;
INSERT INTO "My Shop"."Ad Days" VALUES ('', '2026-03-05', 1::money, 1, 'süd', '1', '1'), ('ad 1', '2026-02-01', NULL, 1, 'süd', ' ', '');

CREATE TABLE want AS
SELECT attrib.tvc_model('clean', 'sales ~ log(cost) + region', 'day', 'ad') AS tvc,
       attrib.ad_response_model('clean', 'ad', 'day', 'sales', 'cost', options => '{"controls": "region"}') AS ads;

SET LOCAL datestyle = 'SQL, DMY';
SET LOCAL timezone = 'America/St_Johns';
SET LOCAL intervalstyle = 'iso_8601';
SET LOCAL extra_float_digits = -10;
SET LOCAL search_path = '';
CREATE TABLE public.have AS
SELECT attrib.tvc_model(source, '"Продажи" ~ LOG("Cost (€)") + "Re""gion"', 'Day', '广告') AS tvc,
       attrib.ad_response_model(source, ' 广告', '"Day"', 'Продажи', 'Cost (€)', options => '{"controls": "Re\"gion"}') AS ads,
       attrib.ad_response_model(source, '广告', 'Day', 'SALES_TEXT', 'cost_text', options => '{"controls": ["Re\"gion"]}') AS texts
FROM pg_catalog.concat('"My Shop" . "Ad Days"') source;
RESET ALL;
SET client_min_messages = error;

SELECT rows_agree(format('SELECT %s FROM have, attrib.%s', columns, format(reader, model)),
                  format('SELECT %s FROM want, attrib.%s', columns, format(reader, replace(model, 'texts', 'ads'))),
                  format(reader, model), 1e-6)
FROM (VALUES ('tvc', 'curves(%s) WITH ORDINALITY', 'ordinality, level, day, estimate + 9, std_error + 1'),
             ('tvc', 'unit_effects(%s)', 'unit, effect'),
             ('ads', 'coefficients(%s) WITH ORDINALITY', 'ordinality, level, estimate, std_error'),
             ('ads', 'allocate(%s, 150)', 'ad, recent_cost, cost, expected_sales'),
             ('texts', 'marginal_returns(%s)', 'ad, recent_cost, marginal_return')) readers (model, reader, columns);

SELECT rows_agree($$ SELECT ad, day, contribution FROM have, attrib.contribution(ads, '"My Shop"."Ad Days"', 0.5) $$,
                  $$ SELECT ad, day, contribution FROM want, attrib.contribution(ads, 'clean', 0.5) $$, 'contribution', 1e-6);
SELECT results_eq($$ SELECT value FROM have, unnest(ARRAY[tvc, ads, texts]) model, attrib.metrics(model) WHERE name = 'dropped_rows' $$,
                  '{2, 2, 2}'::float8[], 'a blank ad, a NULL and a blank number are counted');

-- A unit is found as the fit compared it, whatever the type of the scored column.
CREATE VIEW shouted AS
SELECT upper(ad) AS "广告", day AS "Day", cost AS "Cost (€)", region AS "Re""gion" FROM clean;
SELECT rows_agree($$ SELECT sum(attrib.predict(tvc, s)), sum(attrib.predict(ads, s)) FROM have, shouted s $$,
                  $$ SELECT sum(attrib.predict(tvc, c)), sum(attrib.predict(ads, c)) FROM want, clean c $$,
                  'fitted on citext, and scored on text', 1e-6);
SELECT is(attrib.predict(attrib.tvc_model('shouted', '"Cost (€)" ~ 1', 'Day', '广告'), r, 'unseen'), 0::float8, 'and the reverse')
FROM (SELECT 'AD 1'::citext AS "广告", date '2026-03-01' AS "Day") r;
SELECT is(cost, 7::float8, 'bounds likewise') FROM have, attrib.allocate(ads, 150, bounds => '{" AD 1": [7, 7]}') WHERE ad = 'ad 1';

SET LOCAL timezone = 'Pacific/Auckland';
SELECT rows_agree($$ SELECT term, (at AT TIME ZONE 'UTC')::date, estimate + 9
                     FROM attrib.fit_ad_response('(SELECT ad, day::timestamp, cost, sales FROM clean)', 'ad', 'day', 'sales', 'cost') $$,
                  $$ SELECT term, day, estimate + 9 FROM attrib.fit_ad_response('clean', 'ad', 'day', 'sales', 'cost') $$,
                  'a timestamp is read as written', 1e-9);
SELECT rows_agree($$ SELECT ad, recent_cost FROM attrib.marginal_returns(attrib.ad_response_model(
                         '(SELECT ad, day::timestamptz, cost, sales FROM clean)', 'ad', 'day', 'sales', 'cost')) $$,
                  $$ SELECT ad, avg(cost) FROM clean WHERE day > '2026-03-26' GROUP BY ad $$,
                  'recent days are whole when the clocks change');

SELECT fails($$ SELECT attrib.tvc_model('(SELECT day::text, cost, sales FROM clean)', 'sales ~ cost', 'day') $$,
             '42804', '"day" cannot be of type text', 'a day as text is named');
SELECT fails($$ SELECT attrib.ad_response_model('(SELECT ad, day, cost || '' EUR'' AS cost, sales FROM clean)', 'ad', 'day', 'sales', 'cost') $$,
             '42804', '"cost".*EUR', 'and so is text that is no number');
SELECT fails($$ SELECT attrib.ad_response_model('clean', 'ad', 'day', 'sales', 'cost', options => '{"controls": ["region", "Region"]}') $$,
             '22023', '"region" is named twice', 'a control that is named twice');

SELECT * FROM finish();
ROLLBACK;
