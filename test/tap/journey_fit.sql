BEGIN;
SET search_path = public, attrib;
\i test/bench/workloads/mixture.sql
SELECT no_plan();

CREATE TABLE example (who text, at timestamp, channel text, won int, clicks int, seconds numeric, brand boolean);
INSERT INTO example VALUES
    ('B', '2026-01-01 10:00', 'price',       0, 5, 240, false),
    ('A', '2026-01-02 14:00', 'other',       0, NULL, NULL, NULL),
    ('A', '2026-01-02 11:00', 'search',      1, 6, 300, false),
    ('A', '2026-01-02 10:50', 'price',       0, 4, 180, false),
    ('A', '2026-01-01 10:50', 'direct',      0, 1,  30, true),
    ('A', '2026-01-01 10:20', 'search',      1, 8, 600, true),
    ('A', '2026-01-01 09:20', 'retargeting', 0, 2,  60, false),
    ('A', '2026-01-01 09:00', 'search',      0, 3, 120, false);
CREATE VIEW no_covariates AS SELECT * FROM journey_covariates('example', 'who', 'at', 'channel', 'won') LIMIT 0;
CREATE FUNCTION covariates(source text, options jsonb = '{}') RETURNS SETOF no_covariates LANGUAGE sql AS $$
    SELECT * FROM journey_covariates(source, 'who', 'at', 'channel', 'won', 'clicks', 'seconds', 'brand', options) $$;

-- Worked by hand. The channels are direct, other, price, retargeting and search.
SELECT rows_agree(
    $$ SELECT user_id, touch, channel, x_channel, x_con, con_prev, tlcon, x_clicks, x_time, x_brand, brand,
              y_channel, y_con, y_clicks, y_time, y_brand, ist, session FROM covariates('example') $$,
    $$ VALUES ('A', 1, 'search',      '{0,0,0,0,1}'::int[], 0, 0, 0, 0, 0, 0, 0, '{0,0,0,0,0}'::int[], 0, 0, 0, 0, 0, 1),
              ('A', 2, 'retargeting', '{0,0,0,1,1}', 0, 0, 0,      3,  1.0986, 0, 0, '{0,0,0,0,0}', 0, 0,  0,      0, 0,      1),
              ('A', 3, 'search',      '{0,0,0,1,2}', 0, 0, 0,      5,  1.7918, 1, 1, '{0,0,0,0,0}', 0, 0,  0,      0, 0,      1),
              ('A', 4, 'direct',      '{1,0,0,1,2}', 1, 1, 0.4055, 13, 4.1897, 2, 1, '{0,0,0,0,0}', 0, 0,  0,      0, 0,      1),
              ('A', 5, 'price',       '{0,0,1,0,0}', 0, 0, 3.2387, 0,  0,      0, 0, '{1,0,0,1,2}', 1, 14, 4.5951, 2, 3.2189, 2),
              ('A', 6, 'search',      '{0,0,1,0,1}', 0, 0, 3.2452, 4,  1.3863, 0, 0, '{1,0,0,1,2}', 1, 14, 4.5951, 2, 3.2189, 2),
              ('A', 7, 'other',       '{0,1,0,0,0}', 0, 0, 1.3863, 0,  0,      0, 0, '{1,0,1,1,3}', 2, 24, 7.7732, 2, 1.3863, 3),
              ('B', 1, 'price',       '{0,0,1,0,0}', 0, 0, 0,      0,  0,      0, 0, '{0,0,0,0,0}', 0, 0,  0,      0, 0,      1) $$,
    'the covariates are those worked by hand', 1e-4);

CREATE VIEW orders_apart AS
SELECT who, at, channel, 0 AS won, clicks, seconds, brand FROM example
UNION ALL SELECT who, at + interval '5 min', NULL, 1, NULL, NULL, NULL FROM example WHERE won = 1
UNION ALL VALUES ('A', timestamp '2026-01-01 08:00', ' ', 1, 0, 0, false), ('A', '2026-01-02 12:00', NULL, 0, 9, 9, true),
                 (NULL, '2026-01-01 08:00', 'search', 1, 0, 0, false), ('B', NULL, 'search', 0, 0, 0, false);
SELECT results_eq($$ SELECT * FROM covariates('orders_apart') $$, $$ SELECT * FROM covariates('example') $$,
                  'a conversion without a channel marks the touch before it, and other such rows are no touches');
SELECT results_eq(
    $$ SELECT x_clicks FROM covariates('example', '{"onsite": "current"}') WHERE user_id = 'A' ORDER BY touch LIMIT 3 $$,
    $$ VALUES (3::float8), (5), (13) $$, 'the paper''s on-site sums hold the touch itself');
SELECT rows_agree(
    $$ SELECT y_channel[5], y_clicks, session, ist FROM covariates('example', '{"counts": "log1p"}') WHERE touch = 7 $$,
    $$ VALUES (ln(4), ln(25), ln(4), ln(4)) $$, 'sums can be logged');
SELECT is(max(session), 4::float8, 'the gap can be set') FROM covariates('example', '{"session_gap": "59 min"}');
SELECT is(array_agg(DISTINCT user_id), '{A}', 'and short journeys left out') FROM covariates('example', '{"min_touches": 2}');
SELECT results_eq(
    $$ SELECT channels, channel, y_channel FROM covariates('example', '{"max_channels": 3}') WHERE touch = 7 $$,
    $$ VALUES ('{price,search,(other)}'::text[], '(other)', '{1,3,2}'::float8[]) $$, 'the rarest channels are pooled');
SELECT results_eq(
    $$ SELECT channel, converted FROM covariates($s$(
           SELECT 1 AS who, date '2026-01-01' AS at, *, 0 AS clicks, 0 AS seconds, 0 AS brand
           FROM (VALUES ('a', true), ('c', false), ('b', false)) v (channel, won))$s$) ORDER BY touch $$,
    $$ VALUES ('b', false), ('c', false), ('a', true) $$, 'at equal times, conversions come last');
SELECT fails($$ SELECT covariates('(TABLE example UNION ALL SELECT ''C'', now()::timestamp, ''a'', 0, -1, 0, false)') $$,
             '22003', 'column "clicks"', 'negative clicks are refused');
SELECT fails($$ SELECT journey_covariates('example', 'who', 'clicks', 'channel', 'won') $$, '42804', 'column "clicks"',
             'and so is a time that is none');
SELECT fails($$ SELECT journey_model('(SELECT * FROM example WHERE false)', 'who', 'at', 'channel', 'won') $$,
             '22000', 'no touches', 'a fit needs touches');
SELECT fails($$ SELECT journey_model('(SELECT * FROM example WHERE won = 0)', 'who', 'at', 'channel', 'won') $$,
             '22000', '"won" is false in every row', 'and conversions');

CREATE FUNCTION quick(source text, options jsonb = '{}') RETURNS attrib.model LANGUAGE sql
RETURN journey_model(source, 'who', 'at', 'channel', 'won', 'clicks', 'seconds', 'brand', 1, 2,
                     options => '{"warmup": 60, "max_iterations": 100, "allow_unconverged": true}' || options);
SELECT results_eq(
    $$ SELECT name, value::int FROM metrics(quick('orders_apart')) WHERE name ~ '^(skipped|rows|conv.*s)' ORDER BY name $$,
    $$ VALUES ('conversions', 2), ('rows', 8), ('skipped_conversions', 2), ('skipped_rows', 3), ('skipped_users', 0) $$,
    'what a fit skips is counted');
SELECT is(value, 2::float8, 'and so are conversions that only the order of ties puts last')
FROM metrics(quick('(SELECT who, at::date, channel, won, clicks, seconds, brand FROM example)')) WHERE name = 'tied_conversions';
SELECT results_eq(
    $$ SELECT channel, touches::int, predicted_rate IS NULL FROM success(quick($s$(
           TABLE example UNION ALL SELECT 'B', '2026-01-03', 'price', 0, 0, 0, false
           UNION ALL SELECT rare, '2026-01-03', rare, 0, 0, 0, false FROM unnest('{x,y}'::text[]) rare)$s$,
           '{"min_touches": 2}')) WHERE channel >= 'search' $$,
    $$ VALUES ('search', 3, false), ('x', 0, true), ('y', 0, true) $$, 'channels may lack any fitted touch');

CREATE TABLE touches AS
SELECT user_id AS who, at, channel, converted AS won, clicks, seconds, brand FROM simulated_touches(600, 1);
CREATE TABLE fit AS SELECT quick('touches') AS model;
CREATE TABLE rows AS SELECT * FROM covariates('touches');

SELECT is(count(*), 28::bigint, 'five channels give 28 covariates') FROM fit, posterior(model) WHERE part = 'mean';
CALL use_workers(2);
SELECT ok(quick('(SELECT * FROM touches ORDER BY md5(touches::text))')::text = model::text AND quick('touches')::text = model::text,
          'neither the order of rows nor the plan changes a model') FROM fit;
SELECT rows_agree(
    $$ SELECT channel, touches, conversions, conversion_rate, conversion_share FROM fit, success(model) $$,
    $$ SELECT channel, count(*), sum(won::int), avg(won::int), sum(won::int) / sum(sum(won::int)) OVER () FROM touches GROUP BY 1 $$,
    'observed rates and shares are those of the table');
SELECT ok(bool_and(conversion_rate BETWEEN low AND high AND abs(predicted_rate - conversion_rate) < (high - low) / 6)
          AND agrees(sum(asp_share), 1) AND agrees(sum(predicted_share), 1), 'predicted rates are calibrated')
FROM fit, success(model);
SELECT ok(bool_and(conversion_rate BETWEEN low AND high), 'also under the other prior, and with one channel')
FROM (SELECT * FROM success(quick('touches', '{"prior": "bayesm", "counts": "log1p"}')) WHERE conversions > 5
      UNION ALL SELECT * FROM success(quick('(SELECT * FROM touches WHERE channel = ''search'')'))) both_fits;
SELECT rows_agree(
    $$ SELECT channel, asp FROM fit, success(model) $$,
    $$ WITH means AS (
           SELECT channels[i] AS level, term, avg(x) AS x FROM rows, generate_series(1, 5) i,
                LATERAL (VALUES ('channel', (channel = channels[i])::int), ('x_channel', x_channel[i]), ('y_channel', y_channel[i])) v (term, x)
           GROUP BY 1, 2)
       SELECT level, avg(asp) FROM (
           SELECT level, 1 / (1 + exp(-sum(value * x))) AS asp FROM fit, draws(model) JOIN means USING (term, level)
           WHERE part = 'mean' GROUP BY level, draw) by_draw GROUP BY level $$,
    'ASP is the paper''s formula', 1e-9);

CREATE VIEW wide AS
SELECT *, x_channel[1] AS x_channel_direct, x_channel[2] AS x_channel_other, x_channel[3] AS x_channel_price,
       x_channel[4] AS x_channel_retargeting, x_channel[5] AS x_channel_search,
       y_channel[1] AS y_channel_direct, y_channel[2] AS y_channel_other, y_channel[3] AS y_channel_price,
       y_channel[4] AS y_channel_retargeting, y_channel[5] AS y_channel_search
FROM rows;
SELECT ok(agrees(avg(predict(model, wide)), avg(converted::int), 0.1), 'predict scores rows of covariates') FROM fit, wide;
SELECT rows_agree(
    $$ SELECT channel, probability FROM fit, next_click(model, NULL, NULL, NULL, now()) $$,
    $$ SELECT DISTINCT channel, predict(model, wide, 'population') FROM fit, wide WHERE touch = 1 AND brand = 0
       UNION ALL SELECT 'direct', probability FROM fit, next_click(model, NULL, NULL, NULL, now()) WHERE channel = 'direct' $$,
    'without events, the next click is a stranger''s first touch');

CREATE TABLE histories AS
SELECT who, array_agg(at) AS times, array_agg(channel) AS channels, array_agg(won) AS won, array_agg(clicks) AS clicks,
       array_agg(seconds) AS seconds, array_agg(brand) AS brand
FROM (SELECT * FROM touches ORDER BY md5(touches::text)) shuffled GROUP BY who;
CREATE TABLE bids AS
SELECT t.won, probability
FROM fit, histories h JOIN touches t USING (who),
     next_click(model, times, channels, h.won, t.at - interval '1 ms', h.clicks, h.seconds, h.brand, t.brand) n
WHERE n.channel = t.channel;
SELECT ok(agrees(avg(probability), avg(won::int), 0.15) AND corr(probability, won::int) BETWEEN 0.05 AND 0.6,
          'bids from the events before each touch are calibrated, and do not see its outcome') FROM bids;
SELECT results_eq(
    $$ SELECT n.* FROM fit, next_click(model, ARRAY[date '2026-01-02', '2026-01-01', '2026-01-01'], ARRAY[NULL, ' Search', ''],
                                       ARRAY[1, 0, NULL], date '2026-01-03', '{0, 2, 0}', '{0, NULL, 0}', ARRAY[0, 0, 0]) n $$,
    $$ SELECT n.* FROM fit, next_click(model, '{2026-01-01}', '{search}', '{t}',
                                       timestamp '2026-01-03', '{2}', '{0}', ARRAY[false]) n $$,
    'events are read as the fit reads them');
SELECT fails($$ SELECT next_click(model, ARRAY[now()], ARRAY['search'], ARRAY[true], now()) FROM fit $$, '22023',
             '"clicks" must have an element', 'a column that the model uses cannot be left out');
SELECT fails($$ SELECT next_click(model, ARRAY[now()], ARRAY['search', 'price'], ARRAY[true], now()) FROM fit $$, '22023',
             '"channels" must have an element', 'arrays must be of one length');
SELECT fails($$ SELECT next_click(model, ARRAY[now()], ARRAY['serch'], ARRAY[true], now(), '{1}', '{1}', ARRAY[true]) FROM fit $$,
             '22000', 'Did you mean "search"', 'an unknown channel is refused');

SELECT * FROM finish();
ROLLBACK;
