#!/usr/bin/env bash
# A regression is the same model in another encoding, and under other settings.
set -euo pipefail
source test/tap.sh

createdb --template template0 unicode
createdb --template template0 --encoding LATIN1 --locale C western

# fit DATABASE SETTINGS: prints a model's digest, and a sum of its predictions.
fit() {
    sql --dbname "$1" <<SQL
CREATE EXTENSION attrib;
CREATE TABLE t AS
SELECT hashint4(n) % 3 = 0 AS "Gekauft?", U&'\\00A0' || n % 17 AS größe, date '2026-01-30' + n % 3 AS day,
       (ARRAY['Köln', 'Zürich '])[1 + n % 2] AS städte, (n % 5 / 3.0)::float8 AS share
FROM generate_series(1, 400) n;
$2;
SELECT md5(model::text), round(sum(attrib.predict(model, t)))
FROM public.t, (SELECT attrib.logit_agg('"Gekauft?" ~ sqrt(Größe) + städte + factor(day) + factor(share)', t,
                                        '{"reference": {"Städte": "Zürich"}}') AS model FROM public.t) fit
GROUP BY 1;
SQL
}

plain=$(fit unicode '')
expect 'the predictions add up to the purchases' "$plain" \
    "[0-9a-f]*[|]$(sql --dbname unicode --command 'SELECT count(*) FROM t WHERE "Gekauft?"')"
expect 'LATIN1 and settings change no byte' \
    "$(fit western "SET search_path = ''; SET datestyle = 'SQL, DMY'; SET extra_float_digits = -3; SET timezone = 'Asia/Kolkata'")" \
    "${plain/|/[|]}"

for database in unicode western; do dropdb "$database"; done
done_testing
