#!/usr/bin/env bash
# Runs the examples of the README and the manual: each page's `sql` blocks in one session, in a
# new database that holds the shop. A `text` block right after one must be what psql prints.
# With UPDATE_DOCS=1, rewrites those blocks instead.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
checkout=$PWD
run() { psql --no-psqlrc --quiet --set ON_ERROR_STOP=1 --pset footer=off "$@"; }

examples_of() {
    awk '/^```sql$/ { print "\\o output." ++n; inside = 1; next } /^```/ { inside = 0 } inside' "$1"
}

with_outputs() {
    awk -v work="$work" '
        replacing && !/^```$/ { next }
        { print; replacing = 0 }
        /^```text$/ && after_example {
            while ((getline line < (work "/output." n)) > 0) {
                sub(/ +$/, "", line)
                if (line == "") blanks = blanks "\n"; else { print blanks line; blanks = "" }
            }
            blanks = ""
            replacing = 1
        }
        NF { after_example = inside && /^```$/ }
        /^```/ { inside = /^```sql$/; n += inside }' "$1"
}

createdb shop
run --dbname shop --command 'CREATE EXTENSION attrib' --file docs/shop.sql >/dev/null

count=0
for page in README.md docs/*.md; do
    grep -q '^```sql$' "$page" || continue
    createdb --template shop page
    if (cd "$work" && examples_of "$checkout/$page" | run --dbname page --file -) 2>"$work/log" &&
        with_outputs "$page" >"$work/page" &&
        if [[ ${UPDATE_DOCS:-} ]]; then cp "$work/page" "$page"; else diff "$page" "$work/page" >"$work/log"; fi; then
        echo "ok $((++count)) - $page"
    else
        echo "not ok $((++count)) - $page"
        sed 's/^/# /' "$work/log"
    fi
    dropdb page
done
dropdb shop
echo "1..$count"
