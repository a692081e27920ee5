#!/usr/bin/env bash
# Every kind of stored value, and every view of one, survives pg_dump and pg_upgrade from the server of
# $PG_CONFIG to the newer one in $NEW_BIN, which has attrib installed. `make test-versions` runs this.
set -euo pipefail
source scripts/server.sh
source test/tap.sh

digests='SELECT name, md5(concat(paths, model)) FROM stored ORDER BY name'

check() {
    expect "$1: the values keep their bytes" "$(sql --command "$digests" | md5sum)" "$before"
    sql --username postgres --command 'CREATE EXTENSION pgtap'
    expect "$1: every view gives the same rows" "$(sql --command 'SELECT changed_calls(1e-6)' 2>&1)" ''
    expect "$1: any role can still use attrib" \
        "$(sql --username guest --command "SELECT conversions FROM attrib.markov((SELECT attrib.path_agg('a', 3)))")" 3
}

mirror_installation
build install DESTDIR="$SERVER/root"
start_cluster client_min_messages=error
sql --command 'CREATE ROLE keeper LOGIN' --command 'CREATE ROLE guest LOGIN' --command 'CREATE DATABASE kept OWNER keeper'
export PGDATABASE=kept
sql --username keeper --command 'CREATE EXTENSION attrib'
sql --file test/integration/samples.sql
before=$(sql --command "$digests" | md5sum)
"$NEW_BIN/pg_dump" --file "$SERVER/dump.sql"
as_server "$BIN/pg_ctl" stop --silent --pgdata "$SERVER/data"

# pg_upgrade starts the old server through the pg_ctl beside it. From 18, checksums are on by default.
cp "$BIN"/pg_{ctl,controldata,resetwal} "$SERVER/root$BIN"
as_server "$BIN/pg_checksums" --enable --no-sync --pgdata "$SERVER/data" &>/dev/null
mv "$SERVER/data" "$SERVER/old"
old_bin=$SERVER/root$BIN
BIN=$NEW_BIN
create_cluster --data-checksums
as_server env --chdir "$SERVER" "$BIN/pg_upgrade" --old-bindir "$old_bin" --old-datadir old --new-datadir data \
    --no-sync >"$SERVER/upgrade.log" ||
    { tail -n 60 "$SERVER/upgrade.log" "$SERVER"/data/pg_upgrade_output.d/*/log/pg_upgrade_dump_* >&2 && exit 1; }
cp "$SERVER/old/postgresql.conf" "$SERVER/data"
POSTGRES=$BIN/postgres launch_server

expect 'the new server answers' "$(sql --command 'SHOW server_version')" "$("$BIN/pg_config" --version | cut -d ' ' -f 2)"
check pg_upgrade
createdb restored
export PGDATABASE=restored
PATH=$BIN:$PATH sql --file "$SERVER/dump.sql" >/dev/null
check pg_dump
done_testing
