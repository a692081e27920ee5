-- Neither the order of rows, nor workers, spilling or merging changes a summary.
BEGIN;
\ir ../attribution.sql
SELECT no_plan();

CREATE TABLE events AS SELECT *, 'visitor-' || user_id AS cookie, (user_id % 3000)::int AS shop FROM messy_events(150000, 40000);
CREATE TABLE shuffled AS SELECT * FROM events ORDER BY uniform(id, 0);
CREATE TABLE wide AS SELECT shuffled.* FROM shuffled, generate_series(1, 12);
CREATE TABLE lines AS
SELECT p.* FROM attrib.list_paths((SELECT attrib.journey_agg(user_id, at, channel, converted, round(value)) FROM events)) p;
CREATE TABLE parts AS SELECT attrib.path_agg(path, conversions, value, non_conversions) AS paths FROM lines GROUP BY path[1:3];
ANALYZE events, shuffled, wide, lines, parts;

CREATE TABLE queries (name, query) AS VALUES
    ('integer keys', 'SELECT attrib.journey_agg(user_id, at, channel, converted, value) AS paths FROM %s'),
    ('text keys', $$SELECT attrib.journey_agg(cookie, at, channel, converted, value, '{"lookback": "9 days"}') AS paths FROM %s$$),
    ('many groups and channels', 'SELECT attrib.journey_agg(user_id, at, id %% 500, converted, value) AS paths FROM %s GROUP BY shop');

-- Only a statement of its own gets a parallel plan.
CREATE FUNCTION digest_of(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    digest text;
BEGIN
    EXECUTE format('CREATE TABLE answer AS %s', query);
    SELECT md5(string_agg(md5(paths::text), '' ORDER BY md5(paths::text))) INTO digest FROM answer;
    DROP TABLE answer;
    RETURN digest;
END $$;

CALL use_workers(0);
ALTER TABLE queries ADD want text;
UPDATE queries SET want = digest_of(format(query, 'events'));
SELECT is(digest_of(format(query, 'shuffled')), want, name || ', in another order') FROM queries;
CREATE TABLE others (name, query) AS VALUES
    ('rows that pass through a file', 'SELECT attrib.journey_agg(cookie, at, channel, converted, value) AS paths FROM wide'),
    ('path_agg', 'SELECT attrib.path_agg(path, conversions, value, non_conversions) AS paths FROM lines'),
    ('merge_agg', 'SELECT attrib.merge_agg(paths) AS paths FROM parts');
ALTER TABLE others ADD want text;
UPDATE others SET want = digest_of(query);
SELECT is(count(DISTINCT want), 1::bigint, 'merged parts equal the whole') FROM others WHERE name LIKE '%_agg';

SET LOCAL attrib.work_mem = '64kB';
SELECT is(digest_of(format(query, 'shuffled')), want, name || ', spilled') FROM queries;

CALL use_workers(2);
SELECT matches(plan_of(format(query, 'shuffled')), 'Partial', name || ' can run in parallel') FROM (TABLE queries UNION ALL TABLE others) q;
SELECT is(digest_of(format(query, 'shuffled')), want, name || ', spilled in workers') FROM queries;
RESET attrib.work_mem;
SELECT is(digest_of(format(query, 'shuffled')), want, name || ', in workers') FROM (TABLE queries UNION ALL TABLE others) q;

CALL use_workers(3);
SET LOCAL parallel_leader_participation = off;
SET LOCAL enable_hashagg = off;
SET LOCAL attrib.work_mem = '64kB';
SELECT is(digest_of(format(query, 'shuffled')), want, name || ', sorted, without the leader') FROM queries;

CALL use_workers(0);
RESET enable_hashagg;
SELECT bag_eq(
    $$ SELECT odd, attrib.journey_agg(user_id, at, channel, converted, value)::text
       FROM events, LATERAL (SELECT id % 2 AS odd) o GROUP BY ROLLUP (odd) $$,
    $$ SELECT odd, attrib.journey_agg(user_id, at, channel, converted, value) FILTER (WHERE odd IS NULL OR id % 2 = odd)::text
       FROM events, unnest('{0, 1, NULL}'::int[]) odd GROUP BY odd $$, 'grouping sets and FILTER');
SELECT bag_eq(
    format($$ SELECT id, (%s OVER (ORDER BY id ROWS %s PRECEDING))::text FROM events WHERE id <= 200 $$, call, frame),
    format($$ WITH few AS MATERIALIZED (SELECT * FROM events WHERE id <= 200)
              SELECT last, (SELECT %s::text FROM few WHERE id BETWEEN last - %s AND last) FROM generate_series(1, 200) last $$, call, frame),
    format('%s over %s rows', call, frame))
FROM unnest('{7, 1000}'::int[]) frame, unnest(ARRAY[
    'attrib.journey_agg(id % 5, at, channel, converted, value)', 'attrib.markov_agg(id % 5, at, channel, converted)',
    'attrib.path_agg(channel, id % 3)', $$attrib.merge_agg(counted(channel || ' (1, 0, 0)'))$$]) call;

-- Past a thousand distinct options, each group has a setup of its own.
INSERT INTO queries VALUES ('options for each group', $$
    SELECT attrib.journey_agg(user_id, at, channel, converted, value, jsonb_build_object('lookback', shop || ' hours')) AS paths
    FROM %s WHERE id <= 20000 GROUP BY shop$$);
UPDATE queries SET want = digest_of($$
    SELECT (SELECT attrib.journey_agg(user_id, at, channel, converted, value, jsonb_build_object('lookback', shop || ' hours'))
            FROM unnest(own)) AS paths
    FROM (SELECT array_agg(events) AS own FROM events WHERE id <= 20000 GROUP BY shop) shops $$) WHERE want IS NULL;

CREATE TABLE sharded (LIKE events) PARTITION BY HASH (id);
CREATE TABLE shard_0 PARTITION OF sharded FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE shard_1 PARTITION OF sharded FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO sharded TABLE events;
SET LOCAL enable_partitionwise_aggregate = on;
SELECT is(digest_of(format(query, 'sharded')), want, name || ', partition by partition') FROM queries;

SELECT * FROM finish();
ROLLBACK;
