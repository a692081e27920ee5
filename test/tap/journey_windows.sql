BEGIN;
\ir ../attribution.sql
SELECT no_plan();

CREATE TABLE buyer AS SELECT * FROM happened('1 01 09:00 a', '1 01 10:00 - $10', '1 01 11:00 b', '1 01 12:00 c $30', '1 01 13:00 - $5', '1 01 14:00 d');
SELECT results_eq(
    $$ SELECT attrib.journey_last(to_char(at, 'HH24'), at, channel, converted) OVER w, attrib.touch_credit(at, channel, converted) OVER w,
              attrib.touch_credit(at, channel, converted, value, 'first') OVER w, attrib.touch_credit(at, channel, converted, model => 'last') OVER w
       FROM buyer WINDOW w AS (PARTITION BY user_id ORDER BY at) $$,
    $$ VALUES ('10', 1::float8, 10::float8, 1::float8), ('10', 0, 0, 0), ('12', 0.5, 30, 0), ('12', 0.5, 0, 1), ('13', 1, 5, 1), ('14', 0, 0, 0) $$,
    'a repeat buyer, row by row');
SELECT rows_agree(
    $$ SELECT channel, at, attrib.touch_credit(at, channel, converted, value, 'markov',
                                           counted('a > b (1, 0, 0)', 'a (1, 0, 0)', 'b > c (2, 0, 0)')) OVER (ORDER BY at)
       FROM happened('1 01 09:00 a', '1 02 09:00 b', '1 03 09:00 a $10') $$,
    $$ VALUES ('a', timestamptz '2024-03-01 09:00', 2), ('b', '2024-03-02 09:00', 6), ('a', '2024-03-03 09:00', 2) $$,
    'Markov shares by the removal effects 1/2 and 3/4');

SELECT rows_agree(
    $$ SELECT amount, sum(credit) FROM (
           SELECT attrib.journey_last(value, at, channel, converted) OVER w AS amount, attrib.touch_credit(at, channel, converted, value) OVER w AS credit
           FROM happened('1 01 09:00 a', '1 02 09:00 - $100', '1 02 09:00 - $10') WINDOW w AS (ORDER BY at)) rows GROUP BY 1 $$,
    'VALUES (10, 10), (100, 100)', 'simultaneous orders each get their own value');

CREATE EXTENSION citext;
CREATE DOMAIN cookie AS text;
SELECT results_eq(
    format($$ SELECT attrib.touch_credit(at, channel, converted) OVER (PARTITION BY %s ORDER BY at)
              FROM happened('1 01 09:00 a', '1 02 09:00 - $1') $$, key),
    'VALUES (0::float8), (1)', 'no user in ' || key)
FROM unnest(ARRAY['nullif(user_id, 1)', $$repeat(' ', user_id)::cookie$$, $$repeat(' ', user_id)::citext, nullif(user_id, 1)$$,
                  'ROW(nullif(user_id, 1), NULL::text)']) key;

SELECT results_eq(
    $$ SELECT attrib.touch_credit(at, channel, converted, 1, 'markov', counted('a > (other) (1, 0, 0)')) OVER (ORDER BY at)
       FROM happened('1 01 09:00 a', '1 02 09:00 rare $1') $$,
    'VALUES (0.5::float8), (0.5)', 'a channel that was pooled counts as (other)');

-- A click in February earns March's credit, by both routes.
CREATE TABLE months (user_id, at, channel, converted) AS
VALUES (1, timestamptz '2026-02-27', 'video', false), (1, '2026-03-02', NULL, true), (2, '2026-02-20', 'email', true);
SELECT is(listed(attrib.journey_agg(user_id, at, channel, converted, NULL, '{"since": "2026-03-01", "until": "2026-04-01"}')),
          '{"video (1, 0, 0)"}', 'by since and until') FROM months;
SELECT is(listed(attrib.journey_agg(user_id, at, channel, converted)), '{"video (1, 0, 0)"}', 'by journey_last')
FROM (SELECT *, attrib.journey_last(at::date, at, channel, converted) OVER (PARTITION BY user_id ORDER BY at) AS day FROM months) m
WHERE day >= '2026-03-01';

-- On random events with ties and NULL users, under several options.
CREATE TABLE events AS SELECT * FROM messy_events(3000, 300);
CREATE TABLE summaries AS
SELECT options, attrib.journey_agg(user_id, at, channel, converted, value, options) AS paths FROM events, unnest(ARRAY[
    '{}', '{"lookback": "3 days", "half_life": "1 day"}', '{"session_gap": "8 hours", "inactivity": "2 days"}',
    '{"repeat": "inherit", "lookback": "5 days", "since": "2024-03-05"}', '{"inactivity": "4 days", "as_of": "2024-03-15"}']::jsonb[]) options
GROUP BY options;
SELECT rows_agree(
    format($$ SELECT model, coalesce(channel, '(unattributed)'), sum(credit) FROM (
                  SELECT model, channel, attrib.touch_credit(at, channel, converted, value, model, paths, options)
                                         OVER (PARTITION BY user_id ORDER BY at) AS credit
                  FROM events, summaries, (SELECT %L AS model) m WHERE options = %L) rows GROUP BY 1, 2 $$, model, options),
    format($$ SELECT model, channel, value FROM summaries, attrib.credit(paths, %L) WHERE options = %L $$, model, options),
    format('touch_credit adds up to credit: %s with %s', model, options), 1e-11)
FROM summaries, unnest('{first, last, last_non_direct, linear, position, time_decay, shapley}'::text[]) model;
SELECT rows_agree(
    $$ SELECT sum(credit) FROM (
           SELECT attrib.touch_credit(at, channel, converted, value, 'markov', (SELECT paths FROM summaries WHERE options = '{}'))
                  OVER (PARTITION BY user_id ORDER BY at) AS credit FROM events) rows $$,
    'SELECT sum(value) FROM events WHERE converted', 'Markov parts add up to the total');
SELECT rows_agree(
    format($$ SELECT p.* FROM attrib.list_paths((SELECT attrib.merge_agg(paths) FROM (
                  SELECT attrib.journey_agg(user_id, at, channel, converted, round(value), %1$L) AS paths FROM (
                      SELECT *, attrib.journey_last(at::date, at, channel, converted, %1$L) OVER (PARTITION BY user_id ORDER BY at) AS day
                      FROM events) dated GROUP BY day) days)) p $$, options),
    format('SELECT * FROM attrib.list_paths((SELECT attrib.journey_agg(user_id, at, channel, converted, round(value), %L) FROM events))', options),
    format('daily summaries merge into the whole, with %s', options), 0)
FROM summaries WHERE NOT options ? 'repeat';

SET LOCAL work_mem = '64kB';
SELECT rows_agree(
    $$ SELECT count(DISTINCT last), sum(credit) FROM (
           SELECT attrib.journey_last(n::text, to_timestamp(n), n % 7, n % 1000 = 0) OVER w AS last,
                  attrib.touch_credit(to_timestamp(n), n % 7, n % 1000 = 0) OVER w AS credit
           FROM generate_series(1, 200000) n WINDOW w AS (ORDER BY n)) rows $$,
    'VALUES (200, 200)', 'a partition far larger than work_mem', 1e-9);

SELECT is(attrib.touch_credit(current_date, 'a', true, NULL, 'first') OVER (), 1::float8, 'a bare NULL skips the value');
SELECT is(attrib.touch_credit(current_date, 'a', true, NULL::numeric) OVER (), 0::float8, 'a value that is NULL is 0');

SELECT fails(format('SELECT attrib.%s FROM buyer', call), state, pattern, 'refused: ' || call) FROM (VALUES
    ('touch_credit(at, channel, converted) OVER (ORDER BY at DESC)', '22000', 'order of column "at"'),
    ($$touch_credit(at, channel, converted, 'first') OVER (ORDER BY at)$$, '42804', 'must be a number.*Pass NULL to skip it'),
    ($$touch_credit(at, channel, converted, jsonb_build_object()) OVER (ORDER BY at)$$, '42804', 'jsonb.*Pass NULL to skip it'),
    ($$journey_agg(1, at, channel, converted, jsonb_build_object())$$, '42804', 'jsonb.*Pass NULL to skip it'),
    ($$path_agg(channel, 1, jsonb_build_object())$$, '42804', 'jsonb.*Pass NULL to skip it'),
    ($$touch_credit(at, channel, converted, 1, 'markov') OVER (ORDER BY at)$$, '22023', 'needs argument "paths"'),
    ($$touch_credit(at, channel, converted, 1, 'shapley', counted('a (1, 0, 0)')) OVER (ORDER BY at)$$, '22023', 'channel "b" is not in'),
    ($$touch_credit(at, channel, converted, 1, CASE WHEN converted THEN 'last' END) OVER (ORDER BY at)$$, '22023', 'changes within a partition'),
    ($$journey_last(at, at, channel, converted, '{"direct": "a"}') OVER (ORDER BY at)$$, '22023', 'unknown option')) v (call, state, pattern);

SELECT * FROM finish();
ROLLBACK;
