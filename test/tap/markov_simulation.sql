-- Intervals and the choice of order, on journeys drawn from chains that we know.
BEGIN;
\ir ../attribution.sql
SELECT no_plan();

-- Walks over the channels 0 to 2, remembering `memory` of them. At each touch a walk converts with
-- the chance 0.05, 0.1 or 0.15, by channel, and gives up with 0.3. Otherwise it goes, 6 times in
-- 10, to the channel after the oldest that it remembers, and else to any of the three.
CREATE FUNCTION simulate(memory int, sample int, walks int) RETURNS attrib.paths LANGUAGE sql AS $$
    WITH RECURSIVE walk (id, path, fate) AS (
        SELECT id, ARRAY[floor(3 * uniform(id, 0))::int], uniform(id, 1)
        FROM generate_series(sample * 1000000::bigint + 1, sample * 1000000::bigint + walks) id
        UNION ALL
        SELECT id, path || CASE WHEN uniform(id, 3 * cardinality(path)) < 0.6
                                THEN (path[greatest(cardinality(path) - memory + 1, 1)] + 1) % 3
                                ELSE floor(3 * uniform(id, 3 * cardinality(path) + 2))::int END,
               uniform(id, 3 * cardinality(path) + 1)
        FROM walk WHERE fate > 0.35 + 0.05 * path[cardinality(path)]
    )
    SELECT attrib.path_agg(path::text[], (fate > 0.3)::int, 0, (fate <= 0.3)::int)
    FROM walk WHERE fate <= 0.35 + 0.05 * path[cardinality(path)]
$$;

-- The true shares at order 1, from each channel's chance to convert when one is removed (-1: none).
CREATE TABLE truth AS
WITH RECURSIVE chance (removed, round, h) AS (
    SELECT removed, 0, '{0, 0, 0}'::float8[] FROM generate_series(-1, 2) removed
    UNION ALL
    SELECT removed, round + 1,
           ARRAY(SELECT (c <> removed)::int * (0.05 * (c + 1) + (0.65 - 0.05 * c) * (0.6 * h[(c + 1) % 3 + 1] + 0.4 * (h[1] + h[2] + h[3]) / 3))
                 FROM generate_series(0, 2) c)
    FROM chance WHERE round < 100
), loss AS (
    SELECT removed, max(h[1] + h[2] + h[3]) OVER () - (h[1] + h[2] + h[3]) AS lost FROM chance WHERE round = 100
)
SELECT removed::text AS channel, lost / sum(lost) OVER () AS share FROM loss WHERE removed >= 0;

SELECT ok(coverage BETWEEN 0.92 AND 0.98, format('95%% intervals cover the true shares in %s of samples', round(coverage, 3)))
FROM (SELECT avg((truth.share * m.conversions / m.share BETWEEN conversions_low AND conversions_high)::int) AS coverage
      FROM generate_series(1, 400) sample, attrib.markov(simulate(1, sample, 1000), 1, 400, seed => sample) m
           JOIN truth USING (channel)) c;

SELECT is((SELECT array_agg(o.memory) FROM attrib.markov_orders(simulate(true_order, 1, 20000)) o WHERE best),
          ARRAY[true_order], 'markov_orders finds order ' || true_order)
FROM generate_series(1, 3) true_order;

SELECT rows_agree($$ SELECT memory, states, auc, best FROM attrib.markov_orders(counted('a (3, 0, 0)', 'b (2.5, 0, 0)'), 1) $$,
                  $$ VALUES (1, 2, NULL, true) $$, 'the AUC is NULL without both outcomes');

SELECT is((SELECT memory FROM attrib.markov_orders(counted('a > b (300, 0, 900)', 'b > a (40, 0, 1200)', 'a (100, 0, 2500)')) WHERE best),
          2, 'an order that adds no state is not the best');

CREATE TABLE sample AS SELECT simulate(1, 0, 500) AS paths;
CREATE FUNCTION limits(resamples int, seed int) RETURNS float8[] LANGUAGE sql AS $$
    SELECT array_agg(conversions_low) FROM sample, attrib.markov(paths, 2, resamples, 0.9, seed)
$$;
SELECT is(limits(300, 1), limits(300, 1), 'a seed fixes the intervals');
SELECT isnt(limits(300, 2), limits(300, 1), 'and another seed changes them');

SELECT * FROM finish();
ROLLBACK;
