# shellcheck shell=bash
# The visits that the suites of regression share.

export TERMS='x1 + x2 + x3 + x4 + x5 + x6 + x7 + x8 + x9 + x10 + f1 + f2 + f3 + f4 + f5'

# make_visits TABLE ROWS
make_visits() {
    run_sql --set table="$1" --set rows="$2" --file test/bench/workloads/visits.sql \
        --command "SELECT pg_prewarm('$1')" >/dev/null
}

# fit_seconds AGGREGATE_CALL TABLE [SETTING...]: from the table to the coefficients, with all diagnostics.
fit_seconds() {
    seconds_of "SELECT * FROM attrib.coefficients((SELECT attrib.$1 FROM $2 v))" "${@:3}"
}

# peer_seconds TABLE COMMAND...: runs a peer on the table, which it gets as a CSV file.
peer_seconds() {
    run_sql --command "\\copy $1 TO '$SERVER/visits.csv' CSV HEADER"
    "${@:2}" "$SERVER/visits.csv"
}

# against PEER SECONDS OURS GOAL
against() {
    if [[ $2 ]]; then show_seconds "$1" "$2"; fi
    show_ratio "$1 / attrib" "$2" "$3" at_least "$4"
}
