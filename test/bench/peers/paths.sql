-- What path-based tools leave to their users: events to counted paths. Runs in PostgreSQL and DuckDB.
SELECT path, count(*) FILTER (WHERE won) AS conversions, sum(worth) AS value,
       count(*) FILTER (WHERE NOT won) AS non_conversions
FROM (SELECT string_agg(channel, ' > ' ORDER BY "at") AS path, bool_or(converted) AS won, sum(value) AS worth
      FROM (SELECT *, count(*) FILTER (WHERE converted) OVER earlier AS orders_before
            FROM events
            WINDOW earlier AS (PARTITION BY user_id ORDER BY "at" ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)) touch
      GROUP BY user_id, orders_before) journey
GROUP BY path
