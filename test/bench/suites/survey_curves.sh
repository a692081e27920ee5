# shellcheck shell=bash
# Curves and budgets on 200, 200,000 and 2M ad-days, in shapes that nothing was tuned to: uuid
# keys, ads of very unequal length, rows in no order, numeric amounts, and sales on one day in 30.

# make_ad_days SIZE ROWS
make_ad_days() {
    run_sql <<SQL
CREATE UNLOGGED TABLE days_$1 AS
SELECT md5(ad::text)::uuid AS ad, date '2026-12-31' - age AS day, timestamptz '2026-12-31' - (age + random()) * interval '24 hours' AS at,
       ad % 100 AS account, round(cost::numeric, 2) AS cost, 100 + ln(cost) + random() AS price, 'day ' || age % 7 AS weekday, 'r' || ad % 20 AS region,
       (random() < 0.01 * sqrt(cost))::int AS orders, 30 * sqrt(cost) * (1 + random()) AS revenue
FROM (SELECT ad, age, exp(1 + 2 * random()) AS cost
      FROM generate_series(1, $2 / 100) ad, generate_series(0, CASE WHEN $2 < 1000 THEN 99 WHEN ad % 10 = 0 THEN 729 ELSE 29 END) age) rows
ORDER BY random();
VACUUM (FREEZE, ANALYZE) days_$1;
CREATE TABLE fits_$1 AS
SELECT attrib.tvc_model('days_$1', 'revenue ~ log(cost)', 'day', 'ad') AS tvc,
       attrib.ad_response_model('days_$1', 'ad', 'day', 'revenue', 'cost', options => '{"instruments": "price"}') AS ads;
SQL
}
make_ad_days tiny 200
make_ad_days usual 200000
make_ad_days tenfold 2000000

tvc() { survey "fit_tvc, $1" "SELECT count(*) FROM attrib.fit_tvc('days_SIZE', $2)"; }
ads() { survey "fit_ad_response, $1" "SELECT count(*) FROM attrib.fit_ad_response('days_SIZE', 'ad', 'day', $2)"; }
reader() { survey "${1%%(*}" "SELECT count(*) FROM fits_SIZE, attrib.$1"; }

survey_heading 'Curves and budgets'
tvc pooled "'revenue ~ log(cost)', 'day'"
tvc 'pooled, a timestamp for each row' "'revenue ~ log(cost)', 'at'"
tvc 'uuid units' "'revenue ~ log(cost)', 'day', 'ad'"
tvc 'units, timestamps, a number far from 0' "'revenue ~ log(cost) + price', 'at', 'ad'"
tvc 'units, 21 curves' "'revenue ~ log(cost) + region', 'day', 'ad'"
tvc 'rare binomial, with a holdout' "'orders ~ log(cost)', 'day', family => 'binomial', options => '{\"holdout\": 14}'"
ads 'dense revenue' "'revenue', 'cost'"
ads 'rare orders' "'orders', 'cost'"
ads 'a text control' "'revenue', 'cost', options => '{\"controls\": \"weekday\"}'"
survey 'tvc_model, for each of up to 100 accounts' "SELECT count(attrib.tvc_model(format('(SELECT * FROM accounts_SIZE WHERE account = %s)', account),
    'revenue ~ log(cost)', 'day', 'ad')) FROM (SELECT DISTINCT account FROM accounts_SIZE) a" \
    "$(for size in tiny usual tenfold; do
        echo "CREATE UNLOGGED TABLE IF NOT EXISTS accounts_$size AS SELECT ad, day, account, cost, revenue FROM days_$size ORDER BY account;
              CREATE INDEX IF NOT EXISTS by_account_$size ON accounts_$size (account); ANALYZE accounts_$size;"
    done)"
for call in 'curves(ads)' "curves_at(ads, ARRAY[date '2026-12-01'])" 'curve_terms(ads)' 'unit_effects(ads)' 'first_stage(ads)' \
    'compare_degrees(ads)' 'marginal_returns(ads)' 'allocate(ads, 1000, 0)' "contribution(ads, 'days_SIZE', 0.5)"; do
    reader "$call"
done
for model in tvc ads; do
    survey "predict, $model" "SELECT sum(attrib.predict((SELECT $model FROM fits_SIZE), d)) FROM (SELECT ad, day, cost FROM days_SIZE) d"
done
run_sql --command "DROP TABLE IF EXISTS $(echo {days,fits,accounts}_{tiny,usual,tenfold} | tr ' ' ,)"
