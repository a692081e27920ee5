#!/usr/bin/env bash
# `make test-integration`: attrib with drivers, a pooler, a scheduler, installers, a browser and other CPUs.
# Each test starts its own server. With ONLY=word, just those whose name contains the word.
set -euo pipefail
source scripts/server.sh

# The tests run side by side, so none of them may have to build in the checkout.
build all
prove --jobs "$(nproc)" --timer --failures --comments --directives --exec bash test/integration/*"${1:-}"*.sh
