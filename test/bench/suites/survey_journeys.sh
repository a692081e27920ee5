# shellcheck shell=bash
# Every function of sessions and attribution, on 100, 200,000 and 2M uneven events.

event='at, channel, converted, value'
journeys="attrib.journey_agg(user_id, $event)"

for shape in 'tiny 100' 'usual 200000' 'tenfold 2000000'; do
    read -r size rows <<<"$shape"
    run_sql --set table="clicks_$size" --set rows="$rows" --file test/bench/workloads/uneven_events.sql \
        --command "CREATE UNLOGGED TABLE whole_$size AS SELECT $journeys AS paths,
                       attrib.journey_agg(user_id, at, campaign, converted, value) AS campaigns FROM clicks_$size" \
        --command "CREATE UNLOGGED TABLE shops_$size AS SELECT $journeys AS paths FROM clicks_$size GROUP BY shop" \
        --command "CREATE UNLOGGED TABLE lines_$size AS SELECT p.*, array_to_string(path, ' > ') AS line, row_number() OVER () % ($rows / 100) AS shop
                       FROM whole_$size, attrib.list_paths(campaigns) p" \
        --command "VACUUM (FREEZE, ANALYZE) whole_$size, shops_$size, lines_$size"
done

# survey_aggregate LABEL CALL SOURCE
survey_aggregate() {
    survey "$1" "SELECT count(answer) FROM (SELECT attrib.$2 AS answer FROM $3) a"
}

survey_window() {
    survey "$1" "SELECT count(answer) FROM (SELECT $2 OVER (PARTITION BY user_id ORDER BY at) AS answer FROM clicks_SIZE) a"
}

survey_reader() {
    survey "$1" "SELECT count(*) FROM ${3:-whole}_SIZE, attrib.$2"
}

survey_heading 'Aggregates of events and paths'
survey "PostgreSQL's count by user" 'SELECT count(n) FROM (SELECT count(*) AS n FROM clicks_SIZE GROUP BY user_id) a'
survey_aggregate 'session_agg by user' 'session_agg(at)' 'clicks_SIZE GROUP BY user_id'
survey_aggregate 'session_agg by user, with all rules' \
    "session_agg(at, '1 day', campaign, '{\"max_length\": \"2 days\", \"midnight_in\": \"Europe/Paris\"}')" 'clicks_SIZE GROUP BY user_id'
survey_aggregate 'session_agg, one group' "session_agg(at, '1 s')" clicks_SIZE
survey_aggregate 'journey_agg, uuid keys' "journey_agg(user_id, $event)" clicks_SIZE
survey_aggregate 'journey_agg, text keys and 300 campaigns' 'journey_agg(email, at, campaign, converted, value)' clicks_SIZE
survey_aggregate 'journey_agg, keys of two columns' "journey_agg((shop, email), $event)" clicks_SIZE
survey_aggregate 'journey_agg, with all rules' "journey_agg(user_id, $event,
    '{\"lookback\": \"30 days\", \"session_gap\": \"30 min\", \"inactivity\": \"14 days\", \"repeat\": \"inherit\"}')" clicks_SIZE
survey_aggregate 'journey_agg in groups of 100' "journey_agg(user_id, $event)" 'clicks_SIZE GROUP BY shop'
survey_aggregate 'journey_agg in groups with their own options' \
    "journey_agg(user_id, $event, jsonb_build_object('lookback', shop || ' hours'))" 'clicks_SIZE GROUP BY shop'
survey_aggregate 'markov_agg in groups of 100' "markov_agg(user_id, $event)" 'clicks_SIZE GROUP BY shop'
survey_aggregate 'path_agg of texts' 'path_agg(line, conversions, value, non_conversions)' lines_SIZE
survey_aggregate 'path_agg of arrays' 'path_agg(path, conversions, value, non_conversions)' lines_SIZE
survey_aggregate 'path_agg in groups' 'path_agg(line, conversions, value, non_conversions)' 'lines_SIZE GROUP BY shop'
survey_aggregate 'merge_agg' 'merge_agg(paths)' shops_SIZE

survey_heading 'Window functions'
survey_window "PostgreSQL's row_number" 'row_number()'
survey_window 'session_number, with all rules' "attrib.session_number(at, '1 day', '2 days', campaign, 'Europe/Paris')"
survey_window 'journey_last' 'attrib.journey_last(email, at, channel, converted)'
for model in time_decay markov shapley; do
    survey_window "touch_credit, $model" "attrib.touch_credit($event, '$model', (SELECT paths FROM whole_SIZE))"
done

survey_heading 'Readers of paths in 30 channels'
for call in 'markov(paths)' 'markov(paths, 3)' 'markov(campaigns, 2)' 'markov(paths, 1, 200)' 'markov_orders(paths)' \
    "what_if(paths, '{Channel 0}', 3)" 'transitions(paths, 3)' "credit(paths, 'position')" "credit(paths, 'shapley')" \
    "credit(campaigns, 'shapley')" 'list_paths(paths)' 'metrics(paths)' 'summary(paths)'; do
    survey_reader "$call" "$call"
done
survey_reader 'transform, pooling and collapsing' "transform(campaigns, '{\"pool_after\": 20, \"collapse\": \"runs\"}')"
survey 'to text and back' 'SELECT count(paths::text::attrib.paths) FROM whole_SIZE'
survey_reader 'markov of each group' 'markov(paths)' shops
survey_reader 'credit of each group' 'credit(paths)' shops

run_sql --command "DROP TABLE $(echo {clicks,whole,shops,lines}_{tiny,usual,tenfold} | tr ' ' ,)"
