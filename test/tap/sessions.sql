BEGIN;
SELECT no_plan();

CREATE FUNCTION numbers(times text[], gap interval = NULL, max_length interval = NULL, campaigns text[] = NULL,
                        zone text = NULL) RETURNS bigint[] LANGUAGE sql AS $$
    SELECT array_agg(number ORDER BY place) FROM (
        SELECT place, attrib.session_number(at, gap, max_length, campaign, zone) OVER (ORDER BY at) AS number
        FROM unnest(times, campaigns) WITH ORDINALITY e (time, campaign, place),
             LATERAL (SELECT CASE WHEN time ~ '-' THEN time ELSE '2024-03-04 ' || time END::timestamptz AS at) t) n
$$;

CREATE FUNCTION sessions(times text[]) RETURNS text[] LANGUAGE sql AS $$
    SELECT array_agg(format('%s %s %s %s', number, started_at::time, ended_at::time, events))
    FROM unnest((SELECT attrib.session_agg(('2024-03-04 ' || time)::timestamptz) FROM unnest(times) time))
$$;

SELECT is(numbers('{09:00, 10:00, 11:00:00.000001}', '60 min'), '{1,1,2}', 'S1: a pause of exactly the gap stays');
SELECT is(sessions('{09:00, 09:25, 09:50, 10:15, 10:40}'), '{1 09:00:00 10:40:00 5}', 'S2: a long, busy visit');
SELECT is(sessions('{10:00, 09:10, 12:00, 09:35, 09:35}'), '{1 09:10:00 10:00:00 4, 2 12:00:00 12:00:00 1}',
          'S3: late and repeated events');
SELECT fails($$ SELECT attrib.session_number(seen) OVER ()
                FROM unnest('{2024-03-04 10:00, 2024-03-04 09:10}'::timestamptz[]) seen $$,
             '22000', 'order of column "seen"', 'S3: session_number refuses rows out of order');
SELECT is(numbers('{2024-03-04 23:50, 2024-03-05 00:10}', zone => zone), want, 'S4: midnight in ' || coalesce(zone, 'no zone'))
FROM (VALUES (NULL, '{1,1}'::bigint[]), ('UTC', '{1,2}'), (' america/new_york', '{1,1}')) v (zone, want);
SELECT is(numbers('{09:00, 09:01, 09:02, 09:03, 09:04}', campaigns => '{spring, NULL, spring, summer, NULL}'),
          '{1,1,1,2,2}', 'S5: a new campaign within the gap');

SELECT is(numbers('{09:00, 09:20, 09:40, 10:00, 10:01}', max_length => '1 hour'), '{1,1,1,1,2}', 'the length cap');
SELECT is(numbers('{09:00, 09:01, 09:02}', campaigns => '{spring, " spring ", ""}'), '{1,1,1}',
          'campaigns are trimmed, and a blank one is none');
SELECT is(numbers('{09:00, 09:00, 09:00}', campaigns => '{NULL, b, a}'), '{2,2,1}', 'ties go by campaign, with none last');
SELECT is(numbers('{09:00, NULL, 09:10}'), '{1,NULL,1}', 'a NULL time has no session');
SELECT is(sessions('{NULL}'), NULL, 'only NULL times give NULL');
SELECT is((SELECT attrib.session_agg(now()) WHERE false), NULL, 'no rows give NULL');

SET LOCAL timezone = 'America/New_York';
SELECT results_eq(
    $$ SELECT started_at AT TIME ZONE 'UTC', ended_at - started_at, events FROM unnest((
           SELECT attrib.session_agg(at) FROM unnest('{2024-11-03 00:55, 2024-11-03 01:05}'::timestamp[]) at)) $$,
    $$ VALUES (timestamp '2024-11-03 00:55', interval '10 min', 2::bigint) $$,
    'a timestamp is taken as written on the night the clocks change');
SELECT results_eq(
    $$ SELECT attrib.session_number(at, midnight_in => 'Asia/Tokyo') OVER (ORDER BY at)
       FROM unnest('{2024-03-04 23:50, 2024-03-05 00:10}'::timestamp[]) at $$,
    'VALUES (1::bigint), (2)', 'and so is its midnight');
SELECT is((SELECT cardinality(attrib.session_agg(day, '1 day'))
           FROM unnest('{2024-11-02, 2024-11-03, 2024-11-04, 2024-11-06}'::date[]) day), 2, 'dates are whole days apart');
SET LOCAL timezone = 'UTC';

SELECT fails($$ SELECT attrib.session_agg(now(), '-1 min') $$, '22023', '"gap" must not be negative', 'a negative gap');
SELECT fails($$ SELECT attrib.session_agg(now(), NULL, '{"max_lenght": "1h"}') $$, '22023', 'mean "max_length"', 'an unknown option');
SELECT fails($$ SELECT attrib.session_agg(now(), NULL, '{"midnight_in": "Mars"}') $$, '22023', 'time zone "Mars"', 'an unknown zone');
SELECT fails($$ SELECT attrib.session_agg(now(), NULL, '{"midnight_in": "+05:00"}') $$, '22023', 'time zone', 'a bare offset');
SELECT fails($$ SELECT attrib.session_agg(timestamptz 'infinity') $$, '22003', 'holds infinity', 'an infinite time');
SELECT fails($$ SELECT attrib.session_agg(n) FROM generate_series(1, 2) n $$, '42804', 'to_timestamp', 'a number as the time');
SELECT fails($$ SELECT attrib.session_agg(now(), n * interval '1 min') FROM generate_series(1, 2) n $$,
             '22023', '"gap" of session_agg changes', 'a gap that changes within a group');

-- Both functions against a recursive query, on random events under every mix of rules.
CREATE TABLE clicks AS
SELECT n % 40 AS user_id, timestamptz '2024-03-09' + floor(400 * uniform(n, 1)) * interval '10 min' AS at,
       (ARRAY['a', 'a', 'a', 'b'])[1 + floor(20 * uniform(n, 2))] AS campaign
FROM generate_series(1, 12000) n WHERE n % 40 = 0 OR uniform(n, 3) < 0.3;
CREATE TABLE rules AS
SELECT row_number() OVER () AS rule, *
FROM unnest('{NULL, 1 hour}'::interval[]) cap, unnest('{NULL, America/New_York}'::text[]) zone, unnest('{f, t}'::bool[]) splits;
CREATE TABLE naive AS
WITH RECURSIVE ordered AS MATERIALIZED (
    SELECT user_id, array_agg(at ORDER BY at, campaign) AS times, array_agg(campaign ORDER BY at, campaign) AS campaigns
    FROM clicks GROUP BY user_id
), walk AS (
    SELECT rule, user_id, 1 AS place, times[1] AS at, 1::bigint AS number, times[1] AS started, campaigns[1] AS campaign
    FROM ordered, rules
    UNION ALL
    SELECT rule, user_id, place + 1, next_at, number + starts::int, CASE WHEN starts THEN next_at ELSE started END,
           CASE WHEN starts THEN campaigns[place + 1] ELSE campaign END
    FROM walk JOIN ordered USING (user_id) JOIN rules USING (rule), LATERAL (SELECT times[place + 1] AS next_at) n,
         LATERAL (SELECT (next_at - at > '30 min' OR next_at - started > cap
                          OR (next_at AT TIME ZONE zone)::date <> (at AT TIME ZONE zone)::date
                          OR splits AND campaigns[place + 1] <> coalesce(campaign, '')) IS TRUE AS starts) s
    WHERE next_at IS NOT NULL
) SELECT * FROM walk;

SELECT bag_eq(
    $$ SELECT rule, user_id, at, attrib.session_number(at, NULL, cap, CASE WHEN splits THEN campaign END, zone)
                                 OVER (PARTITION BY rule, user_id ORDER BY at) FROM clicks, rules $$,
    'SELECT rule, user_id, at, number FROM naive', 'session_number agrees with a recursive query');

CREATE VIEW aggregated AS
SELECT rule, user_id, (unnest(CASE WHEN splits THEN with_campaign ELSE plain END)).* FROM (
    SELECT rule, splits, user_id, attrib.session_agg(at, NULL, options) AS plain,
           attrib.session_agg(at, NULL, campaign, options) AS with_campaign
    FROM clicks, rules, jsonb_build_object('max_length', cap, 'midnight_in', zone) options GROUP BY 1, 2, 3) s;
PREPARE expected AS SELECT rule, user_id, number::int, min(at), max(at), count(*) FROM naive GROUP BY 1, 2, 3;
ANALYZE clicks, rules;
SELECT bag_eq('TABLE aggregated', 'expected', 'so does session_agg');
CALL use_workers(2);
SELECT matches(plan_of('TABLE aggregated'), 'Partial', 'session_agg can run in parallel');
SELECT bag_eq('TABLE aggregated', 'expected', 'and then agrees too');
SET LOCAL attrib.work_mem = '64kB';
SELECT bag_eq('TABLE aggregated', 'expected', 'also when it spills');
SELECT results_eq(
    $$ SELECT cardinality(attrib.session_agg(at) OVER (ORDER BY place))
       FROM unnest('{2024-03-04 09:00, 2024-03-04 10:00, 2024-03-04 09:30}'::timestamptz[]) WITH ORDINALITY e (at, place) $$,
    'VALUES (1), (2), (1)', 'as a window function it takes rows after each result');

\if :has_shared
\cd :shared
CREATE TABLE wikipedia (user_id int, ts timestamp);
CREATE TABLE reference (gap int, sessions bigint, single bigint, most bigint, duration numeric);
\copy wikipedia FROM 'data/attribution/wikipedia_events.csv' CSV HEADER
\copy reference FROM 'reference/attribution/wikipedia_sessions.csv' CSV HEADER
SELECT rows_agree(
    $$ SELECT gap, count(*), count(*) FILTER (WHERE events = 1), max(events), sum(extract(epoch FROM ended_at - started_at))
       FROM (SELECT gap, attrib.session_agg(ts, gap * interval '1 s') AS s FROM wikipedia, reference GROUP BY gap, user_id) u,
            unnest(s) GROUP BY gap $$,
    'TABLE reference', 'session_agg on Wikipedia readers', 0);
SELECT rows_agree(
    $$ SELECT gap, count(DISTINCT (user_id, number)) FROM (
           SELECT gap, user_id, attrib.session_number(ts, gap * interval '1 s') OVER (PARTITION BY gap, user_id ORDER BY ts) AS number
           FROM wikipedia, reference) n GROUP BY gap $$,
    'SELECT gap, sessions FROM reference', 'session_number on Wikipedia readers', 0);
\else
SELECT skip('the shared data is absent', 2);
\endif

SELECT * FROM finish();
ROLLBACK;
