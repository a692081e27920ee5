# shellcheck shell=bash
# How often the default bands of fit_ad_response cover the truth, and what its budgets truly earn.

replications=${REPLICATIONS:-100}
run_sql --command 'CREATE SCHEMA study' --command 'SET search_path = study' --file test/ad_simulation.sql

study() {
    run_sql --no-align --tuples-only --field-separator ' ' --command 'SET search_path = study' --command "$1"
}

# coverage LABEL ADS DAYS CONFOUNDING OPTIONS
coverage() {
    local term covered bias
    while read -r term covered bias; do
        show_ratio "$1: $term, bias $bias" "$covered" 1 at_least 0.9
    done < <(study "SELECT term, avg(coverage), to_char(avg(bias), 'SG0.999') FROM generate_series(1, $replications) seed,
                        curve_scores(attrib.ad_response_model(format('(SELECT * FROM dense_ads(%s, $2, $3, $4))', seed),
                                                              'ad', 'day', 'sales', 'cost', options => '$5'))
                    GROUP BY term ORDER BY term")
}

heading "Coverage of 95% bands, over $replications simulated data sets"
coverage '200 ads, 120 days each' 200 120 0 '{}'
coverage '800 ads, up to 30 days each' 800 30 0 '{}'
coverage 'confounded, with an instrument' 200 120 0.8 '{"instruments": "price"}'

heading "The recent budget, moved by allocate, in $replications simulated sets of sparse counts"
read -r mean least promised < <(study "
    SELECT avg(after / before), min(after / before), avg(expected / after) FROM generate_series(1, $replications) seed,
        budget_scores(seed, attrib.ad_response_model(format('(SELECT * FROM sparse_ads(%s, 200))', seed), 'ad', 'day', 'sales', 'cost'))")
show_ratio 'true sales after / before, on average' "$mean" 1 at_least 1
show_ratio 'and at worst' "$least" 1 at_least 1
show_ratio 'expected / true sales, on average' "$promised" 1 at_most 1.1
run_sql --command 'DROP SCHEMA study CASCADE'
