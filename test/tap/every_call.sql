-- Calls every function in the catalog with odd arguments, one at a time, and every aggregate in
-- every kind of plan. A call may fail or be slow, but it must say why, and stop when cancelled.
BEGIN;
SELECT no_plan();

\ir ../fixtures/statements.sql
\ir ../odd_arguments.sql

CREATE TABLE functions AS
SELECT p.oid, proname AS name, prokind AS kind, prorettype::regtype AS result, provariadic <> 0 AS is_variadic
FROM pg_proc p
WHERE pronamespace = 'attrib'::regnamespace AND NOT 'internal'::regtype = ANY (proargtypes::oid[] || prorettype);

-- A parameter usually gets what the table `usual` says for its name, else its default, else what that says for its type.
CREATE TABLE parameters AS
SELECT f.oid, n::int, type::regtype, coalesce(
           (SELECT expression FROM usual WHERE parameter = proargnames[n] AND f.name ~ within ORDER BY length(within) DESC LIMIT 1),
           pg_get_function_arg_default(f.oid, n::int),
           (SELECT expression FROM usual WHERE parameter = type::regtype::text AND f.name ~ within), 'NULL') AS expression,
       proargnames[n] AS name
FROM functions f JOIN pg_proc USING (oid), unnest(proargtypes) WITH ORDINALITY a (type, n);

-- The call, with the expressions of some parameters replaced. `changes` has their numbers as keys.
CREATE FUNCTION call_of(f functions, changes jsonb = '{}') RETURNS text LANGUAGE sql AS $$
    SELECT format('attrib.%I(%s)', f.name, string_agg(format(
               CASE WHEN type = 'attrib.model[]'::regtype THEN 'VARIADIC (%s)::%s'
                    WHEN typtype = 'p' THEN '%s' ELSE '(%s)::%s' END, coalesce(changes ->> n::text, expression), type), ', ' ORDER BY n))
    FROM parameters p JOIN pg_type t ON t.oid = type WHERE p.oid = f.oid
$$;

-- What a function returns is printed, and a value of our types is also read back and drawn.
CREATE FUNCTION query_of(f functions, changes jsonb = '{}', source text = 'sample') RETURNS text LANGUAGE sql
RETURN format('SELECT count(%s) FROM (SELECT %s %s FROM (SELECT * FROM %s s %s) r) called (result)',
              CASE WHEN f.result IN ('attrib.paths', 'attrib.model') THEN format('attrib.report(result::text::%s)', f.result)
                   ELSE 'result::text' END, call_of(f, changes),
              CASE f.kind WHEN 'w' THEN 'OVER (PARTITION BY ad ORDER BY at)' END, source, CASE f.kind WHEN 'f' THEN 'LIMIT 1' END);

CREATE FUNCTION outcome_of(query text, OUT state text, OUT message text, OUT took interval) LANGUAGE plpgsql AS $$
DECLARE
    started constant timestamptz := clock_timestamp();
BEGIN
    BEGIN
        EXECUTE query;
        state := '00000';
    EXCEPTION WHEN OTHERS OR query_canceled THEN
        GET STACKED DIAGNOSTICS state = RETURNED_SQLSTATE, message = PG_EXCEPTION_HINT;
        message := left(SQLERRM, 200) || ' | ' || message;
    END;
    took := clock_timestamp() - started;
END $$;

-- The usual calls: of a reader, one for each stored value.
CREATE TABLE usual_calls AS
SELECT f, changes, value, o.*
FROM functions f
LEFT JOIN parameters p ON p.oid = f.oid AND n = 1
LEFT JOIN LATERAL (SELECT name AS value FROM made
                   WHERE type = CASE WHEN model IS NULL THEN 'attrib.paths' ELSE 'attrib.model' END::regtype) m ON true,
LATERAL (SELECT CASE WHEN value IS NULL THEN '{}' ELSE jsonb_build_object(1, stored(value)) END AS changes) c,
outcome_of(query_of(f, changes)) o;

SELECT is_empty($$ SELECT (f).oid::regprocedure, min(message) FROM usual_calls WHERE (f).name NOT IN ('scan_agg', 'shard_agg')
                   GROUP BY 1 HAVING min(state) <> '00000' $$,
                'every function works with the usual arguments in test/odd_arguments.sql');

-- Of those that work, one of each kind is varied.
CREATE TABLE varied AS
SELECT DISTINCT ON ((f).oid, kind) f, changes
FROM usual_calls LEFT JOIN made ON name = value, LATERAL (SELECT kind_of(model) AS kind) k
WHERE state = '00000' OR value IS NULL
ORDER BY (f).oid, kind, value;

CREATE TABLE odd_calls (query text);

INSERT INTO odd_calls
SELECT query_of(f, changes || jsonb_build_object(n, odd.expression))
FROM varied JOIN parameters p ON p.oid = (f).oid
JOIN odd ON odd.fits IN ('all', p.type::text, p.name) OR odd.fits = 'any' AND p.type::text ~ '^"?any'
UNION
SELECT query_of(f, (SELECT jsonb_object_agg(n, 'NULL'::text) FROM parameters WHERE oid = f.oid)) FROM functions f
UNION
SELECT query_of(f, changes, source) FROM varied, odd_sources WHERE (f).kind <> 'f' OR call_of(f) ~ '\mr\M'
UNION
SELECT query_of(f, changes || jsonb_build_object(n, quote_literal(source)))
FROM varied JOIN parameters p ON p.oid = (f).oid AND name = 'source', odd_sources;

-- An unknown option is refused with a list of the known ones. Overloads and twins have the same.
INSERT INTO odd_calls
SELECT query_of(f, changes || jsonb_build_object(n, format('%s::jsonb || %L', expression, jsonb_build_object(option[1], value))))
FROM (SELECT DISTINCT ON ((f).oid) f, changes, n, expression, message
      FROM varied JOIN parameters p ON p.oid = (f).oid AND name = 'options',
           outcome_of(query_of(f, changes || jsonb_build_object(n, $$'{"?": 1}'$$)))
      WHERE (f).name !~ '^fit_' ORDER BY (f).oid, changes) takers,
     regexp_matches(split_part(message, 'Valid names', 2), '"(\w+)"', 'g') option, odd_option_values;

-- A cancel that comes just as a call ends prints an error and loses that outcome, and no more.
CREATE TABLE outcomes AS SELECT call_of(f, changes) AS query, state, message, took FROM usual_calls;
\set ON_ERROR_STOP off
\set ON_ERROR_ROLLBACK on
CALL allow('100 ms');
SELECT format('INSERT INTO outcomes SELECT %1$L, * FROM outcome_of(%1$L)', query) FROM odd_calls \gexec
RESET statement_timeout;
\set ON_ERROR_STOP on

SELECT diag(format('%s calls, of which %s worked and %s were cancelled', count(*), count(*) FILTER (WHERE state = '00000'),
                   count(*) FILTER (WHERE state = '57014'))) FROM outcomes;
SELECT cmp_ok(count(*), '<', 50::bigint, 'the calls were made') FROM (TABLE odd_calls EXCEPT SELECT query FROM outcomes) lost;
SELECT is_empty($$ SELECT left(query, 500), message FROM outcomes WHERE state ~ '^(XX|53)' $$,
                'no call meets an internal error or runs out of memory');
SELECT is_empty($$ SELECT left(query, 500), took FROM outcomes WHERE state = '57014' AND took > stretched('5 s') $$, 'a slow call can be cancelled');

-- Aggregates

CREATE FUNCTION shown(query text, result regtype) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    shown text;
BEGIN
    EXECUTE format('SELECT %s FROM (%s) q (value)',
                   CASE WHEN result IN ('attrib.paths', 'attrib.model') THEN 'attrib.summary(value)'
                        ELSE $q$ regexp_replace(value::text, '(\.\d{7})\d+', '\1', 'g') $q$ END, query) INTO STRICT shown;
    RETURN shown;
END $$;

CREATE VIEW aggregates AS
SELECT oid::regprocedure, result, call_of(f) AS call FROM functions f WHERE kind = 'a' AND name NOT IN ('scan_agg', 'shard_agg');
CREATE TABLE plain AS SELECT *, shown(format('SELECT %s FROM sample r', call), result) AS want FROM aggregates;

CREATE FUNCTION same_in(plan text, query text) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT is(shown(format(query, call), result), want, format('%s %s', oid, plan)) FROM plain
$$;

SELECT same_in('in a growing window', 'SELECT %s OVER (ORDER BY ad / 6) FROM sample r ORDER BY ad DESC LIMIT 1');
SELECT same_in('in a moving window', $$
    SELECT %s OVER (ORDER BY part RANGE CURRENT ROW) FROM (SELECT * FROM sample, generate_series(1, 2) part) r ORDER BY part DESC LIMIT 1 $$);
\set sets 'SELECT value FROM (SELECT grouping(ad / 6, ad %% 2) AS sets, %s AS value FROM sample r GROUP BY GROUPING SETS (ad / 6, ad %% 2, ()) OFFSET 0) s WHERE sets = 3'
SET LOCAL enable_sort = off;
SELECT same_in('in hashed grouping sets', :'sets');
RESET enable_sort;
SET LOCAL enable_hashagg = off;
SELECT same_in('in sorted grouping sets', :'sets');
RESET enable_hashagg;

CALL use_workers(2);
SET LOCAL parallel_leader_participation = off;
SELECT is_empty($$ SELECT oid FROM plain WHERE plan_of(format('SELECT %s FROM sample r', call)) !~ 'Partial Mode: "Partial"' $$,
                'every aggregate gets a parallel plan');
SELECT same_in('in workers', 'SELECT %s FROM sample r');

SELECT * FROM finish();
ROLLBACK;
