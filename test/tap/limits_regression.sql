-- Input just past each limit of formulas and regression is refused, in little time and memory.
CALL confine();
BEGIN;
SELECT no_plan();

CREATE TABLE rows AS
SELECT n, n % 2 AS y, n % 7 = 0 AS treated, uniform(n, 1) AS x, n % 10001 AS past, n % 101 AS a, n % 103 AS b,
       n % 4740 AS c, n % 4741 AS d, n % 1710 AS e, n % 1711 AS f, n % 51 AS fold
FROM generate_series(1, 12000) n;
SELECT format('CREATE VIEW wide AS SELECT y, %s FROM rows', string_agg(format('x AS x%s', j), ', '))
FROM generate_series(1, 141) j \gexec

SELECT fails(format('SELECT attrib.%s FROM %s t', call, source), state, pattern, pattern) FROM (VALUES
    ($$logit_agg('y ~ ' || repeat('(', 33) || 'x' || repeat(')', 33), t)$$, 'rows', '54000', 'more than 32 deep'),
    ($$logit_agg('y ~ x1:x2:x3:x4:x5:x6:x7:x8', t)$$, 'wide', '54000', 'more than 7 variables'),
    ($$logit_agg('y ~ . * .', t)$$, 'wide', '54000', 'more than 10000 terms'),
    ($$logit_agg('y ~ ' || repeat('x + ', 249999) || 'x', t)$$, 'rows', '54000', 'more than 1000000 bytes'),
    ($$logit_agg('y ~ factor(past)', t)$$, 'rows', '54000', '"past" has too many levels'),
    ($$logit_agg('y ~ factor(a):factor(b)', t)$$, 'rows', '54000', '"a:b" has too many levels'),
    ($$logit_agg('y ~ cookie', t)$$, '(SELECT n % 2 AS y, md5(n::text) AS cookie FROM (SELECT generate_series(1, 1e12::bigint)) s (n))',
        '54000', '"cookie" has too many levels'),
    ($$propensity_agg('treated ~ x', 'y ~ factor(past)', t)$$, 'rows', '54000', '"past" has too many levels'),
    ($$logit_agg('y ~ factor(c) + factor(d)', t)$$, 'rows', '54000', '9480 columns is too large'),
    ($$lasso_agg('y ~ factor(e) + factor(f)', t)$$, 'rows', '54000', '3420 columns is too large'),
    ($$lasso_agg('y ~ x', t, '{"fold": "fold"}')$$, 'rows', '22000', 'from 2 to 50 folds'),
    ($$lasso_agg('y ~ x', t, '{"folds": 51}')$$, 'rows', '22023', '"folds".* 50'),
    ($$logit_agg('y ~ x', t, '{"hl_groups": 101}')$$, 'rows', '22023', '"hl_groups".* 100'),
    ($$linear_agg('y ~ x', t)$$, '(SELECT y, 1.1e100 * x AS x FROM rows)', '22003', '"x" is too large'),
    ($$linear_agg('y ~ x', t)$$, '(SELECT y, 0.9e-100 * x AS x FROM rows)', '22003', '"x" is too large or too small')) v (call, source, state, pattern);

SELECT is(count(estimate), 10000::bigint, 'a model may have 10,000 columns')
FROM attrib.coefficients((SELECT attrib.linear_agg('x ~ factor(past)', t, '{"effects": false}') FROM rows t WHERE past > 0));

SELECT * FROM finish();
ROLLBACK;
