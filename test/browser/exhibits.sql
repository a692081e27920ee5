-- Every picture and report, on ordinary and on awkward input.
CREATE TABLE exhibits (name text, markup text, shows text[] DEFAULT '{}');

CREATE TABLE name_sets (name, names) AS VALUES
    ('two channels', '{a, b}'::text[]),
    ('sixty channels', ARRAY(SELECT 'campaign ' || n FROM generate_series(1, 60) n)),
    ('long names', ARRAY[repeat('W', 200), repeat('検索広告', 30), 'EMEA_2026_Q1_Brand_Search_Exact_Desktop_Retargeting_variant_A',
                         'EMEA_2026_Q1_Brand_Search_Exact_Desktop_Retargeting_variant_B', repeat('Щ', 90), repeat('i l', 70)]),
    ('markup', ARRAY['<script>', '"&', '</text></svg><img src=x>', '&amp;', ']]>', '''><!--']);

CREATE TABLE summaries AS
SELECT name, names, attrib.journey_agg(n / 4, to_timestamp(n), names[1 + floor(cardinality(names) * uniform(n, 1) ^ 2)],
                                       uniform(n, 2) < 0.1, 1e7 * uniform(n, 3)) AS paths
FROM name_sets, generate_series(1, 8000) n GROUP BY name, names
UNION ALL SELECT 'no conversions', '{a}', attrib.path_agg('a', 0, 0, 1)
UNION ALL SELECT 'a control character', '{}', attrib.path_agg(E'a\x01b > c', 1e-9);

INSERT INTO exhibits
SELECT format('%s of %s at width %s', kind, name, width),
       attrib.plot(paths, kind, jsonb_build_object('width', width, 'top', 60)), names
FROM summaries, unnest('{credit, transitions, flow}'::text[]) kind, unnest('{360, 560}'::int[]) width
UNION ALL SELECT 'value of ' || name, attrib.plot(paths, NULL, '{"measure": "value", "models": ["last", "shapley"]}'), names FROM summaries
UNION ALL SELECT 'report of ' || name, attrib.report(paths), names FROM summaries
UNION ALL SELECT 'a title with markup', attrib.report(paths, '{"title": "</title><script>"}'), '{</title><script>}' FROM summaries WHERE name = 'markup'
UNION ALL SELECT 'report without touches', attrib.report(attrib.path_agg('', 1)), '{(unattributed)}'
UNION ALL SELECT 'report of nothing', attrib.report(attrib.path_agg('a', 0)), '{}'
UNION ALL SELECT 'picture of nothing', attrib.plot(attrib.path_agg('a', 0)), '{Nothing to draw}';

\ir models.sql

INSERT INTO exhibits
SELECT format('%s of %s at width %s', kind, name, width), attrib.plot(model, kind, jsonb_build_object('width', width)), '{}'::text[]
FROM (VALUES ('logit', '{coefficients, effects, roc, calibration, residuals}'::text[]), ('separated logit', '{coefficients, roc}'),
             ('intercept', '{coefficients, roc, calibration}'), ('linear', '{coefficients, residuals}'),
             ('beta', '{coefficients, density, shape, residuals}'), ('lasso', '{coefficients, lasso_path}'),
             ('propensity', '{effects, overlap, balance}'), ('treatment', '{effects, sensitivity, posterior}'),
             ('mixture', '{segments, posterior, traces}'), ('journeys', '{success, segments, traces}'),
             ('tvc', '{curves}'), ('ad response', '{curves}')) v (name, kinds)
     JOIN models USING (name), unnest(kinds) kind, unnest('{360, 560}'::int[]) width
UNION ALL SELECT 'report of ' || name, attrib.report(model), CASE name WHEN 'logit' THEN '{source = <script>}' ELSE '{}' END::text[] FROM models;
