#!/usr/bin/env bash
# `make test-versions`: on each of conda-forge's PostgreSQL $VERSIONS, builds with warnings as errors,
# runs the tests, and upgrades a cluster from 15. ONLY=word narrows the tests.
set -euo pipefail
source scripts/server.sh

only=${1:-}
command -v micromamba >/dev/null || { echo 'This target needs micromamba.' >&2 && exit 1; }

work=$(mktemp -d /tmp/attrib.XXXXXX)
trap 'rm -rf "$work"' EXIT
chmod a+rx "$work"

export ATTRIB_SHARED=${ATTRIB_SHARED:-$PWD/../shared}
OPENBLAS=/usr/lib/$(gcc -print-multiarch)/openblas-serial/libopenblas.a
export OPENBLAS

# within MAJOR COMMAND...: runs a command in that version's copy of the sources.
within() {
    env --chdir "$work/$1/attrib" PATH="$work/$1/bin:$PATH" PG_CONFIG="$work/$1/bin/pg_config" "${@:2}"
}

# The headers and PGXS expect the compiler and C library that built the server.
# pgTAP is plain SQL, so Debian's serves any version. The C unit tests use no server at all.
install_version() {
    micromamba create --quiet --yes --prefix "$work/$1" --override-channels --channel conda-forge \
        "postgresql=$1" gcc_impl_linux-64 sysroot_linux-64=2.17 xxhash
    cp "$("$PG_CONFIG" --sharedir)"/extension/pgtap* "$work/$1/share/extension"
    copy_sources "$work/$1/attrib"
    rm "$work/$1"/attrib/test/unit/*_test.c
    within "$1" pg_config --version
    within "$1" make --silent --no-print-directory --jobs="$(nproc)" install COPT=-Werror
}

# Debian's 15 may be a later release than these versions, and pg_upgrade does not go back in time.
upgrades=false
if [[ test/upgrade.sh == *"$only"* ]]; then upgrades=true; fi
if $upgrades; then install_version 15; fi

for major in ${VERSIONS:-16 17 18}; do
    install_version "$major"
    within "$major" scripts/test.sh "$only"
    if $upgrades; then
        NEW_BIN=$work/$major/bin within 15 prove --failures --comments --exec bash test/upgrade.sh
    fi
    rm -rf "${work:?}/$major"
done
