# shellcheck shell=bash
# Pictures and reports, of values whose channels, terms, times or number grow tenfold.

# make_subjects SIZE SCALE
make_subjects() {
    run_sql --set table="subjects_$1" --set many="many_subjects_$1" --set scale="$2" <<'SQL'
SET seed = 0.5;
CREATE TEMPORARY TABLE seen AS
SELECT n / 5 AS visitor, to_timestamp(n) AS at, n % (4 * :scale + 20) AS day, n % 40 AS store, x, random() < 0.1 + 0.1 * x AS won,
       'campaign ' || floor((:scale + 2) * random() ^ 2) AS channel, x + random() AS amount
FROM (SELECT n, random() AS x FROM generate_series(1, 2000 * :scale) n) draws;

CREATE TABLE :table AS
SELECT attrib.journey_agg(visitor, at, channel, won, amount) AS paths, attrib.logit_agg('won ~ x + channel', seen) AS logit,
       attrib.tvc_model('seen', 'amount ~ x', 'day', 'store') AS curves
FROM seen;

CREATE TABLE :many AS
SELECT attrib.journey_agg(visitor, at, 'channel ' || store % 7, won) AS paths, attrib.linear_agg('amount ~ x', seen) AS linear
FROM seen GROUP BY visitor % (2 * :scale);
SQL
}

make_subjects tiny 1
make_subjects usual 50
make_subjects tenfold 500

survey_heading 'Pictures: 50 channels or levels, 220 days, or 100 values'
while IFS='|' read -r call table; do
    survey "$call${table:+ in groups}" "SELECT sum(length(attrib.$call)) FROM ${table}subjects_SIZE"
done <<'CALLS'
plot(paths, 'credit', '{"models": "last"}')
plot(paths, 'credit')
plot(paths, 'transitions')
plot(paths, 'flow')
report(paths)
plot(logit)
report(logit)
plot(curves)
report(curves)
plot(paths)|many_
plot(linear)|many_
report(linear)|many_
CALLS
survey 'the readers behind pictures' 'SELECT (SELECT count(*) FROM attrib.roc(logit)), (SELECT count(*) FROM attrib.calibration(logit)),
    (SELECT count(*) FROM attrib.binned_residuals(logit)), (SELECT count(*) FROM attrib.warnings(logit)) FROM subjects_SIZE'
