#!/usr/bin/env bash
# `make test`: every test, or with ONLY=word those whose path contains the word.
# With VALGRIND=1 the server runs under valgrind.
set -euo pipefail
source scripts/server.sh

only=${1:-}

# Tests on real data skip, visibly, where this folder is absent.
export ATTRIB_SHARED=${ATTRIB_SHARED:-$PWD/../shared}
[[ -d $ATTRIB_SHARED/reference ]] || ATTRIB_SHARED=

tests=()
for file in test/unit/*_test.c test/tap/*.sql test/shell/*.sh; do
    [[ -f $file && $file == *"$only"* ]] || continue
    if [[ $file == *.c ]]; then file=build/unit/$(basename "$file" .c); fi
    tests+=("$file")
done

build all
if [[ ${tests[*]} == *build/unit/* ]]; then build unit-tests; fi
start_server max_worker_processes=16 max_parallel_workers=16
run_sql --command 'CREATE EXTENSION pgtap' --file test/support.sql

status=0
if ((${#tests[@]})); then
    prove --jobs 1 --failures --comments --directives --exec test/run_one.sh "${tests[@]}" || status=1
fi
if [[ sql/regress == *"$only"* ]] && ! build installcheck; then
    cat regression.diffs
    status=1
fi
if grep -E 'terminated by signal|leak|PANIC|problem in alloc set|write past chunk|^==[0-9]+==' "$SERVER/log"; then status=1; fi
exit $status
