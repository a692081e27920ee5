# shellcheck shell=bash
# MIXTURE_PARTS chooses among the parts below, CALIBRATION_REPEATS sizes that study, and PEER_DRAWS
# bayesm's chain, whose ESS a short chain overstates. CMDSTAN names CmdStan's folder.

bank=${ATTRIB_SHARED:-../shared}/data/bayes/bank.csv
peer_draws=${PEER_DRAWS:-8000}

value_of() {
    run_sql --tuples-only --no-align --field-separator ' ' --command "$1"
}

# show_rate LABEL ESS SECONDS: also leaves the ESS for each second in $rate.
show_rate() {
    rate=${2:+$(calculate "$2 / $3")}
    if [[ $rate ]]; then printf '  %-34s ESS %6.0f in %7.2f s: %10.3f a second\n' "$1" "$2" "$3" "$rate"; fi
}

peer_result() {
    "${RSCRIPT:-Rscript}" test/bench/peers/mixture.R "$1" "$SERVER/rows.csv" "${@:2}"
}

# against_bayesm TABLE SEGMENTS GOAL. attrib runs in one process, and its time includes the warm-up.
against_bayesm() {
    local ess='' seconds=''
    seconds=$(RUNS=1 seconds_of "CREATE TABLE fit AS SELECT * FROM attrib.fit_mixture('$1', 'y ~ . - 1', 'user_id', $2,
                                     options => '{\"prior\": \"bayesm\", \"min_ess\": 1000}')" 'SET max_parallel_workers = 0')
    show_rate attrib "$(value_of 'SELECT min(ess) FROM fit WHERE component IS NULL')" "$seconds"
    ours=$rate
    run_sql --command 'DROP TABLE fit' --command "\\copy $1 TO '$SERVER/rows.csv' CSV HEADER"
    if has_r_package bayesm && has_r_package posterior; then
        read -r ess seconds < <(peer_result bayesm "$2" $((peer_draws / 4)) "$peer_draws")
    fi
    show_rate bayesm "$ess" "$seconds"
    show_ratio 'attrib / bayesm' "$ours" "$rate" at_least "$3"
}

mixture_bank() {
    local ess='' seconds=''
    heading 'Mixture logit: the worst ESS for each CPU second, on the bank data of bayesm'
    if [[ ! -f $bank ]]; then echo '  skipped: the shared data are absent' && return; fi
    run_sql --command "CREATE TABLE bank (user_id int, y int$(printf ', x%s int' {1..14}))" \
        --command "\\copy bank FROM '$bank' CSV HEADER" \
        --command 'UPDATE bank SET user_id = number FROM (SELECT user_id AS id, rank() OVER (ORDER BY user_id) AS number
                                                          FROM bank GROUP BY 1) numbers WHERE user_id = id'
    against_bayesm bank 1 500
    if [[ ${CMDSTAN:-} ]] && has_r_package posterior; then
        cp test/bench/peers/mixture.stan "$SERVER"
        make --silent --directory "$CMDSTAN" "$SERVER/mixture" >/dev/null
        read -r ess seconds < <(peer_result stan "$SERVER/mixture" 300 500)
    fi
    show_rate Stan "$ess" "$seconds"
    show_ratio 'attrib / Stan' "$ours" "$rate" at_least 25
}

mixture_journeys() {
    local segments goals=('' 2000 30)
    for segments in 1 2; do
        heading "The same for 2,000 simulated users, with K = $segments"
        run_sql --command "CREATE TABLE simulated AS SELECT user_id, y::int, 1 AS x0$(printf ', x%s' {1..7})
                           FROM simulated_users(2000, $segments, 0.1, 1)"
        against_bayesm simulated "$segments" "${goals[segments]}"
        run_sql --command 'DROP TABLE simulated'
    done
}

# fit_by_default LABEL CALL
fit_by_default() {
    local seconds
    seconds=$(RUNS=1 seconds_of "CREATE TABLE fit AS SELECT attrib.$2 AS model")
    show_seconds "$1" "$seconds"
    echo "    $(value_of "SELECT string_agg(name || ' ' || value, ', ') FROM fit, attrib.metrics(model)
                          WHERE name IN ('rows', 'terms', 'components', 'iterations', 'converged')")"
}

mixture_choice() {
    local users segments
    heading 'The default call, which chooses K'
    for users in 2000 20000; do
        for segments in 1 2; do
            run_sql --command "CREATE TABLE simulated AS SELECT * FROM simulated_users($users, $segments, 0.3, 1)"
            fit_by_default "$users users, of K = $segments" "mixture_model('simulated', 'y ~ . - segment', 'user_id')"
            run_sql --command 'DROP TABLE simulated, fit'
        done
    done
}

# show_microseconds LABEL CALLS QUERY: also leaves them in $microseconds.
show_microseconds() {
    microseconds=$(seconds_of "$3" 'SET max_parallel_workers = 0')
    microseconds=$(calculate "$microseconds * 1e6 / $2")
    printf '  %-62s %8.2f us\n' "$1" "$microseconds"
}

mixture_paper() {
    heading "The paper's size, with all defaults"
    run_sql --command 'CREATE TABLE touches AS SELECT * FROM simulated_touches(3700, 1)'
    fit_by_default journey_model \
        "journey_model('touches', 'user_id', 'at', 'channel', 'converted', 'clicks', 'seconds', 'brand')"
    run_sql --command "CREATE TABLE scored AS SELECT * FROM generate_series(1, 10), attrib.journey_covariates(
                           'touches', 'user_id', 'at', 'channel', 'converted', 'clicks', 'seconds', 'brand') LIMIT 200000" \
        --command 'CREATE TABLE histories AS
                   SELECT array_agg(at) AS times, array_agg(channel) AS channels, array_agg(converted) AS converted,
                          array_agg(clicks) AS clicks, array_agg(seconds) AS seconds, array_agg(brand) AS brand
                   FROM touches GROUP BY user_id'
    show_microseconds 'predict, for a known user' 200000 'SELECT sum(attrib.predict(model, scored)) FROM fit, scored'
    show_ratio 'microseconds' "$microseconds" 1 at_most 10
    show_microseconds 'predict, for a stranger' 200000 "SELECT sum(attrib.predict(model, scored, 'population')) FROM fit, scored"
    show_microseconds 'next_click, for five channels' 3700 "SELECT sum(probability) FROM fit, histories,
        attrib.next_click(model, times, channels, converted, timestamptz '2028-01-01', clicks, seconds, brand)"
    run_sql --command 'DROP TABLE fit, touches, scored, histories'
}

mixture_calibration() {
    local statistic repeats quantity
    heading 'Simulation-based calibration: chi-square of the ranks in ten bins, whose limit has p = 0.001'
    run_sql --file test/bench/workloads/calibration.sql
    while read -r statistic repeats quantity; do
        show_ratio "$quantity, in $repeats repeats" "$statistic" 1 at_most 27.88
    done < <(value_of "SELECT statistic, repeats, quantity FROM calibration(${CALIBRATION_REPEATS:-1000})")
}

run_sql --file test/bench/workloads/mixture.sql
for part in ${MIXTURE_PARTS:-bank journeys choice paper calibration}; do "mixture_$part"; done
