#!/usr/bin/env bash
# `make fuzz`: runs each fuzzer for $FUZZ_SECONDS, or with ONLY=word those whose name contains the word.
# Each keeps its corpus, its log and any input that broke it in build/fuzz/NAME.
set -euo pipefail
source scripts/server.sh

seconds=${FUZZ_SECONDS:-600}
export UBSAN_OPTIONS=print_stacktrace=1

# A type's seeds are its fixtures, and a few of them as text. Other seeds are the lines of a file.
# The shard fuzzer makes more from those: the messages of their fits.
plant_seeds() {
    local name=$1 folder=$2 count=0 seed
    case $name in
    paths) cut --fields 3 test/fixtures/values.tsv ;;
    model) cut --fields 4 test/fixtures/values.tsv ;;
    *) cat "test/fuzz/seeds/$name.txt" ;;
    esac | grep --line-regexp --invert-match '\\N' | while IFS= read -r seed; do
        count=$((count + 1))
        if [[ $name == paths || $name == model ]]; then
            base64 --decode <<<"$seed" >"$folder/binary-$count"
            ((count <= 2)) || continue
        fi
        printf %s "$seed" >"$folder/text-$count"
    done
}

fail() {
    grep --invert-match '^#[0-9]' "$folder/log" >&2
    exit 1
}

for source in test/fuzz/*_fuzzer.c; do
    name=$(basename "$source" _fuzzer.c)
    folder=build/fuzz/$name
    [[ $name == *"${1:-}"* ]] || continue

    build "${folder}_fuzzer"
    mkdir -p "$folder/corpus"
    plant_seeds "$name" "$folder/corpus"
    if [[ $name == shard ]]; then
        SEED_FOLDER=$folder/corpus "${folder}_fuzzer" "$folder"/corpus/text-* 2>"$folder/log" || fail
    fi
    "${folder}_fuzzer" "$folder/corpus" -max_total_time="$seconds" -timeout=30 -print_funcs=0 \
        -artifact_prefix="$folder/" 2>"$folder/log" || fail
    echo "$name: $(tail --lines 1 "$folder/log")"
done
