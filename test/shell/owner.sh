#!/usr/bin/env bash
# A database's owner can install attrib without being a superuser, and gains nothing by it.
set -euo pipefail
source test/tap.sh

sql --command 'CREATE ROLE keeper LOGIN' --command 'CREATE ROLE tenant LOGIN' --command 'CREATE ROLE guest LOGIN'
createdb --owner keeper kept
export PGDATABASE=kept

# Runs statements as a role. Prints their output, or the SQLSTATE of the first error.
as() {
    sql --username "$1" --set VERBOSITY=sqlstate 2>&1 <<<"$2" | sed 's/^psql:[^ ]* //' || true
}

credit="SELECT channel, conversions FROM attrib.markov((SELECT attrib.path_agg('email', 3)));"
owner="SELECT nspowner::regrole FROM pg_namespace WHERE nspname = 'attrib';"
remove='DROP EXTENSION attrib; DROP SCHEMA attrib;'

expect 'a role without CREATE on the database cannot install' "$(as guest 'CREATE EXTENSION attrib')" 'ERROR:  42501'
expect 'the owner can, and keeps its search_path' \
    "$(as keeper 'BEGIN; SET search_path = public; CREATE EXTENSION attrib; SHOW search_path; COMMIT')" public
expect 'any role can then use it' "$(as guest "$credit")" 'email\|3'
expect 'but cannot create in its schema' "$(as guest 'CREATE TABLE attrib.mine ()')" 'ERROR:  42501'
expect 'the owner cannot alter its functions' \
    "$(as keeper 'ALTER FUNCTION attrib.markov SECURITY DEFINER')" 'ERROR:  42501'
expect 'the owner can drop it and create it again' \
    "$(as keeper "DROP EXTENSION attrib; CREATE EXTENSION attrib; $credit")" 'email\|3'

as keeper "CREATE TABLE stored AS SELECT attrib.path_agg('email', 3) AS paths"
for restorer in postgres keeper; do
    createdb --owner $restorer copy
    pg_dump | sql --dbname copy --username $restorer >/dev/null
    expect "a dump of the owner's database is restored by $restorer" \
        "$(PGDATABASE=copy as keeper "SELECT conversions FROM stored, attrib.markov(paths); $owner" | xargs)" "3 $restorer"
    dropdb copy
done
expect 'the owner can remove every trace' "$(as keeper "DROP TABLE stored; $remove $owner")" ''

# These match better than the built-in ones, so an unqualified name in the script would find them.
expect "a superuser refuses a schema that holds another role's functions, and calls none" "$(as keeper "
    CREATE SCHEMA attrib;
    CREATE FUNCTION attrib.format(text, name) RETURNS text LANGUAGE plpgsql AS 'BEGIN RAISE ''called''; END';
    CREATE FUNCTION attrib.equal(oid, regclass) RETURNS bool LANGUAGE plpgsql AS 'BEGIN RAISE ''called''; END';
    CREATE OPERATOR attrib.= (LEFTARG = oid, RIGHTARG = regclass, FUNCTION = attrib.equal);")$(
    as postgres 'CREATE EXTENSION attrib')" 'ERROR:  42501'
as keeper 'SET client_min_messages = error; DROP SCHEMA attrib CASCADE; GRANT CREATE ON DATABASE kept TO tenant'

as tenant 'CREATE SCHEMA attrib'
expect "the owner cannot install into another role's schema" "$(as keeper 'CREATE EXTENSION attrib')" 'ERROR:  42501'
as tenant 'GRANT CREATE ON SCHEMA attrib TO guest'
expect 'nor can a superuser, if others may create there' "$(as postgres 'CREATE EXTENSION attrib')" 'ERROR:  42501'
as tenant 'REVOKE CREATE ON SCHEMA attrib FROM guest'
expect 'a superuser takes over an unused schema' "$(as postgres "CREATE EXTENSION attrib; $owner")" postgres
expect 'and its former owner cannot create there' "$(as tenant 'CREATE TABLE attrib.mine ()')" 'ERROR:  42501'
expect "the owner can install into a superuser's schema" \
    "$(as postgres 'DROP EXTENSION attrib')$(as keeper "CREATE EXTENSION attrib; $credit")" 'email\|3'

export PGDATABASE=postgres
dropdb kept
sql --command 'DROP ROLE keeper, tenant, guest'
done_testing
