-- Two small tables on which every function can run.

CREATE TABLE events AS
SELECT n / 4 AS user_id, timestamptz '2026-01-01 00:00+00' + n * interval '25 min' AS at, channel,
       uniform(n, 2) < CASE channel WHEN 'email' THEN 0.4 ELSE 0.15 END AS converted, round(90 * uniform(n, 3)) AS revenue
FROM generate_series(1, 4000) n,
     LATERAL (SELECT (ARRAY['email', 'search', 'télé', '"<b>, {x}'])[1 + floor(4 * uniform(n, 1))] AS channel) c;

-- Sixty ads on fifty days, with an outcome for each kind of model.
CREATE TABLE visits AS
SELECT ad, date '2026-01-01' + t AS day, x, device, cost, offer, treated,
       exp(1 + ad % 3 + (0.3 + t / 200.0) * ln(cost) + 0.2 * uniform(n, 5)) AS sales,
       ln(1 / uniform(n, 6) - 1) < x - 1 + ad % 3 * 0.5 + treated::int AS clicked,
       1 / (1 + exp(1 - x - uniform(n, 7))) AS rate
FROM generate_series(0, 2999) n,
     LATERAL (SELECT n / 50 AS ad, n % 50 AS t, 2 * uniform(n, 1) - 1 AS x, 4 * uniform(n, 2) - 2 AS offer,
                     (ARRAY['phone', 'tablet', 'desktop'])[1 + n % 3] AS device) inputs,
     LATERAL (SELECT 30 + 10 * offer + 40 * uniform(n, 3) AS cost,
                     ln(1 / uniform(n, 4) - 1) < 1.5 * offer + 0.5 * x AS treated) choices;

ANALYZE events, visits;
