# shellcheck shell=bash
# Fits on two postgres_fdw shards, beside the same fit on one table, and on rows that are fetched.
# The shards are databases of this server, so they share its cores and no network slows the fetch.

run_sql <<SQL
CREATE EXTENSION postgres_fdw;
CREATE UNLOGGED TABLE whole AS
SELECT ad, day, x, cost, device, random() < 0.1 + 0.3 * x AS clicked, ad % 3 + x + ln(cost) + random() AS sales,
       (x + random() + random()) / 3 AS rate, floor(random() * exp(1 + x))::int AS orders
FROM (SELECT n % 5000 AS ad, date '2026-01-01' + n / 5000 AS day, random() AS x, 10 + 90 * random() AS cost,
             (ARRAY['phone', 'tablet', 'desktop'])[1 + floor(3 * random())] AS device
      FROM generate_series(1, 2000000) n) inputs;
VACUUM (FREEZE, ANALYZE) whole;
CREATE TABLE sharded (LIKE whole) PARTITION BY RANGE (ad);
SQL
columns=$(run_sql --no-align --tuples-only --command "SELECT string_agg(attname || ' ' || atttypid::regtype, ', ' ORDER BY attnum)
                                                      FROM pg_attribute WHERE attrelid = 'whole'::regclass AND attnum > 0")
for n in 0 1; do
    run_sql --command "CREATE DATABASE shard_$n" \
        --command "CREATE SERVER shard_$n FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '$SERVER', dbname 'shard_$n',
                       extensions 'attrib', async_capable 'true', fetch_size '10000')" \
        --command "CREATE USER MAPPING FOR CURRENT_USER SERVER shard_$n" \
        --command "CREATE FOREIGN TABLE part_$n PARTITION OF sharded FOR VALUES FROM ($n * 2500) TO ($n * 2500 + 2500)
                       SERVER shard_$n OPTIONS (table_name 'part')"
    run_sql --command "COPY (SELECT * FROM whole WHERE ad / 2500 = $n) TO STDOUT (FORMAT binary)" |
        run_sql --dbname shard_$n --command 'CREATE EXTENSION attrib' --command "CREATE UNLOGGED TABLE part ($columns)" \
            --command 'COPY part FROM STDIN (FORMAT binary)' --command 'VACUUM (FREEZE, ANALYZE) part'
done

# three_ways LABEL CALL: the call has SOURCE in place of its source.
three_ways() {
    local source times=()
    for source in whole sharded '(TABLE sharded OFFSET 0)'; do times+=("$(seconds_of "SELECT attrib.${2/SOURCE/$source}")"); done
    printf '  %-40s %10.2f %10.2f %10.2f\n' "$1" "${times[@]}"
}

printf '\n%-42s %10s %10s %10s\n' 'Seconds for 2M rows' 'one table' 'on shards' fetched
three_ways linear "regression_model('SOURCE', 'sales ~ x + log(cost) + device', 'linear')"
three_ways logit "regression_model('SOURCE', 'clicked ~ x + log(cost) + device', 'logit')"
three_ways beta "regression_model('SOURCE', 'rate ~ x + log(cost) + device', 'beta')"
three_ways 'fit_tvc, with 5,000 unit effects' "tvc_model('SOURCE', 'sales ~ log(cost)', 'day', 'ad')"
three_ways 'the same for counts' "tvc_model('SOURCE', 'orders ~ x', 'day', 'ad', family => 'poisson')"
run_sql --command 'DROP TABLE whole, sharded' --command 'DROP EXTENSION postgres_fdw CASCADE' \
    --command 'DROP DATABASE shard_0 (FORCE)' --command 'DROP DATABASE shard_1 (FORCE)'
