-- The tour of `make demo`, on the shop of docs/shop.sql.
\pset footer off
SET client_min_messages = warning;

\echo
\echo '== A generated shop. Each row of "events" is a page view or an order.'
SELECT * FROM events WHERE user_id = 13 ORDER BY at LIMIT 6;

\echo '== Sessions'
SELECT country, count(*) AS sessions, round(avg(s.events), 2) AS events_per_session,
       date_trunc('second', avg(ended_at - started_at)) AS mean_length
FROM (SELECT country, attrib.session_agg(at) AS sessions FROM events GROUP BY country, user_id) users, unnest(sessions) s
GROUP BY country ORDER BY sessions DESC;

\echo '== Markov credit for the orders, with 95% intervals'
CREATE TABLE summary AS SELECT attrib.journey_agg(user_id, at, channel, converted, revenue) AS paths FROM events;
SELECT channel, round(conversions) AS orders, round(conversions_low) AS low, round(conversions_high) AS high,
       round(value) AS revenue, round(removal_effect::numeric, 3) AS removal_effect
FROM summary, attrib.markov(paths, resamples => 1000);

\echo '== Orders under each model'
SELECT channel, model, round(conversions) FROM summary, attrib.credit(paths) \crosstabview

\echo '== Regression: which visits end in an order?'
CREATE TABLE visits AS
SELECT user_id, visit, min(at) AS at, min(channel) AS channel, count(*) FILTER (WHERE NOT converted) AS pages,
       bool_or(converted) AS bought
FROM (SELECT *, attrib.session_number(at) OVER (PARTITION BY user_id ORDER BY at) AS visit FROM events) e
GROUP BY user_id, visit;
CREATE TABLE models (name, model) AS SELECT 'regression', attrib.logit_agg('bought ~ channel + log(visit) + pages', v) FROM visits v;
SELECT term, level, round(odds_ratio::numeric, 2) AS odds_ratio, round(p_value::numeric, 3) AS p_value
FROM models, attrib.coefficients(model) WHERE term <> '(Intercept)';

SELECT channel, round(avg(attrib.predict((SELECT model FROM models), v))::numeric, 3) AS predicted_rate
FROM visits v GROUP BY channel ORDER BY 2 DESC LIMIT 3;

\echo '== The terms that the LASSO keeps, given the weekday and the hour too'
SELECT string_agg(DISTINCT term, ', ') AS kept
FROM attrib.coefficients((SELECT attrib.lasso_agg('bought ~ channel + log(visit) + weekday + hour', v)
                          FROM (SELECT *, to_char(at, 'Dy') AS weekday, extract(hour FROM at) AS hour FROM visits) v))
WHERE estimate <> 0 AND term <> '(Intercept)';

\echo '== Beta regression: the daily share of one-page visits does not depend on the channel'
SELECT name, round(value::numeric, 3) AS value FROM attrib.metrics((
    SELECT attrib.beta_agg('bounce_rate ~ channel', d)
    FROM (SELECT channel, avg((pages = 1)::int) AS bounce_rate FROM visits GROUP BY channel, at::date HAVING count(*) > 30) d))
WHERE name IN ('n', 'phi', 'lr_p');

\echo '== Bayesian mixture: the chance that a click in each channel converts'
INSERT INTO models VALUES ('journeys', attrib.journey_model(
    '(SELECT * FROM events WHERE user_id <= 4000)', 'user_id', 'at', 'channel', 'converted', components => 1,
    options => '{"counts": "log1p"}'));
SELECT channel, round(predicted_rate::numeric, 3) AS predicted, round(low::numeric, 3) AS low, round(high::numeric, 3) AS high, converged
FROM models, attrib.success(model) WHERE name = 'journeys';

\echo '== Ad response: the elasticity falls over the quarter, and the budget should move'
SELECT setseed(0.5) \gset
CREATE TABLE ad_days AS
SELECT 'ad ' || ad AS ad, date '2026-01-01' + n AS day, cost,
       floor((1 + ad % 5) * cost ^ (0.5 - n / 450.0) * (0.5 + random()) + random()) AS orders
FROM generate_series(1, 40) ad, generate_series(0, 89) n, round((30 * exp(2 * random() - 1 + 0 * ad * n))::numeric, 2) cost;
INSERT INTO models VALUES ('ads', attrib.ad_response_model('ad_days', 'ad', 'day', 'orders', 'cost'));
SELECT day, round(estimate::numeric, 2) AS elasticity, round(low::numeric, 2) AS low, round(high::numeric, 2) AS high
FROM models, attrib.curves_at(model, ARRAY[date '2026-01-10', '2026-03-20']) WHERE name = 'ads' AND term = 'elasticity';
SELECT ad, round(recent_cost) AS spends, round(cost) AS should_spend
FROM models, attrib.allocate(model, 1400) WHERE name = 'ads' ORDER BY length(ad), ad LIMIT 5;

\echo '== Any coefficient can vary in time, and be tested for it'
SELECT term, round(edf::numeric, 1) AS edf, p_value < 0.01 AS varies
FROM attrib.curve_terms(attrib.tvc_model('ad_days', 'orders ~ log(cost)', 'day', 'ad', family => 'poisson')) WHERE term <> '(Intercept)';

\echo '== Treatment: a coupon raises the chance of an order by 0.12, but keen buyers skip it'
CREATE TABLE offers AS
SELECT prominence, coupon, -1.3 + 0.6 * coupon::int + keenness > 0 AS bought
FROM (SELECT round((2 * random() - 1)::numeric, 1) AS prominence, random() AS u, random() AS v FROM generate_series(1, 30000)) draws,
     LATERAL (SELECT (1 + u ^ 0.4 * (v ^ (0.4 / 0.6) - 1)) ^ (1 / 0.4) AS w) copula,
     LATERAL (SELECT ln(w / (1 - w)) AS keenness, 3 * prominence + ln(u / (1 - u)) > 0 AS coupon) choices;
INSERT INTO models VALUES ('coupon', attrib.treatment_model('offers', 'coupon ~ prominence', 'bought ~ coupon'));
SELECT method, round(estimate::numeric, 3) AS effect, round(low::numeric, 3) AS low, round(high::numeric, 3) AS high
FROM models, attrib.effects(model) WHERE name = 'coupon' AND effect = 'ate' AND method IN ('clayton', 'aipw', 'difference');

\echo '== Propensity estimators, for when the covariates explain who is treated: e-mail and orders'
SELECT method, round(estimate::numeric, 3) AS effect FROM attrib.effects((
    SELECT attrib.propensity_agg('emailed ~ log(visit)', 'bought ~ log(visit)', v)
    FROM (SELECT *, channel = 'email' AS emailed FROM visits) v))
WHERE effect = 'ate' AND method IN ('aipw', 'difference');

\pset format unaligned
\pset tuples_only
SELECT attrib.report(paths) FROM summary \g build/demo/report.html
SELECT attrib.plot(paths, 'flow') FROM summary \g build/demo/flow.svg
SELECT attrib.report(model) FROM models WHERE name = 'regression' \g build/demo/regression.html
SELECT attrib.report(model) FROM models WHERE name = 'journeys' \g build/demo/journeys.html
SELECT attrib.report(model) FROM models WHERE name = 'ads' \g build/demo/ads.html
SELECT attrib.report(model) FROM models WHERE name = 'coupon' \g build/demo/coupon.html
\echo 'Open build/demo/report.html for the attribution report. The reports of the models are beside it.'
