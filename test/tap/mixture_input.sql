BEGIN;
SET search_path = public, attrib;
\i test/bench/workloads/mixture.sql
SELECT no_plan();

CREATE TABLE visits AS
SELECT user_id, x, shop, ln(1 / chance(n, 1, 1) - 1) < -1 + gaussian(user_id, 2, 1) + x + (shop = 'b')::int AS y
FROM generate_series(1, 900) n,
     LATERAL (SELECT floor(200 * chance(n, 3, 1) ^ 1.5)::int AS user_id, round(8 * gaussian(n, 4, 1)) / 8 AS x,
                     chr(97 + n % 3) AS shop) drawn;
CREATE TABLE shuffled AS SELECT * FROM visits ORDER BY md5(visits::text);

CREATE FUNCTION quick(source text, formula text = 'y ~ x + shop', components int = 1, options jsonb = '{}', seed int = 1)
RETURNS attrib.model LANGUAGE sql
RETURN mixture_model(source, formula, 'user_id', components, 3, seed,
                     '{"warmup": 40, "max_iterations": 30, "allow_unconverged": true}' || options);
CREATE FUNCTION metric(model attrib.model, wanted text) RETURNS float8 LANGUAGE sql
RETURN (SELECT value FROM metrics(model) WHERE name = wanted);

-- The same draws, however the work is shared
SET LOCAL max_parallel_workers = 0;
CREATE TABLE alone AS SELECT quick('visits', components => NULL)::text AS chosen, quick('visits', components => 2)::text AS fixed;
SET LOCAL max_parallel_workers = 1;
CALL use_workers(1);
SELECT ok(quick('shuffled', components => NULL)::text = chosen AND quick('shuffled', components => 2)::text = fixed,
          'one worker and another order give the same model, byte for byte') FROM alone;
SET LOCAL max_parallel_workers = 2;
CALL use_workers(2);
SELECT ok(quick('visits', components => NULL)::text = chosen AND quick('shuffled', components => 2)::text = fixed,
          'and so do two workers') FROM alone;
SELECT ok(quick('visits', components => 2, seed => 2)::text <> fixed, 'another seed gives other draws') FROM alone;

-- Unconverged fits
SELECT fails($$ SELECT quick('visits', options => '{"allow_unconverged": false}') $$, '54000',
             'did not converge.*After 30 draws.*R-hat.*allow_unconverged', 'an unconverged model is an error');
SELECT is(array_agg(DISTINCT converged), '{f}', 'its rows can be seen, and say so')
FROM fit_mixture('visits', 'y ~ x', 'user_id', options => '{"max_iterations": 20, "warmup": 20}');
SELECT is(metric(quick('visits'), 'converged'), 0::float8, 'as do its metrics');
SELECT is(array_agg(DISTINCT converged), '{f}', 'a single draw has not converged')
FROM fit_mixture('visits', 'y ~ x', 'user_id', chains => 1, options => '{"max_iterations": 1, "warmup": 20}');

-- Terms
SELECT results_eq(
    $$ SELECT term, level FROM posterior(quick('(SELECT *, 7 AS same FROM visits)', 'y ~ same + x + shop',
                                               options => '{"reference": {"shop": "b"}}')) WHERE part = 'mean' $$,
    $$ VALUES ('(Intercept)', NULL), ('x', NULL), ('shop', 'a'), ('shop', 'c') $$, 'a constant column is left out');
SELECT rows_agree(
    $$ SELECT part, mean * 1024 FROM posterior(quick('(SELECT user_id, y, 1024 * x + 2 ^ 40 AS x FROM visits)', 'y ~ x'))
       WHERE term = 'x' $$,
    $$ SELECT part, mean FROM posterior(quick('visits', 'y ~ x')) WHERE term = 'x' $$,
    'the unit and the origin of a covariate change little', 0.15);
CREATE TABLE shifted AS
SELECT offset_by, model FROM (VALUES (0), (3)) offsets (offset_by),
     mixture_model(format('(SELECT *, %s AS lift FROM visits)', offset_by), 'y ~ x + shop + offset(lift)', 'user_id', 1) model;
SELECT ok(abs(sum(mean * (offset_by - 1.5) / 1.5) + 3) < 0.05, 'an offset comes out of the intercept')
FROM shifted, posterior(model) WHERE (part, term) = ('mean', '(Intercept)');
SELECT ok(agrees(min(score), max(score), 0.05), 'and goes back into the score')
FROM shifted, LATERAL (SELECT 3 AS user_id, 0 AS x, 'a' AS shop, offset_by AS lift) r, predict(model, r) score;
SELECT fails($$ SELECT predict(model, r) FROM shifted, (SELECT 3 AS user_id, 0 AS x, 'z' AS shop, 0 AS lift) r $$,
             '22000', 'level "z"', 'an unseen level cannot be scored');
SELECT is(predict(model, r), NULL, 'nor can a NULL covariate')
FROM shifted, (SELECT 3 AS user_id, NULL::int AS x, 'a' AS shop, 0 AS lift) r WHERE offset_by = 0;

-- Users
SELECT results_eq(
    $$ SELECT metric(m, 'rows'), metric(m, 'dropped_rows') FROM quick($s$(
           SELECT user_id::text, x, shop, y FROM visits
           UNION ALL VALUES (NULL, 1, 'a', true), (' ', 1, 'a', true), ('1', NULL, 'a', true), ('1', 1, 'a', NULL))$s$) m $$,
    $$ VALUES (900::float8, 4::float8) $$, 'rows without a user or a value are counted');
SELECT set_eq($$ SELECT user_id FROM segments(quick('(SELECT int4send(user_id) AS user_id, x, shop, y FROM visits)')) $$,
              $$ SELECT int4send(user_id)::text FROM visits $$, 'a user may be of any type');
SELECT results_eq(
    $$ SELECT metric(m, 'fitted_users'), (SELECT count(*) FROM segments(m)) FROM quick('visits', options => '{"max_users": 50}') m $$,
    $$ SELECT 50::float8, count(DISTINCT user_id) FROM visits $$, 'past max_users a sample is fitted, and all are described');
SELECT ok(predict(m, typed) = predict(m, spelled) AND predict(m, typed) = predict(m, whole)
          AND predict(m, typed) <> predict(m, typed, 'population'), 'a user who was a float is known as text and as an integer')
FROM quick('(SELECT user_id::float8, x, y FROM visits)', 'y ~ x') m, (SELECT 3::float8 AS user_id, 0 AS x) typed,
     (SELECT '3' AS user_id, 0 AS x) spelled, (SELECT 3 AS user_id, 0 AS x) whole;
SELECT ok(predict(m, typed) = predict(m, spelled) AND predict(m, typed) <> predict(m, typed, 'population'),
          'and one of any other type as text')
FROM quick('(SELECT int4range(0, user_id) AS user_id, x, y FROM visits)', 'y ~ x') m,
     (SELECT int4range(0, 3) AS user_id, 0 AS x) typed, (SELECT '[0,3)' AS user_id, 0 AS x) spelled;
CREATE FUNCTION is_known(fitted text, scored text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    m attrib.model := quick(format('(SELECT %s AS user_id, y FROM (SELECT user_id AS id, y FROM visits WHERE user_id < 40) v)', fitted), 'y ~ 1');
    answer boolean;
BEGIN
    EXECUTE format('SELECT predict($1, own) = predict($1, other) AND predict($1, own) <> predict($1, own, ''population'')
                    FROM (VALUES (30)) v (id), LATERAL (SELECT %s AS user_id) own, LATERAL (SELECT %s AS user_id) other',
                   fitted, scored) INTO answer USING m;
    RETURN answer;
END $$;
CREATE EXTENSION citext;
SELECT is(is_known(fitted, scored), known, format('%s is %sfound as %s', fitted, CASE WHEN NOT known THEN 'not ' END, scored))
FROM (VALUES ('id::numeric(10, 2)', 'id', true), ('id::numeric(10, 2)', '''30''', true), ('id', 'id::numeric(10, 2)::text', true),
             ('id - 35.5', '''-0.55E+1''', true), ('1e15::float8 * id', '1e15::bigint * id', true), ('''00'' || id', 'id', true),
             ('md5(id::text)::uuid', 'upper(md5(id::text)::uuid::text)', true), ('md5(id::text)::uuid', 'md5(id::text)', true),
             ('upper(''{'' || md5(id::text)::uuid || ''}'')', 'md5(id::text)::uuid', true),
             ('(''User '' || id)::citext', '''USER '' || id', true), ('''User '' || id', '(''USER '' || id)::citext', true),
             ('''User '' || id', '''USER '' || id', false), ('''00'' || id', 'id::text', false), ('id', '''30x''', false),
             ('id + 1e20', '''100000000000000000030.1''', false)) cases (fitted, scored, known);
SELECT fails($$ SELECT segments(quick('visits', options => '{"users": false}')) $$, '22023', 'keeps nothing about its users',
             'users can be left out of a model');
SELECT ok(predict(quick('visits', 'y ~ x', options => '{"users": false}'), r) BETWEEN 0.1 AND 0.7, 'which then scores strangers')
FROM (SELECT 0 AS x) r;

SET LOCAL datestyle = 'German';
SET LOCAL timezone = 'Asia/Kolkata';
SET LOCAL extra_float_digits = -3;
SELECT is(min(user_id), name, 'no setting changes the name ' || name)
FROM (VALUES ('1e14::float8 + 1 + id', '100000000000001'), ('date ''2026-02-01'' + id', '2026-02-01'),
             ('to_timestamp(id)', '1970-01-01 00:00:00+00')) cases (who, name),
     segments(quick(format('(SELECT %s AS user_id, y FROM (SELECT user_id AS id, y FROM visits) v)', who), 'y ~ 1'))
GROUP BY name;

-- Refusals
SELECT fails(format('SELECT quick(%L, %L)', source, formula), state, pattern, description)
FROM (VALUES
    ('(SELECT * FROM visits WHERE NOT y)', 'y ~ x', '22000', '"y" is false in every row', 'no conversions'),
    ('(SELECT * FROM visits WHERE y)', 'y ~ x', '22000', '"y" is true in every row', 'only conversions'),
    ('(SELECT * FROM visits WHERE user_id = 0)', 'y ~ x', '22000', 'at least two users.*"user_id"', 'one user'),
    ('(SELECT * FROM visits WHERE false)', 'y ~ x', '22000', 'no rows', 'no rows'),
    ('(TABLE visits UNION ALL SELECT 1, 1e12, ''a'', true)', 'y ~ x', '22003', '"x" has outliers.*1e\+12', 'a huge outlier'),
    ('(TABLE visits UNION ALL SELECT 1, ''NaN'', ''a'', true)', 'y ~ x', '22003', '"x" holds NaN', 'NaN'),
    ('visits', 'x ~ y', '22003', '"x" must be 0 or 1', 'an outcome that is not binary'),
    ('(SELECT *, 0 AS z FROM visits)', 'y ~ z - 1', '22000', 'no term is left', 'only zeros')) cases (source, formula, state, pattern, description);
SELECT fails($$ SELECT quick('(SELECT user_id, y, 1e9 * x AS x FROM visits)', 'y ~ x', options => '{"prior": "bayesm"}') $$,
             '22003', '"x" is too large for the bayesm prior', 'huge covariates under the prior that does not scale');
SELECT throws_ok($$ SELECT quick('visits', options => '{"priors": "bayesm"}') $$, '22023', NULL, 'an unknown option');
SELECT throws_like($$ SELECT success(quick('visits')) $$, '%success%mixture%', 'a reader of another kind');

SELECT * FROM finish();
ROLLBACK;
