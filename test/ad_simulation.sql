-- Simulated ad-days whose truth is known, for the tests and for the study in `make bench`.

-- One round of this hash leaves neighbouring days correlated.
CREATE FUNCTION draw(seed int, ad int, day int, stream int) RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ((hashint8extended(hashint8extended(ad * 1000 + day + 100, seed * 16 + stream), ad) & 4503599627370495)::float8 + 0.5)
       / 4503599627370496;

CREATE FUNCTION draw_normal(seed int, ad int, day int, stream int) RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN sqrt(-2 * ln(draw(seed, ad, day, 2 * stream))) * cos(2 * pi() * draw(seed, ad, day, 2 * stream + 1));

CREATE FUNCTION true_curve(term text, day float8) RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE term
    WHEN 'carryover' THEN 0.5 + 0.15 * sin(2 * pi() * greatest(day - 1, 0) / 119)
    WHEN 'elasticity' THEN 0.2 + 0.2 * exp(-power((greatest(day - 1, 0) / 119 - 0.5) / 0.2, 2))
    WHEN '(Intercept)' THEN 0.5 * cos(2 * pi() * greatest(day - 1, 0) / 119) END;

-- Ads that sell well on days 1 to 120, after 50 days of running in. Each is seen for `days` of them.
-- With `confounding`, a shock to cost also moves sales, and `price` is an instrument.
CREATE FUNCTION dense_ads(seed int, ads int, days int, confounding float8 DEFAULT 0)
RETURNS TABLE (ad int, day int, cost float8, sales float8, price float8) LANGUAGE sql STABLE AS $$
    WITH RECURSIVE path (ad, day, last, size, noise, z, x, y) AS (
        SELECT ad, last - days - 50, least(last, 120), size, 0.3 * exp(0.3 * draw_normal(seed, ad, -100, 1)),
               draw_normal(seed, ad, -100, 2), size, 2 * size
        FROM (SELECT ad, 0.5 * draw_normal(seed, ad, -100, 0) AS size,
                     CASE WHEN days < 120 THEN 1 + floor((119 + days) * draw(seed, ad, -100, 6))::int ELSE 120 END AS last
              FROM generate_series(1, ads) ad) starts
        UNION ALL
        SELECT ad, day, last, size, noise, z, size + z / 2 + v,
               size + true_curve('(Intercept)', day) + true_curve('carryover', day) * y
                    + true_curve('elasticity', day) * (size + z / 2 + v) + confounding * v
                    + noise * draw_normal(seed, ad, day, 2)
        FROM (SELECT ad, day + 1 AS day, last, size, noise, y,
                     0.8 * z + 0.6 * draw_normal(seed, ad, day + 1, 0) AS z,
                     0.5 * draw_normal(seed, ad, day + 1, 1) AS v
              FROM path WHERE day < last OFFSET 0) next
    )
    SELECT ad, day, exp(x), exp(y + 15) - 1, z FROM (SELECT *, min(day) OVER (PARTITION BY ad) AS start FROM path) p
    WHERE day >= greatest(start + 50, 0)
$$;

-- The part of the days on which each curve's band holds the truth, and its mean error.
CREATE FUNCTION curve_scores(model attrib.model)
RETURNS TABLE (term text, coverage float8, bias float8, rmse float8) LANGUAGE sql AS $$
    SELECT term, avg((truth BETWEEN low AND high)::int), avg(estimate - truth), sqrt(avg((estimate - truth) ^ 2))
    FROM attrib.curves(model), true_curve(term, t) truth WHERE term IN ('carryover', 'elasticity') GROUP BY term
$$;

-- Ads that seldom sell. One in ten never does, and a sale lifts the next day's rate by 30%.
CREATE FUNCTION sparse_rate(seed int, ad int, cost float8) RETURNS float8 LANGUAGE sql IMMUTABLE
RETURN (ad % 10 > 0)::int * 0.1 * exp(0.8 * draw_normal(seed, ad, -100, 0)) * sqrt(cost);

CREATE FUNCTION poisson_quantile(rate float8, chance float8) RETURNS int LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    count int := 0;
    mass float8 := exp(-rate);
BEGIN
    WHILE chance > mass LOOP
        chance := chance - mass;
        count := count + 1;
        mass := mass * rate / count;
    END LOOP;
    RETURN count;
END $$;

CREATE FUNCTION sparse_ads(seed int, ads int) RETURNS TABLE (ad int, day int, cost float8, sales int)
LANGUAGE sql STABLE AS $$
    WITH RECURSIVE path (ad, day, cost, sales) AS (
        SELECT ad, 0, 0::float8, 0 FROM generate_series(1, ads) ad
        UNION ALL
        SELECT ad, day, cost, poisson_quantile(sparse_rate(seed, ad, cost) * (1 + 0.3 * sign(sales)), draw(seed, ad, day, 6))
        FROM (SELECT ad, day + 1 AS day, sales,
                     (draw(seed, ad, day, 7) > 0.1)::int
                         * exp(0.5 + draw_normal(seed, ad, -100, 1) + 0.6 * draw_normal(seed, ad, day, 1)) AS cost
              FROM path WHERE day < 90 OFFSET 0) next
    )
    SELECT * FROM path WHERE day > 0
$$;

-- An ad's true mean sales at a steady cost, from the two-state chain of whether it sold the day before.
CREATE FUNCTION sparse_mean(seed int, ad int, cost float8) RETURNS float8 LANGUAGE sql IMMUTABLE AS $$
    SELECT rate * (1 + 0.3 * (1 - exp(-rate)) / (1 - exp(-rate) + exp(-1.3 * rate))) FROM sparse_rate(seed, ad, cost) rate
$$;

-- Moves the recent budget, and returns its true sales before and after, and those that the model expects after.
CREATE FUNCTION budget_scores(seed int, model attrib.model, OUT before float8, OUT after float8, OUT expected float8)
LANGUAGE sql AS $$
    SELECT sum(sparse_mean(seed, ad::int, recent_cost)), sum(sparse_mean(seed, ad::int, cost)), sum(expected_sales)
    FROM attrib.allocate(model, (SELECT sum(recent_cost) FROM attrib.marginal_returns(model)))
$$;
