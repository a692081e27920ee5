#!/usr/bin/env bash
# Under QEMU, a server on an x86-64 without AVX and one on arm64 take over this machine's data
# folder. They must read its values alike, and make the same values from its tables.
set -euo pipefail
source scripts/server.sh
source test/tap.sh

# emulate STATEMENTS QUERY: prints the query's rows, or why it failed. The server runs in single-user
# mode, as a postmaster crashes in its signal handlers under QEMU 7.2, with or without attrib.
emulate() {
    if as_server "${emulated[@]}" --single -D "$SERVER/data" -c exit_on_error=on postgres >"$SERVER/log" 2>&1 \
        <<<"BEGIN; $1; COPY ($2) TO '$SERVER/rows'; ROLLBACK"; then
        cut -c -1000 "$SERVER/rows"
    else
        echo "exit status $?" && tail "$SERVER/log"
    fi
}

check() {
    expect "$1: every call gives the same rows" "$(emulate '' 'SELECT changed_calls(1e-6)')" ''
    expect "$1: and so do values made there" "$(emulate 'CALL remake_values()' 'SELECT changed_calls(1e-5)')" ''
}

ulimit -c 0
start_server jit=off client_min_messages=error
run_sql --command 'CREATE EXTENSION pgtap' --file test/integration/samples.sql
as_server "$BIN/pg_ctl" stop --silent --pgdata "$SERVER/data"

# That variable makes OpenBLAS use the kernels of this machine's CPU on any other. Our own code can
# still be checked, on the reference BLAS.
if [[ ${OPENBLAS_CORETYPE:-} ]]; then
    skip 'x86-64 without AVX: the kernels of OpenBLAS' 'OPENBLAS_CORETYPE is set'
    sources=(src/*/*.c)
    reference=/usr/lib/x86_64-linux-gnu
    gcc -shared -o "$SERVER/root$("$PG_CONFIG" --pkglibdir)/attrib.so" "${sources[@]/%.c/.o}" -Wl,--no-as-needed \
        $reference/{blas/libblas,lapack/liblapack}.so.3 -Wl,-rpath,$reference/blas:$reference/lapack -lm
fi
emulated=(qemu-x86_64 -cpu Nehalem "$SERVER/root$BIN/postgres")
check 'x86-64 without AVX'

# arm64's pg_config gives paths within the tree that it lies in, so PGXS builds for that tree.
arm=$SERVER/arm64
mkdir "$arm"
unpack "$arm" build/debs/arm64/*.deb
copy_sources "$SERVER/sources"
build --directory "$SERVER/sources" install PG_CONFIG="qemu-aarch64 -L $arm $arm$BIN/pg_config" \
    CC=aarch64-linux-gnu-gcc OPENBLAS="$arm/usr/lib/aarch64-linux-gnu/openblas-serial/libopenblas.a" COPT=-Werror

emulated=(qemu-aarch64 -L "$arm" "$arm$BIN/postgres")
expect 'arm64: the server runs' "$(emulate '' 'SELECT version()')" '.* on aarch64.*'
check arm64
done_testing
