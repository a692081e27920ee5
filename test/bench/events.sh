# shellcheck shell=bash
# The event log that the suites of sessions and attribution share. USERS scales it.

# make_events TABLE CHANNELS
make_events() {
    run_sql --set table="$1" --set channels="$2" --set users="${USERS:-3000000}" \
        --file test/bench/workloads/events.sql --command "SELECT pg_prewarm('$1')" >/dev/null
}

# copy_events TABLE QUERY
copy_events() {
    run_sql --command "CREATE UNLOGGED TABLE $1 AS $2" --command "VACUUM (FREEZE, ANALYZE) $1" \
        --command "SELECT pg_prewarm('$1')" >/dev/null
}

need_events() {
    [[ ! -f $SERVER/events.csv ]] || return 0
    make_events events 12
    run_sql --command "\\copy events TO '$SERVER/events.csv' CSV HEADER"
}

# Prints nothing where DuckDB is not installed.
duckdb_seconds() {
    if has_python_module duckdb; then
        "${PYTHON:-python3}" test/bench/peers/duckdb_query.py "$SERVER/events.csv" "$1" "$RUNS"
    fi
}

# The seconds of a window function over each user's events.
window_seconds() {
    seconds_of "SELECT count(answer) FROM (SELECT $1 OVER (PARTITION BY user_id ORDER BY at) AS answer FROM events) e"
}

# report LABEL SECONDS: shows a timing, or that its peer is missing.
report() {
    if [[ $2 ]]; then show_seconds "$1" "$2"; else printf '  %-62s  not installed\n' "$1"; fi
}
