-- Simulation-based calibration of the mixture logit (Talts et al., 2018). Each repeat draws two
-- segments from the default prior and 40 users from them, fits those, and ranks the truth among 99
-- draws. With a right sampler the ranks are uniform. It needs the functions of mixture.sql.

CREATE FUNCTION chi_square(df int, n bigint, question int, seed int) RETURNS float8 LANGUAGE sql IMMUTABLE
RETURN (SELECT sum(gaussian(n * 100 + i, question, seed) ^ 2) FROM generate_series(1, df) i);

-- Given the intercept, the slope of an inverse Wishart covariance is a regression on it.
CREATE FUNCTION prior_segments(seed int)
RETURNS TABLE (segment int, size float8, means float8[], sds float8[], regression float8, rest float8)
LANGUAGE sql IMMUTABLE AS $$
    SELECT k, weight / sum(weight) OVER (), ARRAY[-2 + 2 * gaussian(k, 1, seed), gaussian(k, 2, seed)],
           ARRAY[first, sqrt((regression * first) ^ 2 + rest ^ 2)], regression, rest
    FROM generate_series(1, 2) k,
         LATERAL (SELECT chi_square(10, k, 3, seed) AS weight, sqrt(2 / chi_square(4, k, 4, seed)) AS first,
                         sqrt(2 / chi_square(5, k, 5, seed)) AS rest) drawn,
         LATERAL (SELECT rest * gaussian(k, 6, seed) / sqrt(2) AS regression) slope
$$;

-- The prior is on a standardised x.
CREATE FUNCTION prior_rows(seed int) RETURNS TABLE (user_id int, x float8, y boolean) LANGUAGE sql IMMUTABLE AS $$
    WITH segments AS MATERIALIZED (SELECT * FROM prior_segments(seed))
    SELECT user_id, x, ln(1 / chance(n, 7, seed) - 1)
                       < means[1] + shift + x * (means[2] + regression * shift + rest * gaussian(user_id, 8, seed))
    FROM (SELECT n, n / 5 AS user_id, (raw - avg(raw) OVER ()) / stddev(raw) OVER () AS x
          FROM generate_series(0, 199) n, gaussian(n, 9, seed) raw) touches
    JOIN segments ON segment = 1 + (chance(user_id, 10, seed) > (SELECT size FROM segments WHERE segment = 1))::int,
         LATERAL (SELECT sds[1] * gaussian(user_id, 11, seed) AS shift) intercept
$$;

-- Leaving out data without both outcomes selects on the data alone, which keeps the ranks uniform.
CREATE FUNCTION calibration_ranks(seed int) RETURNS TABLE (quantity text, rank bigint) LANGUAGE sql AS $$
    WITH population AS (
        SELECT term, sum(size * means[j]) AS mean,
               sqrt(sum(size * (sds[j] ^ 2 + means[j] ^ 2)) - sum(size * means[j]) ^ 2) AS sd
        FROM prior_segments(seed), unnest('{(Intercept),x}'::text[]) WITH ORDINALITY terms (term, j) GROUP BY term
    ), truth (quantity, value) AS (
        SELECT 'mean of ' || term, mean FROM population
        UNION ALL SELECT 'sd of ' || term, sd FROM population
        UNION ALL SELECT 'largest size', max(size) FROM prior_segments(seed)
    ), fitted AS (
        SELECT coalesce(part || ' of ' || term, 'largest size') AS quantity, max(value) AS value
        FROM (SELECT attrib.mixture_model(
                         format('(SELECT * FROM public.prior_rows(%s))', seed), 'y ~ x', 'user_id', 2, 1, seed,
                         jsonb_build_object('base_rate', 1 / (1 + exp(2)), 'max_iterations', 495, 'users', false,
                                            'allow_unconverged', true)) AS model
              FROM prior_rows(seed) HAVING count(DISTINCT y) = 2) fit, attrib.draws(model)
        WHERE draw % 5 = 0 AND (component IS NULL OR part = 'size') GROUP BY draw, 1
    )
    SELECT quantity, count(*) FILTER (WHERE fitted.value < truth.value) FROM fitted JOIN truth USING (quantity) GROUP BY 1
$$;

-- With ten bins, a statistic above 27.88 has p < 0.001.
CREATE FUNCTION calibration(repeats int) RETURNS TABLE (quantity text, repeats bigint, statistic float8)
LANGUAGE sql AS $$
    SELECT quantity, sum(count)::bigint, 10 * sum(count ^ 2) / sum(count) - sum(count)
    FROM (SELECT quantity, count(*) FROM generate_series(1, $1) seed, calibration_ranks(seed) GROUP BY quantity, rank / 10) bins
    GROUP BY quantity ORDER BY quantity
$$;
