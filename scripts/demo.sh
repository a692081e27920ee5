#!/usr/bin/env bash
# `make demo`: a tour of attrib on a generated shop, in a throwaway server. It writes reports.
set -euo pipefail
source scripts/server.sh

start_server jit=off
mkdir -p build/demo
run_sql --file docs/shop.sql --file scripts/demo.sql
