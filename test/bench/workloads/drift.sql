-- Stores over 958 days, in order of day, with an intercept and four coefficients that drift.
-- Variables: table, stores.
SET max_parallel_workers_per_gather = 0;
SELECT setseed(0.5) \gset

CREATE UNLOGGED TABLE :"table" AS
SELECT store, date '2023-05-01' + n AS day,
       cos(5 * s) + (0.2 + s * (1 - s)) * x1 - 0.3 * x2 + sin(11 * s) / 4 * x3 + s / 2 * x4
           + store % 13 / 20.0::float8 + 2 * (random() + random() + random() - 1.5) AS y,
       x1, x2, x3, x4
FROM (SELECT store, n, n / 957.0::float8 AS s, random() - random() AS x1, 3 * random() AS x2,
             (random() < 0.3)::int::float8 AS x3, (store % 4 = 0)::int::float8 AS x4
      FROM generate_series(0, 957) n, generate_series(1, :stores) store OFFSET 0) draws;

VACUUM (FREEZE, ANALYZE) :"table";
RESET max_parallel_workers_per_gather;
