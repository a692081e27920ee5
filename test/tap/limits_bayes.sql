-- Input just past each limit of the mixture, journey and treatment fits.
CALL confine();
BEGIN;
SET search_path = public, attrib;
SELECT no_plan();

CREATE TABLE rows AS
SELECT n, n % 3 = 0 AS y, n % 7 < 3 AS d, n % 11 AS z, timestamp '2026-01-01' + n * interval '1 min' AS at
FROM generate_series(1, 282000) n;
CREATE VIEW few AS SELECT * FROM rows WHERE n <= 4000;
CREATE TABLE fit AS
SELECT journey_model('few', 'z', 'at', 'd', 'y', components => 1, chains => 1,
                     options => '{"warmup": 20, "max_iterations": 1, "allow_unconverged": true, "counts": "log1p"}') AS model;

SELECT fails('SELECT ' || call, '54000', pattern, description) FROM (VALUES
    ($$ fit_mixture('(SELECT *, n % 101 AS g FROM few)', 'y ~ factor(g)', 'z') $$, 'It has 101, and the limit is 100',
     'columns of a mixture'),
    ($$ mixture_model('(SELECT *, n / 100002 AS who FROM rows WHERE n < 100009)', 'y ~ 1', 'who') $$, '"0" has 100001',
     'rows of a user'),
    ($$ fit_journeys('(SELECT *, n / 100002 AS who FROM rows WHERE n < 100009)', 'who', 'at', 'd', 'y') $$, 'It has 100001',
     'touches of a user'),
    ($$ next_click(model, times, channels, converted, timestamp '2027-01-01')
        FROM fit, (SELECT array_agg(at), array_agg(d), array_agg(y) FROM rows WHERE n <= 100001) h (times, channels, converted) $$,
     'There are 100001', 'events of next_click'),
    ($$ mixture_model('(SELECT *, n % 100 AS g FROM rows)', 'y ~ factor(g)', 'n', 5, options => '{"max_users": 5000}') $$,
     'too many users to keep', 'users in a model'),
    ($$ fit_mixture('(SELECT *, n % 5 AS g FROM few)', 'y ~ factor(g)', 'z', chains => 50, options => '{"max_iterations": 100000}') $$,
     'hold 5.. million', 'numbers in the chains'),
    ($$ fit_treatment('(SELECT *, n % 299 AS g FROM few)', 'd ~ z + factor(g)', 'y ~ 1') $$, 'too many columns.*300',
     'columns of a treatment'),
    ($$ fit_treatment('(SELECT *, n % 301 AS g FROM few)', 'd ~ z', 'y ~ 1', options => '{"by": "g"}') $$, 'too many groups',
     'groups of effects'),
    ($$ fit_treatment('(SELECT *, n % 17 AS g FROM few)', 'd ~ factor(g)', 'y ~ 1', theta => 0,
                      options => '{"method": "mala", "chains": 16, "draws": 100000}') $$, 'too many draws', 'draws of a treatment'))
    cases (call, pattern, description);

CALL allow('60 s');

-- 997 users of 660 rows, with an outcome, an offset and 100 columns, are the first to reach 2^26 numbers.
SELECT fails($$ SELECT fit_mixture('(SELECT who, who % 100 AS g, false AS y FROM generate_series(1, 998) who, generate_series(1, 660))',
                                   'y ~ factor(g)', 'who') $$, '22000', 'sample of 997 users.*Fewer terms', 'the fitted sample');

CREATE VIEW many AS
SELECT n, n % 3 = 0 AS y, n % 7 < 3 AS d, date '2026-01-01' AS day FROM (SELECT generate_series(1, 10000001)) numbers (n);
SELECT fails($$ SELECT journey_covariates('many', 'n', 'day', 'd', 'y') $$, '54000', 'At most 10000000 users',
             'users of journey_covariates');
SELECT fails($$ SELECT fit_treatment('many', 'd ~ n', 'y ~ 1') $$, '54000', 'too many distinct.*10000000',
             'distinct rows of a treatment');
CALL allow('10 s');

SELECT fails('SELECT ' || call, '22023', pattern, pattern) FROM (VALUES
    ($$ fit_mixture('few', 'y ~ 1', 'z', components => 6) $$, 'components'),
    ($$ fit_mixture('few', 'y ~ 1', 'z', chains => 65) $$, 'chains'),
    ($$ fit_mixture('few', 'y ~ 1', 'z', options => '{"max_iterations": 100001}') $$, 'max_iterations'),
    ($$ fit_mixture('few', 'y ~ 1', 'z', options => '{"max_users": 10000001}') $$, 'max_users'),
    ($$ fit_journeys('few', 'z', 'at', 'd', 'y', options => '{"max_channels": 29}') $$, 'max_channels'),
    ($$ fit_treatment('few', 'd ~ z', 'y ~ 1', options => '{"draws": 100001}') $$, 'draws'),
    ($$ fit_treatment('few', 'd ~ z', 'y ~ 1', options => '{"chains": 17}') $$, 'option "chains"')) cases (call, pattern);

SELECT * FROM finish();
ROLLBACK;
