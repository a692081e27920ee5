#!/usr/bin/env bash
# `make dist`: writes the last commit to build/attrib-VERSION.zip, an archive for PGXN.
set -euo pipefail

name=attrib-$(sed -n "s/^default_version = '\(.*\)'/\1/p" attrib.control)
git diff --quiet HEAD || echo 'The archive leaves out the changes that are not committed.' >&2
mkdir -p build
git archive --prefix "$name/" --output "build/$name.zip" HEAD
echo "build/$name.zip"
