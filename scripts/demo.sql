\pset footer off
\timing off

\echo
\echo 'A generated shop. Each row of "events" is a page view or an order:'
SELECT * FROM events WHERE user_id = (SELECT min(user_id) FROM events WHERE converted) ORDER BY at;

\echo 'That visitor''s sessions:'
SELECT * FROM unnest((
    SELECT attrib.session_agg(at) FROM events WHERE user_id = (SELECT min(user_id) FROM events WHERE converted)));

\echo 'All sessions, by country:'
SELECT country, count(*) AS sessions, round(avg(s.events), 2) AS events_per_session,
       date_trunc('second', avg(ended_at - started_at)) AS mean_length
FROM (SELECT country, attrib.session_agg(at) AS sessions FROM events GROUP BY country, user_id) users,
     unnest(sessions) s
GROUP BY country ORDER BY sessions DESC;

CREATE TABLE summary AS SELECT attrib.journey_agg(user_id, at, channel, converted, revenue) AS paths FROM events;

\echo 'Markov credit for the orders, with 95% intervals:'
SELECT channel, round(conversions) AS orders, round(conversions_low) AS low, round(conversions_high) AS high,
       round(value) AS revenue, round(removal_effect::numeric, 3) AS removal_effect
FROM summary, attrib.markov(paths, resamples => 1000);

\echo 'Orders under each model:'
SELECT model, channel, round(conversions) AS orders FROM summary, attrib.credit(paths) \crosstabview channel model orders
