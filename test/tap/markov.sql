BEGIN;
\ir ../attribution.sql
SELECT no_plan();

SELECT rows_agree(
    $$ SELECT channel, removal_effect, conversions FROM attrib.markov(counted('a (999999, 0, 9000000)', 'b > a (1, 0, 0)')) $$,
    $$ VALUES ('a', 1, 1e13::float8 / 10000001), ('b', 1e-7, 1e6::float8 / 10000001) $$, 'M1: a rare channel');
SELECT rows_agree(
    $$ SELECT channel, removal_effect, conversions, value_removal_effect, value, share, journeys, converting_journeys
       FROM attrib.markov(counted('a (1, 100, 1)', 'b (1, 10, 1)', 'a > b (1, 10, 1)')) $$,
    $$ VALUES ('a', 2 / 3.0, 1.5, 11 / 12.0, 1320 / 13.0, 0.5, 4, 2), ('b', 2 / 3.0, 1.5, 1 / 6.0, 240 / 13.0, 0.5, 4, 2) $$,
    'M2: value has its own effects');
SELECT rows_agree(
    $$ SELECT channel, removal_effect, conversions, value, value_removal_effect
       FROM attrib.markov(counted('a > b (1, 0, 0)', 'a (1, 0, 0)', 'b > c (2, 0, 0)')) $$,
    $$ VALUES ('a', 0.5, 8 / 7.0, 0, NULL), ('b', 0.75, 12 / 7.0, 0, NULL), ('c', 0.5, 8 / 7.0, 0, NULL) $$,
    'M3: converting paths only');

CREATE TABLE m4 AS SELECT counted('a > a > b (1, 0, 0)', 'a (0, 0, 1)', 'b (1, 0, 1)') AS paths;
ALTER TABLE m4 ADD collapsed attrib.paths GENERATED ALWAYS AS (attrib.transform(paths, '{"collapse": "runs"}')) STORED;
SELECT rows_agree($$ SELECT to_state, count, probability FROM m4, attrib.transitions(paths) WHERE from_state = 'a' $$,
                  $$ VALUES ('a', 1, 1 / 3.0), ('b', 1, 1 / 3.0), ('Null', 1, 1 / 3.0) $$, 'M4: repeated touches');
SELECT rows_agree($$ SELECT to_state, probability FROM m4, attrib.transitions(collapsed) WHERE from_state = 'a' $$,
                  $$ VALUES ('b', 0.5), ('Null', 0.5) $$, 'M4: with runs collapsed');
SELECT rows_agree(format('SELECT channel, removal_effect, conversions FROM m4, attrib.markov(%s)', version),
                  $$ VALUES ('a', 1 / 3.0, 0.5), ('b', 1, 1.5) $$, 'M4: credit of ' || version)
FROM unnest('{paths, collapsed}'::text[]) version;

CREATE TABLE m5 AS
SELECT counted(' Paid Search >Paid Social (1, 0, 0)', 'Null > Conversion (1, 0, 0)', 'Start (1, 0, 1)', '(2, 0, 0)') AS paths;
SELECT rows_agree(
    'SELECT channel, removal_effect, conversions FROM m5, attrib.markov(paths)',
    $$ SELECT unnest('{Paid Search, Paid Social, "Null", Conversion, Start}'::text[]), 1 / 3.0, 0.6
       UNION ALL SELECT '(unattributed)', NULL, 2 $$, 'M5: channel names');
SELECT rows_agree(
    $$ SELECT from_state, to_state, count FROM m5, attrib.transitions(paths) WHERE from_state || to_state !~ 'Paid' $$,
    $$ VALUES ('Start', '"Null"', 1), ('Start', '"Start"', 2), ('"Null"', '"Conversion"', 1),
              ('"Conversion"', 'Conversion', 1), ('"Start"', 'Conversion', 1), ('"Start"', 'Null', 1) $$,
    'M5: transitions tell such channels from the chain''s own states');
SELECT rows_agree(
    $$ SELECT memory, channel, removal_effect, conversions
       FROM generate_series(1, 3) memory, attrib.markov(counted('a > c (1, 0, 0)', 'b > c (0, 0, 1)'), memory) $$,
    $$ VALUES (1, 'a', 0.5, 0.25), (1, 'b', 0.5, 0.25), (1, 'c', 1, 0.5), (2, 'a', 1, 0.5), (2, 'b', 0, 0), (2, 'c', 1, 0.5),
              (3, 'a', 1, 0.5), (3, 'b', 0, 0), (3, 'c', 1, 0.5) $$, 'M6: higher orders');

SELECT rows_agree($$ SELECT channel, conversions, share, removal_effect, conversions_low FROM attrib.markov(counted('a (0, 0, 3)'), 1, 5) $$,
                  $$ VALUES ('a', 0, NULL, NULL, NULL) $$, 'without conversions the effects are NULL');
SELECT rows_agree($$ SELECT channel, conversions FROM attrib.markov(counted('(2, 0, 1)'), 2, 5) $$,
                  $$ VALUES ('(unattributed)', 2) $$, 'without touches everything is unattributed');
SELECT rows_agree(
    $$ SELECT channel, value, value_removal_effect FROM attrib.markov(counted('a (1, 100, 0)', 'b > c (1, -60, 0)')) $$,
    $$ VALUES ('a', 100, 2.5), ('b', -30, -1.5), ('c', -30, -1.5) $$, 'gains and refunds are shared separately');
SELECT is(count(value_removal_effect), 0::bigint, 'values that cancel have no effects')
FROM attrib.markov(counted('a (1, 0.1, 0)', 'b (1, 0.2, 0)', 'c (1, -0.3, 0)'));
SELECT rows_agree(format($$ SELECT channel, conversions, share FROM attrib.%s(counted('(unattributed) (1, 0, 1)', '(2, 0, 0)')%s) $$, reader, model),
                  $$ VALUES ('(unattributed)', 3, 1) $$, reader || ' has one row of that name')
FROM (VALUES ('markov', ''), ('credit', $$, 'last'$$)) v (reader, model);
SELECT is_empty('SELECT FROM attrib.markov(NULL), attrib.metrics(NULL::attrib.paths)', 'NULL paths give no rows');
SELECT rows_agree('SELECT m.* FROM m4, attrib.markov(paths, NULL, NULL, NULL, NULL) m', 'SELECT m.* FROM m4, attrib.markov(paths) m',
                  'NULL arguments mean their defaults');
SELECT fails(format('SELECT FROM m4, attrib.%s', call), '22023', pattern, 'refused: ' || call) FROM (VALUES
    ('markov(paths, 0)', 'memory'), ('markov(paths, 1, -1)', 'resamples'), ('markov(paths, 1, 10, 95)', 'give 0.95'),
    ($$markov(paths, 1, 10, 'NaN')$$, 'confidence'), ('transitions(paths, 1001)', 'memory'),
    ('markov_orders(paths, 0)', 'max_memory'), ($$what_if(paths, '{c, emial}')$$, 'names "c"'),
    ($$what_if(counted('email (1, 0, 0)'), '{"  emial  "}')$$, 'Did you mean "email"')) v (call, pattern);

-- When the order covers whole paths, a channel's effect is the part of the conversions that it is in.
-- This chain is too large to invert.
CREATE TABLE large AS
SELECT attrib.path_agg(ARRAY(SELECT floor(40 * uniform(n, step) ^ 2)::text FROM generate_series(1, 1 + n % 6) step),
                       n % 3, n % 3 * 10, 1) AS paths FROM generate_series(1, 9000) n;
SELECT cmp_ok(count(DISTINCT from_state), '>', 10000::bigint, 'a chain with many states') FROM large, attrib.transitions(paths, 6);
SELECT rows_agree(
    'SELECT channel, removal_effect, converting_journeys FROM large, attrib.markov(paths, 6)',
    $$ SELECT channel, sum(conversions) / 9000, sum(conversions)
       FROM large, attrib.list_paths(paths), LATERAL (SELECT DISTINCT unnest(path) AS channel) c GROUP BY channel $$,
    'has the effects that counting gives', 1e-11);
SELECT rows_agree(
    $$ SELECT w.* FROM large, attrib.what_if(paths, '{0, 7, 30}', 6) w $$,
    $$ SELECT 9000 - sum(conversions), 90000 - sum(value), sum(conversions), sum(value)
       FROM large, attrib.list_paths(paths) WHERE path && '{0, 7, 30}' $$, 'also for several channels at once', 1e-11);
SELECT rows_agree(
    $$ SELECT channel, removal_effect FROM attrib.markov((SELECT attrib.merge_agg(paths) FROM (
           TABLE large UNION ALL SELECT attrib.path_agg(repeat('x>y>', 500000), 1)) both_parts), 6) $$,
    $$ SELECT channel, converting_journeys / 9001 FROM large, attrib.markov(paths, 6)
       UNION ALL SELECT unnest('{x, y}'::text[]), 1 / 9001.0 $$, 'and with a crawler that loops a million times', 1e-9);

SELECT rows_agree(
    $$ SELECT without::text, w.* FROM (VALUES ('{a}'::text[]), ('{" A ", NULL, b}'), ('{}')) v (without),
           attrib.what_if(counted('a (1, 100, 1)', 'b (1, 10, 1)', 'a > b (1, 10, 1)', '(1, 5, 0)'), without) w $$,
    $$ VALUES ('{a}', 2, 15, 2, 110), ('{" A ",NULL,b}', 1, 5, 3, 120), ('{}', 4, 125, 0, 0) $$, 'what_if');

\if :has_shared
\cd :shared
CREATE TABLE input (source text, path text, conversions float8, value float8, nulls float8, line serial);
CREATE TABLE reference (source text, memory int, channel text, effect float8, conversions float8, value_effect float8, value float8);
CREATE PROCEDURE label(name text) LANGUAGE sql AS $$
    UPDATE input SET source = name WHERE source IS NULL;
    UPDATE reference SET source = name, value = coalesce(value, 0) WHERE source IS NULL
$$;
\copy input (path, conversions, value, nulls) FROM 'data/attribution/pathdata.csv' CSV HEADER
\copy reference (memory, channel, effect, conversions, value_effect, value) FROM 'reference/attribution/pathdata_markov.csv' CSV HEADER
CALL label('pathdata');
\copy input (path, conversions) FROM 'data/attribution/ga4_paths.csv' CSV HEADER
\copy reference (memory, channel, effect, conversions) FROM 'reference/attribution/ga4_markov.csv' CSV HEADER
CALL label('ga4');
\copy input (path, conversions, nulls) FROM 'data/attribution/article_equivalent_paths.csv' CSV HEADER
\copy reference (memory, channel, effect, conversions) FROM 'reference/attribution/article_markov.csv' CSV HEADER
CALL label('article');
CREATE TABLE summaries AS SELECT source, attrib.path_agg(path, conversions, value, nulls) AS paths FROM input GROUP BY source;

SELECT rows_agree(
    format($$ SELECT channel, removal_effect, conversions, value_removal_effect, value
              FROM summaries, attrib.markov(paths, %s) WHERE source = %L $$, memory, source),
    format('SELECT channel, effect, conversions, value_effect, value FROM reference WHERE (memory, source) = (%s, %L)', memory, source),
    format('%s at order %s', source, memory), 1e-9)
FROM reference GROUP BY source, memory ORDER BY source, memory;

SELECT rows_agree(
    $$ SELECT channel, removal_effect, conversions, value_removal_effect, value FROM attrib.markov((
           SELECT attrib.journey_agg(ROW(line, copy), to_timestamp(place), channel, copy <= conversions AND place = cardinality(steps),
                                     value / greatest(conversions, 1))
           FROM input, generate_series(1, (conversions + nulls)::int) copy, string_to_array(path, '>') steps,
                unnest(steps) WITH ORDINALITY s (channel, place) WHERE source = 'pathdata'), 2) $$,
    $$ SELECT channel, effect, conversions, value_effect, value FROM reference WHERE (memory, source) = (2, 'pathdata') $$,
    'pathdata as events', 1e-9);

CREATE TABLE counts (from_state text, to_state text, count float8);
\copy counts FROM 'data/attribution/article_transitions.csv' CSV HEADER
SELECT rows_agree($$ SELECT from_state, to_state, count FROM summaries, attrib.transitions(paths) WHERE source = 'article' $$,
                  'TABLE counts', 'the article''s transitions', 0);

CREATE TABLE intervals (channel text, share float8, sd float8, low float8, high float8);
\copy intervals FROM 'reference/attribution/pathdata_bootstrap.csv' CSV HEADER
SELECT is(count(*) FILTER (WHERE abs(wide.conversions_low / 19785 - low) <= 0.4 * sd AND abs(wide.conversions_high / 19785 - high) <= 0.4 * sd
                             AND abs((narrow.conversions_high - narrow.conversions_low) / 19785 / 2 / sd - 1) <= 0.1),
          12::bigint, 'bootstrap limits and spreads on pathdata')
FROM summaries, attrib.markov(paths, 1, 4000) wide JOIN attrib.markov(paths, 1, 4000, 0.6827) narrow USING (channel)
     JOIN intervals USING (channel) WHERE source = 'pathdata';

CREATE TABLE fits (memory int, log_likelihood float8, auc float8);
\copy fits FROM 'reference/attribution/pathdata_order.csv' CSV HEADER
SELECT is(count(*) FILTER (WHERE agrees(o.log_likelihood / metric(even, 'journeys'), fits.log_likelihood, 1e-9) AND abs(o.auc - fits.auc) <= 1e-4),
          5::bigint, 'held-out fit of each order on pathdata')
FROM (SELECT attrib.path_agg(path, conversions, value, nulls) FILTER (WHERE line % 2 = 1) AS odd,
             attrib.path_agg(path, conversions, value, nulls) FILTER (WHERE line % 2 = 0) AS even
      FROM input WHERE source = 'pathdata') halves,
     attrib.markov_orders(odd, 5, held_out => even) o JOIN fits USING (memory);
\else
SELECT skip('the shared data is absent', 11);
\endif

SELECT * FROM finish();
ROLLBACK;
