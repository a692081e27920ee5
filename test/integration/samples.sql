-- A sample of every kind of value, and a call of every function that is not a plain reader.
-- calls.sql adds the plain readers by itself, and lists the functions that nothing calls.

SET client_min_messages = error;
\ir ../support.sql
\ir ../sample_rows.sql
\ir calls.sql

CALL add_value('journeys', 'SELECT attrib.journey_agg(user_id, at, channel, converted, revenue) FROM events');
CALL add_value('counted', $$ SELECT attrib.path_agg(ARRAY[channel, 'email'], converted::int, 0, 1) FROM events $$);
CALL add_value('logit', $$ SELECT attrib.logit_agg('clicked ~ x + device', v) FROM visits v $$);
CALL add_value('probit', $$ SELECT attrib.probit_agg('clicked ~ x + device', v) FROM visits v $$);
CALL add_value('linear', $$ SELECT attrib.linear_agg('sales ~ log(cost) + device', v) FROM visits v $$);
CALL add_value('beta', $$ SELECT attrib.beta_agg('rate ~ x + device | x', v) FROM visits v $$);
CALL add_value('lasso', $$ SELECT attrib.lasso_agg('clicked ~ x + device + treated + cost', v) FROM visits v $$);
CALL add_value('tvc', $$ SELECT attrib.tvc_model('public.visits', 'sales ~ log(cost)', 'day', 'ad') $$);
CALL add_value('ad_response', $$
    SELECT attrib.ad_response_model('public.visits', 'ad', 'day', 'sales', 'cost', options => '{"instruments": ["offer"]}') $$);
CALL add_value('propensity', $$ SELECT attrib.propensity_agg('treated ~ x + offer', 'clicked ~ x', v) FROM visits v $$);
CALL add_value('treatment', $$
    SELECT attrib.treatment_model('public.visits', 'treated ~ x + offer', 'clicked ~ x + treated') $$);
CALL add_value('mixture', $$
    SELECT attrib.mixture_model('(SELECT * FROM public.visits WHERE ad < 20)', 'clicked ~ x', 'ad', components => 1) $$,
    sampled => true);
CALL add_value('journey_fit', $$
    SELECT attrib.journey_model('(SELECT * FROM public.events WHERE user_id < 100)', 'user_id', 'at', 'channel', 'converted',
                                components => 1) $$, sampled => true, takes_visits => false);

CALL add_value('driven', $$ SELECT attrib.regression_model('visits', 'clicked ~ x + device', 'logit') $$);
CALL add_call('fit_regression', 'SELECT * FROM attrib.fit_regression(?, ?, ?)', '["visits", "sales ~ log(cost)", "linear"]');

CALL add_call('session_agg', $$
    SELECT s.* FROM unnest((SELECT attrib.session_agg(at, ?::interval) FROM events WHERE user_id < ?)) s $$,
    '["20 min", 3]');
CREATE TABLE sessions AS SELECT user_id, attrib.session_agg(at, '20 min') AS sessions FROM events GROUP BY user_id;
CALL add_call('stored_sessions', 'SELECT s.* FROM sessions, unnest(sessions) s WHERE user_id = ?', '[7]');
CALL add_call('windows', $$
    SELECT attrib.session_number(at, ?::interval) OVER w, attrib.journey_last(at::date, at, channel, converted) OVER w,
           attrib.touch_credit(at, channel, converted, revenue, ?) OVER w
    FROM events WHERE user_id < 9 WINDOW w AS (PARTITION BY user_id ORDER BY at) $$, '["20 min", "position"]');
CALL add_call('markov_agg', $$
    SELECT * FROM unnest((SELECT attrib.markov_agg(user_id, at, channel, converted, revenue, ?::jsonb) FROM events)) $$,
    '["{\"since\": \"2026-02-01\"}"]');
CALL add_call('merge_agg', $$
    SELECT * FROM attrib.markov((SELECT attrib.merge_agg(paths) FROM stored WHERE name = ?), memory => ?, resamples => ?) $$,
    '["journeys", 2, 50]');
-- So many channels go through OpenBLAS.
CALL add_call('many_channels', $$
    SELECT * FROM attrib.markov((SELECT attrib.journey_agg(user_id, at, channel || revenue::int % ?, converted) FROM events)) $$,
    '[25]');
CALL add_call('what_if', $$ SELECT r.* FROM stored, attrib.what_if(paths, ?::text[]) r WHERE name = ? $$,
    '["{email,télé}", "journeys"]');
CALL add_call('transform', $$ SELECT r.* FROM stored, attrib.list_paths(attrib.transform(paths, ?::jsonb)) r WHERE name = ? $$,
    '["{\"keep_last\": 1}", "journeys"]');
SELECT (SELECT jsonb_build_array(paths::text) FROM stored WHERE name = 'journeys') AS paths,
       (SELECT jsonb_build_array(model::text) FROM stored WHERE name = 'logit') AS model \gset
CALL add_call('paths_as_parameter', 'SELECT * FROM attrib.markov(?::attrib.paths)', :'paths');
CALL add_call('model_as_parameter', 'SELECT * FROM attrib.coefficients(?::attrib.model)', :'model');
CALL add_call('formula_as_parameter', 'SELECT * FROM attrib.coefficients((SELECT attrib.logit_agg(?, v) FROM visits v))',
    '["clicked ~ x"]');
CALL add_call('compare', $$
    SELECT r.* FROM stored a, stored b, attrib.compare(a.model, b.model) r WHERE a.name = ? AND b.name = ? $$,
    '["logit", "probit"]');
CALL add_call('score_agg', $$
    SELECT (score).auc, (score).log_loss, (score).brier FROM (
        SELECT attrib.score_agg(clicked, attrib.predict(model, v)) AS score FROM stored, visits v WHERE name = ?) s $$,
    '["logit"]');
CALL add_call('curves_at', $$ SELECT r.* FROM stored, attrib.curves_at(model, ?::date[]) r WHERE name = ? $$,
    '["{2026-01-10,2026-02-01}", "tvc"]');
CALL add_call('allocate', $$ SELECT r.* FROM stored, attrib.allocate(model, ?) r WHERE name = ? $$, '[3000.5, "ad_response"]');
CALL add_call('contribution', $$ SELECT r.* FROM stored, attrib.contribution(model, ?, ?) r WHERE name = ? $$,
    '["(SELECT * FROM public.visits WHERE ad = 1)", 0.5, "ad_response"]');
CALL add_call('next_click', $$
    SELECT r.* FROM stored, attrib.next_click(model, ?::date[], ?::text[], ?::boolean[], ?::date) r WHERE name = ? $$,
    '["{2026-01-01,2026-01-02}", "{search,email}", "{f,f}", "2026-01-03", "journey_fit"]', simulation_error => 0.02);
CALL add_call('journey_covariates', $$
    SELECT user_id, touch, at, channels, x_channel[1], tlcon FROM attrib.journey_covariates(?, ?, ?, ?, ?) $$,
    '["(SELECT * FROM public.events WHERE user_id < 9)", "user_id", "at", "channel", "converted"]');

CALL add_call('fit_tvc', 'SELECT * FROM attrib.fit_tvc(?, ?, ?, knots => ?)', '["public.visits", "sales ~ cost", "day", 5]');
CALL add_call('fit_ad_response', 'SELECT * FROM attrib.fit_ad_response(?, ?, ?, ?, ?)',
    '["public.visits", "ad", "day", "sales", "cost"]');
CALL add_call('fit_treatment', 'SELECT * FROM attrib.fit_treatment(?, ?, ?)',
    '["public.visits", "treated ~ x + offer", "clicked ~ x + treated"]');
CALL add_call('fit_mixture', 'SELECT * FROM attrib.fit_mixture(?, ?, ?, components => ?)',
    '["(SELECT * FROM public.visits WHERE ad < 20)", "clicked ~ x", "ad", 1]');
CALL add_call('fit_journeys', 'SELECT * FROM attrib.fit_journeys(?, ?, ?, ?, ?, components => ?)',
    '["(SELECT * FROM public.events WHERE user_id < 100)", "user_id", "at", "channel", "converted", 1]');

CALL add_readers();
