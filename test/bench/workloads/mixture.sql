-- Generators for the mixture logit. Each is a function of its arguments alone.

CREATE FUNCTION chance(n bigint, question int, seed int) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ((hashint8extended(n, seed * 1000 + question) & 4503599627370495) + 0.5)::float8 / 4503599627370496;

CREATE FUNCTION gaussian(n bigint, question int, seed int) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN sqrt(-2 * ln(chance(n, question, seed))) * cos(2 * pi() * chance(n, question + 500, seed));

-- The truth behind simulated_users(): one segment, or a large one that rarely buys and a small one
-- that often does.
CREATE VIEW true_segments (segments, segment, means, sds) AS
VALUES (1, 1, '{-4.4, .3, -.2,  .3, -.3,  .2, .4, -.2}'::float8[], '{1, .3, .3, .3, .3, .3, .3, .3}'::float8[]),
       (2, 1, '{-5.0, .3, -.2, -.3, -.3, -.2, .4, -.2}', '{.5, .2, .2, .2, .2, .2, .2, .2}'),
       (2, 2, '{-1.7, .3, -.2, 1.0, -.3, 1.0, .4, -.2}', '{.5, .2, .2, .2, .2, .2, .2, .2}');

-- Six touches a user in three channels, as seven standardised covariates of a journey. With two
-- segments, the second has the part `minority` of the users.
CREATE FUNCTION simulated_users(users int, segments int, minority float8, seed int)
RETURNS TABLE (user_id int, segment int, y boolean, x1 float8, x2 float8, x3 float8, x4 float8,
               x5 float8, x6 float8, x7 float8)
LANGUAGE sql IMMUTABLE AS $$
    WITH touches AS (
        SELECT (n - 1) / 6 + 1 AS user_id, n, width_bucket(chance(n, 1, seed), '{0, .55, .8}'::float8[]) AS channel,
               n % 6 <> 1 AND chance(n, 2, seed) < 0.5 AS returns, floor(ln(chance(n, 3, seed)) / ln(0.75)) AS clicks
        FROM generate_series(1, 6 * users) n
    ), sessions AS (
        SELECT *, coalesce(max(n) FILTER (WHERE returns) OVER earlier, 0) AS session,
               count(*) FILTER (WHERE channel = 1) OVER earlier AS ones
        FROM touches WINDOW earlier AS (PARTITION BY user_id ORDER BY n)
    ), covariates AS MATERIALIZED (
        SELECT user_id, n, ARRAY[
                   (channel = 2)::int, (channel = 3)::int, count(*) FILTER (WHERE channel = 1) OVER visit,
                   count(*) FILTER (WHERE channel = 2) OVER visit, ones - count(*) FILTER (WHERE channel = 1) OVER visit,
                   ln(1 + sum(clicks) OVER visit - clicks),
                   CASE WHEN session > 0 THEN ln(1 - 48 * ln(chance(session, 4, seed))) ELSE 0 END] AS raw
        FROM sessions WINDOW visit AS (PARTITION BY user_id, session ORDER BY n)
    ), scales AS MATERIALIZED (
        SELECT array_agg(mean ORDER BY j) AS means, array_agg(sd ORDER BY j) AS sds FROM (
            SELECT j, round(avg(raw[j])::numeric, 4)::float8 AS mean, round(stddev(raw[j])::numeric, 4)::float8 AS sd
            FROM covariates, generate_series(1, 7) j GROUP BY j) moments
    ), people AS MATERIALIZED (
        SELECT user_id, segment,
               ARRAY(SELECT means[j] + sds[j] * gaussian(user_id, 10 + j, seed) FROM generate_series(1, 8) j) AS b
        FROM generate_series(1, users) user_id JOIN true_segments t
          ON (t.segments, t.segment) = ($2, 1 + ($2 = 2 AND chance(user_id, 5, seed) < minority)::int)
    ), scaled AS MATERIALIZED (
        SELECT user_id, n, ARRAY(SELECT (raw[j] - means[j]) / sds[j] FROM generate_series(1, 7) j) AS x
        FROM covariates, scales
    )
    SELECT user_id, segment,
           ln(1 / chance(n, 6, seed) - 1) < b[1] + b[2] * x[1] + b[3] * x[2] + b[4] * x[3] + b[5] * x[4]
                                                 + b[6] * x[5] + b[7] * x[6] + b[8] * x[7],
           x[1], x[2], x[3], x[4], x[5], x[6], x[7]
    FROM scaled JOIN people USING (user_id)
$$;

-- Raw touches in five channels, 5.5 a user with a long tail, of which about 2.5% convert.
CREATE FUNCTION simulated_touches(users int, seed int)
RETURNS TABLE (user_id int, at timestamptz, channel text, converted boolean, clicks int, seconds int, brand boolean)
LANGUAGE sql IMMUTABLE AS $$
    WITH touches AS (
        SELECT user_id, step, n, width_bucket(chance(n, 1, seed), '{0, .45, .7, .82, .95}'::float8[]) AS channel,
               floor(ln(chance(n, 2, seed)) / ln(0.75))::int AS clicks,
               CASE WHEN chance(n, 3, seed) < 0.5 THEN 3700 - 172800 * ln(chance(n, 4, seed))
                    ELSE 1 + 1500 * chance(n, 4, seed) END AS pause
        FROM generate_series(1, users) user_id,
             generate_series(1, least(999, 1 + floor(exp(1.1 + gaussian(user_id, 5, seed))))::int) step,
             LATERAL (SELECT user_id * 1000::bigint + step) numbered (n)
    )
    SELECT user_id, to_timestamp(1767225600 + sum(round(pause)) OVER earlier),
           ('{search,price,retargeting,direct,other}'::text[])[channel],
           ln(1 / chance(n, 6, seed) - 1)
               < -4.5 + gaussian(user_id, 7, seed) + ('{0, -0.5, 0.2, 0.7, 0}'::float8[])[channel]
                 + (0.3 + 0.2 * gaussian(user_id, 8, seed)) * (pause < 3600)::int
                   * ln(1 + lag(clicks, 1, 0) OVER earlier),
           clicks, round(clicks * -35 * ln(chance(n, 9, seed)))::int, channel = 4 OR chance(n, 10, seed) < 0.1
    FROM touches WINDOW earlier AS (PARTITION BY user_id ORDER BY step)
$$;
