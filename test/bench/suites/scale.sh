# shellcheck shell=bash
# 100M events and 30M rows under default settings, each timed once. The rows are a table of a million
# that is read many times with other users, which spares 10 GB of disk.

run_sql <<'SQL'
CREATE UNLOGGED TABLE million AS
SELECT n::bigint * 7919 % 300007 AS user_id, to_timestamp(1767225600 + 3e7 * random()) AS at,
       (ARRAY['direct', 'search', 'email', 'social', 'display', 'video', 'affiliate', 'sms'])[1 + floor(8 * random() ^ 2)] AS channel,
       random() < 0.02 AS converted, x1, random() AS x2, random() AS x3, random() < 0.1 + 0.3 * x1 AS bought
FROM (SELECT n, random() AS x1 FROM generate_series(1, 1000000) n) numbers;
VACUUM (FREEZE, ANALYZE) million;
SQL

# Prints a statement's seconds, and the most private memory in MB that the backend or a worker held.
seconds_and_peak() {
    local postmaster
    (($2 == 0)) || [[ $(run_sql --command "EXPLAIN $1") == *'Partial Aggregate'* ]] || return 1
    postmaster=$(head -1 "$SERVER/data/postmaster.pid")
    RUNS=1 seconds_of "$1" "SET work_mem = '4MB'" "SET max_parallel_workers_per_gather = $2" >"$SERVER/seconds" &
    while kill -0 $! 2>/dev/null; do
        for pid in $(<"/proc/$postmaster/task/$postmaster/children"); do
            grep RssAnon "/proc/$pid/status" 2>/dev/null || true
        done >>"$SERVER/memory"
        sleep 0.2
    done
    wait $!
    echo "$(<"$SERVER/seconds") $(awk '$2 > peak { peak = $2 } END { print int(peak / 1024) }' "$SERVER/memory")"
    rm "$SERVER/memory"
}

millions() {
    seq --separator ' UNION ALL ' \
        --format 'SELECT user_id * 128 + %g AS user_id, at, channel, converted, bought, x1, x2, x3 FROM million' "$1"
}

# at_scale LABEL MILLIONS QUERY: the query reads the rows as "r".
at_scale() {
    local few many peak
    for workers in 0 2; do
        heading "$1, $workers workers"
        read -r few peak < <(seconds_and_peak "$3 FROM ($(millions $(($2 / 10)))) r" $workers)
        read -r many peak < <(seconds_and_peak "$3 FROM ($(millions "$2")) r" $workers)
        show_seconds "$(($2 / 10))M rows" "$few"
        show_seconds "$2M rows" "$many"
        show_ratio 'time for a row, large / small' "$many" "$(calculate "10 * $few")" at_most 1.5
        show_ratio 'peak memory of a whole process / attrib.work_mem' "$peak" 256 at_most 1.15
    done
}

at_scale journey_agg 100 'SELECT attrib.journey_agg(user_id, at, channel, converted) IS NULL'
at_scale logit_agg 30 "SELECT attrib.logit_agg('bought ~ x1 + x2 + x3 + channel', r) IS NULL"
run_sql --command 'DROP TABLE million'
