-- A small shop's first quarter of 2026: the table that `make demo`, `make psql` and the manual use.
-- Display and social ads bring people in, and e-mail, search and direct visits close the sale.

CREATE FUNCTION pg_temp.chance(visitor int, visit int, question int) RETURNS float8
LANGUAGE sql IMMUTABLE
RETURN ((hashint8extended(visitor * 100 + visit, question) & 4294967295) + 0.5)::float8 / 4294967296;

CREATE TABLE events AS
WITH RECURSIVE channels (channel, first_share, later_share, appeal) AS (
    VALUES ('display',        numrange(0.00, 0.24), numrange(0.00, 0.08), 0.005),
           ('social',         numrange(0.24, 0.50), numrange(0.08, 0.20), 0.015),
           ('organic search', numrange(0.50, 0.72), numrange(0.20, 0.34), 0.040),
           ('paid search',    numrange(0.72, 0.90), numrange(0.34, 0.54), 0.070),
           ('email',          numrange(0.90, 0.93), numrange(0.54, 0.76), 0.110),
           ('direct',         numrange(0.93, 1.00), numrange(0.76, 1.00), 0.090)
), schedule (visitor, visit, at) AS (
    SELECT visitor, 1, timestamptz '2026-01-01 00:00+00' + pg_temp.chance(visitor, 0, 1) * interval '2160 hours'
    FROM generate_series(1, 20000) visitor
    UNION ALL
    SELECT visitor, visit + 1, at + interval '1 hour' - ln(pg_temp.chance(visitor, visit, 1)) * interval '72 hours'
    FROM schedule
    WHERE pg_temp.chance(visitor, visit, 2) < 0.55
), visits AS (
    SELECT visitor, visit, at, channel,
           pg_temp.chance(visitor, visit, 4) < appeal * least(0.4 + 0.3 * visit, 1.6) AS buys,
           1 + floor(3 * pg_temp.chance(visitor, visit, 5) ^ 2)::int AS pages
    FROM schedule JOIN channels
      ON CASE visit WHEN 1 THEN first_share ELSE later_share END @> pg_temp.chance(visitor, visit, 3)::numeric
    WHERE at < '2026-03-31 23:00+00'
)
-- A visit's first page carries its channel. An order follows the last page.
SELECT visitor AS user_id,
       date_trunc('second', at + (page - 1) * (1 + 6 * pg_temp.chance(visitor, visit, 6)) * interval '1 minute') AS at,
       CASE page WHEN 1 THEN channel END AS channel,
       page > pages AS converted,
       CASE WHEN page > pages THEN round((15 - 55 * ln(pg_temp.chance(visitor, visit, 7)))::numeric, 2) END AS revenue,
       (ARRAY['US', 'US', 'US', 'DE', 'DE', 'FR'])[1 + visitor % 6] AS country
FROM visits, generate_series(1, pages + buys::int) page
ORDER BY at, user_id;

ANALYZE events;
