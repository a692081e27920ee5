#!/usr/bin/env bash
# `make bench`: times attrib beside its peers. With ONLY=word, just the suites so named.
set -euo pipefail
shopt -s inherit_errexit
source scripts/server.sh
source test/bench/measure.sh

start_server shared_buffers=4GB work_mem=256MB maintenance_work_mem=1GB jit=off \
    autovacuum=off wal_level=minimal max_wal_senders=0 max_wal_size=8GB client_min_messages=error
run_sql --command 'CREATE EXTENSION pg_prewarm'
echo "$(postgres --version), $(nproc) cores,$(grep -m1 'model name' /proc/cpuinfo | cut -d: -f2)"

for suite in test/bench/suites/*"${1:-}"*.sh; do
    # shellcheck source=/dev/null
    source "$suite"
done
