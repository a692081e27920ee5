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
SELECT rows_agree(
    $$ SELECT channel, converted, x_channel, x_con, con_prev, x_clicks, tlcon FROM covariates($s$(
           SELECT 1 AS who, timestamp '2026-01-01' + minutes * interval '1 min' AS at, channel, won, 1 AS clicks, 0 AS seconds, 0 AS brand
           FROM (VALUES (0, 'a', true), (0, 'b', true), (0, 'b', false), (30, 'a', false), (30, 'c', true), (60, 'c', false))
                v (minutes, channel, won))$s$) $$,
    $$ VALUES ('a', true, '{1,0,0}'::int[], 0, 0, 0, 0), ('b', true, '{0,1,0}', 0, 0, 0, 0), ('b', false, '{0,1,0}', 0, 0, 0, 0),
              ('a', false, '{2,2,0}', 2, 1, 3, ln(1.5)), ('c', true, '{1,2,1}', 2, 1, 3, ln(1.5)),
              ('c', false, '{2,2,2}', 3, 1, 5, ln(1.5)) $$,
    'touches at one time do not see each other');
SELECT ok(bool_and(marked BETWEEN 550 AND 650) AND sum(marked) = 1800, 'and draw lots for conversions without a channel')
FROM (SELECT sum(converted::int) AS marked FROM covariates($$(
          SELECT who, date '2026-01-01' AS at, channel, channel IS NULL AS won, 0 AS clicks, 0 AS seconds, 0 AS brand
          FROM generate_series(1, 900) who, unnest('{a, b, c, NULL, NULL}'::text[]) channel)$$) GROUP BY channel) channels;
CREATE DOMAIN amount AS numeric;
CREATE TABLE "As Saved" AS
SELECT 0 AS dropped, who::varchar AS "Кто", at AS "Time Stamp", ' ' || channel AS "Kanal", CASE won WHEN 1 THEN 'Yes' ELSE '' END AS "Won?",
       coalesce(clicks::text, ' ') AS "Clicks", seconds::amount AS "Größe", brand::int AS "Brand" FROM example;
ALTER TABLE "As Saved" DROP dropped;
SELECT results_eq(
    $$ SELECT * FROM journey_covariates('"As Saved"', 'Кто', '"Time Stamp"', 'Kanal', 'Won?', 'Clicks', 'Größe', 'Brand') ORDER BY 1, 2 $$,
    $$ SELECT * FROM covariates('example') ORDER BY 1, 2 $$, 'columns may be named and typed as people save them');
SELECT ok(bool_and(brand = converted::int) AND max(y_clicks) = 24, 'one column may serve twice')
FROM journey_covariates('example', 'who', 'at', 'channel', 'won', 'clicks', 'clicks', 'won');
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
CALL use_workers(0);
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

SELECT ok(agrees(avg(predict(model, rows)), avg(converted::int), 0.1), 'predict scores rows of covariates') FROM fit, rows;
SELECT fails('SELECT predict(model, touches) FROM fit, touches', '42703', 'journey_covariates', 'but not bare events');
CREATE TABLE pooled AS SELECT quick('touches', '{"max_channels": 3, "counts": "log1p"}') AS model;
SELECT rows_agree(
    $$ SELECT user_id, touch, predict(model, r) FROM pooled, covariates('(SELECT * FROM touches WHERE who < 9)', '{"counts": "log1p"}') r $$,
    $$ SELECT user_id, touch, predict(model, r) FROM pooled, covariates('touches', '{"max_channels": 3, "counts": "log1p"}') r
       WHERE user_id::int < 9 $$, 'and matches their channels to the model''s');
SELECT fails(format('SELECT predict(model, r) FROM %s, covariates(''touches'', %L) r', fit, options), '22000', pattern, pattern)
FROM (VALUES ('fit', '{"counts": "log1p"}', 'does not hold counts'), ('pooled', '{}', 'does not hold the logarithms'),
             ('pooled', '{"max_channels": 2, "counts": "log1p"}', 'may have pooled channel "price"')) cases (fit, options, pattern);
SELECT rows_agree(
    $$ SELECT channel, probability FROM fit, next_click(model, NULL, NULL, NULL, now()) $$,
    $$ SELECT DISTINCT channel, predict(model, rows, 'population') FROM fit, rows WHERE touch = 1 AND brand = 0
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
SELECT results_eq(
    $$ SELECT n.* FROM fit, next_click(model, ARRAY[date '2026-01-01'], '{search}', '{t}', '2026-01-03', '{2}', '{0}', '{f}') n $$,
    $$ SELECT n.* FROM fit, next_click(model, '{2026-01-01}', '{search}', '{t}', date '2026-01-03', '{2}', '{0}', '{f}') n $$,
    'a bare time takes the type of the other');
SELECT fails($$ SELECT next_click(model, ARRAY[current_date], ARRAY['search'], ARRAY[true], now()) FROM fit $$, '42804',
             'one type of time.*now\(\)::date', 'dates and an instant do not mix');
SELECT fails($$ SELECT next_click(model, ARRAY[now()], ARRAY['search'], ARRAY[true], now()) FROM fit $$, '22023',
             '"clicks" must have an element', 'a column that the model uses cannot be left out');
SELECT fails($$ SELECT next_click(model, ARRAY[now()], ARRAY['search', 'price'], ARRAY[true], now()) FROM fit $$, '22023',
             '"channels" must have an element', 'arrays must be of one length');
SELECT fails($$ SELECT next_click(model, ARRAY[now()], ARRAY['serch'], ARRAY[true], now(), '{1}', '{1}', ARRAY[true]) FROM fit $$,
             '22000', 'Did you mean "search"', 'an unknown channel is refused');

-- Every touch converts with a chance of 0.1, however many share its day.
CREATE TABLE daily AS
SELECT quick($$(SELECT n % 300 AS who, date '2026-01-01' + floor(3 * chance(n, 1, 2))::int AS at, chance(n, 2, 2) < 0.5 AS channel,
                       chance(n, 3, 2) < 0.1 AS won, 0 AS clicks, 0 AS seconds, 0 AS brand FROM generate_series(1, 3600) n)$$) AS model;
SELECT ok(bool_and(probability BETWEEN 0.08 AND 0.125), 'with dates, the bid for a first touch is right')
FROM daily, next_click(model, NULL, NULL, NULL, date '2026-01-01');
SELECT is_empty($$ SELECT FROM daily, posterior(model) WHERE term LIKE 'x%' $$, 'and sessions have nothing to count');

SELECT * FROM finish();
ROLLBACK;
