#!/usr/bin/env bash
# `make test-integration`: attrib with drivers, a pooler, a scheduler, installers, a browser and other CPUs.
# Each test starts its own server. With ONLY=word, just those whose name contains the word.
set -euo pipefail

prove --timer --failures --comments --directives --exec bash test/integration/*"${1:-}"*.sh
