#!/usr/bin/env bash
# Names with accents pass through curves and budgets in a LATIN1 database as they do in UTF-8.
set -euo pipefail
source test/tap.sh

answers_in() {
    createdb --template template0 --encoding "$1" --locale C "tvc_$1"
    sql --dbname "tvc_$1" <<'SQL'
SET client_min_messages = error;
CREATE EXTENSION attrib;
CREATE TABLE "Journées" AS
SELECT 'café ' || ad AS "publicité", day, cost AS "coût", (ARRAY['été', 'hiver'])[1 + day % 2] AS "période",
       (ARRAY['Crème brûlée', 'thé'])[1 + ad % 2] AS mot, ad * sqrt(cost) * (2 + sin(ad * day)) AS ventes
FROM generate_series(1, 4) ad, generate_series(1, 30) day, exp(cos(ad * day * day)) cost;
CREATE TABLE fits AS
SELECT attrib.tvc_model('"Journées"', 'ventes ~ coût + période', 'day', 'publicité', options => '{"constant": "coût"}') AS tvc,
       attrib.ad_response_model('"Journées"', 'publicité', 'day', 'ventes', 'coût',
                                options => '{"controls": "période", "keyword": "mot", "brands": "brûlée"}') AS ads;
SELECT term, level, shape FROM fits, unnest(ARRAY[tvc, ads]) model, attrib.curve_terms(model);
SELECT ad, cost FROM fits, attrib.allocate(ads, 5, bounds => '{"café 2": [1, 1]}') WHERE ad = 'café 2';
SELECT sum(attrib.predict(tvc, j))::float4, sum(attrib.predict(ads, j))::float4 FROM fits, "Journées" j;
SELECT min(ad), sum(contribution)::float4 FROM fits, attrib.contribution(ads, '"Journées"', 0.5);
SQL
    dropdb "tvc_$1"
}

latin1=$(answers_in LATIN1)
expect 'LATIN1 gives what UTF-8 gives' "$(diff <(answers_in UTF8) - <<<"$latin1" || true)" ''
expect 'with the names as they were written' "$latin1" '.*coût\|\|constant.période\|été\|.*café 2\|1.*café 1\|.*'
done_testing
