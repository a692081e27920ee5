#!/usr/bin/env bash
# The manual's recipe under pg_cron, for a role that is no superuser, with both ways of running jobs.
set -euo pipefail
source scripts/server.sh
source test/tap.sh

page=docs/schedules.md
mirror_installation
build install DESTDIR="$SERVER/root"
find "$SERVER/root" -type l -name 'pg_cron*' -delete
unpack "$SERVER/root" build/debs/services/postgresql-*-cron_*.deb
start_cluster shared_preload_libraries=pg_cron "cron.host='$SERVER'" max_worker_processes=16
sql --command 'CREATE ROLE analyst LOGIN'

# Makes both jobs due at the server's start, which spares a wait for the next minute, and prints how they end.
run_jobs() {
    sql --username postgres >/dev/null \
        --command "SELECT cron.alter_job(jobid, '@reboot') FROM cron.job" --command 'TRUNCATE cron.job_run_details'
    restart_server cron.database_name="$PGDATABASE" cron.use_background_workers="$workers"
    for _ in {1..600}; do
        [[ $(sql --command 'SELECT count(end_time) FROM cron.job_run_details') != 2 ]] || break
        sleep 0.2
    done
    sql --command 'SELECT jobname, status FROM cron.job_run_details JOIN cron.job USING (jobid) ORDER BY 1' | tr '|\n' '  '
}

days_fitted() { sql --command "SELECT value FROM latest_model, attrib.metrics(model) WHERE name = 'n'"; }
kept_models() { sql --command "SELECT count(*), md5(string_agg(models::text, '' ORDER BY fitted_at)) FROM models" | tr '|' ' '; }

for workers in off on; do
    mode="background workers $workers"
    export PGDATABASE=workers_$workers PGUSER=analyst
    createdb --username postgres --owner analyst "$PGDATABASE"
    restart_server cron.database_name="$PGDATABASE"
    sql --username postgres --command 'CREATE EXTENSION pg_cron' --command 'GRANT USAGE ON SCHEMA cron TO analyst'
    sql --command 'CREATE EXTENSION attrib' --file docs/shop.sql
    for heading in 'The tables' 'The refit' 'The schedule'; do blocks_of $page "$heading"; done | sql >/dev/null

    sql --command "INSERT INTO models SELECT fitted_at - n * interval '1 day', model FROM models, generate_series(1, 40) n" \
        --command "INSERT INTO events SELECT -n, '2026-04-01 12:00+00', 'podcast', n <= 25, 10 FROM generate_series(1, 400) n"
    expect "both jobs succeed: $mode" "$(run_jobs)" 'credit succeeded refit succeeded '
    expect "the new model has the new day: $mode" "$(days_fitted)" 91
    expect "the view has the new channel: $mode" \
        "$(sql --command "SELECT converting_journeys FROM channel_credit WHERE channel = 'podcast'")" 25
    good=$(kept_models)
    expect "old models are pruned: $mode" "$good" '30 .*'

    sql --command 'ALTER VIEW shop_days RENAME visits TO sessions'
    expect "a refit fails on a renamed column: $mode" "$(run_jobs)" 'credit succeeded refit failed '
    expect "the log names the cause: $mode" "$(blocks_of $page 'When a job fails' | sql)" 'refit.*ERROR: .*"visits".*HINT: .*'
    expect "and the models are untouched: $mode" "$(kept_models)" "$good"

    sql --command 'ALTER VIEW shop_days RENAME sessions TO visits' --command 'TRUNCATE events'
    expect "a refit fails on an empty table: $mode" "$(run_jobs)" 'credit succeeded refit failed '
    expect "and the last good model is still read: $mode" "$(days_fitted)" 91
done
done_testing
