-- A click log in no order. A few users make most of the events, so some paths are thousands of
-- touches long; keys are uuids and texts; there are 300 campaigns in 30 channels; one row in 200 buys.
-- Variables: table, rows.
SET max_parallel_workers_per_gather = 0;
SELECT setseed(0.5) \gset

CREATE UNLOGGED TABLE :"table" AS
WITH click AS MATERIALIZED (
    SELECT floor(:rows / 5.0 * power(random(), 3))::int AS visitor, floor(300 * power(random(), 3))::int AS campaign,
           to_timestamp(1767225600 + 90 * 86400 * random()) AS at, random() < 0.005 OR n = 1 AS converted
    FROM generate_series(1, :rows) n
)
SELECT md5(visitor::text)::uuid AS user_id, visitor || '@customers.example.com' AS email, visitor % (:rows / 100) AS shop, at,
       'Channel ' || campaign / 10 AS channel, 'Spring sale 2026 / audience ' || campaign AS campaign,
       converted, CASE WHEN converted THEN round((200 * random())::numeric, 2) END AS value
FROM click;

VACUUM (FREEZE, ANALYZE) :"table";
RESET max_parallel_workers_per_gather;
