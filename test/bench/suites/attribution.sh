# shellcheck shell=bash
source test/bench/events.sh
need_events

path_query=$(cat test/bench/peers/paths.sql)
journeys='attrib.journey_agg(user_id, at, channel, converted, value)'

credit_from() {
    seconds_of "SELECT * FROM attrib.markov((SELECT $journeys FROM $1))" "${@:2}"
}

# Prints nothing where ChannelAttribution is not installed.
channel_attribution_seconds() {
    if has_r_package ChannelAttribution; then
        "${RSCRIPT:-Rscript}" test/bench/peers/channel_attribution.R "$SERVER/paths.csv" "$1" "$RUNS"
    fi
}

# within_query LABEL STATEMENT N: the goal is 1/N of the plain SQL path query.
within_query() {
    ours=$(seconds_of "$2")
    report "$1" "$ours"
    show_ratio 'plain SQL path query / this' "$plain" "$ours" at_least "$3"
}

run_sql --command "CREATE TABLE summary AS SELECT $journeys AS paths FROM events" \
    --command "CREATE TABLE counted AS SELECT array_to_string(path, ' > ') AS path, conversions, value, non_conversions
               FROM summary, attrib.list_paths(paths)" \
    --command 'VACUUM (FREEZE, ANALYZE) counted' --command "\\copy counted TO '$SERVER/paths.csv' CSV HEADER"

heading '10M events of 3M users to Markov credit'
whole=$(credit_from events)
plain=$(seconds_of "SELECT count(*), sum(conversions), sum(value), sum(non_conversions) FROM ($path_query
                    ) paths")
duckdb=$(duckdb_seconds "$path_query")
peer_1=$(channel_attribution_seconds 1)
report 'journey_agg and markov' "$whole"
report 'plain SQL path query' "$plain"
report 'DuckDB path query' "$duckdb"
report 'ChannelAttribution on those paths' "$peer_1"
show_ratio 'plain SQL path query / attrib' "$plain" "$whole" at_least 7
show_ratio 'DuckDB and ChannelAttribution / attrib' "${duckdb:+$(calculate "$duckdb + ${peer_1:-0}")}" "$whole" at_least 4

copy_events cookies "SELECT format('GA1.2.%s.%s', 10000000 + user_id, 1700000000 + user_id) AS user_id,
                            at, channel, converted, value FROM events"
ours=$(credit_from cookies)
report 'with 25-character text keys' "$ours"
show_ratio 'against integer keys' "$ours" "$whole" at_most 1.5
run_sql --command 'DROP TABLE cookies'

heading 'From the stored summary of those events, with 525,000 paths'
within_query 'markov, order 1' 'SELECT m.* FROM summary, attrib.markov(paths) m' 70
show_ratio 'ChannelAttribution / this' "$peer_1" "$ours" at_least 5
within_query 'markov, order 3' 'SELECT m.* FROM summary, attrib.markov(paths, 3) m' 20
peer_3=$(channel_attribution_seconds 3)
report 'ChannelAttribution, order 3' "$peer_3"
show_ratio 'ChannelAttribution / markov' "$peer_3" "$ours" at_least 5
ours=$(seconds_of 'SELECT * FROM attrib.markov((SELECT attrib.path_agg(path, conversions, value, non_conversions) FROM counted))')
report 'path_agg from a table of path texts, and markov' "$ours"
show_ratio 'ChannelAttribution, order 1 / this' "$peer_1" "$ours" at_least 5
within_query 'the six rules, one call each' \
    "SELECT c.* FROM summary, unnest('{first, last, last_non_direct, linear, position, time_decay}'::text[]) rule,
                     attrib.credit(paths, rule) c" 50
within_query 'Shapley' "SELECT c.* FROM summary, attrib.credit(paths, 'shapley') c" 10
within_query '1,000 resamples' 'SELECT m.* FROM summary, attrib.markov(paths, resamples => 1000) m' 4
report 'markov_orders' "$(seconds_of 'SELECT o.* FROM summary, attrib.markov_orders(paths) o')"

heading 'Many summaries of those events'
run_sql --command "CREATE TABLE daily AS SELECT $journeys AS paths FROM (
                       SELECT *, attrib.journey_last(at::date, at, channel, converted) OVER (PARTITION BY user_id ORDER BY at) AS day
                       FROM events) dated GROUP BY day, user_id % 50" --command 'ANALYZE daily'
within_query 'merging 365 x 50 of them, and markov' 'SELECT * FROM attrib.markov((SELECT attrib.merge_agg(paths) FROM daily))' 20
run_sql --command 'DROP TABLE daily'
for order in at shop; do
    copy_events grouped "SELECT *, (user_id % 100000)::int AS shop FROM events ORDER BY $order"
    report "count(*) in 100,000 shops, with the rows in order of $order" \
        "$(seconds_of 'SELECT count(n) FROM (SELECT count(*) AS n FROM grouped GROUP BY shop) shops')"
    ours=$(seconds_of "SELECT count(paths) FROM (SELECT $journeys AS paths FROM grouped GROUP BY shop) shops")
    report 'journey_agg in those groups' "$ours"
    show_ratio 'against one group' "$ours" "$whole" at_most 3
    run_sql --command 'DROP TABLE grouped'
done

heading 'Large chains, from 10M events'
for shape in '5000 1' '100 3'; do
    read -r channels memory <<<"$shape"
    make_events campaigns "$channels"
    run_sql --command "UPDATE summary SET paths = (SELECT $journeys FROM campaigns)" --command 'DROP TABLE campaigns'
    within_query "$channels channels at order $memory" "SELECT m.* FROM summary, attrib.markov(paths, $memory) m" 1
done

heading "10M events to Markov credit, with PostgreSQL's default settings"
restart_server shared_buffers=128MB
ours=$(credit_from events "SET work_mem = '4MB'" 'SET jit = on')
restart_server
report 'journey_agg and markov' "$ours"
show_ratio 'against the tuned server' "$ours" "$whole" at_most 2
run_sql --command 'DROP TABLE summary, counted' --command "SELECT pg_prewarm('events')" >/dev/null
