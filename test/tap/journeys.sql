BEGIN;
\ir ../attribution.sql
SELECT no_plan();

SELECT is(listed(journeys('{}', e[a], e[b], e[c])), '{"a > b (1, 10, 0)"}', format('J1: equal times, rows %s%s%s', a, b, c))
FROM (SELECT ARRAY['1 01 09:00 - $10', '1 01 09:00 b', '1 01 09:00 a'] AS e) events,
     generate_series(1, 3) a, generate_series(1, 3) b, generate_series(1, 3) c WHERE a * b * c = 6;

CREATE TABLE j2 AS SELECT journeys('{"lookback": "7 days"}', '1 01 09:00 a', '1 03 09:00 b', '1 10 09:00 - $50',
                                   '1 11 09:00 c', '2 01 09:00 - $20', '2 02 09:00 c') AS paths;
SELECT is(listed(paths), '{"(1, 20, 0)", "b (1, 50, 0)", "c (0, 0, 2)"}', 'J2: touches outside the window') FROM j2;
SELECT rows_agree($$ SELECT channel, conversions, value FROM j2, attrib.credit(paths, 'first') $$,
                  $$ VALUES ('b', 1, 50), ('c', 0, 0), ('(unattributed)', 1, 20) $$, 'J2: first-touch credit');

CREATE TABLE j3 AS SELECT '{1 01 09:00 a, 1 01 10:00 - $10, 1 01 11:00 b, 1 01 12:00 c $30, 1 01 13:00 - $5}'::text[] AS lines;
SELECT rows_agree($$ SELECT channel, conversions, value FROM j3, attrib.credit(journeys('{}', VARIADIC lines), 'linear') $$,
                  $$ VALUES ('a', 1, 10), ('b', 0.5, 15), ('c', 0.5, 15), ('(unattributed)', 1, 5) $$, 'J3: a repeat buyer');

-- Options, each on events worked by hand.
SELECT is(listed(journeys('{"repeat": "Inherit"}', VARIADIC lines)), '{"a (1, 10, 0)", "b > c (2, 35, 0)"}',
          'repeat: an order with no new touch inherits') FROM j3;
SELECT is(listed(journeys(options::jsonb, VARIADIC lines::text[])), want::text[], description) FROM (VALUES
    ('{"repeat": "inherit", "lookback": "2 days"}', '{1 01 09:00 a, 1 02 09:00 b $1, 1 04 09:00 - $2, 1 09 09:00 - $4, 1 10 09:00 -}',
     '{"(1, 4, 0)", "a > b (1, 1, 0)", "b (1, 2, 0)"}', 'an inherited path obeys the lookback'),
    ('{"repeat": "inherit", "until": "2024-03-04"}', '{1 01 09:00 a $1, 1 02 09:00 - $2, 1 03 09:00 - $4, 1 04 09:00 - $8}',
     '{"a (3, 7, 0)"}', 'and each order that inherits obeys the period'),
    ('{"inactivity": "1 day"}', '{1 01 09:00 a, 1 02 09:00 b, 1 03 09:01 c, 1 04 09:00 -, 1 05 09:00 - $3}',
     '{"a > b (0, 0, 1)", "c (1, 3, 0)"}', 'inactivity: only a longer pause between rows ends a journey'),
    ('{"lookback": "1 day"}', '{1 01 09:00 a, 1 03 09:00 b, 1 04 09:00 c, 1 20 09:00 -}',
     '{"b > c (0, 0, 1)"}', 'lookback: a non-conversion looks back from its last touch'),
    ('{"session_gap": "30 min"}', '{1 01 09:00 a, 1 01 09:20 b, 1 01 09:40 -, 1 01 10:00 a, 1 01 11:00 a, 1 01 11:01 a $1, 1 01 11:02 a}',
     '{"a (0, 0, 1)", "a > b > a (1, 1, 0)"}', 'session_gap: one touch for each channel, session and journey'),
    ('{"since": "2024-03-02", "until": "2024-03-03"}',
     '{1 01 09:00 a, 1 02 00:00 - $1, 2 02 09:00 b, 2 03 00:00 - $2, 3 01 09:00 c, 3 02 23:59 d, 4 01 09:00 e $4}',
     '{"a (1, 1, 0)", "c > d (0, 0, 1)"}', 'since and until: whole journeys, by when they end'),
    ('{"inactivity": "2 days", "as_of": "2024-03-10"}', '{1 07 23:59 a, 2 08 00:00 b, 3 09 09:00 c $1, 4 09 09:00 d, 4 10 09:00 - $2}',
     '{"a (0, 0, 1)", "c (1, 1, 0)"}', 'as_of: journeys still open then are left out'),
    ('{}', '{- 01 09:00 a, - 01 10:00 b $1, - 01 11:00 - $2, 1 01 09:00 c, 1 - d $4, 1 - e}',
     '{"(1, 2, 0)", "b (1, 1, 0)", "c (0, 0, 1)", "d (1, 4, 0)"}', 'a conversion without a user or time is a journey by itself')
) v (options, lines, want, description);

SELECT is(metric(journeys('{"inactivity": "2 days", "as_of": "2024-03-10"}', '1 01 09:00 a', '2 09 09:00 b'), 'open_journeys'),
          1::float8, 'open journeys are counted');
SELECT is(metric(journeys('{}', '- 01 09:00 a', '1 - a', '1 01 09:00 a'), 'skipped_rows'), 2::float8, 'so are skipped rows');
SELECT is(metric(journeys('{"since": "2024-03-01"}', '1 - a $1'), 'undated_conversions'), 1::float8,
          'and conversions that no period can hold');
SELECT rows_agree(
    $$ SELECT channel, conversions, value FROM attrib.credit(journeys('{"half_life": "1 day"}',
           '1 01 09:00 a', '1 02 09:00 b', '1 03 09:00 c', '1 30 09:00 - $70'), 'time_decay') $$,
    $$ VALUES ('a', 1 / 7.0, 10), ('b', 2 / 7.0, 20), ('c', 4 / 7.0, 40) $$, 'half_life');
SELECT is(journeys('{" LookBack ": "7 DAYS", "since": null}', '1 01 09:00 a')::text,
          journeys('{"lookback": "168:00"}', '1 01 09:00 a')::text, 'options as people type them');

SELECT fails(format($$ SELECT journeys(%L, '1 01 09:00 a') $$, options), '22023', pattern, 'refused: ' || options) FROM (VALUES
    ('{"look_back": "1 day"}', 'unknown option "look_back".*mean "lookback".*"inactivity"'),
    ('{"memory": 2}', 'unknown option'),
    ('{"lookback": 30}', '"lookback".*unit'),
    ('{"lookback": "soon"}', '"lookback"'),
    ('{"lookback": "-1 day"}', '"lookback" must not be negative'),
    ('{"half_life": "0 days"}', '"half_life"'),
    ('{"since": "2024-13-45"}', '"since"'),
    ('{"since": "2024-03-02", "until": "2024-03-02"}', 'must be before'),
    ('{"as_of": "2024-03-02"}', 'needs option "inactivity"'),
    ('{"repeat": "again"}', '"reset", "inherit"'),
    ('[]', 'JSON object')) v (options, pattern);

-- Types. In each row the first two keys are equal and the third is another.
CREATE EXTENSION citext;
CREATE TYPE medium AS ENUM ('web', 'app');
CREATE DOMAIN amount AS numeric;
CREATE FUNCTION by_keys(keys text) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    paths attrib.paths;
BEGIN
    EXECUTE format($q$ SELECT attrib.journey_agg(key, date '2024-03-01' + n, chr(96 + n), false)
                       FROM (VALUES (1, %s), (2, %s), (3, %s)) v (n, key) $q$, VARIADIC string_to_array(keys, ';')) INTO paths;
    RETURN listed(paths);
END $$;
SELECT is(by_keys(keys), '{"a > b (0, 0, 1)", "c (0, 0, 1)"}', 'keys ' || keys) FROM unnest(ARRAY[
    '1::int2; 1::int2; -1::int2', '1; 1; 4294967296', '1.0; 1.00; -1', '1.0::amount; 1.00::amount; 10::amount',
    $$0::float8; '-0'; 1e-300$$, $$'NaN'::float4; -'NaN'::float4; 0::float4$$, $$'x'; 'x'; 'X'$$, $$'x'::bpchar; 'x '; ' x'$$,
    $$'x'::citext; 'X'; 'y'$$, $$md5('1')::uuid; md5('1')::uuid; md5('2')::uuid$$,
    $$'\x00'::bytea; '\x00'; '\x0000'$$, $$inet '10.0.0.1'; '10.0.0.1/32'; '10.0.0.1/8'$$, $$'web'::medium; 'web'; 'app'$$,
    $$interval '1 day'; '24 hours'; '-1 day'$$, $$'{"a": [1.0]}'::jsonb; '{"a": [1]}'; '{"a": 1}'$$, $$1::money; 1::money; 2::money$$,
    $$ARRAY[1.0, NULL]; ARRAY[1.00, NULL]; ARRAY[NULL, 1.0]$$, $$numrange(1, 2); numrange(1.0, 2.0); numrange(1, 2, '[]')$$,
    $$ROW(1.0, 'ab'::text, ''::text); ROW(1.00, 'ab'::text, ''::text); ROW(1.0, 'a'::text, 'b'::text)$$]) keys;
SELECT is(by_keys(keys), '{"c (0, 0, 1)"}', 'no user in ' || keys)
FROM unnest(ARRAY[$$''; ''; 'x'$$, $$' '::citext; ' '; 'x'$$, $$ROW(NULL::int, ''::text); ROW(NULL::int, ''::text); ROW(1, ''::text)$$]) keys;
SELECT is(array_agg(listed(paths)), '{{"A > A > b > b (0, 0, 1)"}, {"B > a (0, 0, 1)"}}', 'equal names are spelled as in their own group')
FROM (SELECT attrib.journey_agg(1, to_timestamp(n), name, false) AS paths
      FROM unnest('{a, A, b, b, B, a}'::citext[]) WITH ORDINALITY e (name, n) GROUP BY n > 4 ORDER BY n > 4) groups;

CREATE FUNCTION by_columns(columns text) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    paths attrib.paths;
BEGIN
    EXECUTE format('SELECT attrib.journey_agg(1, now() + n * interval ''1 hour'', %s) FROM generate_series(0, 1) n', columns) INTO paths;
    RETURN listed(paths);
END $$;
SELECT is(by_columns(columns), ARRAY[want], 'channel and conversion as ' || columns) FROM (VALUES
    ('n, n', '0 > 1 (1, 0, 0)'), ('n * 1.50, n * 1.0', '0 > 1.5 (1, 0, 0)'), ($$'web'::medium, n::float8$$, 'web > web (1, 0, 0)'),
    ($$'a'::char(5), (ARRAY['', ' Yes'])[n + 1]$$, 'a > a (1, 0, 0)'), ($$'a', NULL$$, 'a > a (0, 0, 1)'),
    ('NULL, true, 2', '(2, 4, 0)'), ($$(ARRAY[E' \t', E'\u00A0a\r\n'])[n + 1], false$$, 'a (0, 0, 1)'),
    ($$(ARRAY['a', 'A'])[n + 1]::citext, false$$, 'A > A (0, 0, 1)'),
    ($$(ARRAY['a', 'A'])[n + 1], false$$, 'a > A (0, 0, 1)')) v (columns, want);

SELECT EXISTS (SELECT FROM pg_collation WHERE collprovider = 'i' AND collname = 'und-x-icu') AS has_icu \gset
\if :has_icu
CREATE COLLATION any_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
SELECT is(by_keys($$'x' COLLATE any_case; 'X'; 'y'$$), '{"a > b (0, 0, 1)", "c (0, 0, 1)"}', 'keys equal under a collation');
SELECT is(by_columns($$(ARRAY['A', 'a'])[n + 1] COLLATE any_case, false$$), '{"A > A (0, 0, 1)"}', 'and channels');
SELECT fails($$ SELECT attrib.journey_agg('x'::text, now(), 'a'::text COLLATE any_case, true) OVER () $$, '0A000', 'collation',
             'a window cannot tell whose collation is whose');
\else
SELECT skip('this server lacks ICU', 3);
\endif

CREATE TABLE odd AS SELECT 2 AS orders, 'NaN'::float8 AS revenue, '{}'::json AS doc, '2024-03-01'::text AS day;
SELECT fails(format('SELECT attrib.journey_agg(%s) FROM odd', arguments), state, pattern, 'refused: ' || arguments) FROM (VALUES
    ($$1, now(), 'a', orders$$, '22003', 'column "orders" must be true, false, 0 or 1'),
    ($$1, now(), 'a', true, revenue$$, '22003', 'column "revenue" holds NaN'),
    ($$1, now(), 'a', true, 'infinity'$$, '22003', '"value" holds infinity'),
    ($$doc, now(), 'a', true$$, '42804', 'column "doc" cannot be of type json'),
    ($$1, day, 'a', true$$, '42804', 'column "day" cannot be of type text'),
    ($$1, 'a', now(), true$$, '42804', '"channel" cannot be of type timestamp'),
    ($$1, now(), 'a', now()$$, '42804', '"converted" cannot be')) v (arguments, state, pattern);
SELECT is((SELECT attrib.journey_agg(1, now(), 'a', true) IS NULL WHERE false), true, 'no rows give NULL');

-- Against plain SQL, on random events.
CREATE TABLE events AS SELECT * FROM messy_events(3000, 400);
CREATE VIEW naive AS
WITH ordered AS (
    SELECT *, row_number() OVER (ORDER BY at, converted IS TRUE, channel COLLATE "C" NULLS FIRST, coalesce(value, 0)) AS place
    FROM events WHERE user_id IS NOT NULL AND at IS NOT NULL
), numbered AS (
    SELECT *, count(*) FILTER (WHERE converted) OVER (PARTITION BY user_id ORDER BY place DESC) AS journey FROM ordered
), journeys (path, won, value) AS (
    SELECT array_remove(array_agg(channel ORDER BY place), NULL), journey > 0, sum(value) FILTER (WHERE converted)
    FROM numbered GROUP BY user_id, journey
    UNION ALL
    SELECT array_remove(ARRAY[channel], NULL), true, value FROM events WHERE converted AND (user_id IS NULL OR at IS NULL)
)
SELECT path, sum(won::int) AS conversions, round(coalesce(sum(value), 0)::numeric, 6) AS value, sum((NOT won)::int) AS non_conversions
FROM journeys WHERE won OR path <> '{}' GROUP BY path;
CREATE TABLE whole AS SELECT attrib.journey_agg(user_id, at, channel, converted, value) AS paths FROM events;
SELECT rows_agree('SELECT path, conversions, round(value::numeric, 6), non_conversions FROM whole, attrib.list_paths(paths)',
                  'TABLE naive', 'journeys agree with plain SQL', 0);
SELECT rows_agree(
    $$ SELECT model, sum(conversions), sum(value), sum(share) FROM whole, attrib.credit(paths) GROUP BY model $$,
    $$ SELECT model, count(*), sum(value), 1
       FROM events, unnest('{first, last, last_non_direct, linear, position, time_decay, markov, shapley}'::text[]) model
       WHERE converted GROUP BY model $$, 'every model''s credit adds up to the input');
SELECT rows_agree(
    $$ SELECT * FROM unnest((SELECT attrib.markov_agg(user_id, at, channel, converted, value, '{"memory": 2, "resamples": 9}') FROM events)) $$,
    $$ SELECT m.* FROM whole, attrib.markov(paths, 2, 9) m $$, 'markov_agg is markov of journey_agg', 0);

-- One user with very many touches, in no order.
CREATE TABLE crawler AS
SELECT attrib.journey_agg(1, to_timestamp(n), n % 3, n = 1000000) AS paths
FROM (SELECT 1 + (i * 7919::bigint) % 1000000 AS n FROM generate_series(1, 1000000) i) shuffled;
SELECT rows_agree(
    $$ SELECT model, conversions FROM crawler, attrib.credit(paths, NULL, '{"memory": 2}')
       WHERE channel = '1' AND model IN ('first', 'last', 'linear', 'shapley') $$,
    $$ VALUES ('first', 1), ('last', 1), ('linear', 0.333334), ('shapley', 1 / 3.0) $$, 'one user with a million touches', 1e-9);

-- One user with many touches, and then as many orders between page views that end by inactivity.
CREATE TABLE subscriber AS
SELECT to_timestamp(CASE WHEN n <= 1e5 THEN n ELSE n * 60.0 - 6e6 + 1e5 - 59 END) AS at, CASE WHEN n <= 1e5 THEN n % 2 END AS channel,
       n > 1e5 AND n % 2 = 1 AS converted, '{"repeat": "inherit", "inactivity": "30 s"}'::jsonb AS options
FROM generate_series(1, 300000) n;
CALL allow('20 s');
SELECT results_eq(
    $$ SELECT cardinality(path), conversions, value, metric(paths, 'events')
       FROM (SELECT attrib.journey_agg(1, at, channel, converted, 2, options) AS paths FROM subscriber) s, attrib.list_paths(paths) $$,
    $$ VALUES (100000, 1e5::float8, 2e5::float8, 3e5::float8) $$, 'orders inherit a long path in linear time');
SELECT rows_agree(
    $$ SELECT channel, min(credit), max(credit) FROM (
           SELECT channel, attrib.touch_credit(at, channel, converted, 2, options => options) OVER (ORDER BY at) AS credit
           FROM subscriber) rows GROUP BY channel $$,
    'VALUES (0, 2, 2), (1, 2, 2), (NULL, 0, 0)', 'and so they do in touch_credit');

SELECT * FROM finish();
ROLLBACK;
