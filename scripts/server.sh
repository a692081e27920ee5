# shellcheck shell=bash
# Source this to run a throwaway PostgreSQL that has this checkout's attrib.
#
# Everything lives in one temporary folder, $SERVER: a private socket, the data, and a mirror of
# the PostgreSQL installation into which attrib is installed. The server finds its extensions
# relative to its own binary, so nothing outside that folder changes. It all ends with the shell.

PG_CONFIG=${PG_CONFIG:-pg_config}

# PostgreSQL refuses to run as root.
as_server() {
    if ((EUID == 0)); then
        (cd / && setpriv --reuid=nobody --regid=nogroup --clear-groups "$@")
    else
        "$@"
    fi
}

build() {
    make --silent --no-print-directory --jobs="$(nproc)" "$@"
}

mirror_installation() {
    local folder
    for folder in "$("$PG_CONFIG" --sharedir)" "$("$PG_CONFIG" --pkglibdir)"; do
        mkdir -p "$SERVER/root$folder"
        cp --recursive --symbolic-link "$folder/." "$SERVER/root$folder"
    done
    find "$SERVER/root" -name 'attrib[.-]*' -delete
    install -D "$BIN/postgres" "$SERVER/root$BIN/postgres"
    build install DESTDIR="$SERVER/root"
}

stop_server() {
    if [[ -f $SERVER/data/postmaster.pid ]]; then
        as_server "$BIN/pg_ctl" stop --silent --pgdata "$SERVER/data" --mode immediate
    fi
    rm -rf "$SERVER"
}

launch_server() {
    as_server "$BIN/pg_ctl" start --silent --pgdata "$SERVER/data" --log "$SERVER/log" \
        -p "$SERVER/root$BIN/postgres" --options "${*/#/--}" || { cat "$SERVER/log" >&2 && return 1; }
}

# Takes settings as name=value, which hold until the next restart.
restart_server() {
    as_server "$BIN/pg_ctl" stop --silent --pgdata "$SERVER/data"
    launch_server "$@"
}

# Takes settings as name=value. Afterwards psql reaches a database that has the extension.
start_server() {
    BIN=$("$PG_CONFIG" --bindir)
    SERVER=$(mktemp -d /tmp/attrib.XXXXXX)
    trap stop_server EXIT
    trap 'exit 130' HUP INT TERM

    mirror_installation
    if ((EUID == 0)); then chown --recursive --no-dereference nobody "$SERVER"; fi

    unset "${!PG@}"
    export PG_CONFIG=$BIN/pg_config PATH=$BIN:$PATH
    export PGHOST=$SERVER PGUSER=postgres PGDATABASE=postgres PGCLIENTENCODING=UTF8
    as_server "$BIN/initdb" --pgdata "$SERVER/data" --username postgres --auth trust \
        --encoding UTF8 --locale C.UTF-8 --no-sync >/dev/null
    printf '%s\n' "listen_addresses=''" "unix_socket_directories='$SERVER'" fsync=off \
        timezone=UTC "$@" >>"$SERVER/data/postgresql.conf"
    launch_server
    run_sql --command 'CREATE EXTENSION attrib'
}

run_sql() {
    psql --no-psqlrc --quiet --set ON_ERROR_STOP=1 --pset pager=off "$@"
}
