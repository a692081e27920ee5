#!/usr/bin/env bash
# Sixteen clients run every kind of query for $LOAD_SECONDS, while queries are cancelled and workers terminated.
set -euo pipefail
source scripts/server.sh
source test/tap.sh

seconds=${LOAD_SECONDS:-4}

# With mmap, each segment of shared memory is a file that can be counted.
start_server max_worker_processes=16 max_parallel_workers=16 dynamic_shared_memory_type=mmap jit=off client_min_messages=error
run_sql --file test/integration/load/setup.sql
segments=$(sql --command "SELECT count(*) FROM pg_ls_dir('pg_dynshmem')")

# A blow follows about every second turn, at a random moment of some other client's.
status=0
pgbench --no-vacuum --client 16 --time "$seconds" --file - >"$SERVER/pgbench" 2>&1 <<'SQL' || status=$?
SELECT take_turn();
SELECT pg_sleep(random() / 50);
SELECT strike(random() < 0.5) WHERE random() < 0.5;
SQL
sql --command 'SELECT outcome, count(*) FROM turns GROUP BY 1 ORDER BY 1' | sed 's/^/# /'

expect 'every client lasts' "$status $(grep error "$SERVER/pgbench" || true)" '0 '
expect 'nothing crashes or leaks' "$(grep -E 'terminated by signal|leak|PANIC' "$SERVER/log" || true)" ''
expect 'answers, cancels and lost workers all occur' \
    "$(sql --command "SELECT count(DISTINCT outcome) FROM turns WHERE outcome IN ('right', '57014', '57P01')")" 3

# 55000 is a worker that was terminated before it could report.
expect 'there is no wrong answer and no other error' \
    "$(sql --command "SELECT DISTINCT query, outcome FROM turns WHERE outcome NOT IN ('right', '57014', '57P01', '55000')")" ''
expect 'no backend has a temporary file between queries' "$(sql --command 'SELECT max(files) FROM turns')" 0

if (($(sql --command 'SELECT count(*) FROM turns') >= 2000)); then
    sql --command 'TABLE growth' | sed 's/^/# growth in allocated bytes, resident bytes and segments: /'
    expect 'no backend grows' "$(sql --command 'SELECT allocated < 2^18 AND resident < 2^23 AND segments < 2 FROM growth')" t
else
    skip 'no backend grows' 'this takes 2,000 turns; set LOAD_SECONDS'
fi

expect 'no backend, worker, file or segment is left' "$(sql --command "SELECT await(\$\$
    SELECT true WHERE NOT EXISTS (SELECT FROM pg_stat_activity WHERE application_name = 'load' OR backend_type = 'parallel worker')
      AND NOT EXISTS (SELECT FROM pg_ls_dir('base/pgsql_tmp', true, false))
      AND (SELECT count(*) FROM pg_ls_dir('pg_dynshmem')) <= $segments \$\$)")" true
done_testing
