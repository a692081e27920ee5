#!/usr/bin/env bash
# `make lint`: formatting, static analysis, warnings as errors, and the rules of the layout.
# With ONLY=word, the slow checks see only the C files whose path contains the word.
set -euo pipefail

only=${1:-}
server_headers=$("${PG_CONFIG:-pg_config}" --includedir-server)
flags=(-std=gnu11 -D_GNU_SOURCE -fopenmp-simd -Isrc -isystem "$server_headers"
    -Wall -Wextra -Wshadow -Wmissing-prototypes -Wvla -Wno-unused-parameter
    -Wno-missing-field-initializers -Werror)

# Each folder may include only itself and those before it.
check_layers() {
    local allowed='' folder status=0
    for folder in base numeric store model design journey attribution regression tvc bayes mixture treatment plot; do
        allowed+="${allowed:+|}$folder"
        [[ -d src/$folder ]] || continue
        if grep -rn '^#include "' "src/$folder" --include '*.[ch]' | grep -vE "#include \"($allowed)/"; then
            echo "src/$folder includes a layer above it, or PostgreSQL" >&2
            status=1
        fi
    done
    return $status
}

for_each_source() {
    find src test -name '*.c' -path "*$only*" -print0 | xargs --null --max-procs "$(nproc)" -I {} "$@"
}

check_layers
find src test -name '*.[ch]' -exec clang-format --dry-run --Werror {} +
find .ci/run scripts test \( -name '*.sh' -o -name run \) -exec shellcheck --external-sources --exclude SC2119,SC2120 {} +
for_each_source gcc "${flags[@]}" -O2 -c -o /dev/null {}
for_each_source clang-tidy --quiet {} -- "${flags[@]}" 2> >(grep -v 'warnings\? generated' >&2)
echo 'lint: clean'
