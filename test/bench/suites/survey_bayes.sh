# shellcheck shell=bash
# The mixtures on 30, 500 and 5,000 users of 5.5 rows, and treatment on 1,000, 10,000 and 100,000 rows.
run_sql --command 'DROP FUNCTION IF EXISTS offers, simulated_users, simulated_touches, gaussian, chance' \
    --command 'DROP VIEW IF EXISTS true_segments' \
    --file test/bench/workloads/mixture.sql --file test/bench/workloads/offers.sql
for size in tiny=30=1000 usual=500=10000 tenfold=5000=100000; do
    IFS='=' read -r name users rows <<<"$size"
    run_sql --set size="$name" --set users="$users" --set rows="$rows" --file test/bench/workloads/bayes_survey.sql
done
terms='channel + log1p(clicks)'
events="'channel', 'converted', 'clicks', 'seconds', 'brand'"
short='"warmup": 50, "max_iterations": 50, "allow_unconverged": true'
briefly="components => 1, chains => 2, options => '{$short}'"

# survey_call LABEL CALL [TABLES]
survey_call() {
    survey "$1" "SELECT count(r) FROM ${3:+$3,} attrib.$2 r"
}

survey_heading 'Mixtures, to convergence'
survey_call 'fit_mixture, choosing K' "fit_mixture('touches_SIZE', 'converted ~ $terms', 'user_id')"
survey_call 'fit_journeys on dates, one segment' "fit_journeys('touches_SIZE', 'user_id', 'day', 'channel', 'converted', components => 1)"

survey_heading 'Mixtures, two chains of 100 iterations'
survey_call 'mixture_model, uuid keys' "mixture_model('touches_SIZE', 'converted ~ $terms', 'person', $briefly)"
survey_call 'mixture_model, a rare outcome' "mixture_model('touches_SIZE', 'rare ~ $terms', 'person', $briefly)"
survey_call 'mixture_model, text keys and a robot' "mixture_model('skewed_SIZE', 'converted ~ $terms', 'cookie', $briefly)"
survey_call 'mixture_model, five users' "mixture_model('touches_SIZE', 'converted ~ log1p(clicks)', 'channel', $briefly)"
survey_call 'mixture_model, 60 levels' "mixture_model('wide_SIZE', 'converted ~ level', 'user_id', $briefly)"
survey_call 'journey_model, 28 covariates' "journey_model('touches_SIZE', 'person', 'at', $events, $briefly)"
survey_call 'journey_model, 200 campaigns' "journey_model('touches_SIZE', 'person', 'at', 'campaign', 'converted', $briefly)"

survey_heading 'Mixtures: readers'
survey_call 'journey_covariates' "journey_covariates('touches_SIZE', 'person', 'at', $events)"
for reader in posterior draws segments mixture_components metrics summary; do
    survey_call "$reader of a mixture" "$reader(mixture)" mixtures_SIZE
done
survey_call 'success' 'success(journeys)' mixtures_SIZE
survey 'predict, one row' 'SELECT attrib.predict(mixture, t) FROM mixtures_SIZE, (SELECT * FROM touches_SIZE LIMIT 1) t'
survey 'predict, a formula' 'SELECT sum(attrib.predict(mixture, t)) FROM mixtures_SIZE, touches_SIZE t'
survey 'predict, journeys' 'SELECT sum(attrib.predict(journeys, t)) FROM mixtures_SIZE, scored_SIZE t'
bid="next_click(journeys, times, channels, converted, timestamptz '2030-01-01', clicks, seconds, brand)"
survey_call 'next_click for each user' "$bid" 'mixtures_SIZE JOIN histories_SIZE ON by_user'
survey_call 'next_click, all events as one user' "$bid" 'mixtures_SIZE JOIN histories_SIZE ON NOT by_user'

survey_heading 'Treatment'
formulas="'incentive ~ volume + wifi + language', 'click ~ incentive * language + wifi'"
survey_call 'fit_treatment, two outcomes' "fit_treatment('offers_SIZE', $formulas, 'install')"
survey_call 'fit_treatment, a rare outcome' "fit_treatment('offers_SIZE', 'incentive ~ volume + wifi', 'rare ~ wifi')"
survey_call 'fit_treatment, all rows distinct' "fit_treatment('offers_SIZE', 'incentive ~ volume + age', 'click ~ age')"
survey_call 'fit_treatment, the same by ml' \
    "fit_treatment('offers_SIZE', 'incentive ~ volume + age', 'click ~ age', options => '{\"method\": \"ml\"}')"
survey_call 'fit_treatment, the same, gaussian' \
    "fit_treatment('offers_SIZE', 'incentive ~ volume + age', 'click ~ age', copula => 'gaussian')"
survey_call 'fit_treatment, 100 skewed levels' "fit_treatment('offers_SIZE', 'incentive ~ volume + city', 'click ~ city')"
survey_call 'fit_treatment, by 100 groups' "fit_treatment('offers_SIZE', $formulas, options => '{\"by\": \"city\"}')"
survey_call 'fit_treatment in 20 markets' \
    "fit_treatment(format('(SELECT * FROM offers_SIZE WHERE market = %s)', m), 'incentive ~ volume', 'click ~ wifi', theta => 0)" \
    'generate_series(0, 19) m'
for reader in effects posterior coefficients sensitivity summary; do
    survey_call "$reader of a treatment" "$reader(treatment)" mixtures_SIZE
done
run_sql --command "DROP TABLE $(echo {touches,skewed,wide,offers,mixtures,scored,histories}_{tiny,usual,tenfold} | tr ' ' ,)"
