# shellcheck shell=bash
source test/bench/events.sh
need_events

numbered=$(cat test/bench/peers/session_numbers.sql)
totals='SELECT count(*), sum(events), max(ended_at - started_at) FROM'
plain="$totals (SELECT min(\"at\") AS started_at, max(\"at\") AS ended_at, count(*) AS events
                FROM ($numbered
                ) numbered GROUP BY user_id, number) sessions"

heading 'One row for each session of 10M events'
ours=$(seconds_of "$totals (SELECT (unnest(attrib.session_agg(at))).* FROM events GROUP BY user_id) sessions")
sql=$(seconds_of "$plain")
report session_agg "$ours"
report 'plain SQL' "$sql"
report DuckDB "$(duckdb_seconds "$plain")"
show_ratio 'plain SQL / session_agg' "$sql" "$ours" at_least 2.5

heading 'Window functions over 10M events'
floor=$(window_seconds 'row_number()')
report row_number "$floor"
while read -r goal call; do
    ours=$(window_seconds "attrib.$call")
    report "$call" "$ours"
    show_ratio 'against row_number' "$ours" "$floor" at_most "$goal"
done <<'CALLS'
1.15 session_number(at)
1.4 touch_credit(at, channel, converted, value)
1.4 journey_last(at, at, channel, converted)
CALLS
