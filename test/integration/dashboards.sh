#!/usr/bin/env bash
# The manual's queries for BI tools, with their variables filled in, agree with the events.
set -euo pipefail
source scripts/server.sh
source test/tap.sh

page=docs/dashboards.md
start_server
run_sql --file docs/shop.sql
blocks_of $page 'A summary for each day' | sql >/dev/null
sql --command 'CREATE ROLE viewer LOGIN' --command 'GRANT SELECT ON daily TO viewer'

february=$(sql <<'SQL'
SELECT channel, round(conversions), round(value) FROM attrib.markov((
    SELECT attrib.journey_agg(user_id, at, channel, converted, revenue, '{"since": "2026-02-01", "until": "2026-03-01"}')
    FROM events WHERE country = 'DE'));
SQL
)

# check TOOL WANT SED_SCRIPT
check() {
    expect "$1" "$(blocks_of $page "$1" | sed -E "$3" | sql --username viewer | tr '|' ,)" "${2//|/,}"
}

expect 'the events give credit to six channels' "$(wc -l <<<"$february")" 6
check Metabase "$february" "s/\[\[|\]\]//g; s/\{\{since\}\}/'2026-02-01'/; s/\{\{until\}\}/'2026-02-28'/; s/\{\{country\}\}/'DE'/"
check Superset "$(awk '{ print "2026-02-28|" $0 }' <<<"$february")" \
    "s/\{%[^%]*%\}//g; s/\{\{ from_dttm \}\}/2026-02-01/; s/\{\{ to_dttm \}\}/2026-03-01/; s/\{\{ countries.*\}\}/('DE')/"
check Grafana "$(awk -F '|' '{ print "2026-02-01 00:00:00|" $1 "|" $2 }' <<<"$february")" \
    "s/.__timeFilter\(day\)/day BETWEEN '2026-02-01T00:00:00Z' AND '2026-02-28T23:59:59Z'/; s/.\{country:sqlstring\}/'DE'/"
done_testing
