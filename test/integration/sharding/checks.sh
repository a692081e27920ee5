# shellcheck shell=bash
# What holds on both engines. Source this with a cluster running, and ENGINE set.

sql --command 'SET citus.enable_ddl_propagation = off' \
    --command 'CREATE EXTENSION pgtap' --file test/support.sql
create_workload
fill 12000

# A notice means that rows were fetched, which would pass every comparison.
sql --file test/integration/sharding/answers.sql >"$SERVER/answers" 2>"$SERVER/messages" || cat "$SERVER/messages" >&2
grep '^#' "$SERVER/answers" || true
while read -r line; do expect "${line#* - }" "$line" 'ok .*'; done < <(grep -E '^(not )?ok' "$SERVER/answers")
expect 'all of that ran on the shards' "$(grep -E 'ERROR|fetched' "$SERVER/messages" || true)" ''

# fetched DESCRIPTION SOURCE OPTIONS REASON
fetched() {
    local fit="SELECT round(sum(estimate + std_error)::numeric, 8) FROM attrib.fit_regression(\$\$$2\$\$, 'sales ~ x', 'linear', '$3')"
    expect "rows are fetched for $1" "$(sql --command "$fit" 2>&1)" \
        "NOTICE: .* fetched.*$4.*$(sql --command "${fit/visits/local_visits}")"
}
fetched 'a source with a limit' '(SELECT * FROM visits ORDER BY cost LIMIT 500)' '{}' 'more than filter'
fetched 'a moving filter' "(SELECT * FROM visits WHERE day > now() - interval '500 years')" '{}' 'not immutable'
fetched 'clusters that span shards' visits '{"cluster": "day"}' 'not sharded by'

sql --command "CREATE VIEW phones AS SELECT ad AS campaign, x, sales / 2 AS half FROM visits WHERE device = 'phone'"
expect 'a view is summed on the shards' \
    "$(sql --command "SELECT round(sum(estimate)::numeric, 8) FROM attrib.fit_regression(
        '(SELECT * FROM phones WHERE x > 0)', 'half ~ x', 'linear', '{\"cluster\": \"campaign\"}')" 2>&1)" \
    "$(sql --command "SELECT round((regr_slope(sales / 2, x) + regr_intercept(sales / 2, x))::numeric, 8)
                      FROM local_visits WHERE device = 'phone' AND x > 0")"

# in_transaction STATEMENTS: the rows that a fit counts after them, and any notice.
in_transaction() {
    sql --command "$1" --command "SELECT 'n = ' || value FROM attrib.metrics(attrib.regression_model('visits', 'sales ~ cost', 'linear'))
                                  WHERE name = 'n'" 2>&1
}
notice=$([[ $ENGINE == postgres_fdw ]] || echo 'NOTICE: .*Commit first..')
expect 'a fit sees its own transaction: a new row' \
    "$(in_transaction 'BEGIN; INSERT INTO visits (ad, cost, sales) VALUES (1, 1, 1)')" "${notice}n = 12001"
expect 'a fit sees its own transaction: deleted rows' \
    "$(in_transaction 'BEGIN; SAVEPOINT s; DELETE FROM visits WHERE ad < 30; RELEASE s')" "${notice}n = 6000"
expect 'a fit sees its own transaction: a table that it has locked and refilled' \
    "$(in_transaction 'BEGIN; TRUNCATE visits; INSERT INTO visits SELECT * FROM local_visits LIMIT 50')" "${notice}n = 50"
expect 'a fit sees its own transaction: a snapshot' \
    "$(in_transaction 'BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM visits')" "12000.${notice}n = 12000"
expect 'a transaction that has only read leaves the work to the shards' \
    "$(in_transaction 'BEGIN; SELECT count(*) FROM visits')" '12000.n = 12000'

shard_table shops name 'name text, t int, y float8'
sql --command "INSERT INTO shops SELECT 'shop ' || n % 40, n / 40, sin(n) FROM generate_series(1, 400) n"
units="SELECT value FROM attrib.metrics(attrib.tvc_model('shops', 'y ~ 1', 't', 'name')) WHERE name = 'units'"
expect 'units may have names' "$(sql --command "$units" 2>&1)" 40
sql --command "INSERT INTO shops SELECT name || ' ', t, y FROM shops"
expect 'a name with and without a space stays one unit' "$(sql --command "$units" 2>&1)" 'NOTICE: .*white space..40'
sql --command "DELETE FROM shops WHERE name LIKE '% '" --command "INSERT INTO shops SELECT U&'\\FEFF' || name, t, y FROM shops"
expect 'and so does one after a byte order mark' "$(sql --command "$units" 2>&1)" 'NOTICE: .*white space..40'

# Citus refuses to distribute by such a column.
if [[ $ENGINE == postgres_fdw ]]; then
    collation="CREATE COLLATION any_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false)"
    sql --command "$collation"
    for n in 1 2; do on_shard $n sql --command "$collation"; done
    shard_table stalls name 'name text COLLATE any_case, t int, y float8'
    sql --command "INSERT INTO stalls SELECT CASE WHEN n % 3 = 0 THEN 'A' ELSE 'a' END || n % 40, n / 40, sin(n)
                   FROM generate_series(1, 400) n"
    expect 'and so does one in either letter case' "$(sql --command "${units/shops/stalls}" 2>&1)" 'NOTICE: .*nondeterministic collation..40'
fi

sql --command 'CREATE ROLE stranger LOGIN'
expect 'a role without the privilege reads nothing' \
    "$(sql --username stranger --command "$(query_of linear)" 2>&1)" '.*ERROR:  permission denied.*'

# Larger counts take more digits, more bins are used, and there may be one more Newton step.
declare -A few
for name in "${WORKLOADS[@]}" rows; do few[$name]=$(bytes_moved "$(query_of "$name")"); done
fill 120000
for name in "${WORKLOADS[@]}" rows; do
    many=$(bytes_moved "$(query_of "$name")")
    percent=$((100 * (${many/ /+}) / (${few[$name]/ /+})))
    echo "# $name: ${few[$name]} bytes from and to the shards, and $many for ten times the rows"
    if [[ $name == rows ]]; then
        expect 'the count sees rows when they move' "$((percent > 900))" 1
    else
        expect "bytes do not grow with the rows: $name" "$((percent > 50 && percent < 130))" 1
    fi
done

# A count model makes many passes, and each is sent only its own curves.
read -r from to <<<"${few[counts]}"
expect 'shards are not sent the sums of earlier passes of fit_tvc' "$((to < from))" 1

# One shard's rows keep changing during a fit.
changes() { on_shard 1 sql --command "UPDATE $1 SET x = x + 0.001 WHERE ctid = (SELECT min(ctid) FROM $1 WHERE x < 9)"; }
busy_table=$(on_shard 1 sql --command 'SET citus.override_table_visibility = off' --command "SET citus.show_shards_for_app_name_prefixes = '*'" \
    --command "SELECT max(relname) FROM pg_class WHERE relname ~ '^visits(_\d+)?$'")
(until [[ -f $SERVER/enough ]]; do changes "$busy_table" && echo >>"$SERVER/changes"; done) &
writer=$!
outcome='no fit saw three changes'
for _ in {1..20}; do
    : >"$SERVER/changes"
    attempt=$(sql --command "$(query_of beta) IS NOT NULL" 2>&1 || true)
    if [[ $attempt != t ]] || (($(wc --lines <"$SERVER/changes") >= 3)); then outcome=$attempt && break; fi
done
touch "$SERVER/enough"
wait $writer
if [[ $ENGINE == citus ]]; then
    expect 'rows that change during a fit are an error' "$outcome" 'ERROR: .*changed during the fit.*'
else
    expect 'a fit keeps one snapshot while rows change' "$outcome" t
fi

stop_shard 2
for name in "${WORKLOADS[@]}"; do
    expect "a shard that is down is an error: $name" "$(sql --command "$(query_of "$name")" 2>&1 || true)" '.*ERROR: .*connect.*'
done
