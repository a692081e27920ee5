#!/usr/bin/env bash
# A temporary disk that fills up gives a clean error and leaves no file. The disk is a small tmpfs
# that only this script's processes see.
set -euo pipefail

if [[ ${1:-} != inside ]]; then
    if unshare --mount mount --types tmpfs none /tmp 2>/dev/null; then exec unshare --mount bash "$0" inside; fi
    echo '1..0 # SKIP this user cannot mount a tmpfs'
    exit
fi
source scripts/server.sh
source test/tap.sh

start_server attrib.work_mem=64kB parallel_setup_cost=0 min_parallel_table_scan_size=0
sql --command 'CREATE TABLE events AS SELECT n, n % 50000 AS user_id, to_timestamp(n) AS at, n % 7 AS channel,
               n % 11 = 0 AS converted FROM generate_series(1, 300000) n' --command 'ANALYZE events'
disk=$SERVER/data/base/pgsql_tmp
mkdir -p "$disk"
mount --types tmpfs --options size=2m,mode=1777 none "$disk"
trap 'umount --lazy "$disk"; stop_server' EXIT

for workers in 0 2; do
    for call in 'journey_agg(user_id, at, channel, converted)' "logit_agg('converted ~ channel', e)"; do
        expect "an error, no file, and room for a smaller query: ${call%%(*}, $workers workers" \
            "$(sql --set ON_ERROR_STOP=0 --set VERBOSITY=sqlstate --command "SET max_parallel_workers_per_gather = $workers" \
                --command "SELECT attrib.$call IS NULL FROM events e" --command 'SELECT count(*) FROM pg_ls_tmpdir()' \
                --command "SELECT attrib.$call IS NULL FROM events e WHERE n < 15000" 2>&1 | xargs)" 'ERROR: 53100 0 f'
    done
done
expect 'the disk is empty' "$(find "$disk" -type f | wc -l)" 0
done_testing
