#!/usr/bin/env bash
# The manual names all that the extension has, and its links lead somewhere.
set -euo pipefail
source test/tap.sh

# missing_from PAGE...: of the names on standard input, those that no page has as code.
missing_from() {
    local name count=0
    while read -r name; do
        ((++count))
        grep --quiet "\`$name\`" "$@" || printf '%s ' "$name"
    done
    ((count)) || echo 'no names were found'
}

functions() {
    sql --command "SELECT DISTINCT proname FROM pg_proc
                   WHERE pronamespace = 'attrib'::regnamespace AND NOT 'internal'::regtype = ANY (proargtypes)
                     AND NOT EXISTS (SELECT FROM pg_type WHERE pg_proc.oid IN (typinput, typoutput, typsend))"
}

options() {
    grep -ohP '^\s*(OPTION\(\w+, |\w+_OPTION\("|\{"(?=\w+", offsetof))\K\w+' src/*/*.c | sort -u
}

settings() {
    sql --command "LOAD 'attrib'" --command "SELECT name FROM pg_settings WHERE name LIKE 'attrib.%'"
}

anchors_of() {
    sed -n 's/^##* //p' "$1" | tr '[:upper:] ' '[:lower:]-' | tr -cd 'a-z0-9_\n-'
}

broken_links() {
    local page link file
    for page in *.md docs/*.md; do
        while read -r link; do
            file=$page
            [[ $link == \#* ]] || file=$(dirname "$page")/${link%%#*}
            [[ -f $file && ($link != *\#* || $'\n'$(anchors_of "$file")$'\n' == *$'\n'"${link#*#}"$'\n'*) ]] ||
                printf '%s ' "$page:$link"
        done < <(grep -oP '\]\(\K(?!https?:)[^)]+' "$page")
    done
}

mapfile -t topics < <(find docs -name '*.md' ! -name reference.md)

expect 'every function is in the reference' "$(functions | missing_from docs/reference.md)" ''
expect 'every option is in the reference' "$(options | missing_from docs/reference.md)" ''
expect 'every option is explained on some page' "$(options | missing_from "${topics[@]}")" ''
expect 'every setting is in the reference' "$(settings | missing_from docs/reference.md)" ''
expect 'every link leads to a page and a heading' "$(broken_links)" ''
done_testing
