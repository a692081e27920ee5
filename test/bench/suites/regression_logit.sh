# shellcheck shell=bash
source test/bench/visits.sh
make_visits visits 1000000

heading 'Regression on 1M rows and 89 columns'
ours=$(fit_seconds "logit_agg('bought ~ $TERMS', v)" visits)
show_seconds 'logit_agg' "$ours"
against 'glum with standard errors' \
    "$(has_python_module glum && peer_seconds visits "${PYTHON:-python3}" test/bench/peers/glum_logit.py "$RUNS")" "$ours" 2
show_seconds 'logit_agg without workers' \
    "$(fit_seconds "logit_agg('bought ~ $TERMS', v)" visits 'SET max_parallel_workers_per_gather = 0')"
show_seconds 'logit_agg with robust errors' "$(fit_seconds "logit_agg('bought ~ $TERMS', v, '{\"robust\": true}')" visits)"
show_seconds 'probit_agg' "$(fit_seconds "probit_agg('bought ~ $TERMS', v)" visits)"
show_seconds 'linear_agg' "$(fit_seconds "linear_agg('rate ~ $TERMS', v)" visits)"

heading 'Predictions for those rows'
run_sql --command "CREATE TABLE model AS SELECT attrib.logit_agg('bought ~ $TERMS', v) AS m FROM visits v" \
    --command 'ANALYZE model'
scan=$(seconds_of 'SELECT count(v) FROM visits v')
show_seconds 'a scan of whole rows' "$scan"
ours=$(seconds_of 'SELECT sum(attrib.predict((SELECT m FROM model), v)) FROM visits v')
show_seconds 'predict, with the model from a subquery' "$ours"
show_ratio 'against the scan' "$ours" "$scan" at_most 2
# PostgreSQL plans no workers for this join, whatever it selects.
scan=$(seconds_of 'SELECT count(v) FROM model, visits v')
show_seconds 'a scan of whole rows, joined to the table of the model' "$scan"
ours=$(seconds_of 'SELECT sum(attrib.predict(m, v)) FROM model, visits v')
show_seconds 'predict, with the model from a join' "$ours"
show_ratio 'against the scan' "$ours" "$scan" at_most 2
show_seconds 'score_agg of predict' "$(seconds_of 'SELECT attrib.score_agg(bought, attrib.predict(m, v)) FROM model, visits v')"

heading 'Five numeric terms, on 1M rows in groups that arrive mixed'
run_sql --command 'CREATE UNLOGGED TABLE shops AS
                   SELECT (row_number() OVER () % 10000)::int AS shop, bought, x1, x2, x3, x4, x5 FROM visits' \
    --command 'VACUUM (FREEZE, ANALYZE) shops' --command "SELECT pg_prewarm('shops')" >/dev/null
small="logit_agg('bought ~ x1 + x2 + x3 + x4 + x5', v, '{\"on_failure\": \"null\"}')"
whole=$(fit_seconds "$small" shops)
show_seconds 'one fit' "$whole"
ours=$(seconds_of "SELECT count(c.estimate) FROM (SELECT attrib.$small AS m FROM shops v GROUP BY shop) fits, attrib.coefficients(m) c")
show_seconds '10,000 fits' "$ours"
show_ratio 'against one fit' "$ours" "$whole" at_most 3
run_sql --command "CREATE TABLE fits AS SELECT shop, attrib.$small AS m FROM shops v GROUP BY shop" --command 'ANALYZE fits'
show_seconds 'predict, with the model of each row from a join' \
    "$(seconds_of 'SELECT sum(attrib.predict(m, v)) FROM fits JOIN shops v USING (shop)')"
run_sql --command 'DROP TABLE visits, shops, model, fits'
