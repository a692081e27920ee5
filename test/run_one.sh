#!/usr/bin/env bash
# Runs one test that prints TAP: a pgTAP script through psql, and anything else as a program.
set -euo pipefail

if [[ $1 == *.sql ]]; then
    exec psql --no-psqlrc --quiet --no-align --tuples-only --set ON_ERROR_STOP=1 \
        --set shared="$ATTRIB_SHARED" --set has_shared="$([[ $ATTRIB_SHARED ]] && echo on || echo off)" \
        --command 'SET client_min_messages = error' --file "$1"
fi
exec "$1"
