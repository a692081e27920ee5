-- Sessions, journeys and credit from columns as people have them, and under other settings.
BEGIN;
\ir ../attribution.sql
SELECT no_plan();

CREATE TABLE events AS SELECT * FROM messy_events(1500, 150);
CREATE DOMAIN moment AS timestamptz;
CREATE DOMAIN label AS varchar(20);
CREATE DOMAIN price AS money;
CREATE TABLE "Клики" AS
SELECT 0 AS gone, 0 AS "Id", coalesce('用户' || user_id, ' ') AS "User ID", at::moment AS "时间",
       coalesce(E' \t' || channel || U&'\00A0', '')::label AS "Channel",
       coalesce(CASE converted WHEN true THEN 'Yes ' WHEN false THEN '0' END, '') AS "Won?",
       value::numeric AS "Numeric", value::numeric::price AS "Money", coalesce(' ' || value, '') AS "Text"
FROM events;
ALTER TABLE "Клики" DROP gone;

-- Each statement takes the table, user, time, channel, conversion and value.
CREATE TABLE statements (name, statement) AS VALUES
    ('journey_agg', $$SELECT * FROM attrib.credit((SELECT attrib.journey_agg(%2$s, %3$s, %4$s, %5$s, %6$s,
                          '{"since": "2024-03-04T00:00Z", "lookback": "P3D", "half_life": "1.5 days"}') FROM %1$s))$$),
    ('markov_agg', $$SELECT * FROM unnest((SELECT attrib.markov_agg(%2$s, %3$s, %4$s, %5$s, %6$s) FROM %1$s))$$),
    ('path_agg', $$SELECT * FROM attrib.list_paths((SELECT attrib.path_agg(%4$s, 1, %6$s, %5$s) FROM %1$s))$$),
    ('the window functions', $$
        SELECT extract(epoch FROM last), sum(credit) AS credit, sum(session) AS session FROM (
            SELECT attrib.journey_last(%3$s, %3$s, %4$s, %5$s) OVER w AS last, attrib.touch_credit(%3$s, %4$s, %5$s, %6$s) OVER w AS credit,
                   attrib.session_number(%3$s, '1 day', NULL, %4$s, 'Europe/Paris') OVER w AS session
            FROM %1$s WINDOW w AS (PARTITION BY %2$s ORDER BY %3$s)) rows GROUP BY 1$$),
    ('session_agg', $$SELECT number, extract(epoch FROM started_at), events
                      FROM unnest((SELECT attrib.session_agg(%3$s, '1 day', %4$s, '{"midnight_in": "Europe/Paris"}') FROM %1$s))$$);
SELECT format('CREATE TABLE %I AS %s', name, format(statement, 'events', 'user_id', 'at', 'channel', 'converted', 'value'))
FROM statements \gexec

SELECT rows_agree(format(statement, '"Клики"', '"User ID"', '"时间"', '"Channel"', '"Won?"', quote_ident(value)),
                  format('TABLE %I', name), format('%s on untidy columns, with the value as %s', name, lower(value)), 1e-11)
FROM statements, unnest('{Numeric, Money, Text}'::text[]) value;

SET LOCAL DateStyle = 'German, DMY';
SET LOCAL IntervalStyle = sql_standard;
SET LOCAL TimeZone = 'Pacific/Chatham';
SET LOCAL extra_float_digits = -9;
SET LOCAL search_path = '';
SELECT format('CREATE TABLE public.%I AS %s', name || ' again', format(statement, 'public.events', 'user_id', 'at', 'channel', 'converted', 'value'))
FROM public.statements \gexec
RESET ALL;
SELECT rows_agree(format('TABLE %I', name || ' again'), format('TABLE %I', name), name || ' under other settings', 0) FROM statements;

SELECT is(listed(attrib.path_agg('a', '2', ' 1.5e1', NULL)), '{"a (2, 15, 0)"}', 'quoted literals are numbers');
SELECT fails(format('SELECT attrib.%s FROM unnest(ARRAY[%s]) "Сумма"', call, amount), state, pattern, description || ' in ' || split_part(call, '(', 1))
FROM unnest(ARRAY['journey_agg(1, now(), 1, true, "Сумма")', 'path_agg(''a'', "Сумма")', 'touch_credit(now(), 1, true, "Сумма") OVER ()']) call,
     (VALUES ($$'1,5'$$, '42804', 'column "Сумма".*"1,5"', 'a decimal comma'),
             ($$'NaN'$$, '22003', 'column "Сумма" holds NaN', 'NaN as text'),
             ('now()', '42804', 'column "Сумма" cannot be of type', 'a time as an amount')) bad (amount, state, pattern, description);
SELECT fails($$ SELECT attrib.journey_agg(1, now(), 1, true, '{"lookback": "1 day"}') $$, '42804', 'argument "value".*lookback.*Pass NULL',
             'options in the place of the value');
SELECT fails($$ SELECT attrib.journey_agg(1, '01/02/2024'::text, 1, true) $$, '42804', '::timestamptz', 'a time as text');

SELECT * FROM finish();
ROLLBACK;
