# shellcheck shell=bash
# Helpers for the tests in test/shell, which print TAP.

count=0

sql() {
    psql --no-psqlrc --quiet --no-align --tuples-only --set ON_ERROR_STOP=1 "$@"
}

# expect DESCRIPTION HAVE PATTERN: passes if HAVE matches the extended regular expression as a whole.
expect() {
    if [[ $2 =~ ^$3$ ]]; then
        echo "ok $((++count)) - $1"
    else
        echo "not ok $((++count)) - $1"
        printf 'have: %s\nwant: %s\n' "$2" "$3" | sed 's/^/#   /'
    fi
}

# skip DESCRIPTION REASON
skip() {
    echo "ok $((++count)) - $1 # SKIP $2"
}

done_testing() {
    echo "1..$count"
}

# blocks_of PAGE HEADING: prints the code, but not the output, under a heading of the manual.
blocks_of() {
    awk -v heading="## $2" '/^## / { here = $0 == heading }
        /^```/ { inside = /^```./ && !/^```text/; next } here && inside' "$1"
}
