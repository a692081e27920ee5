-- One model of each kind, on generated rows.
CREATE TABLE visits AS
SELECT n, 4 * uniform(n, 1) - 2 AS x, exp(3 * uniform(n, 2)) AS pages, uniform(n, 8) < 0.5 AS coupon, n % 150 AS visitor,
       (ARRAY['<script>', '"&', 'newsletter', repeat('a very long name ', 9)])[1 + n % 4] AS source
FROM generate_series(1, 4500) n;
ALTER TABLE visits ADD bought boolean, ADD rate float8, ADD spend float8, ADD offered boolean, ADD clicked boolean;
UPDATE visits SET bought = uniform(n, 3) < 1 / (1 + exp(1 - x - 0.03 * pages - (n % 4 = 0)::int - 2 * (uniform(visitor, 9) - 0.5))),
                  rate = 1 / (1 + exp(1.5 - 0.4 * x - 2 * (uniform(n, 4) + uniform(n, 5) - 1))),
                  spend = 1e6 * (x * x + uniform(n, 6)),
                  offered = x + 2 * coupon::int + 4 * uniform(n, 7) > 3;
UPDATE visits SET clicked = uniform(n, 10) < 0.2 + 0.1 * offered::int + 0.05 * x;

CREATE TABLE ad_days AS
SELECT ad, date '2026-01-01' + day AS day, cost,
       round(exp(1 + uniform(ad, 1) + (0.3 + 0.15 * sin(day / 15.0)) * ln(cost) + 0.6 * uniform(ad * 1000 + day, 3))) AS sales
FROM generate_series(1, 40) ad, generate_series(0, 89) day, exp(1 + 2 * uniform(ad * 1000 + day, 2)) cost;

CREATE TABLE models (name, model) AS
SELECT 'logit', attrib.logit_agg('bought ~ x + pages + source', v) FROM visits v
UNION ALL SELECT 'separated logit', attrib.logit_agg('y ~ g', v)
          FROM (SELECT source AS g, bought AND source <> 'newsletter' AS y FROM visits) v
UNION ALL SELECT 'intercept', attrib.probit_agg('bought ~ 1', v) FROM visits v
UNION ALL SELECT 'linear', attrib.linear_agg('spend ~ x + factor(visitor)', v) FROM visits v
UNION ALL SELECT 'beta', attrib.beta_agg('rate ~ x + source | pages', v) FROM visits v
UNION ALL SELECT 'lasso', attrib.lasso_agg('bought ~ x + pages + source + coupon', v) FROM visits v
UNION ALL SELECT 'propensity', attrib.propensity_agg('offered ~ x + pages + source', 'clicked ~ x + pages', v) FROM visits v;
INSERT INTO models VALUES
    ('tvc', attrib.tvc_model('(SELECT *, ln(cost) AS spend FROM ad_days)', 'log(sales) ~ spend', 'day', 'ad')),
    ('ad response', attrib.ad_response_model('ad_days', 'ad', 'day', 'sales', 'cost')),
    ('treatment', attrib.treatment_model('visits', 'offered ~ x + coupon', 'clicked ~ offered + x')),
    ('mixture', attrib.mixture_model('(SELECT *, uniform(n, 3) < 0.1 + 0.75 * (visitor % 2) + 0.04 * x AS won FROM visits)',
                                     'won ~ x', 'visitor', 2, options => '{"allow_unconverged": true}')),
    ('journeys', attrib.journey_model('(SELECT n % 900 AS visitor, to_timestamp(n * 900) AS at, source, bought FROM visits WHERE n % 4 < 2)',
                                      'visitor', 'at', 'source', 'bought', components => 1, options => '{"allow_unconverged": true}'));
