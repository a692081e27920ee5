# shellcheck shell=bash
# A coordinator and two shard servers on private sockets, set up by the manual's recipes.
# The coordinator reaches each shard through a relay that counts the bytes.
# Needs scripts/server.sh and test/tap.sh. CITUS_ROOT may name a folder that Citus was installed under.

relays=()

# on_shard N COMMAND...: runs a client or a function of scripts/server.sh against that shard.
on_shard() {
    local SERVER=$SERVER/shard_$1
    (PGHOST=$SERVER "${@:2}")
}

stop_shard() {
    as_server "$BIN/pg_ctl" stop --silent --pgdata "$SERVER/shard_$1/data" --mode immediate
}

stop_cluster() {
    kill "${relays[@]}"
    on_shard 1 stop_server
    on_shard 2 stop_server
    stop_server
}

crashes() {
    cat "$SERVER"/log "$SERVER"/shard_?/log | grep -cE 'terminated by signal|leak|PANIC' || true
}

has_citus() {
    [[ -f $SERVER/root$("$PG_CONFIG" --sharedir)/extension/citus.control ]]
}

install_for_shards() {
    mirror_installation
    build install DESTDIR="$SERVER/root"
    if [[ ${CITUS_ROOT:-} ]]; then cp --recursive --remove-destination "$CITUS_ROOT/." "$SERVER/root"; fi
}

# Takes settings as name=value.
start_shards() {
    export POSTGRES=$SERVER/root$BIN/postgres
    mkdir "$SERVER"/{shard,relay}_{1,2}
    start_cluster "$@"
    trap stop_cluster EXIT
    for n in 1 2; do
        python3 test/integration/sharding/relay.py "$SERVER"/{relay,shard}_$n/.s.PGSQL.5432 "$SERVER/bytes" &
        relays+=($!)
        on_shard $n start_cluster "$@"
    done
    createdb shop
    on_shard 1 createdb shop
    on_shard 2 createdb shop
    export PGDATABASE=shop
}

recipe() {
    blocks_of docs/sharding.md "$1" | sed -E "s|shard-(.)\.example|$SERVER/relay_\1|"
}

start_postgres_fdw() {
    start_shards "$@"
    for n in 1 2; do recipe 'postgres_fdw: each shard' | on_shard $n sql; done
    recipe 'postgres_fdw: the coordinator' | sql
}

start_citus() {
    start_shards shared_preload_libraries=citus citus.shard_count=4 "citus.local_hostname='$SERVER'" \
        "citus.node_conninfo=''" citus.distributed_deadlock_detection_factor=-1 citus.recover_2pc_interval=-1 "$@"
    sql --command 'CREATE EXTENSION citus' --command "SELECT citus_set_coordinator_host('$SERVER', 5432)" >/dev/null
    for n in 1 2; do
        on_shard $n sql --command "ALTER SYSTEM SET citus.local_hostname = '$SERVER/shard_$n'" \
            --command 'SELECT pg_reload_conf()' --command 'CREATE EXTENSION citus'
        sql --command "SELECT citus_add_node('$SERVER/relay_$n', 5432)"
    done >/dev/null
    recipe Citus | sql >/dev/null
}

# shard_table NAME KEY COLUMNS
shard_table() {
    if [[ $ENGINE == citus ]]; then
        sql --command "CREATE TABLE $1 ($3)" --command "SELECT create_distributed_table('$1', '$2')" >/dev/null
        return
    fi
    sql --command "CREATE TABLE $1 ($3) PARTITION BY HASH ($2)"
    for n in 1 2; do
        on_shard $n sql --command "CREATE TABLE $1 ($3)"
        sql --command "CREATE FOREIGN TABLE $1_$n PARTITION OF $1 FOR VALUES WITH (MODULUS 2, REMAINDER $((n - 1)))
                       SERVER shard_$n OPTIONS (table_name '$1')"
    done
}

# Prints the bytes that the shards sent, and then those that they were sent, for a query.
bytes_moved() {
    : >"$SERVER/bytes"
    sql --command "$1" >/dev/null || return
    awk '{ bytes[$1] += $2 } END { print bytes["from"] + 0, bytes["to"] + 0 }' "$SERVER/bytes"
}

# Creates the sharded table visits, and the functions that make its rows and those of events.
create_workload() {
    shard_table visits ad 'ad int, day date, at timestamptz, x float8, cost float8, device text, region text, weight int,
        trials int, successes int, clicked boolean, sales float8, orders int, rate float8, share float8'
    sql --file test/integration/sharding/rows.sql
}

# fill ROWS: replaces the rows of both tables. They pass through plain tables, which stay for comparison.
fill() {
    sql --command 'SET client_min_messages = warning' --command 'DROP TABLE IF EXISTS local_events, local_visits' \
        --command "CREATE TABLE local_events AS SELECT * FROM made.events($1)" \
        --command "CREATE TABLE local_visits AS SELECT * FROM made.visits($1)" \
        --command 'TRUNCATE events, visits' \
        --command 'INSERT INTO events TABLE local_events' --command 'INSERT INTO visits TABLE local_visits'
}

# What is measured: each name, and its query.
export WORKLOADS=(sessions journeys linear logit beta curves timestamps users counts)
query_of() {
    case $1 in
    sessions) echo 'TABLE session_days' ;;
    journeys) echo 'SELECT * FROM attrib.markov((TABLE all_paths))' ;;
    linear) echo "SELECT attrib.regression_model('visits', 'sales ~ x + log(cost) + device', 'linear')" ;;
    logit) echo "SELECT attrib.regression_model('visits', 'clicked ~ x + log(cost) + device', 'logit')" ;;
    beta) echo "SELECT attrib.regression_model('visits', 'rate ~ x + log(cost) + device', 'beta')" ;;
    curves) echo "SELECT attrib.tvc_model('visits', 'sales ~ log(cost)', 'day', 'ad')" ;;
    timestamps) echo "SELECT attrib.tvc_model('visits', 'sales ~ log(cost)', 'at', 'ad', 10)" ;;
    users) echo "SELECT attrib.tvc_model('events', 'value ~ converted', 'at', 'user_id', 10)" ;;
    counts) echo "SELECT attrib.tvc_model('visits', 'orders ~ x', 'day', 'ad', family => 'poisson')" ;;
    rows) echo 'TABLE events' ;;
    esac
}
