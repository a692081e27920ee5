# shellcheck shell=bash
# BETAREG_RSCRIPT may name another R for betareg, which Debian lacks.
source test/bench/visits.sh
make_visits visits 100000

betareg_seconds() {
    local RSCRIPT=${BETAREG_RSCRIPT:-${RSCRIPT:-Rscript}}
    has_r_package betareg && peer_seconds visits "$RSCRIPT" test/bench/peers/regression.R betareg "$1"
}

heading 'Beta regression on 100,000 rows, with 89 columns for the mean and 4 for the precision'
ours=$(fit_seconds "beta_agg('rate ~ $TERMS | x8 + f1', v)" visits)
show_seconds 'beta_agg' "$ours"
against 'betareg' "$(betareg_seconds "$TERMS | x8 + f1")" "$ours" 50
run_sql --command 'DROP TABLE visits'
