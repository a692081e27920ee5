#!/usr/bin/env bash
# `make deb`: writes build/postgresql-MAJOR-attrib_VERSION_ARCHITECTURE.deb.
set -euo pipefail
source scripts/server.sh

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
copy_sources "$work/attrib"

# Debian's check would need a cluster of the system's. `make test-integration` tests the package instead.
export DEB_BUILD_OPTIONS="nocheck noautodbgsym ${DEB_BUILD_OPTIONS:-}"
if ! (cd "$work/attrib" && pg_buildext updatecontrol &&
    dpkg-buildpackage --build=binary --no-sign --jobs-force=auto) >"$work/log" 2>&1; then
    cat "$work/log" >&2
    exit 1
fi

mkdir -p build
for package in "$work"/*.deb; do
    mv "$package" build
    echo "build/${package##*/}"
done
