-- Any number of rows, with the same few paths, days, ads and levels. Users and timestamps grow with the rows.
CREATE SCHEMA made;

CREATE FUNCTION made.uniform(n bigint, stream int) RETURNS float8 LANGUAGE sql IMMUTABLE
    AS 'SELECT ((hashint8extended(n, stream) & 4503599627370495) + 0.5)::float8 / 4503599627370496';

CREATE FUNCTION made.events(count int)
RETURNS TABLE (user_id bigint, at timestamptz, channel text, converted boolean, value float8) LANGUAGE sql STABLE AS $$
    SELECT n / 4, timestamptz '2026-01-01 00:00+00' + n / 4 % 30 * interval '1 day' + 200 * made.uniform(n, 1) * interval '1 min',
           CASE WHEN n = 7 THEN 'télé' ELSE (ARRAY['email', 'search', 'direct'])[1 + floor(3 * made.uniform(n, 2))] END,
           n = 7 OR made.uniform(n, 3) < 0.2, round(90 * made.uniform(n, 4))
    FROM generate_series(1::bigint, count) n
$$;

-- The regions 'aa', which is the reference, and 'zz' each belong to one ad, and so to one shard.
CREATE FUNCTION made.visits(count int)
RETURNS TABLE (ad int, day date, at timestamptz, x float8, cost float8, device text, region text, weight int, trials int,
               successes int, clicked boolean, sales float8, orders int, rate float8, share float8) LANGUAGE sql STABLE AS $$
    SELECT ad, date '2026-01-01' + t, timestamptz '2026-01-01 00:00+00' + (t + made.uniform(n, 9)) * interval '24 hours',
           CASE WHEN n % 97 > 0 THEN x END, cost, device,
           CASE ad WHEN 1 THEN 'aa' WHEN 3 THEN 'zz' ELSE (ARRAY['north', 'südost'])[1 + ad % 2] END,
           n % 4, 5 + n % 5, floor(5 * rate)::int,
           ln(1 / made.uniform(n, 4) - 1) < 1.5 * x - 1 + ad % 3 * 0.5,
           1 + ad % 3 + (0.3 + t / 100.0) * ln(cost) + x + made.uniform(n, 5),
           floor(made.uniform(n, 7) * exp(1 + x * t / 40 + ad % 3 * 0.3))::int,
           rate, least(1, greatest(0, 1.6 * rate + 0.8 * made.uniform(n, 8) - 0.7))
    FROM generate_series(1, count) n,
         LATERAL (SELECT n % 60 AS ad, n / 60 % 40 AS t, 2 * made.uniform(n, 1) - 1 AS x, 10 + 90 * made.uniform(n, 2) AS cost,
                         (ARRAY['phone', 'tablet', 'desktop'])[1 + floor(3 * made.uniform(n, 3))] AS device) inputs,
         LATERAL (SELECT 1 / (1 + exp(1 - x - 2 * made.uniform(n, 6))) AS rate) outcome
$$;
