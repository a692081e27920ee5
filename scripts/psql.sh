#!/usr/bin/env bash
# `make psql`: a prompt on the generated shop, in a throwaway server.
set -euo pipefail
source scripts/server.sh

start_server jit=off
run_sql --file docs/shop.sql
echo 'The table "events" holds the shop. Everything is removed when you quit.'
# Ctrl-C is for cancelling a query.
trap : INT
psql
