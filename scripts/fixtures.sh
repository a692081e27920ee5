#!/usr/bin/env bash
# `make fixtures`: before a release, stores its values in test/fixtures, for every later one to open.
set -euo pipefail
source scripts/server.sh

start_server
run_sql --file test/support.sql --file test/fixtures/add.sql
