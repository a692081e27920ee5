-- Visits with ten numbers and five factors (3, 8, 12, 20 and 40 levels), which make 89 columns.
-- The responses are a purchase and a rate. Variables: table, rows.
SET max_parallel_workers_per_gather = 0;
SELECT setseed(0.5) \gset

CREATE UNLOGGED TABLE :"table" AS
WITH visit AS MATERIALIZED (
    SELECT 2 * random() - 1 AS x1, random() - random() AS x2, random() AS x3, -3 * ln(1 - random()) AS x4,
           -ln(1 - random()) AS x5, 60 * random() AS x6, power(random(), 4) AS x7, random() AS x8,
           sqrt(random()) AS x9, 500 * random() * random() AS x10,
           trunc(3 * random()) AS device, trunc(8 * random()) AS region, trunc(12 * random()) AS month,
           trunc(20 * power(random(), 2)) AS source, trunc(40 * power(random(), 2)) AS page,
           random() AS luck, random() + random() + random() - 1.5 AS noise
    FROM generate_series(1, :rows)
)
SELECT ln(luck / (1 - luck)) < score AS bought, 1 / (1 + exp(-score - noise * (1.2 + 0.6 * x8))) AS rate,
       x1, x2, x3, x4, x5, x6, x7, x8, x9, x10,
       'd' || device AS f1, 'r' || region AS f2, 'm' || month AS f3, 's' || source AS f4, 'p' || page AS f5
FROM visit, LATERAL (SELECT 0.5 * x1 - 0.5 * x2 + 0.1 * x4 + 0.006 * x6 - 1.1 * x7 + 0.2 * device
                            + 0.3 * cos(month) + 0.2 * sin(3 * page) - 2 AS score) s;

VACUUM (FREEZE, ANALYZE) :"table";
RESET max_parallel_workers_per_gather;
