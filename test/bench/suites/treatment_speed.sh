# shellcheck shell=bash
# A whole fit, its likelihood, and propensity_agg, at the size of Chiong, Chen and Yang (2017).
source test/bench/offers.sh

# likelihood_seconds FLAGS...: compiles the kernels with these flags, and the rest as it is.
likelihood_seconds() {
    local kernels=(src/treatment/{copula*,rows,likelihood}.c) objects=() source
    for source in src/*/*.c; do
        [[ $source == src/pg/* || " ${kernels[*]} " == *" $source "* ]] || objects+=("${source%.c}.o")
    done
    gcc -O2 -std=gnu11 -D_GNU_SOURCE -fno-math-errno -Isrc "$@" -o "$SERVER/likelihood" \
        test/bench/likelihood.c test/unit/{host,offers,tasks}.c "${kernels[@]}" "${objects[@]}" \
        "${OPENBLAS:-/usr/lib/$(gcc -print-multiarch)/openblas-serial/libopenblas.a}" -lm
    "$SERVER/likelihood"
}

heading 'Treatment effects: 365,847 rows, three equations'
load_offers impressions 365847 -0.09 1

whole=$(seconds_of "SELECT $(offer_fit impressions)")
show_seconds 'treatment_model, with its rivals and AIPW' "$whole"
show_ratio 'seconds' "$whole" 1 at_most 15

vector=$(likelihood_seconds -fopenmp-simd)
scalar=$(likelihood_seconds -fno-tree-vectorize)
show_seconds '1,000 likelihoods, vector build' "$(calculate "1000 * $vector")"
show_seconds '1,000 likelihoods, scalar build' "$(calculate "1000 * $scalar")"
show_ratio 'scalar over vector' "$scalar" "$vector" at_least 2.5

# compare_with_logit LABEL SOURCE [OPTIONS [GROUPS]]
compare_with_logit() {
    local logit propensity rest="s, '${3:-{\}}') FROM $2 s ${4:+GROUP BY $4}"
    logit=$(seconds_of "SELECT attrib.logit_agg('click ~ incentive + $COVARIATES', $rest")
    propensity=$(seconds_of "SELECT attrib.propensity_agg('incentive ~ $COVARIATES', 'click ~ $COVARIATES', $rest")
    show_seconds "logit_agg, $1" "$logit"
    show_seconds "propensity_agg, $1" "$propensity"
    show_ratio 'propensity_agg over logit_agg' "$propensity" "$logit" at_most 6
}

run_sql --command 'CREATE UNLOGGED TABLE by_user AS SELECT *, row_number() OVER () / 3 AS visitor FROM impressions' \
    --command 'VACUUM (FREEZE, ANALYZE) by_user'
compare_with_logit 'all rows' impressions
compare_with_logit '122,000 clusters' by_user '{"cluster": "visitor"}'
compare_with_logit '100 groups' by_user '' 'visitor % 100'
run_sql --command 'DROP TABLE impressions, by_user'
