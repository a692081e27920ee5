#!/usr/bin/env bash
# Lays out every picture and report in headless Chromium. With EXHIBITS=folder, keeps them there.
set -euo pipefail
source scripts/server.sh
source test/tap.sh

start_server jit=off
work=$SERVER/browser
mkdir "$work"

sql --command 'SET client_min_messages = error' --file test/support.sql --file test/browser/exhibits.sql \
    --command "SELECT format('const exhibits = %s;', json_agg(e)) FROM exhibits e" >"$work/exhibits.js"
cp test/browser/inspect.js "$work"
echo '<!DOCTYPE html><meta charset="utf-8"><body><script src="exhibits.js"></script><script src="inspect.js"></script>' >"$work/index.html"
if [[ ${EXHIBITS:-} ]]; then cp "$work/exhibits.js" "$EXHIBITS"; fi

flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --user-data-dir="$work/profile")
if ((EUID == 0)); then flags+=(--no-sandbox); fi # Chromium refuses to start as root otherwise
chromium "${flags[@]}" --dump-dom "file://$work/index.html" 2>/dev/null | grep -E '^(ok|not ok|#|1\.\.)'
