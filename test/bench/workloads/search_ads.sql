-- Search ads over 958 days, in order of day. Each runs for 128 days on average, pauses on one day in
-- ten, and sells on about a fifth of its days.
-- Variables: table, ads.
SET max_parallel_workers_per_gather = 0;
SELECT setseed(0.75) \gset

CREATE UNLOGGED TABLE :"table" AS
WITH RECURSIVE ads AS MATERIALIZED (
    SELECT ad, floor(1086 * random())::int - 128 AS start, 20 + floor(215 * random())::int AS length,
           3 * random() - 1 AS size, 1.5 * random() - 2.6 AS appeal,
           concat_ws(' ', (ARRAY['acme', 'zenith', NULL, NULL, NULL])[1 + ad % 5], 'item' || ad / 7,
                     (ARRAY['at megamart', 'for christmas', 'sale', NULL, NULL, NULL, NULL])[1 + ad % 7]) AS keyword
    FROM generate_series(1, :ads) ad
), days (ad, n, last, size, appeal, cost, sales) AS (
    SELECT ad, first, first + length, size, appeal, exp(size), 0
    FROM ads, least(greatest(start, 0), 957 - length) first
    UNION ALL
    SELECT ad, n + 1, last, size, appeal, spend,
           floor(-ln(1 - random()) / ln(1 + exp(-appeal - 0.3 * sin(n / 90.0::float8))
                 / (0.05 + spend ^ (0.45 + 0.1 * cos(n / 150.0::float8))) / (1 + sales) ^ 0.3::float8))::int
    FROM (SELECT *, CASE WHEN random() < 0.1 THEN 0 ELSE exp(size + 2 * random() - 1) END AS spend
          FROM days WHERE n < last OFFSET 0) today
)
SELECT ad, date '2023-05-01' + n AS day, sales, floor(cost * (1 + 2 * random()))::int AS clicks,
       ceil(cost * (30 + 60 * random()))::int AS impressions, cost, 1 + 6 * random() AS position, keyword
FROM days JOIN ads USING (ad) ORDER BY n;

VACUUM (FREEZE, ANALYZE) :"table";
RESET max_parallel_workers_per_gather;
