#!/usr/bin/env bash
# Installs the Debian packages that a target of the Makefile needs, if any are missing.
# Usage: setup.sh demo|psql|test|lint|bench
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

install_missing gcc make libc6-dev libopenblas-serial-dev libxxhash-dev postgresql-common

# The newest server that is installed, or else the one that this release of Debian has.
major=$(find /usr/lib/postgresql -path '*/bin/postgres' 2>/dev/null | cut -d/ -f5 | sort -n | tail -1) || true
major=${major:-$(/usr/share/postgresql-common/supported-versions 2>/dev/null | tail -1)}
install_server "$major"

packages=("postgresql-server-dev-$major")
case $1 in
test) packages+=("postgresql-$major-pgtap" libtap-parser-sourcehandler-pgtap-perl) ;;
lint) packages+=(clang-format clang-tidy shellcheck) ;;
esac
install_missing "${packages[@]}"
