# shellcheck shell=bash
# How the suites in test/bench/suites time things. scripts/bench.sh sources this.

RUNS=${RUNS:-3}

# The least of RUNS timings of a statement, in seconds. Further arguments are SET commands.
seconds_of() {
    local query=$1 setting timings commands=()
    shift
    sync # so that no table is still being written out
    for setting in "$@"; do commands+=(--command "$setting"); done
    commands+=(--command '\timing on')
    for ((run = 0; run < RUNS; run++)); do commands+=(--command "$query"); done
    timings=$(run_sql --output /dev/null "${commands[@]}") || return # psql times a failure too
    awk '/^Time:/ && (!n++ || $2 < least) { least = $2 } END { print least / 1000 }' <<<"$timings"
}

calculate() {
    awk "BEGIN { print $1 }"
}

heading() {
    printf '\n%s\n' "$1"
}

show_seconds() {
    printf '  %-62s %8.3f s\n' "$1" "$2"
}

# show_ratio LABEL A B at_least|at_most GOAL: prints A / B beside its goal. A missing peer is skipped.
show_ratio() {
    if [[ -z $2 || -z $3 ]]; then
        printf '    %-60s  skipped: the peer is not installed\n' "$1"
        return
    fi
    awk -v label="$1" -v a="$2" -v b="$3" -v side="$4" -v goal="$5" 'BEGIN {
        met = side == "at_least" ? a / b >= goal : a / b <= goal
        sub("_", " ", side)
        printf "    %-60s %8.2f    goal: %s %s, %s\n", label, a / b, side, goal, met ? "met" : "MISSED"
    }'
}

survey_heading() {
    printf '\n%-56s %10s %10s %10s %7s\n' "$1" 'tiny, ms' 'usual, ms' '10x, ms' growth
}

# survey LABEL QUERY [SET...]: times a query with each of tiny, usual and tenfold in place of SIZE.
survey() {
    local label=$1 query=$2 size times=()
    shift 2
    [[ $label == *"${SURVEY:-}"* ]] || return 0
    for size in tiny usual tenfold; do times+=("$(seconds_of "${query//SIZE/$size}" "$@")"); done
    awk -v label="$label" '{ printf "  %-54s %10.2f %10.1f %10.1f %7.1f\n",
        label, 1000 * $1, 1000 * $2, 1000 * $3, $3 / $2 }' <<<"${times[*]}"
}

# PYTHON and RSCRIPT may name interpreters that have the peers.
has_python_module() {
    "${PYTHON:-python3}" -c "import $1" 2>/dev/null
}

has_r_package() {
    "${RSCRIPT:-Rscript}" -e "library($1)" >/dev/null 2>&1
}
