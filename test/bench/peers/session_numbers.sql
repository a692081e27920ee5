-- A session number on each event, in plain SQL.
SELECT user_id, "at", count(*) FILTER (WHERE pause IS NULL OR pause > interval '30 minutes')
                          OVER (PARTITION BY user_id ORDER BY "at") AS number
FROM (SELECT user_id, "at", "at" - lag("at") OVER (PARTITION BY user_id ORDER BY "at") AS pause FROM events) event
