-- Treatment effects on public data, against estimates that were made independently in R.
BEGIN;
\if :has_shared
SELECT no_plan();
\cd :shared

CREATE TABLE lalonde (id int, treat int, age int, educ int, race text, married int, nodegree int,
                      re74 float8, re75 float8, re78 float8);
\copy lalonde FROM 'data/bayes/lalonde.csv' CSV HEADER
CREATE TABLE k401k (id int, e401k int, inc float8, marr int, male int, age int, fsize int,
                    nettfa float8, p401k int, pira int);
\copy k401k FROM 'data/bayes/k401k.csv' CSV HEADER
CREATE TABLE hillstrom (id int, recency int, history float8, mens int, womens int, zip_code text,
                        newbie int, channel text, segment text, visit int, conversion int, spend float8);
\copy hillstrom FROM 'data/bayes/hillstrom.csv' CSV HEADER
CREATE TABLE catholic (id int, read12 float8, math12 float8, female int, asian int, hispan int, black int,
                       motheduc float8, fatheduc float8, lfaminc float8, hsgrad int, cathhs int, parcath int);
\copy catholic FROM 'data/bayes/catholic.csv' CSV HEADER
CREATE TABLE labsup (id int, worked int, morekids int, samesex int, multi2nd int, boy1st int, age int,
                     agefstm int, black int, hispan int, educ int);
\copy labsup FROM 'data/bayes/labsup.csv' CSV HEADER
CREATE VIEW mails AS SELECT *, segment = 'Mens E-Mail' AS mailed FROM hillstrom WHERE segment <> 'Womens E-Mail';

\cd reference/treatment
CREATE TABLE want (study text, method text, effect text, estimate float8, se float8, se_cluster float8);
\copy want FROM 'estimates.csv' CSV HEADER
CREATE TABLE want_overlap (study text, effect text, n float8, n_treated float8, e_min float8, e_max float8,
                           n_outside float8, ess_treated float8, ess_control float8, max_weight float8);
\copy want_overlap FROM 'overlap.csv' CSV HEADER
CREATE TABLE want_balance (study text, effect text, term text, smd_before float8, smd_after float8);
\copy want_balance FROM 'balance.csv' CSV HEADER
CREATE TABLE want_ml (study text, copula text, part text, term text, estimate float8, se float8);
\copy want_ml FROM 'two_equation_ml.csv' CSV HEADER

-- Selection on the covariates

\set trainee ' ~ age + educ + race + married + nodegree + re74 + re75'
\set saver ' ~ inc + age + marr + male + fsize'
\set customer ' ~ recency + history + mens + womens + newbie'

CREATE TABLE studies (study, model) AS
SELECT 'lalonde_' || link, attrib.propensity_agg('treat' || :'trainee', 're78' || :'trainee', l,
                                                 jsonb_build_object('link', link))
FROM lalonde l, unnest('{logit, probit}'::text[]) link GROUP BY link
UNION ALL
SELECT 'k401k_probit', attrib.propensity_agg('e401k' || :'saver', 'pira' || :'saver', k, '{"link": "probit"}')
FROM k401k k
UNION ALL
SELECT 'hillstrom_' || outcome, attrib.propensity_agg('mailed' || :'customer', outcome || :'customer', m)
FROM mails m, unnest('{visit, conversion}'::text[]) outcome GROUP BY outcome;

SELECT is_empty($$
    SELECT * FROM want w FULL JOIN (SELECT study, e.* FROM studies, attrib.effects(model) e) h
        USING (study, method, effect)
    WHERE (abs(h.estimate - w.estimate) <= 1e-5 * w.se AND agrees(h.std_error, w.se, 1e-4)) IS NOT TRUE $$,
    'every estimate and its stacked error');

SELECT rows_agree(format($$
    SELECT method, effect, std_error FROM attrib.effects((
        SELECT attrib.propensity_agg('e401k' || %1$L, 'pira' || %1$L, k, '{"link": "probit", "cluster": "age"}')
        FROM k401k k)) $$, :'saver'),
    $$ SELECT method, effect, se_cluster FROM want WHERE study = 'k401k_probit' $$, 'clustered errors', 1e-4);

SELECT rows_agree($$ SELECT study, o.* FROM studies, attrib.overlap(model) o $$, 'TABLE want_overlap',
                  'overlap', 1e-6);

SELECT is_empty($$
    SELECT * FROM want_balance w FULL JOIN (
        SELECT study, effect, concat(term, level) AS term, smd_before, smd_after, balanced
        FROM studies, attrib.balance(model)) h USING (study, effect, term)
    WHERE (abs(h.smd_before - w.smd_before) < 1e-6 AND abs(h.smd_after - w.smd_after) < 1e-6
           AND balanced = (abs(w.smd_after) <= 0.1)) IS NOT TRUE $$, 'balance');

SELECT is(round(estimate::numeric, 3), 224.676, 'the weights are normalised: ' || change)
FROM (SELECT change, attrib.propensity_agg('treat' || :'trainee', 'y' || :'trainee', l) AS model
      FROM (SELECT 'an added million' AS change, *, re78 + 1e6 AS y FROM lalonde
            UNION ALL SELECT 'doubled rows', l.*, re78 FROM lalonde l, generate_series(1, 2)) l
      GROUP BY change) fits, attrib.effects(model)
WHERE method = 'ipw' AND effect = 'ate';

SELECT rows_agree(format($$
    SELECT method, effect, estimate, std_error FROM attrib.effects((
        SELECT attrib.propensity_agg('treat' || %1$L, 're78' || %1$L, l)
        FROM (SELECT *, 2 * age AS twice FROM lalonde) l)) $$, :'trainee' || ' + twice'),
    $$ SELECT method, effect, estimate, se FROM want WHERE study = 'lalonde_logit' $$,
    'a covariate that copies another changes nothing', 1e-6);

SELECT fails(format($$ SELECT attrib.propensity_agg(%L, %L, l) FROM (SELECT *, treat AS twin FROM lalonde) l $$,
                    'treat' || :'trainee' || first, 're78' || :'trainee' || second),
             '22000', 'separated by "twin"', 'a covariate that copies the treatment is named')
FROM (VALUES (' + twin', ''), ('', ' + twin')) v (first, second);

SELECT ok(low < 0.0068 AND 0.0068 < high AND abs(estimate - 0.0068) < 1e-4, 'AIPW recovers the experiment')
FROM studies, attrib.effects(model) WHERE study = 'hillstrom_conversion' AND method = 'aipw' AND effect = 'ate';

-- The copula model

SELECT fails(format($$ SELECT attrib.fit_treatment('mails', 'mailed' || %1$L, 'visit ~ mailed' || %2$L, 'conversion') $$,
                    :'customer', replace(:'customer', '~', '+')),
             '22000', 'no instrument.*propensity_agg', 'without an instrument, it points to propensity_agg');

SELECT ok(abs(estimate - 0.0068) < 3e-4 AND converged, 'with theta at 0 it recovers the experiment too')
FROM attrib.fit_treatment('mails', 'mailed ~ recency + mens + womens + newbie',
                          'visit ~ mailed + recency + mens + womens + newbie', 'conversion', theta => 0)
WHERE method = 'independent' AND effect = 'ate' AND outcome = 'conversion';

SELECT matches(attrib.summary(model), 'functional form only.*two degrees of selection',
               'forced to go without an instrument, it says that the answer is not to be trusted')
FROM attrib.treatment_model('mails', 'mailed ~ recency + mens + womens + zip_code + newbie + channel',
                            'visit ~ recency + mens + womens + zip_code + newbie + channel', 'conversion',
                            options => '{"allow_weak_instrument": true}') model;

\set pupil 'female + asian + hispan + black + motheduc + fatheduc + lfaminc'
\set mother 'age + agefstm + black + educ + boy1st'

CREATE TABLE maxima AS
SELECT study, copula, attrib.treatment_model(
           study, treatment, outcome, copula => nullif(copula, 'independent'),
           theta => CASE copula WHEN 'independent' THEN 0 END, options => '{"method": "ml"}') AS model
FROM (SELECT DISTINCT study, copula FROM want_ml) w JOIN (VALUES
    ('catholic', 'cathhs ~ parcath + ' || :'pupil', 'hsgrad ~ cathhs + ' || :'pupil'),
    ('labsup', 'morekids ~ samesex + ' || :'mother', 'worked ~ morekids + ' || :'mother'))
    formulas (study, treatment, outcome) USING (study);

SELECT is_empty($$
    SELECT * FROM want_ml w LEFT JOIN (
        SELECT study, copula, part, CASE WHEN term IN ('cathhs', 'morekids') THEN 'treatment' ELSE term END,
               estimate, std_error
        FROM maxima, attrib.coefficients(model)
        UNION ALL SELECT study, copula, 'effect', effect, estimate, std_error
        FROM maxima, attrib.effects(model) WHERE method = copula
        UNION ALL SELECT study, copula, 'fit', replace(name, 'log_likelihood', 'loglik'), value, NULL
        FROM maxima, attrib.metrics(model)) h USING (study, copula, part, term)
    WHERE CASE WHEN part = 'fit' THEN abs(h.estimate - w.estimate) <= 1e-5
               WHEN se = 0 THEN abs(h.estimate) < 1e-11 AND std_error < 1e-9
               ELSE abs(h.estimate - w.estimate) <= 1e-3 * se AND agrees(std_error, se, 1e-3) END IS NOT TRUE $$,
    'maximum likelihood under each copula');

SELECT rows_agree($$
    SELECT method, effect, estimate, std_error FROM maxima, attrib.effects(model)
    WHERE study = 'catholic' AND copula = 'frank' AND effect IN ('ate', 'att')
      AND method IN ('independent', 'clayton', 'frank', 'gaussian') $$,
    $$ SELECT copula, term, estimate, se FROM want_ml WHERE study = 'catholic' AND term IN ('ate', 'att') $$,
    'the other copulas stand beside the chosen one', 1e-3);

SELECT results_eq($$ SELECT value FROM maxima, attrib.metrics(model)
                     WHERE study = 'catholic' AND copula = 'clayton' AND name IN ('n', 'dropped_rows') $$,
                  'VALUES (5970::float8), (1460)', 'rows with a NULL are counted');

SELECT ok(agrees(value, (3.037609668 / 0.1659293254) ^ 2, 1e-6), 'the instrument''s chi-square is Wald''s')
FROM maxima, attrib.metrics(model) WHERE study = 'catholic' AND copula = 'clayton' AND name = 'instrument_chi_square';

SELECT ok(converged AND abs(estimate - 0.0748) < 0.005, 'the posterior lies around the maximum: ' || copula)
FROM unnest('{clayton, frank}'::text[]) copula,
     attrib.fit_treatment('catholic', 'cathhs ~ parcath + ' || :'pupil', 'hsgrad ~ cathhs + ' || :'pupil',
                          copula => copula)
WHERE method = copula AND effect = 'ate';

\set plan 'attrib.treatment_model(''k401k'', ''p401k ~ e401k + inc + age + marr + male + fsize'', ''pira ~ p401k + inc + age + marr + male + fsize'''
SELECT fails('SELECT ' || :'plan' || $$, options => '{"method": "ml"}') $$, '22000',
             'no finite solution: "p401k" is separated by "e401k"', 'an instrument that separates has no maximum');
CREATE TABLE separated AS SELECT :plan) AS model;
SELECT ok(bool_and(abs(mean) < 20 AND converged), 'but it has a posterior') FROM separated, attrib.posterior(model);
SELECT matches(attrib.summary(model), '"e401k", so the prior sets the size', 'with a warning') FROM separated;

\else
SELECT plan(1);
SELECT skip('the public data sets are absent');
\endif
SELECT * FROM finish();
ROLLBACK;
