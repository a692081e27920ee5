-- A click log in time order. Visitors make 3.3 touches on average, half of them within an hour or
-- so and half over days, and 7% buy on the last. Channels are skewed, and visitors have a favourite.
-- Variables: table, users, channels.
SET max_parallel_workers_per_gather = 0;
SELECT setseed(0.25) \gset

CREATE UNLOGGED TABLE :"table" AS
WITH visitor AS MATERIALIZED (
    SELECT id, ceil(-2.8 * ln(1 - random()))::int AS length, random() < 0.07 AS is_buyer, random() AS taste,
           to_timestamp(1767225600 + 365 * 86400 * random()) AS arrival,
           (ARRAY[interval '25 minutes', '20 hours'])[1 + id % 2] AS pace
    FROM generate_series(1, :users::bigint) id
), touch AS MATERIALIZED (
    SELECT id, arrival + pace * (step - random()) AS at, is_buyer AND step = length AS converted,
           floor(:channels * power(CASE WHEN random() < 0.6 THEN random() ELSE taste END, 2))::int AS rank
    FROM visitor, generate_series(1, length) step
)
SELECT id AS user_id, at,
       coalesce((string_to_array('direct,paid search,organic search,email,facebook,instagram,display,'
                                 'video,affiliate,referral,retargeting,sms', ','))[rank + 1],
                'campaign ' || rank) AS channel,
       converted, converted::int * round(20 + 80 * random()) AS value
FROM touch ORDER BY at;

VACUUM (FREEZE, ANALYZE) :"table";
RESET max_parallel_workers_per_gather;
