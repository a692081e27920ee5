BEGIN;
SET search_path = public, attrib;
\i test/bench/workloads/mixture.sql
SELECT plan(24);

CREATE TABLE one AS SELECT * FROM simulated_users(2000, 1, 0, 1);
CREATE TABLE two AS SELECT * FROM simulated_users(2000, 2, 0.3, 1);
CREATE TABLE fits AS
SELECT 1 AS segments, mixture_model('one', 'y ~ . - segment', 'user_id') AS model
UNION ALL
SELECT 2, mixture_model('two', 'y ~ . - segment', 'user_id');

CREATE VIEW truth AS
WITH parts AS (
    SELECT segments, segment, ('{(Intercept),x1,x2,x3,x4,x5,x6,x7}'::text[])[j] AS term, means[j] AS mean, sds[j] AS sd,
           CASE WHEN segments = 1 THEN 1 WHEN segment = 1 THEN 0.7 ELSE 0.3 END AS size
    FROM true_segments, generate_series(1, 8) j
), population AS (
    SELECT segments, term, sum(size * mean) AS mean, sqrt(sum(size * (sd ^ 2 + mean ^ 2)) - sum(size * mean) ^ 2) AS sd
    FROM parts GROUP BY segments, term
)
SELECT segments, 'mean' AS part, NULL::int AS component, term, mean AS value FROM population
UNION ALL SELECT segments, 'sd', NULL, term, sd FROM population
UNION ALL SELECT segments, 'mean', segment, term, mean FROM parts WHERE segments = 2
UNION ALL SELECT DISTINCT segments, 'size', segment, NULL, size FROM parts;

SELECT results_eq(
    $$ SELECT segments, components, best, converged FROM fits, mixture_components(model) ORDER BY 1, 2 $$,
    $$ VALUES (1, 1, true, true), (1, 2, false, NULL), (2, 1, false, NULL), (2, 2, true, true), (2, 3, false, NULL) $$,
    'the default call finds the number of segments, and converges');
SELECT results_eq(
    $$ SELECT segments, count(*), bool_and(abs(mean - value) <= 3.5 * sd), bool_and(converged)
       FROM fits CROSS JOIN posterior(model) p JOIN truth t USING (segments, part)
       WHERE (t.component, t.term) IS NOT DISTINCT FROM (p.component, p.term) GROUP BY 1 ORDER BY 1 $$,
    $$ VALUES (1, 17::bigint, true, true), (2, 34, true, true) $$,
    'the truth lies within 3.5 posterior sds, with the largest segment first');
SELECT ok(bool_and(rhat < 1.01 AND ess >= 400 AND ess_tail >= 400), 'converged means that R-hat and ESS pass')
FROM fits, posterior(model) WHERE component IS NULL;
SELECT ok(bool_and(narrow.low > wide.low AND narrow.high < wide.high), 'a lower confidence narrows the interval')
FROM fits, posterior(model, 0.5) narrow JOIN posterior(model) wide USING (part, term) WHERE segments = 1;

-- 2 / sd^2 is chi-square with 4 degrees of freedom, whose quartiles are 1.923 and 5.385.
SELECT ok(agrees(prior_low, sqrt(2 / 7.0 / 5.385), 0.06) AND agrees(prior_high, sqrt(2 / 7.0 / 1.923), 0.06),
          'the prior interval of an sd stands beside the posterior one')
FROM fits, posterior(model, 0.5) WHERE segments = 1 AND (part, term) = ('sd', 'x3');

SELECT rows_agree(
    $$ SELECT part, component, term, count(*), percentile_cont(0.025) WITHIN GROUP (ORDER BY value)
       FROM fits, draws(model) WHERE segments = 2 GROUP BY 1, 2, 3 $$,
    $$ SELECT part, component, term, 1000, low FROM fits, posterior(model) WHERE segments = 2 $$,
    'the draws are those behind the intervals', 1e-9);
SELECT is(max(abs(total - 1)) < 1e-12 AND count(DISTINCT chain) = 4, true, 'sizes add up to 1 in the draws of every chain')
FROM (SELECT chain, sum(value) AS total FROM fits, draws(model) WHERE part = 'size' GROUP BY segments, draw, chain) sums;

SELECT rows_agree(
    $$ SELECT components, parameters, bic, paper_bic FROM fits, mixture_components(model) WHERE segments = 2 $$,
    $$ SELECT components, 45 * components - 1, -2 * log_likelihood + (45 * components - 1) * ln(2000::float8),
              -paper_log_likelihood + 4 * components * log(12000::float8)
       FROM fits, mixture_components(model) WHERE segments = 2 $$,
    'both kinds of BIC follow from their likelihoods');
SELECT ok(bool_and(held_out_log_likelihood < log_likelihood AND log_likelihood < paper_log_likelihood),
          'the more a likelihood has seen of its users, the higher it is')
FROM fits, mixture_components(model);

CREATE TABLE members AS
SELECT s.user_id::int, probability, segment = 2 AS belongs
FROM fits, segments(model) s JOIN (SELECT DISTINCT user_id::text, segment FROM two) u USING (user_id)
WHERE segments = 2 AND component = 2;
SELECT is(count(*), 2000::bigint, 'every user has a chance of each segment') FROM members;
SELECT ok(bool_and(error < 0.06) AND count(*) = 2, 'and those chances are calibrated')
FROM (SELECT abs(avg(probability - belongs::int)) AS error FROM members GROUP BY probability > 0.5) halves;

CREATE TABLE scores AS
SELECT r.user_id, y, predict(model, r) AS known, predict(model, r, 'population') AS stranger
FROM fits, one r WHERE segments = 1;
SELECT ok(agrees(avg(stranger), avg(y::int), 0.05) AND agrees(avg(known), avg(y::int), 0.05),
          'scores average to the observed rate') FROM scores;
SELECT ok(bool_and(CASE WHEN conversions = 0 THEN known < stranger ELSE conversions = 1 OR known > stranger END),
          'a history moves the score towards it')
FROM (SELECT sum(y::int) AS conversions, sum(known) AS known, sum(stranger) AS stranger FROM scores GROUP BY user_id) users;

CREATE VIEW a_row AS SELECT model, x1, x2, x3, x4, x5, x6, x7 FROM fits, one WHERE segments = 1 ORDER BY x7 DESC, x6 LIMIT 1;
CREATE FUNCTION score_of(who anyelement) RETURNS float8 LANGUAGE sql AS $$
    SELECT predict(model, r) FROM a_row, LATERAL (SELECT who AS user_id, x1, x2, x3, x4, x5, x6, x7) r $$;
SELECT is(score_of(-5), predict(model, r, 'population'), 'an unseen user is a stranger')
FROM a_row, LATERAL (SELECT x1, x2, x3, x4, x5, x6, x7) r;
SELECT is(score_of(NULL::int), score_of(-5), 'and so is a NULL one');
SELECT ok(score_of(7) <> score_of(-5) AND score_of(7::bigint) = score_of(7) AND score_of('7'::text) = score_of(7)
          AND score_of(7.0) = score_of(7), 'a known user is found in a column of any type');
SELECT ok(predict(model, r) BETWEEN 0 AND 1, 'a huge covariate still gives a chance')
FROM a_row, LATERAL (SELECT 7 AS user_id, 1e300::float8 AS x1, x2, x3, x4, x5, x6, x7) r;

SELECT rows_agree($$ SELECT p.* FROM fits, posterior(model::text::attrib.model) p $$,
                  $$ SELECT p.* FROM fits, posterior(model) p $$, 'a model passes through its text', 0);
SELECT matches(summary(model), '12000 rows of 2000 users.*Converged after 4 chains', 'the summary says what happened')
FROM fits WHERE segments = 1;
SELECT is_empty($$ SELECT FROM posterior(NULL) UNION ALL SELECT FROM draws(NULL) UNION ALL SELECT FROM segments(NULL)
                   UNION ALL SELECT FROM mixture_components(NULL) $$, 'no model gives no rows');

\if :has_shared
\cd :shared
CREATE TABLE bank (id int, choice int, med_fint int, low_fint int, med_vint int, rewrd_2 int, rewrd_3 int,
                   rewrd_4 int, med_fee int, low_fee int, bank_b int, out_state int, med_rebate int,
                   high_rebate int, high_credline int, long_grace int);
CREATE TABLE reference (part text, term text, mean float8, sd float8, error float8, ess float8, rhat float8);
\copy bank FROM 'data/bayes/bank.csv' CSV HEADER
\copy reference FROM 'reference/mixture/bank_k1.csv' CSV HEADER
\copy reference (part, term, mean, sd, error) FROM 'reference/mixture/bank_k1_hmc.csv' CSV HEADER
CREATE TABLE hashed AS SELECT md5(id::text) AS person, * FROM bank ORDER BY md5(bank::text);
CREATE TABLE banks AS
SELECT 1 AS fit, mixture_model('bank', 'choice ~ . - 1', 'id', 1, options => '{"prior": "bayesm"}') AS model
UNION ALL
SELECT 2, mixture_model('hashed', 'choice ~ . - id - 1', 'person', 1, options => '{"prior": "bayesm"}');

SELECT is(count(*) FILTER (WHERE abs(p.mean - r.mean) <= 4 * sqrt(error ^ 2 + p.sd ^ 2 / p.ess)), 112::bigint,
          'the means on the bank data are those of both references, whatever the keys and the order')
FROM banks, posterior(model) p JOIN reference r USING (part, term);
SELECT is(count(*) FILTER (WHERE p.sd / r.sd BETWEEN 0.75 AND 1.33), 112::bigint, 'and so are the sds')
FROM banks, posterior(model) p JOIN reference r USING (part, term);
SELECT is(array_agg(value), '{946, 946}', 'both fits count every user') FROM banks, metrics(model) WHERE name = 'users';
SELECT is(count(DISTINCT user_id), 1892::bigint, 'and name each') FROM banks, segments(model);
\else
SELECT skip('the shared data are absent', 4);
\endif

SELECT * FROM finish();
ROLLBACK;
