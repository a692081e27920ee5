#!/usr/bin/env bash
# A fit's workers and progress as another connection sees them, how a fit ends, and where else it runs.
set -euo pipefail
source test/tap.sh
source scripts/server.sh

createdb workers
export PGDATABASE=workers
sql <<'SQL'
CREATE EXTENSION attrib;
\i test/support.sql
CREATE TABLE days AS
SELECT n % 30000 AS unit, n % 211 AS t, sin(n) AS x, cos(3 * n) AS z, n % 7 AS y FROM generate_series(1, 400000) n;
ANALYZE days;
CREATE VIEW helpers AS SELECT pid FROM pg_stat_activity WHERE application_name = 'attrib worker';
CREATE VIEW leftovers AS
SELECT (SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'parallel worker') AS workers,
       (SELECT count(*) FROM pg_ls_tmpdir()) AS files, (SELECT count(*) FROM attrib.progress) AS fits;
SQL

quick="SELECT md5(string_agg(c::text, '')) FROM attrib.fit_tvc('days', 'y ~ x', 't', 'unit', 5) c"
slow="SELECT count(*) FROM attrib.fit_tvc('days', 'y ~ x * z', 't', 'unit', 400, family => 'poisson')"
output=$(mktemp)
standby=$PGHOST/standby
finish() {
    rm -f "$output"
    if [[ -f $standby/postmaster.pid ]]; then as_server pg_ctl stop --silent --pgdata "$standby" --mode immediate; fi
}
trap finish EXIT

# The scan is serial, so that only the number of workers in the passes differs.
with_workers() {
    sql --command "SET attrib.workers = $1" --command 'SET parallel_setup_cost = 1e9' --command "${2:-SELECT}" --command "$quick" | tail -1
}
alone=$(with_workers 0)
expect 'one worker gives the same bits as none' "$(with_workers 1)" "$alone"
expect 'and so do five' "$(with_workers 5)" "$alone"
expect 'a fit finishes when no worker is free' "$(with_workers 5 'SET max_parallel_workers = 0')" "$alone"
expect 'a printed plan does not show the ticket of a scan' \
    "$(sql --command 'SET debug_print_plan = on' --command 'SET client_min_messages = log' \
        --command "${quick/\'days\'/\'(TABLE days LIMIT 900)\'}" 2>&1 | grep --count '{PARAM' || true)" '[1-9][0-9]*'

segments() {
    sql --command "SELECT count(*) FROM pg_ls_dir('pg_dynshmem')"
}

# Starts the slow fit in a connection that outlives it, and waits until its three workers are there.
start_slow() {
    sql --set ON_ERROR_STOP=0 --set VERBOSITY=sqlstate >"$output" 2>&1 <<SQL &
SET attrib.workers = 3;
$slow;
TABLE leftovers;
SQL
    expect "workers appear in pg_stat_activity before $1" "$(sql --command "SELECT await('SELECT count(*) FROM helpers HAVING count(*) = 3')")" 3
}

start_slow 'a cancel'
expect 'another connection sees the stage and the time left' "$(sql --command "SELECT await(\$\$
    SELECT concat_ws(' ', fit, stage, percent < 100, time_left > '0', workers) FROM attrib.progress
    WHERE stage = 'fitting' AND percent IS NOT NULL AND workers = 3 \$\$)")" 'fit_tvc fitting t t 3'
sql --command 'SELECT pg_cancel_backend(pid) FROM attrib.progress' >/dev/null
wait
expect 'a cancel leaves no worker, file or progress' "$(xargs <"$output")" 'ERROR: 57014 0\|0\|0'

start_slow 'one is terminated'
sql --command "SELECT await('SELECT nullif(pg_terminate_backend(pid), false) FROM helpers LIMIT 1')" >/dev/null
wait
expect 'a terminated worker ends the fit, and leaves nothing' "$(xargs <"$output")" 'ERROR: 57P01 0\|0\|0'

expect 'so does statement_timeout, after notices of progress' "$(sql --set ON_ERROR_STOP=0 2>&1 <<SQL | xargs
SET attrib.progress_interval = '100ms';
SET statement_timeout = '2s';
$slow;
TABLE leftovers;
SQL
)" '.*NOTICE: fit_tvc: [a-z ]+, [0-9]+%, [0-9]+ s left.*statement timeout.* 0\|0\|0'

expect 'an error that is caught leaves nothing, and the next fit runs' "$(sql 2>&1 <<SQL | xargs
SET temp_file_limit = '30MB';
BEGIN;
DO \$\$ BEGIN EXECUTE \$q\$$slow\$q\$; EXCEPTION WHEN configuration_limit_exceeded THEN RAISE NOTICE 'caught'; END \$\$;
TABLE leftovers;
SET parallel_setup_cost = 1e9;
$quick;
SQL
)" "NOTICE: caught 0\\|0\\|0 $alone"

sql <<SQL
CREATE EXTENSION postgres_fdw;
CREATE SERVER itself FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '$PGHOST', dbname 'workers', fetch_size '10000');
CREATE USER MAPPING FOR CURRENT_USER SERVER itself;
CREATE FOREIGN TABLE far (unit int, t int, x float8, y int) SERVER itself OPTIONS (table_name 'days');
SQL
expect 'a foreign table is a source' "$(sql --command "${quick/days/far}" 2>/dev/null)" "$alone"
sql --command "ALTER SERVER itself OPTIONS (ADD extensions 'attrib')"
expect 'also where its server has attrib' "$(sql --command "${quick/days/far}" 2>/dev/null)" "$alone"

# With mmap, each segment of shared memory is a file that can be counted.
as_server pg_basebackup --host "$PGHOST" --username postgres --pgdata "$standby" --write-recovery-conf --checkpoint fast --no-sync
as_server pg_ctl start --silent --pgdata "$standby" --log "$standby/log" -p "$PGHOST/root$(dirname "$(command -v initdb)")/postgres" \
    --options '--port=5433 --dynamic_shared_memory_type=mmap'
export PGPORT=5433
expect 'a fit runs on a standby' "$(sql --command 'SELECT pg_is_in_recovery()') $(with_workers 2)" "t $alone"
before=$(segments)
start_slow 'a cancel on the standby'
sql --command 'SELECT pg_cancel_backend(pid) FROM attrib.progress' >/dev/null
wait
expect 'no shared memory is left' "$(segments)" "$before"
unset PGPORT

finish
rm -rf "$standby"
dropdb --maintenance-db postgres --force workers
done_testing
