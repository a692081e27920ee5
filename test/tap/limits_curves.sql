-- Input just past each limit of fit_tvc and fit_ad_response is refused quickly, in little memory.
CALL confine();
BEGIN;
SELECT plan(12);

CREATE FUNCTION rows_of(count int) RETURNS text LANGUAGE sql
RETURN format('(SELECT n, n %% 50 AS t, n / 50 AS u, sin(n) AS x, 2 + cos(n) AS y, n::text AS id FROM generate_series(0, %s) n)', count - 1);
CREATE FUNCTION with_levels(count int, levels int) RETURNS text LANGUAGE sql
RETURN format('(SELECT *, 0 AS one, (n %% %s)::text AS g FROM %s r)', levels, rows_of(count));

SELECT fails(format('SELECT attrib.tvc_model(%L, %s)', source, arguments), state, pattern, description)
FROM (VALUES
    (with_levels(1000, 251), $$'y ~ g', 't'$$, '54000', 'too many terms.*251', '251 terms'),
    (rows_of(1000000), $$'y ~ id', 't', 'u'$$, '54000', 'too many terms', 'a million levels, with units'),
    (rows_of(1000000), $$'y ~ id', 't', family => 'poisson'$$, '54000', 'too many levels', 'and without'),
    (with_levels(1000, 23), $$'y ~ g', 't', knots => 83$$, '54000', 'too many coefficients.*23 curves have 87', '2,001 coefficients'),
    (rows_of(100), $$'y ~ x', 't', knots => 501$$, '22023', 'knots.*500', '501 knots'),
    (rows_of(100001), $$'y ~ x', 'n', options => '{"holdout": 1}'$$, '54000', 'distinct times', 'a holdout of 100,001 times'),
    (with_levels(751880, 250), $$'y ~ g', 't', 'one', 0$$, '54000', 'unit "0" has too many rows.*751879', 'one row too many in a unit')
) cases (source, arguments, state, pattern, description);

SELECT fails(format($$SELECT attrib.ad_response_model(%L, 'u', 't', 'y', 'n', options => %L)$$, source, options), state, pattern, description)
FROM (VALUES
    (rows_of(100), jsonb_build_object('controls', array_fill('x'::text, '{235}')), '54000', 'too many terms', '235 controls'),
    (with_levels(1000, 235), '{"controls": "g"}', '54000', 'too many terms', 'a control of 235 levels'),
    (rows_of(1000000), '{"controls": "id"}', '54000', 'too many terms', 'or of a million'),
    (rows_of(100), '{"recent_days": 3661}', '22023', 'recent_days.*3660', '3,661 recent days')
) cases (source, options, state, pattern, description);

SELECT fails(format($$SELECT attrib.curves_at(attrib.tvc_model(%L, 'y ~ g', 't', knots => 0), array_fill(1, '{500001}'))$$,
                    with_levels(1000, 10)), '54000', 'too many points', 'ten curves at 500,001 times');

SELECT * FROM finish();
ROLLBACK;
