# shellcheck shell=bash
# Every function of regression, on 200, 100,000 and 1M rows.
for size in tiny=200 usual=100000 tenfold=1000000; do
    run_sql --set size="${size%=*}" --set rows="${size#*=}" --file test/bench/workloads/orders.sql
done
terms='x + log1p(z) + price + pages + device + campaign'
quietly='{"on_failure": "null"}'

# survey_fit LABEL AGGREGATE_CALL [TABLE [GROUP_BY]]
survey_fit() {
    survey "$1" "SELECT attrib.$2 IS NULL FROM ${3:-orders}_SIZE t ${4:+GROUP BY $4}"
}

survey_heading 'Regression: fits'
survey_fit 'logit_agg' "logit_agg('bought ~ $terms', t)"
survey_fit 'logit_agg, a rare outcome' "logit_agg('refunded ~ $terms', t)"
survey_fit 'logit_agg, skewed uuid clusters' "logit_agg('bought ~ $terms', t, '{\"cluster\": \"person\"}')"
survey_fit 'logit_agg, interactions' "logit_agg('bought ~ (x + device) * campaign', t, '$quietly')"
survey_fit 'logit_agg, 200 numbers on a tenth of the rows' "logit_agg('bought ~ .', t)" wide
survey_fit 'logit_agg, 3,000 levels' "logit_agg('bought ~ x + factor(item)', t)"
survey_fit 'logit_agg, 3,000 levels, clustered' "logit_agg('bought ~ x + factor(item)', t, '{\"cluster\": \"person\"}')"
survey_fit 'logit_agg, 2,000 and 3,000 levels' "logit_agg('bought ~ x + factor(shop) + factor(item)', t)"
survey_fit 'probit_agg, robust' "probit_agg('bought ~ $terms', t, '{\"robust\": true}')"
survey_fit 'linear_agg' "linear_agg('rate ~ $terms', t)"
survey_fit 'linear_agg, 2,000 and 3,000 levels' "linear_agg('rate ~ x + factor(shop) + factor(item)', t)"
survey_fit 'beta_agg, inflated' "beta_agg('bounce ~ $terms | x', t, '{\"boundary\": \"inflate\"}')"
survey_fit 'lasso_agg, a rare outcome' "lasso_agg('refunded ~ $terms', t)"
survey_fit 'lasso_agg, 200 numbers on a tenth of the rows' "lasso_agg('bought ~ .', t)" wide
survey_fit 'lasso_agg at one lambda, 3,000 levels' "lasso_agg('bought ~ x + factor(item)', t, '{\"lambda\": 0.001}')"
survey_fit 'propensity_agg' "propensity_agg('offered ~ $terms', 'bought ~ $terms', t)"
survey_fit 'propensity_agg, skewed uuid clusters' \
    "propensity_agg('offered ~ $terms', 'bought ~ $terms', t, '{\"cluster\": \"person\"}')"
survey_fit 'score_agg' 'score_agg(refunded, rate)'
survey 'fit_regression' "SELECT * FROM attrib.fit_regression('orders_SIZE', 'bought ~ $terms', 'logit')"

survey_heading 'Regression: groups of 200 rows'
survey_fit 'logit_agg in groups' "logit_agg('bought ~ x + price + device', t, '$quietly')" orders day
survey_fit 'linear_agg in groups, each with few of many levels' "linear_agg('rate ~ x + factor(day)', t)" orders day
survey_fit 'beta_agg in groups' "beta_agg('rate ~ x + price + device', t, '$quietly')" orders day
survey_fit 'lasso_agg in a tenth of the groups' \
    "lasso_agg('bought ~ x + price + device', t, '$quietly') FILTER (WHERE day % 10 = 0)" orders day
survey_fit 'propensity_agg in groups' "propensity_agg('offered ~ x + price', 'bought ~ x + price', t, '$quietly')" orders day
survey_fit 'score_agg in groups' 'score_agg(bought, rate)' orders day

for size in tiny usual tenfold; do
    run_sql --command "CREATE TABLE models_$size AS
        SELECT day, attrib.logit_agg('bought ~ x + price + device', t) AS model,
               attrib.logit_agg('bought ~ x', t) AS smaller,
               attrib.lasso_agg('bought ~ x + price + device', t, '{\"lambda\": 0.01}') AS lasso,
               attrib.propensity_agg('offered ~ x', 'bought ~ x', t, '$quietly') AS propensity
        FROM orders_$size t GROUP BY day" --command "ANALYZE models_$size"
done

survey_heading "Regression: readers of those groups' models"
for reader in 'coefficients(model)' 'effects(model)' 'metrics(model)' 'summary(model)' 'compare(smaller, model)' \
    'lasso_path(lasso)' 'coefficient_path(lasso)' 'overlap(propensity)' 'balance(propensity)'; do
    survey "$reader" "SELECT count(*) FROM models_SIZE, attrib.$reader"
done
survey 'predict, one model' "SELECT sum(attrib.predict((SELECT model FROM models_SIZE LIMIT 1), t)) FROM orders_SIZE t"
for call in 'model, t' "model, t, 'deviance_residual'" 'propensity, t'; do
    survey "predict($call) in a join" "SELECT sum(attrib.predict($call)) FROM models_SIZE JOIN orders_SIZE t USING (day)"
done
run_sql --command "DROP TABLE $(echo {orders,wide,models}_{tiny,usual,tenfold} | tr ' ' ,)"
