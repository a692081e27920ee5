-- Input just past each limit of sessions, journeys and attribution is refused, quickly and in 1 GB.
CALL confine();
BEGIN;
\ir ../attribution.sql
SELECT no_plan();

CREATE FUNCTION one_path(length int, channels int) RETURNS attrib.paths LANGUAGE sql AS $$
    SELECT attrib.path_agg(ARRAY(SELECT floor(channels * uniform(n, 1))::text FROM generate_series(1, length) n), 1, 1, 1)
$$;

CREATE FUNCTION lone_channels(count int) RETURNS attrib.paths LANGUAGE sql AS $$
    SELECT attrib.journey_agg(n, current_date, n, true) FROM (SELECT generate_series(1, count) AS n) s
$$;

SELECT fails('SELECT lone_channels(1000001)', '54000', 'too many distinct channels.*1000000', 'channels');
SELECT fails('SELECT attrib.markov(lone_channels(316228))', '54000', 'too many channels to solve', 'channels times transitions');
SELECT fails($$ SELECT attrib.markov(counted('a (1, 0, 0)'), 1001) $$, '22023', 'memory.*1000', 'the order');
SELECT fails('SELECT attrib.markov(one_path(100001, 9), 1000)', '54000', 'order 1000 is too large', 'states times the order');
SELECT fails($$ SELECT attrib.markov(counted('a (1, 0, 0)'), resamples => 100001) $$, '22023', 'resamples.*100000', 'resamples');
SELECT fails('SELECT attrib.markov(lone_channels(1001), resamples => 100000)', '54000', 'too many resamples', 'resamples times channels');
SELECT fails($$ SELECT attrib.credit(attrib.path_agg(ARRAY(SELECT generate_series(1, 10001)::text), 1, 1, 1), 'shapley') $$,
             '54000', 'It has 10001', 'distinct channels in a path, for Shapley');
SELECT fails($$ SELECT attrib.credit(counted('a (1, 0, 0)'), 'shapley', '{"permutations": 10000001}') $$,
             '22023', 'permutations', 'permutations');
SELECT fails($$ SELECT counted('a (1e15, 0, 0)', '(0, 0, 1)') $$, '22003', 'up to 1e.15 journeys', 'journeys in a summary');
SELECT fails($$ SELECT counted('a (1, 6e149, 0)', 'b (1, -6e149, 0)') $$, '22003', 'value of 1e.150', 'its value, refunds included');

-- These take some seconds to reach their limits.
CALL allow('60 s');
SET LOCAL attrib.work_mem = '16MB';
SELECT fails($$ SELECT attrib.markov(attrib.path_agg(ARRAY(SELECT abs(n % 20002 - 10001)::text FROM generate_series(1, 400000) n), 1, 1, 1)) $$,
             '54000', 'loop too long', 'sweeps, for a path that walks to and fro along 10,000 channels');
SELECT fails($$ SELECT attrib.journey_agg(uuid '00000000-0000-0000-0000-000000000000', date '2026-01-01', 1, false)
                FROM (SELECT generate_series(0, 1 << 24)) s $$, '54000', 'one user has too many events.*16777216', 'events of one user');
SELECT fails($$ SELECT attrib.touch_credit(date '2026-01-01', 1, false) OVER () FROM (SELECT generate_series(0, 1 << 24)) s $$,
             '54000', 'one user has too many events', 'the same in a window');
SELECT fails($$ SELECT attrib.session_agg(date '2000-01-01' + n) FROM (SELECT generate_series(0, 16000000) AS n) s $$,
             '54000', 'limit is 16000000 sessions', 'sessions in a group');

SELECT * FROM finish();
ROLLBACK;
