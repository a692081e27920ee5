#!/usr/bin/env bash
# Installs the Debian packages that a target of the Makefile needs, if any are missing.
# Usage: setup.sh TARGET
set -euo pipefail

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

install_missing() {
    local missing=() package
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    echo "Installing ${missing[*]}" >&2
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Debian would otherwise create and start a cluster when the server is installed.
install_server() {
    local setting=/etc/postgresql-common/createcluster.d/attrib.conf
    [[ ! -x /usr/lib/postgresql/$1/bin/postgres ]] || return 0

    as_root mkdir -p "${setting%/*}"
    echo 'create_main_cluster = false' | as_root tee "$setting" >/dev/null
    # shellcheck disable=SC2064 # the name is local, so it must be expanded now
    trap "as_root rm -f $setting" EXIT
    install_missing "postgresql-$1"
}

# apt-get for an architecture, as if nothing were installed, with all its state in the current folder.
private_apt() {
    apt-get -qq -o APT::Architecture="$1" -o APT::Architectures="$1" -o APT::Sandbox::User="$(id -un)" \
        -o Dir::State="$PWD" -o Dir::State::status=/dev/null -o Dir::Cache="$PWD" -o Dir::Cache::archives="$PWD" \
        -o Debug::NoLocking=true "${@:2}"
}

# download NAME ARCHITECTURE PACKAGES [PACKAGES_WITH_DEPENDENCIES] fills build/debs/NAME. Tests unpack
# these into their throwaway folders, as installing them would start services or change the system's server.
download() {
    local folder=build/debs/$1
    [[ ! -d $folder ]] || return 0

    echo "Downloading $3 ${4:-}" >&2
    mkdir -p "$folder.partial/"{lists,}/partial
    # shellcheck disable=SC2086 # these are lists of words
    (
        cd "$folder.partial"
        private_apt "$2" update
        private_apt "$2" install --download-only --no-install-recommends ${4:-} >/dev/null
        private_apt "$2" download $3
        rm -rf lists
    )
    mv "$folder.partial" "$folder"
}

install_missing gcc make libc6-dev libopenblas-serial-dev libxxhash-dev postgresql-common

# The newest server that is installed, or else the one that this release of Debian has.
major=$(find /usr/lib/postgresql -path '*/bin/postgres' 2>/dev/null | cut -d/ -f5 | sort -n | tail -1) || true
major=${major:-$(/usr/share/postgresql-common/supported-versions 2>/dev/null | tail -1)}
install_server "$major"

packages=("postgresql-server-dev-$major")
for_deb=(build-essential debhelper fakeroot postgresql-server-dev-all)
case $1 in
test*) packages+=("postgresql-$major-pgtap" libtap-parser-sourcehandler-pgtap-perl) ;;&
test-integration)
    packages+=("${for_deb[@]}" git pgxnclient chromium fonts-liberation
        default-jdk-headless libpostgresql-jdbc-java python3-psycopg libc-ares2 libevent-2.1-7
        qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross libblas3 liblapack3)
    ;;
fuzz) packages+=(clang libclang-rt-dev llvm) ;;
lint) packages+=(clang-format clang-tidy shellcheck) ;;
deb) packages+=("${for_deb[@]}") ;;
dist) packages+=(git) ;;
esac
if [[ ${VALGRIND:-} ]]; then packages+=(valgrind); fi
install_missing "${packages[@]}"

if [[ $1 == test-integration ]]; then
    download services "$(dpkg --print-architecture)" "pgbouncer postgresql-$major-cron"
    download arm64 arm64 "postgresql-server-dev-$major" "postgresql-$major libopenblas-serial-dev libxxhash-dev"
fi
