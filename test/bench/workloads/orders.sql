-- Visits as a warehouse has them: skewed users with uuid keys, numerics, long labels and a rare outcome.
-- Makes the tables orders_SIZE and, with a tenth of the rows and 200 numbers, wide_SIZE. Variables: size, rows.
SET max_parallel_workers_per_gather = 0;
SELECT setseed(0.25) \gset
\set orders orders_:size
\set wide wide_:size

CREATE UNLOGGED TABLE :orders AS
WITH visit AS MATERIALIZED (
    SELECT n, 2 * random() - 1 AS x, -ln(1 - random()) AS z, round((200 * random() * random())::numeric, 2) AS price,
           trunc(-4 * ln(1 - random()))::int AS pages, trunc(:rows / 5 * power(random(), 4))::int AS person,
           trunc(4 * random())::int AS device, trunc(least(60, :rows / 20) * power(random(), 3))::int AS campaign,
           trunc(least(2000, :rows / 50) * random())::int AS shop, trunc(least(3000, :rows / 40) * random())::int AS item,
           random() AS luck, random() AS draw, random() + random() + random() - 1.5 AS noise
    FROM generate_series(1, :rows) n
)
SELECT n % greatest(:rows / 200, 1) AS day, md5(person::text)::uuid AS person, x, z, price, pages, shop, item,
       (ARRAY['desktop', 'phone', 'tablet', 'tv'])[device + 1] AS device,
       'Spring sale | brand search | exact match | ' || campaign AS campaign,
       draw < 1 / (1 + exp(-x)) AS offered, ln(luck / (1 - luck)) < score AS bought,
       ln(luck / (1 - luck)) < score - 6 OR n <= 10 AS refunded, 1 / (1 + exp(-score - noise)) AS rate,
       greatest(0, 1 / (1 + exp(-score - noise)) - 0.15) AS bounce
FROM visit, LATERAL (SELECT 0.5 * x - 0.2 * z + 0.05 * pages + 0.2 * device + 0.3 * sin(campaign)
                            + 0.3 * cos(shop) + 0.3 * sin(item) - 1 AS score) s;

SELECT format('CREATE UNLOGGED TABLE %I AS SELECT bought, x, %s FROM %I LIMIT %s', :'wide',
              string_agg(format('(x * %s + random())::real AS x%s', j % 3, j), ', '), :'orders', greatest(:rows / 10, 100))
FROM generate_series(1, least(199, :rows / 20)) j \gexec

VACUUM (FREEZE, ANALYZE) :orders, :wide;
RESET max_parallel_workers_per_gather;
