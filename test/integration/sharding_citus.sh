#!/usr/bin/env bash
# The manual's recipe for Citus, on a coordinator and two workers, wherever Citus is installed.
set -euo pipefail
source scripts/server.sh
source test/tap.sh
source test/integration/sharding/cluster.sh

ENGINE=citus
install_for_shards
if ! has_citus; then
    echo '1..0 # SKIP Citus is not installed'
    exit
fi
start_citus
source test/integration/sharding/checks.sh
expect 'no server crashed' "$(crashes)" 0
done_testing
