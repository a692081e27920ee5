#!/usr/bin/env bash
# After a kill in mid-fit the server recovers, with no temporary file and with every committed model whole.
set -euo pipefail
source scripts/server.sh
source test/tap.sh

start_server attrib.work_mem=64kB attrib.workers=2 client_min_messages=error
run_sql --file test/support.sql --file test/fixtures/statements.sql --file - <<'SQL'
CREATE TABLE days AS SELECT n % 30000 AS unit, n % 211 AS t, sin(n) AS x, cos(3 * n) AS z, n % 7 AS y FROM generate_series(1, 200000) n;
CREATE TABLE models (model attrib.model);
ANALYZE days;
SQL

# Casting a model's text checks it in full.
fingerprint="SELECT count(*), md5(string_agg(attrib.summary(model::text::attrib.model) || model, '' ORDER BY model::text)) FROM models"

files() {
    find "$SERVER/data/base/pgsql_tmp" -type f | wc -l
}

# Commits models that only the WAL holds, adds others in an open transaction, and there starts a long fit.
start_fit() {
    sql --command CHECKPOINT --command 'INSERT INTO models SELECT model FROM made WHERE model IS NOT NULL'
    committed=$(sql --command "$fingerprint")
    sql --single-transaction --command 'INSERT INTO models TABLE models' \
        --command "INSERT INTO models SELECT attrib.tvc_model('days', 'y ~ x * z', 't', 'unit', 400, family => 'poisson')" 2>/dev/null &
    client=$!
    fitter=$(sql --command "SELECT await(\$\$ SELECT pid FROM attrib.progress WHERE stage = 'fitting' AND workers = 2 \$\$)")
    expect "the fit has spilled, and has workers" "$fitter $(files)" '[0-9]+ [1-9][0-9]*'
}

check_recovery() {
    local status=0
    wait "$client" || status=$?
    expect "$1: the fit's connection is lost" "$status" 2
    for _ in {1..300}; do
        if pg_isready --quiet; then break; else sleep 0.1; fi
    done
    expect "$1: no temporary file is left" "$(files)" 0
    expect "$1: the committed models are whole, and no others are there" "$(sql --command "$fingerprint")" "${committed/|/\\|}"
}

start_fit
kill -KILL "$(sql --command "SELECT min(pid) FROM pg_stat_activity WHERE leader_pid = $fitter")"
check_recovery 'a worker is killed'

start_fit
mapfile -t processes < <(head --lines 1 "$SERVER/data/postmaster.pid" && sql --command 'SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()')
kill -KILL "${processes[@]}"
for process in "${processes[@]}"; do tail --pid "$process" --sleep-interval 0.1 --follow /dev/null; done
launch_server 2> >(grep --invert-match 'another server might be running' >&2)
check_recovery 'the whole server is killed'
expect 'both ended in recovery' "$(grep --count 'automatic recovery in progress' "$SERVER/log")" 2
done_testing
