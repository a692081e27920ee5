-- The queries of the load, each with the answer that it gives on a quiet server.

SET client_min_messages = error;
\ir ../../support.sql
\ir ../../sample_rows.sql

-- Enough rows to spill, and for a fit to start workers.
CREATE TABLE days AS
SELECT n % 3000 AS unit, n % 101 AS t, to_timestamp(n * 60) AS at, n % 7 AS channel, uniform(n, 1) AS x,
       uniform(n, 2) < 0.1 + 0.2 * uniform(n, 1) AS won
FROM generate_series(1, 60000) n;
ANALYZE days;

CREATE TABLE kept AS
SELECT (SELECT attrib.journey_agg(user_id, at, channel, converted, revenue) FROM events) AS paths,
       (SELECT attrib.logit_agg('clicked ~ x + device', v) FROM visits v) AS logit,
       attrib.ad_response_model('visits', 'ad', 'day', 'sales', 'cost') AS ads;

-- Each gives one column of numbers.
CREATE TABLE queries (id serial, query text, answer float8[]);
INSERT INTO queries (query) VALUES
    ($$ SELECT conversions FROM attrib.markov((SELECT attrib.journey_agg(unit, at, channel, won) FROM days), 2, 20) $$),
    ($$ SELECT r.conversions FROM (SELECT attrib.merge_agg(p) FROM (
            SELECT attrib.journey_agg(unit::text, at, channel, won) FROM days GROUP BY unit % 20) g (p)) m (p), attrib.credit(p) r $$),
    ($$ SELECT sum(cardinality(s)) FROM (SELECT attrib.session_agg(at, '50 hours') FROM days GROUP BY unit) g (s) $$),
    ($$ SELECT sum(c * n) FROM (
            SELECT attrib.touch_credit(at, channel, converted, revenue, 'markov', paths) OVER w, attrib.session_number(at) OVER w
            FROM events, kept WINDOW w AS (PARTITION BY user_id ORDER BY at)) w (c, n) $$),
    ($$ SELECT estimate FROM attrib.coefficients((SELECT attrib.logit_agg('won ~ x + factor(channel)', d) FROM days d)) $$),
    ($$ SELECT estimate FROM (SELECT attrib.beta_agg('rate ~ x', v) FROM visits v GROUP BY device) g (m), attrib.coefficients(m) $$),
    ($$ SELECT estimate FROM attrib.coefficients((SELECT attrib.lasso_agg('clicked ~ x + device + cost', v) FROM visits v)) $$),
    ($$ SELECT estimate FROM attrib.effects((SELECT attrib.propensity_agg('treated ~ x + offer', 'clicked ~ x', v) FROM visits v)) $$),
    ($$ SELECT (attrib.score_agg(clicked, attrib.predict(logit, v))).brier FROM visits v, kept $$),
    ($$ SELECT cost FROM kept, attrib.allocate(ads, 3000) $$),
    ($$ SELECT hashtext(attrib.report(paths) || attrib.report(logit::text::attrib.model)) FROM kept $$),
    ($$ SELECT estimate FROM attrib.fit_tvc('days', 'x ~ channel', 't', 'unit', 5) $$),
    ($$ SELECT estimate FROM attrib.fit_ad_response('visits', 'ad', 'day', 'sales', 'cost') $$),
    ($$ SELECT estimate FROM attrib.fit_treatment('visits', 'treated ~ x + offer', 'clicked ~ x + treated', theta => 0.5) $$),
    ($$ SELECT mean FROM attrib.fit_mixture('(SELECT * FROM visits WHERE ad < 20)', 'clicked ~ x', 'ad', components => 1,
                                            options => '{"warmup": 50, "max_iterations": 50}') $$);

CREATE FUNCTION answer_of(query text) RETURNS float8[] LANGUAGE plpgsql AS $$
DECLARE
    answer float8[];
BEGIN
    EXECUTE format('SELECT array_agg(n::float8 ORDER BY n) FROM (%s) q (n)', query) INTO answer;
    RETURN answer;
END $$;

UPDATE queries SET answer = answer_of(query);

-- What this backend holds between queries.
CREATE VIEW holdings AS
SELECT pg_backend_pid() AS pid, (SELECT sum(used_bytes)::bigint FROM pg_backend_memory_contexts) AS allocated,
       substring(pg_read_file('/proc/self/status') FROM 'RssAnon:\s*(\d+)')::bigint * 1024 AS resident,
       regexp_count(pg_read_file('/proc/self/maps'), 'pg_dynshmem') AS segments,
       (SELECT count(*) FROM pg_ls_dir('base/pgsql_tmp', true, false) name WHERE name ~ ('\D' || pg_backend_pid() || '\.')) AS files;

CREATE TABLE turns (at timestamptz DEFAULT now(), query int, outcome text, LIKE holdings);

-- The outcome is "right", "wrong" or a SQLSTATE.
CREATE FUNCTION ask(id int, workers int, spills boolean, catches boolean) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    known constant queries := q FROM queries q WHERE q.id = ask.id;
    answer float8[];
BEGIN
    CALL use_workers(workers);
    PERFORM set_config('attrib.workers', workers::text, true),
            set_config('attrib.work_mem', CASE WHEN spills THEN '64kB' ELSE '256MB' END, true);
    answer := answer_of(known.query);
    RETURN (SELECT CASE WHEN bool_and(agrees(have, want, 1e-6)) THEN 'right' ELSE 'wrong' END
            FROM unnest(answer, known.answer) pair (have, want));
EXCEPTION WHEN OTHERS OR query_canceled THEN
    IF NOT catches THEN RAISE; END IF;
    RETURN SQLSTATE;
END $$;

-- pgbench drops a client at its first error, so each client has a second, lasting connection that takes the blows.
CREATE FUNCTION take_turn() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    id constant int := id FROM queries ORDER BY random() LIMIT 1;
    outcome text;
    held holdings;
BEGIN
    IF dblink_get_connections() IS NULL THEN
        PERFORM dblink_connect('load', 'dbname=postgres application_name=load');
    END IF;
    BEGIN
        SELECT * INTO held FROM dblink('load', 'TABLE holdings') h (pid int, allocated bigint, resident bigint, segments int, files bigint);
        SELECT * INTO outcome FROM dblink('load', format('SELECT ask(%s, %s, %L, %L)', id, floor(3 * random()),
                                                         random() < 0.5, random() < 0.5)) a (outcome text);
    EXCEPTION WHEN OTHERS OR query_canceled THEN
        outcome := SQLSTATE;
    END;
    INSERT INTO turns SELECT now(), id, outcome, (held).*;
END $$;

-- Cancels a query, or ends a worker.
CREATE FUNCTION strike(at_worker boolean) RETURNS boolean LANGUAGE sql AS $$
    SELECT CASE WHEN at_worker THEN pg_terminate_backend(pid) ELSE pg_cancel_backend(pid) END
    FROM (SELECT pid FROM pg_stat_activity
          WHERE CASE WHEN at_worker THEN backend_type = 'parallel worker' ELSE application_name = 'load' AND leader_pid IS NULL END
          ORDER BY random() LIMIT 1) victim
$$;

-- The most that any backend gained from its second quarter of the load, when its caches are warm, to its last.
CREATE VIEW growth AS
SELECT max(allocated) AS allocated, max(resident) AS resident, max(segments) AS segments
FROM (SELECT min(allocated) FILTER (WHERE part = 4) - min(allocated) FILTER (WHERE part = 2) AS allocated,
             min(resident) FILTER (WHERE part = 4) - min(resident) FILTER (WHERE part = 2) AS resident,
             min(segments) FILTER (WHERE part = 4) - min(segments) FILTER (WHERE part = 2) AS segments
      FROM (SELECT *, ntile(4) OVER (PARTITION BY pid ORDER BY at) AS part FROM turns WHERE pid IS NOT NULL) parts
      GROUP BY pid) backends;
