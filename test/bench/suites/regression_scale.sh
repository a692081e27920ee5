# shellcheck shell=bash
source test/bench/visits.sh
make_visits visits 1000000
make_visits many_visits 10000000

# The most private memory, in MB, that a serial backend holds while it runs a statement.
peak_megabytes() {
    local pid peak=0 now
    run_sql --tuples-only --no-align --command 'SET max_parallel_workers_per_gather = 0' \
        --command 'SELECT pg_backend_pid()' --command '\o /dev/null' --command "$1" | {
        read -r pid
        while now=$(awk '/^RssAnon/ { print $2 }' "/proc/$pid/status" 2>/dev/null) && [[ $now ]]; do
            if ((now > peak)); then peak=$now; fi
            sleep 0.05
        done
        echo $((peak / 1024))
    }
}

heading 'Logit on ten times the rows'
call="logit_agg('bought ~ $TERMS', v)"
few=$(fit_seconds "$call" visits)
many=$(fit_seconds "$call" many_visits)
show_seconds '1M rows' "$few"
show_seconds '10M rows' "$many"
show_ratio '10M / 1M' "$many" "$few" at_most 12
show_ratio 'peak memory of the whole backend / attrib.work_mem' \
    "$(peak_megabytes "SELECT attrib.$call FROM many_visits v")" 256 at_most 1.15

heading 'Logit with a factor of 5,000 levels, on 1M rows'
show_seconds 'logit_agg' "$(fit_seconds "logit_agg('bought ~ $TERMS + factor(shop)', v)" \
    '(SELECT *, (x3 * 1e9)::int % 5000 AS shop FROM visits)')"
run_sql --command 'DROP TABLE visits, many_visits'
