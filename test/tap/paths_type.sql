BEGIN;
\ir ../attribution.sql
SELECT no_plan();

SELECT is(listed(attrib.path_agg(path, 1)), '{"(2, 0, 0)", "a > b (3, 0, 0)"}', 'path text is trimmed, and blank steps dropped')
FROM unnest(ARRAY['a>b', E' a\t>  > b >', '> a > b', ' ', NULL]) path;
SELECT is(listed(attrib.path_agg('a>1 -> b', 0.5, NULL, 1.5, '{"separator": "->"}')), '{"a>1 > b (0.5, 0, 1.5)"}', 'another separator');
SELECT is(attrib.path_agg(ARRAY[' a', NULL, '', 'b'], 1)::text, counted('a > b (1, 0, 0)', 'c (0, 0, 0)')::text, 'an array is the same as text');

CREATE TABLE names AS
SELECT unnest(ARRAY['it''s', '"quoted"', 'a,b', 'a > b', '{x}', 'back\slash', 'NULL', '検索', 'поиск', 'بحث', '📧', repeat('é', 1000)]) AS name;
CREATE TABLE named AS SELECT attrib.journey_agg(name, now(), name, true)::text::attrib.paths AS paths FROM names;
SELECT set_eq(format('SELECT %s', query), 'TABLE names', 'names come back unchanged from ' || query) FROM unnest(ARRAY[
    'channel FROM named, attrib.markov(paths)', 'channel FROM named, attrib.credit(paths)', 'path[1] FROM named, attrib.list_paths(paths)',
    $$to_state FROM named, attrib.transitions(paths) WHERE from_state = 'Start'$$]) query;
SELECT is((SELECT count(DISTINCT from_state) FROM attrib.transitions((
               SELECT attrib.path_agg(path, 1) FROM (VALUES (ARRAY['a > b']), (ARRAY['a', 'b'])) v (path)), 2)),
          4::bigint, 'a name with > is not mistaken for two');

SELECT fails(format('SELECT attrib.path_agg(%s)', arguments), state, pattern, 'refused: ' || arguments) FROM (VALUES
    ($$'a', -1$$, '22003', '"conversions" must not be negative'), ($$'a', 1, 0, -1$$, '22003', '"non_conversions" must not'),
    ($$'a', 'NaN'$$, '22003', '"conversions" holds NaN'), ($$'a', 1, '-infinity'$$, '22003', '"value" holds infinity'),
    ($$'a', 0, 5, 1$$, '22003', 'without conversions'), ($$'a', 1e300$$, '22003', 'too large'),
    ($$'a', 1, 0, 0, '{"separator": ""}'$$, '22023', 'empty'), ($$'a', 1, 0, 0, '{"sep": ","}'$$, '22023', '"separator"')
) v (arguments, state, pattern);

-- Merging
CREATE FUNCTION merged(VARIADIC parts attrib.paths[]) RETURNS attrib.paths LANGUAGE sql AS $$
    SELECT attrib.merge_agg(part) FROM unnest(parts) part
$$;
SELECT is(listed(merged(NULL, counted('b > a (1, 2, 3)'), NULL, journeys('{"lookback": "1 day"}', '1 01 09:00 b', '1 01 09:01 a $5'))),
          '{"b > a (2, 7, 3)"}', 'counted and timed summaries merge, and NULLs are skipped');
SELECT ok(merged(NULL, NULL) IS NULL, 'only NULLs give NULL');
SELECT fails(format($$ SELECT merged(journeys('{}', '1 01 09:00 a'), journeys(%L, '1 01 09:00 a')) $$, jsonb_build_object(name, value)),
             '22023', format('differ in option "%s"', name), 'a conflict in ' || name)
FROM (VALUES ('lookback', '1 day'), ('half_life', '1 day'), ('session_gap', '0'), ('inactivity', '1 day'), ('repeat', 'inherit')) v (name, value);
SELECT fails($$ SELECT merged(counted('a (1, 0, 0)'), attrib.transform(counted('a (1, 0, 0)'), '{"keep_last": 3}')) $$,
             '22023', '"keep_last"', 'a conflict in a transform');
SELECT is(merged(journeys('{"until": "2024-03-02"}', VARIADIC lines), journeys('{"since": "2024-03-02"}', VARIADIC lines))::text,
          journeys('{}', VARIADIC lines)::text, 'periods merge into the whole')
FROM (SELECT '{1 01 09:00 a $1, 2 01 09:00 b, 2 02 09:00 - $2, - 01 09:00 c}'::text[] AS lines) events;
SELECT fails(format('SELECT merged(%1$L, %1$L)', 'UAEni/I6kIwX5W9CeDVxpLKiAXwAgMjOtA2AyM60DYCkp9oGgMDd7sECASsEAAADCSI8Yj4sIHt4fQB7K/SluZr8PwBimxIP11FcQAVlbWFpLwDmc16mviIXQwC+yxxwQL6bvwZ0w6lsw6kAdQJJ4CVtC0AAH82zEC+6yl1AAQEIAwABAAIA4AAAAAAAUEADAQEAAAAAAAAAAQECAAABAAAAQElAAQIBAgECAQECAgAA/v7+/d+vxgEAAQEEAAAAxgAAYFZBAgEBAgIAAAAAAwBAS0ACAAECAgAAAAAAAwECAgEBAQEEAAAAAAAAgD1AAQ=='),
             '22003', 'too large', 'forged time decay cannot add up to a value that input would refuse');

-- Input and output, of a value that the first release stored
\ir ../fixtures/load.sql
SELECT quote_literal(paths) AS stored FROM fixtures WHERE (release, name) = ('0.1.0', 'four_events') \gset
SELECT is(listed(:stored), '{"(1, 5, 0)", "email (0, 0, 1)", "search > email (1, 19.99, 0)"}', 'a stored value opens');
SELECT rows_agree(format($$ SELECT channel, conversions FROM attrib.credit(%L, 'time_decay') $$, :stored),
                  $$ VALUES ('search', 1 / 3.0), ('email', 2 / 3.0), ('(unattributed)', 1) $$, 'with its time decay');
SELECT is(encode(attrib.paths_send(:stored), 'base64')::attrib.paths::text, :stored, 'the text is the base64 of the binary form');
SELECT fails(format('SELECT %L::attrib.paths', damaged), state, pattern, description) FROM (VALUES
    ('', '22P03', 'ends too early', 'an empty text'), ('a > b', '22P02', 'base64', 'a path is no summary'),
    (left(:stored, 60), '22P03', 'digest', 'a truncated value'), (overlay(:stored PLACING 'zz' FROM 70), '22P03', 'digest', 'a changed value'),
    (encode(set_byte(attrib.paths_send(:stored), 1, 99), 'base64'), '0A000', 'version 99', 'a later format'),
    (encode(set_byte(attrib.paths_send(:stored), 0, 0), 'base64'), '22P03', 'does not start', 'another type')
) v (damaged, state, pattern, description);

SELECT rows_agree(
    format('SELECT * FROM attrib.metrics(%L::attrib.paths)', :stored),
    $$ VALUES ('journeys', 3), ('conversions', 2), ('non_conversions', 1), ('value', 24.99), ('conversion_rate', 2 / 3.0),
              ('unattributed_conversions', 1), ('unattributed_value', 5), ('channels', 2), ('paths', 3), ('touches', 3),
              ('mean_path_length', 1), ('longest_path', 2), ('events', 4), ('skipped_rows', 1), ('open_journeys', 0),
              ('undated_conversions', 0) $$, 'metrics');

SELECT * FROM finish();
ROLLBACK;
