# shellcheck shell=bash
# What the suites on treatment effects share.

run_sql --command 'DROP FUNCTION IF EXISTS offers' --file test/bench/workloads/offers.sql

COVARIATES='wifi + version + resolution + language + brand + region'

# offer_fit SOURCE [ARGUMENTS]: the call of the model with 51 parameters, or 52 with a delta.
offer_fit() {
    echo "attrib.treatment_model('$1', 'incentive ~ volume + $COVARIATES',
                                 'click ~ incentive * language + $COVARIATES', 'install' ${2:+, $2})"
}

# load_offers TABLE ROWS STRENGTH RARITY
load_offers() {
    run_sql --command "CREATE UNLOGGED TABLE $1 AS SELECT * FROM offers($2, $3, 1, $4)" \
        --command "VACUUM (FREEZE, ANALYZE) $1"
}
