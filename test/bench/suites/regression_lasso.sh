# shellcheck shell=bash
source test/bench/visits.sh
make_visits visits 200000

heading 'LASSO with 10 folds, on 200,000 rows and 89 columns'
ours=$(fit_seconds "lasso_agg('bought ~ $TERMS', v)" visits)
show_seconds 'lasso_agg' "$ours"
against 'cv.glmnet' \
    "$(has_r_package glmnet && peer_seconds visits "${RSCRIPT:-Rscript}" test/bench/peers/regression.R glmnet "$TERMS")" "$ours" 3
show_seconds 'lasso_agg at one lambda' "$(fit_seconds "lasso_agg('bought ~ $TERMS', v, '{\"lambda\": 0.001}')" visits)"
run_sql --command 'DROP TABLE visits'
