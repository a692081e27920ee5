#!/usr/bin/env bash
# A summary survives pg_dump, binary COPY, and a move to a database with another encoding.
set -euo pipefail
source test/tap.sh

createdb original
createdb restored
createdb --template template0 --encoding LATIN1 --locale C latin
sql --dbname original <<'SQL'
CREATE EXTENSION attrib;
CREATE TABLE stored AS
SELECT attrib.journey_agg(n / 5, to_timestamp(n), 'télé ' || n * n::bigint % 101, n % 7 = 0, n / 3.0) AS paths
FROM generate_series(1, 50000) n;
CREATE MATERIALIZED VIEW credit AS SELECT c.* FROM stored, attrib.credit(paths, 'time_decay') c;
SQL

state='SELECT md5(paths::text), (SELECT md5(string_agg(c::text, chr(10) ORDER BY channel COLLATE "C")) FROM credit c) FROM stored'
pg_dump original | sql --dbname restored >/dev/null
expect 'pg_dump and restore' "$(sql --dbname restored --command "$state")" "$(sql --dbname original --command "$state" | sed 's/|/[|]/')"

sql --dbname latin --command 'CREATE EXTENSION attrib' --command 'CREATE TABLE stored (paths attrib.paths)'
sql --dbname original --command 'COPY stored TO STDOUT BINARY' | sql --dbname latin --command 'COPY stored FROM STDIN BINARY'
digest='SELECT md5(paths::text) FROM stored'
expect 'binary COPY' "$(sql --dbname latin --command "$digest")" "$(sql --dbname original --command "$digest")"
expect 'names are read in LATIN1' \
    "$(sql --dbname latin --command "SELECT min(channel) FROM stored, attrib.markov(paths)" 2>/dev/null)" 'télé 0'
written="SELECT attrib.merge_agg(p) FROM (SELECT attrib.path_agg('télé > ß', 1) UNION ALL SELECT attrib.journey_agg(1, now(), 'é'::text, true)) s (p)"
expect 'and written as UTF-8' "$(sql --dbname latin --command "$written" | md5sum)" "$(sql --dbname original --command "$written" | md5sum)"
spaced="SELECT channel FROM attrib.credit(attrib.transform((SELECT attrib.path_agg(U&'été\\00A0» télé » clé', 1, 0, 0, '{\"separator\": \"»\"}')),
                                                          '{\"rename\": {\"télé\": \"ça\"}}'), 'last_non_direct', '{\"direct\": \"clé\"}') LIMIT 1"
expect 'options name them in LATIN1' "$(sql --dbname latin --command "$spaced")" 'ça'

for database in original restored latin; do dropdb "$database"; done
done_testing
