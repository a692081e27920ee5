#!/usr/bin/env bash
# Every reader gives the same bits through JDBC and psycopg, to a role that may only SELECT, in a
# read-only transaction: from a view and with bound parameters, as text and in binary, directly and
# through PgBouncer in transaction mode.
set -euo pipefail
source scripts/server.sh
source test/tap.sh

free_port() {
    /usr/bin/python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

# It resets the session after each transaction, so nothing can rely on an earlier one.
start_pooler() {
    unpack "$SERVER/root" build/debs/services/pgbouncer_*.deb
    echo "\"viewer\" \"$password\"" | as_server sh -c "umask 077 && cat >$SERVER/users"
    cat >"$SERVER/pgbouncer.ini" <<INI
[databases]
postgres = host=$SERVER port=$server_port
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = $pooler_port
unix_socket_dir =
auth_type = scram-sha-256
auth_file = $SERVER/users
pidfile = $SERVER/pgbouncer.pid
logfile = $SERVER/pgbouncer.log
pool_mode = transaction
server_reset_query_always = 1
ignore_startup_parameters = extra_float_digits
INI
    as_server "$SERVER/root/usr/sbin/pgbouncer" --daemon --quiet "$SERVER/pgbouncer.ini"
    trap 'kill "$(<"$SERVER/pgbouncer.pid")" || true; stop_server' EXIT
    for _ in {1..100}; do
        [[ ! -s $SERVER/pgbouncer.pid ]] || return 0
        sleep 0.1
    done
    cat "$SERVER/pgbouncer.log" >&2
    return 1
}

jdbc() { java -Dfile.encoding=UTF-8 -Dstdout.encoding=UTF-8 -cp "/usr/share/java/postgresql.jar:$SERVER" Read "$@"; }
psycopg() { PYTHONUTF8=1 /usr/bin/python3 test/integration/clients/read.py "$@"; }

# differences PORT DRIVER FORM FORMAT
differences() {
    PGHOST=127.0.0.1 PGPORT=$1 PGUSER=viewer PGPASSWORD=$password "${@:2}" 2>&1 |
        diff "$SERVER/expected" - | cut -c -300 | head -20 || true
}

start_server client_min_messages=error
run_sql --command 'CREATE EXTENSION pgtap' --file test/integration/samples.sql
expect 'every function has a sample in test/integration/samples.sql' "$(sql --command 'TABLE uncalled')" ''
expect 'and every call gives rows' "$(sql --command 'SELECT name FROM calls WHERE NOT EXISTS (SELECT lines_of(name))')" ''
sql --command 'SELECT lines_of(name) FROM (SELECT name FROM calls ORDER BY name) c' >"$SERVER/expected"

# JDBC needs TCP, where any local user could connect. So only the viewer may, and with a password.
password=$(mcookie)
sql <<SQL
CREATE ROLE viewer LOGIN PASSWORD '$password';
ALTER ROLE viewer SET default_transaction_read_only = on;
REVOKE TEMPORARY ON DATABASE postgres FROM PUBLIC;
GRANT SELECT ON ALL TABLES IN SCHEMA public TO viewer;
SQL
printf '%s\n' 'local all all trust' 'host postgres viewer 127.0.0.1/32 scram-sha-256' >"$SERVER/data/pg_hba.conf"
server_port=$(free_port)
as_server "$BIN/pg_ctl" stop --silent --pgdata "$SERVER/data"
export PGPORT=$server_port
launch_server listen_addresses=127.0.0.1
pooler_port=$(free_port)
start_pooler
javac -cp /usr/share/java/postgresql.jar -d "$SERVER" test/integration/clients/Read.java

for driver in jdbc psycopg; do
    for format in text binary; do
        for form in view bound; do
            expect "$driver, $form, $format" "$(differences "$server_port" $driver $form $format)" ''
            expect "$driver, $form, $format, pooled" "$(differences "$pooler_port" $driver $form $format)" ''
        done
    done
done
done_testing
