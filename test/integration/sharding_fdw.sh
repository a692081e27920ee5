#!/usr/bin/env bash
# The manual's recipe for postgres_fdw, on a coordinator and two shard servers.
set -euo pipefail
source scripts/server.sh
source test/tap.sh
source test/integration/sharding/cluster.sh

ENGINE=postgres_fdw
install_for_shards
start_postgres_fdw

expect 'the shards make their paths at the same time' "$(sql --command 'EXPLAIN TABLE all_paths')" \
    '(.*Async Foreign Scan.*Relations: Aggregate on){2}.*'

sql --command "INSERT INTO events SELECT n, now(), 'email', n % 3 = 0, n FROM generate_series(1, 300) n"
fit="SELECT round(estimate::numeric, 8) FROM attrib.fit_regression('events', 'converted ~ 1', 'logit')"
expect 'rows are fetched from a server that does not list attrib' \
    "$(sql --command BEGIN --command 'ALTER SERVER shard_2 OPTIONS (DROP extensions)' --command "$fit" 2>&1)" \
    'NOTICE: .*"extensions" must list attrib.*-0.69314718'
expect 'row security holds' \
    "$(sql --command "BEGIN; CREATE ROLE guest; GRANT SELECT ON events, events_1, events_2 TO guest;
        ALTER TABLE events ENABLE ROW LEVEL SECURITY; CREATE POLICY few ON events USING (user_id IN (1, 2, 3, 4));
        CREATE USER MAPPING FOR guest SERVER shard_1 OPTIONS (user 'postgres', password_required 'false');
        CREATE USER MAPPING FOR guest SERVER shard_2 OPTIONS (user 'postgres', password_required 'false');
        SET ROLE guest" --command "$fit" 2>&1)" 'NOTICE: .*row security.*-1.09861229'
expect "another owner's view is read through that owner's mapping" \
    "$(sql --command "BEGIN; CREATE ROLE guest; GRANT SELECT ON events TO guest; CREATE VIEW theirs AS TABLE events;
        ALTER VIEW theirs OWNER TO guest;
        CREATE USER MAPPING FOR guest SERVER shard_1 OPTIONS (user 'postgres', password_required 'false');
        CREATE USER MAPPING FOR guest SERVER shard_2 OPTIONS (user 'postgres', password_required 'false')" \
        --command "${fit/events/theirs}" 2>&1)" 'NOTICE: .*another owner.*-0.69314718'
expect 'a table that is only named in a constant is not the source' \
    "$(sql --command 'BEGIN; CREATE TABLE other AS SELECT * FROM events WHERE user_id <= 4' \
        --command "${fit/events/(SELECT * FROM other WHERE \'\'events\'\'::regclass IS NOT NULL)}" 2>&1)" 'NOTICE: .*-1.09861229'
expect "the caller's search_path does not rebind a condition" \
    "$(sql --command 'BEGIN; CREATE FUNCTION public.abs(bigint) RETURNS bigint IMMUTABLE RETURN 0; SET search_path = public, pg_catalog' \
        --command "${fit/events/(SELECT * FROM events WHERE pg_catalog.abs(user_id) <= 4)}" 2>&1)" '-1.09861229'
expect 'a partition may be on the coordinator' \
    "$(sql --command "BEGIN; CREATE TABLE here AS TABLE events_2; DROP FOREIGN TABLE events_2 CASCADE;
        ALTER TABLE events ATTACH PARTITION here FOR VALUES WITH (MODULUS 2, REMAINDER 1)" --command "$fit" 2>&1)" \
    'NOTICE:  drop cascades to view all_paths.-0.69314718'

source test/integration/sharding/checks.sh

ad=$(sql --command 'SELECT min(ad) FROM visits_1')
pruned="SELECT count(*) FROM attrib.fit_regression('(SELECT * FROM visits WHERE ad = $ad)', 'sales ~ x', 'linear')"
expect 'a shard that the conditions rule out may be down' "$(sql --command "$pruned" 2>&1 || true)" 2
expect 'conditions may rule out every shard' "$(sql --command "${pruned/ad = $ad/false}" 2>&1 || true)" 'ERROR:  no rows are left.*'

# Damaged copies of the last request of a fit get an answer or an error. The first shard is still up.
on_shard 1 sql --command "DELETE FROM visits WHERE ctid > '(12,0)'" --command 'VACUUM FULL visits' \
    --command "ALTER DATABASE shop SET log_statement = 'all'"
for name in logit beta curves; do
    sql --command "$(query_of $name | sed "s/'visits'/'visits_1'/")" >/dev/null 2>&1
    grep -o 'SELECT attrib.shard_agg.*' "$SERVER/shard_1/log" | tail -1 >"$SERVER/query"
    expect "damaged requests are refused or answered: $name" \
        "$(QUERY_FILE=$SERVER/query on_shard 1 sql --file test/integration/sharding/damage.sql)" t
done
expect 'no server crashed' "$(crashes)" 0
done_testing
