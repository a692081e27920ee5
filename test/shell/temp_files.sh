#!/usr/bin/env bash
# However a query ends, the rows that it spilled are gone, while the connection lives on.
set -euo pipefail
source test/tap.sh

createdb spill
export PGDATABASE=spill
sql <<'SQL'
CREATE EXTENSION attrib;
CREATE TABLE events AS
SELECT n, n % 50000 AS user_id, to_timestamp(n) AS at, n % 7 AS channel, n % 11 = 0 AS converted FROM generate_series(1, 300000) n;
ANALYZE events;
CREATE VIEW files AS SELECT count(*) FROM pg_ls_tmpdir() WHERE name LIKE '%attrib%';
SQL

paths='attrib.journey_agg(user_id, at, channel, converted)'

# Runs statements with so many workers. Prints their output, then the files left.
files_after() {
    sql --set ON_ERROR_STOP=0 --set VERBOSITY=sqlstate 2>&1 <<SQL | xargs
SET attrib.work_mem = '64kB';
SET parallel_setup_cost = 0;
SET min_parallel_table_scan_size = 0;
SET max_parallel_workers_per_gather = $1;
$2;
TABLE files;
SQL
}

for workers in 0 2; do
    for leader in on off; do
        [[ $workers$leader != 0off ]] || continue
        mode="$workers workers, leader $leader"
        set="SET parallel_leader_participation = $leader"
        expect "files exist during a query: $mode" \
            "$(files_after "$workers" "$set; SELECT (SELECT count(*) FROM pg_ls_tmpdir() WHERE paths IS NOT NULL) > 0
                                       FROM (SELECT $paths AS paths FROM events) p")" 't 0'
        expect "none after a LIMIT, even within the transaction: $mode" \
            "$(files_after "$workers" "$set; SET enable_hashagg = off; BEGIN;
                                       SELECT $paths IS NULL FROM events GROUP BY n % 5 LIMIT 1")" 'f 0'
        expect "none after an error: $mode" \
            "$(files_after "$workers" "$set; SELECT $paths FROM events WHERE 1 / (n - 290000) < 9")" 'ERROR: 22012 0'
        expect "none after an error that was caught: $mode" \
            "$(files_after "$workers" "$set; DO 'BEGIN PERFORM $paths FROM events WHERE 1 / (n - 290000) < 9;
                                                 EXCEPTION WHEN division_by_zero THEN END'")" '0'
        expect "none after a cancel: $mode" \
            "$(files_after "$workers" "$set; SELECT $paths FROM events WHERE n <> 290000 OR
                                       pg_cancel_backend((SELECT pg_backend_pid())) AND pg_sleep(9) IS NULL")" 'ERROR: 57014 0'
        expect "none after temp_file_limit: $mode" \
            "$(files_after "$workers" "$set; SET temp_file_limit = '1MB'; SELECT $paths FROM events")" 'ERROR: 53400 0'
    done
done

expect 'session_agg spills too' \
    "$(files_after 0 "SELECT cardinality(sessions), (SELECT count(*) FROM pg_ls_tmpdir() WHERE sessions IS NOT NULL)
                      FROM (SELECT attrib.session_agg(at, '0') AS sessions FROM events) s")" '300000[|]1 0'
expect 'one group after another reuses the file' \
    "$(files_after 0 "SET temp_file_limit = '10MB'; SELECT count(paths) FROM generate_series(1, 4) round,
        LATERAL (SELECT $paths AS paths FROM events WHERE round > 0) p")" '4 0'
expect 'a cursor keeps its rows while other queries come and go' \
    "$(files_after 0 "BEGIN; SET enable_sort = off;
        DECLARE groups CURSOR FOR SELECT (SELECT value FROM attrib.metrics(paths) WHERE name = 'events')
            FROM (SELECT $paths AS paths FROM events GROUP BY n % 2) p;
        FETCH groups; SAVEPOINT s; SELECT $paths FROM events WHERE 1 / (n - 290000) < 9; ROLLBACK TO s;
        FETCH groups; CLOSE groups")" '150000 ERROR: 22012 150000 0'

dropdb --maintenance-db postgres spill
done_testing
