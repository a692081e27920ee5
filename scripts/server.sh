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

# Copies the sources to a folder, for a build that must not mix its objects with this one's.
copy_sources() {
    mkdir -p "$1"
    tar --create --exclude-vcs --exclude=./build --exclude='*.[od]' --exclude='*.so' . |
        tar --extract --no-same-owner --directory "$1"
}

# unpack FOLDER DEB...: lays out the files of Debian packages without installing them.
unpack() {
    local package
    for package in "${@:2}"; do
        dpkg-deb --fsys-tarfile "$package" | tar --extract --no-same-owner --directory "$1"
    done
}

# Creates $SERVER, with a mirror that lacks attrib in $SERVER/root.
mirror_installation() {
    BIN=$("$PG_CONFIG" --bindir)
    SERVER=$(mktemp -d /tmp/attrib.XXXXXX)
    trap stop_server EXIT
    trap 'exit 130' HUP INT TERM

    local folder
    for folder in "$("$PG_CONFIG" --sharedir)" "$("$PG_CONFIG" --pkglibdir)"; do
        mkdir -p "$SERVER/root$folder"
        cp --recursive --symbolic-link "$folder/." "$SERVER/root$folder"
    done
    find "$SERVER/root" -type l -name 'attrib[.-]*' -delete
    install -D "$BIN/postgres" "$SERVER/root$BIN/postgres"
}

stop_server() {
    if [[ -f $SERVER/data/postmaster.pid ]]; then
        as_server "$BIN/pg_ctl" stop --silent --pgdata "$SERVER/data" --mode immediate || true
    fi
    rm -rf "$SERVER"
}

# $POSTGRES may name another program to run in the server's place.
launch_server() {
    as_server "$BIN/pg_ctl" start --silent --pgdata "$SERVER/data" --log "$SERVER/log" \
        -p "${POSTGRES:-$SERVER/root$BIN/postgres}" --options "${*/#/--}" ||
        { cat "$SERVER/log" >&2 && return 1; }
}

# Takes settings as name=value, which hold until the next restart.
restart_server() {
    as_server "$BIN/pg_ctl" stop --silent --pgdata "$SERVER/data"
    launch_server "$@"
}

# Takes further options for initdb.
create_cluster() {
    as_server "$BIN/initdb" --pgdata "$SERVER/data" --username postgres --auth trust \
        --encoding UTF8 --locale C.UTF-8 --no-sync "$@" >/dev/null
}

# Takes settings as name=value, and starts the mirror. Afterwards psql reaches it.
start_cluster() {
    if ((EUID == 0)); then chown --recursive --no-dereference nobody "$SERVER"; fi

    unset "${!PG@}"
    export PG_CONFIG=$BIN/pg_config PATH=$BIN:$PATH
    export PGHOST=$SERVER PGUSER=postgres PGDATABASE=postgres PGCLIENTENCODING=UTF8
    create_cluster
    printf '%s\n' "listen_addresses=''" "unix_socket_directories='$SERVER'" fsync=off \
        timezone=UTC "$@" >>"$SERVER/data/postgresql.conf"
    launch_server
}

# Memcheck's findings go to the server's log. PostgreSQL itself writes out the padding of structs,
# and loading its JIT would be reported too.
use_valgrind() {
    POSTGRES=$SERVER/valgrind
    printf '{\n padding\n Memcheck:Param\n %s\n obj:*\n}\n' 'write(buf)' 'pwrite64(buf)' >"$SERVER/suppressions"
    install /dev/stdin "$POSTGRES" <<SCRIPT
#!/bin/sh
exec valgrind --quiet --leak-check=no --suppressions="$SERVER/suppressions" "$SERVER/root$BIN/postgres" "\$@" --jit=off --test.valgrind=on
SCRIPT
}

# Takes settings as name=value. Afterwards psql reaches a database that has the extension.
start_server() {
    mirror_installation
    build install DESTDIR="$SERVER/root"
    if [[ ${VALGRIND:-} ]]; then use_valgrind; fi
    start_cluster "$@"
    run_sql --command 'CREATE EXTENSION attrib'
}

run_sql() {
    psql --no-psqlrc --quiet --set ON_ERROR_STOP=1 --pset pager=off "$@"
}
