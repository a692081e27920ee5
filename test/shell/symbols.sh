#!/usr/bin/env bash
# The module shares a process with others: it needs little from the system, and shows only its own names.
set -euo pipefail
source test/tap.sh

expect 'it needs only the C library' \
    "$(objdump --private-headers attrib.so | awk '$1 == "NEEDED" && $2 !~ /^(lib(c|m|mvec)\.|ld-linux)/')" ''
expect 'no routine of LAPACK needs the Fortran run time, and nothing starts a thread' \
    "$(nm --dynamic --undefined-only attrib.so | awk '/_gfortran|pthread_create/')" ''
expect 'OpenBLAS and our own internals are hidden' \
    "$(nm --dynamic --defined-only attrib.so | awk '$3 !~ /^(attrib_|pg_finfo_|Pg_magic_func$|_PG_init$)/')" ''
done_testing
