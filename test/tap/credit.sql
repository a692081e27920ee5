BEGIN;
\ir ../attribution.sql
SELECT no_plan();

CREATE FUNCTION credited(paths attrib.paths, model text, options jsonb = '{}') RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(format('%s %s', channel, trim_scale(round(conversions::numeric, 12))), ', ' ORDER BY channel)
    FROM attrib.credit(paths, model, options)
$$;

SELECT rows_agree(
    $$ SELECT model, channel, conversions, value FROM attrib.credit(counted('search > direct > direct (2, 40, 0)', 'direct (1, 5, 0)'))
       WHERE model LIKE 'last%' $$,
    $$ VALUES ('last_non_direct', 'search', 2, 40), ('last_non_direct', 'direct', 1, 5), ('last', 'direct', 3, 45), ('last', 'search', 0, 0) $$,
    'R1: direct visits');
SELECT is(credited(counted('a > (NONE) > Direct (1, 0, 0)'), ' Last Non-Direct'), '(NONE) 0, Direct 0, a 1', 'direct in any letter case');
SELECT is(credited(counted('a > direct > App (1, 0, 0)'), 'last_non_direct', '{"direct": "app"}'), 'App 0, a 0, direct 1', 'other direct channels');
SELECT is(credited(counted(path), 'position', '{"position": [0.2, 0.2, 0.6]}'), want, 'R2: position on ' || path)
FROM (VALUES ('a > b > c > d (10, 0, 0)', 'a 2, b 1, c 1, d 6'), ('a > b (4, 0, 0)', 'a 1, b 3'), ('a (1, 0, 0)', 'a 1')) v (path, want);
SELECT is(credited(counted('a > b (2, 0, 0)', 'a > c > b (1, 0, 0)'), 'position', '{"position": [0, 100, 0]}'), 'a 1, b 1, c 1',
          'position weights are scaled to 1, and two weightless ends share');
SELECT is(credited(counted('a (1, 0, 9)', 'b (0, 0, 10)', 'a > b (3, 0, 7)'), 'shapley'), 'a 3, b 1', 'R3: Shapley uses the rates');
SELECT is(credited(counted('a (1, 0, 1)', 'b (0, 0, 1)', 'a > b (1, 0, 9)'), 'shapley'), 'a 4, b -2', 'a channel that lowers the rate loses');
SELECT is(credited(attrib.transform(counted('a > b > c > c > c (1, 0, 0)'), '{"collapse": "runs", "keep_last": 2}'), model), want,
          'R4: two transforms, then ' || model)
FROM (VALUES ('first', 'b 1, c 0'), ('linear', 'b 0.5, c 0.5')) v (model, want);

-- In a set of n + 2 channels, x brings a rate of 0.5 until y joins it, and then 0.3, as does the whole.
-- So x earns (0.5 + 0.3) / 2 and y (0.3 - 0.5) / 2, of 0.3, and the others nothing.
CREATE FUNCTION crowd(n int) RETURNS attrib.paths LANGUAGE sql AS $$
    SELECT counted('x (5e-9, 0, 5e-9)', 'x > y (3, 0, 7)', 'x > y > ' || string_agg(i::text, ' > ') || ' (3, 0, 7)')
    FROM generate_series(1, n) i
$$;
SELECT rows_agree(
    format($$ SELECT channel, conversions FROM attrib.credit(crowd(%s), 'shapley', '{"permutations": 100000}') WHERE abs(conversions) > 1e-6 $$, n),
    $$ VALUES ('x', 8), ('y', -2) $$, description, tolerance)
FROM (VALUES (14, 'Shapley is exact for 16 channels', 1e-8), (40, 'and sampled for more', 0.01)) v (n, description, tolerance);

-- The same among hundreds of other channels and sets, each of which gets few permutations.
SELECT rows_agree(
    $$ SELECT left(channel, 1), sum(conversions) FROM attrib.credit((
           SELECT attrib.path_agg(ARRAY(SELECT name || ' ' || copy FROM unnest(path) name), conversions, 0, non_conversions)
           FROM attrib.list_paths(crowd(18)), generate_series(1, 200) copy), 'shapley')
       WHERE left(channel, 1) IN ('x', 'y') GROUP BY 1 $$,
    $$ VALUES ('x', 1600), ('y', -400) $$, 'and the errors of many sampled sets cancel', 0.02);

SELECT set_eq($$ SELECT model FROM attrib.credit(counted('a (1, 0, 0)')) $$,
              ARRAY['first', 'last', 'last_non_direct', 'linear', 'position', 'markov', 'shapley'], 'counted paths have every model but time decay');
SELECT fails($$ SELECT FROM attrib.credit(counted('a (1, 0, 0)'), 'time_decay') $$, '0A000', 'time of each touch', 'and say why, if asked');
SELECT fails($$ SELECT FROM attrib.credit(counted('a (1, 0, 0)'), 'shapely') $$, '22023', 'mean "shapley"', 'an unknown model');
SELECT fails($$ SELECT FROM attrib.credit(counted('a (1, 0, 0)'), NULL, '{"position": [1, 2]}') $$, '22023', 'three weights', 'two weights');

-- transform
CREATE TABLE mixed AS SELECT counted('a > a > b > a (1, 4, 0)', 'b (2, 0, 5)', 'c > d (1, 0, 1)', 'd (0, 0, 1)') AS paths;
SELECT is(listed(attrib.transform(paths, options::jsonb)), want::text[], 'transform ' || options) FROM mixed, (VALUES
    ('{"rename": {"A": "b", "nowhere": "x"}, "group": {"x": ["c", "d"]}}', '{"b (2, 0, 5)", "b > b > b > b (1, 4, 0)", "x (0, 0, 1)", "x > x (1, 0, 1)"}'),
    ('{"drop": ["b", "c"]}', '{"(2, 0, 5)", "a > a > a (1, 4, 0)", "d (1, 0, 2)"}'),
    ('{"rename": {"c": "b"}, "drop": "b", "keep_if_emptied": true}', '{"a > a > a (1, 4, 0)", "b (2, 0, 5)", "d (1, 0, 2)"}'),
    ('{"collapse": "first visits"}', '{"a > b (1, 4, 0)", "b (2, 0, 5)", "c > d (1, 0, 1)", "d (0, 0, 1)"}'),
    ('{"keep_last": 1}', '{"a (1, 4, 0)", "b (2, 0, 5)", "d (1, 0, 2)"}'),
    ('{"pool_below": 3}', '{"(other) > (other) > b > (other) (1, 4, 0)", "(other) > d (1, 0, 1)", "b (2, 0, 5)", "d (0, 0, 1)"}'),
    ('{"pool_after": 1, "collapse": "runs"}', '{"(other) (1, 0, 2)", "(other) > b > (other) (1, 4, 0)", "b (2, 0, 5)"}')) v (options, want);
SELECT is(attrib.transform(paths, '{}')::text, paths::text, 'no steps change nothing') FROM mixed;
SELECT fails($$ SELECT attrib.transform(paths, '{"group": {"x": "a", "y": "a"}}') FROM mixed $$, '22023', '"a" a second name', 'a channel in two groups');
SELECT fails($$ SELECT attrib.transform(paths, '{"rename": {"a": " "}}') FROM mixed $$, '22023', 'blank', 'a blank name');

CREATE TABLE timed AS SELECT journeys('{}', '1 01 09:00 a', '1 08 09:00 b', '1 08 09:00 c $5') AS paths;
SELECT is(credited(attrib.transform(paths, '{"rename": {"c": "a"}}'), 'time_decay'), 'a 0.6, b 0.4', 'time decay survives renaming') FROM timed;
SELECT fails($$ SELECT FROM timed, attrib.credit(attrib.transform(paths, '{"drop": "a"}'), 'time_decay') $$, '0A000', 'removed',
             'but not the removal of touches');

\if :has_shared
\cd :shared
CREATE TABLE pathdata (path text, conversions float8, value float8, nulls float8);
CREATE TABLE ga4 (path text, conversions float8);
CREATE TABLE pathdata_rules (model text, channel text, conversions float8, value float8);
CREATE TABLE ga4_rules (model text, channel text, conversions float8);
CREATE TABLE shapley (channel text, conversions float8, value float8);
\copy pathdata FROM 'data/attribution/pathdata.csv' CSV HEADER
\copy ga4 FROM 'data/attribution/ga4_paths.csv' CSV HEADER
\copy pathdata_rules FROM 'reference/attribution/pathdata_heuristics.csv' CSV HEADER
\copy ga4_rules FROM 'reference/attribution/ga4_heuristics.csv' CSV HEADER
\copy shapley FROM 'reference/attribution/pathdata_shapley.csv' CSV HEADER
CREATE TABLE result AS SELECT * FROM attrib.credit((SELECT attrib.path_agg(path, conversions, value, nulls) FROM pathdata));
SELECT rows_agree('SELECT model, channel, conversions, value FROM result WHERE model IN (SELECT model FROM pathdata_rules)',
                  'TABLE pathdata_rules', 'rules on pathdata');
SELECT rows_agree($$ SELECT channel, conversions, value FROM result WHERE model = 'shapley' $$, 'TABLE shapley', 'Shapley on pathdata', 1e-9);
SELECT rows_agree($$ SELECT model, channel, conversions FROM attrib.credit((SELECT attrib.path_agg(path, conversions) FROM ga4))
                     WHERE model IN (SELECT model FROM ga4_rules) $$, 'TABLE ga4_rules', 'rules on GA4 paths');
\else
SELECT skip('the shared data is absent', 3);
\endif

SELECT * FROM finish();
ROLLBACK;
