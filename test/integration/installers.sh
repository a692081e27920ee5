#!/usr/bin/env bash
# attrib installs from its Debian package, its PGXN archive and a git URL, away from the checkout,
# and then does its main job. Each goes into a mirror of the server that has no other attrib.
set -euo pipefail
source scripts/server.sh
source test/tap.sh

checkout=$PWD
version=$(sed -n "s/^default_version = '\(.*\)'/\1/p" attrib.control)
MAKEFLAGS=--jobs=$(nproc)
export MAKEFLAGS

# The mirror's own database of packages is empty, so it lacks the dependencies that the system has.
from_deb() {
    local package
    package=$(scripts/deb.sh)
    mkdir -p "$SERVER/root/var/lib/dpkg"
    dpkg --root "$SERVER/root" --log /dev/null --force-not-root --force-bad-path --force-depends --install "$package"
    apt-get install --simulate "./$package"
    grep OpenBLAS "$SERVER"/root/usr/share/doc/postgresql-*-attrib/copyright
}

from_pgxn() {
    local archive
    archive=$(scripts/dist.sh)
    cd "$SERVER"
    DESTDIR=$SERVER/root pgxn install --nosudo --testing --pg_config "$BIN/pg_config" "$checkout/$archive"
}

from_git() {
    git clone "file://$checkout" "$SERVER/clone"
    make --directory "$SERVER/clone" install DESTDIR="$SERVER/root" COPT=-Werror
    rm -rf "$SERVER/clone"
}

# Two of three journeys convert. Without search one does, and without email none.
main_job() (
    set -e
    mirror_installation
    ("$1") >&2
    start_cluster
    sql <<'SQL'
CREATE EXTENSION attrib;
SELECT extversion FROM pg_extension WHERE extname = 'attrib';
SELECT channel || ' ' || round(removal_effect::numeric, 9) FROM attrib.markov((
    SELECT attrib.journey_agg(user_id, date '2026-01-01' + day, channel, converted)
    FROM (VALUES (1, 1, 'search', false), (1, 2, 'email', true), (2, 1, 'search', false), (3, 1, 'email', true))
         events (user_id, day, channel, converted)));
SQL
)

expect 'the packages have the version of the extension' \
    "$({ dpkg-parsechangelog --show-field Version && /usr/bin/python3 -c '
import json
meta = json.load(open("META.json"))
print(meta["version"], meta["provides"]["attrib"]["version"])'; } | xargs)" "$version $version $version"

log=$(mktemp)
trap 'rm "$log"' EXIT
# Errors must end main_job but not this script, and `||` would hide them from both.
set +e
for source in deb pgxn git; do
    have=$(main_job "from_$source" 2>"$log")
    expect "from $source" "$(paste -sd ' ' <<<"${have:-$(tail -n 30 "$log")}")" "$version email 1.0+ search 0.50+"
done
done_testing
