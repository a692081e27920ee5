-- The usual and the odd arguments for test/tap/every_call.sql. Expressions may use the row r of the table sample.

CREATE TABLE sample AS
SELECT ad, day, at, device, x, offer, cost, sales, rate, treated, clicked, round(sales) AS value FROM ads;
ANALYZE sample;

CREATE FUNCTION stored(name text) RETURNS text LANGUAGE sql
RETURN (SELECT format('(SELECT %s FROM made WHERE name = %L)', CASE WHEN model IS NULL THEN 'paths' ELSE 'model' END, $1)
        FROM made WHERE made.name = $1);

-- By a parameter's name or type, within the functions that match a pattern. The longest pattern wins.
CREATE TABLE usual (parameter text, expression text, within text DEFAULT '');
INSERT INTO usual (parameter, expression) VALUES
    ('text', $$'email'$$), ('text[]', $$'{email}'$$), ('double precision', 'value'), ('jsonb', $$'{}'$$), ('record', 'r'),
    ('interval', $$'2 days'$$), ('bigint', '1'), ('bytea', $$'\x00'$$), ('"any"', 'ad'), ('anyelement', 'ad'),
    ('attrib.model[]', format('ARRAY[%s, %1$s]', stored('logit'))), ('paths', stored('events')),
    ('at', 'at'), ('channel', 'device'), ('converted', 'clicked'), ('actual', 'clicked'), ('predicted', 'rate'),
    ('conversions', '1'), ('budget', '600'), ('alternative', '0.5'), ('times', 'ARRAY[day]'),
    ('source', $$'sample'$$), ('formula', $$'clicked ~ x'$$), ('treatment', $$'treated ~ offer'$$), ('outcome', $$'clicked ~ x'$$),
    ('time_column', $$'day'$$), ('day_column', $$'day'$$), ('unit_column', $$'ad'$$), ('user_column', $$'ad'$$), ('ad_column', $$'ad'$$),
    ('sales_column', $$'sales'$$), ('cost_column', $$'cost'$$), ('channel_column', $$'device'$$), ('converted_column', $$'clicked'$$),
    ('components', '1'), ('chains', '2'), ('knots', '1');
INSERT INTO usual VALUES
    ('formula', $$'rate ~ x'$$, '^beta_agg'), ('family', $$'logit'$$, 'regression'), ('options', $$'{"folds": 2}'$$, '^lasso_agg'),
    ('outcome', $$'clicked ~ treated'$$, '^(fit_treatment|treatment_model)'), ('theta', '0.2', 'treatment'),
    ('options', $$'{"draws": 100, "allow_unconverged": true}'$$, '^(fit_treatment|treatment_model)'),
    ('options', $$'{"warmup": 20, "max_iterations": 8, "allow_unconverged": true}'$$, '^(fit_)?mixture'),
    ('options', $$'{"warmup": 20, "max_iterations": 8, "allow_unconverged": true, "max_channels": 2}'$$, '^(fit_journeys|journey_model)'),
    ('times', 'ARRAY[at]', '^next_click'), ('channels', $$ARRAY['email']$$, '^next_click'), ('converted', 'ARRAY[false]', '^next_click'),
    ('cstring', stored('events') || '::text::cstring', '^paths_in'), ('cstring', stored('logit') || '::text::cstring', '^model_in');

-- Each fits a type, a parameter's name, any polymorphic parameter, or all.
CREATE TABLE odd AS
SELECT fits, unnest(expressions) AS expression FROM (VALUES
    ('all', ARRAY['NULL']),
    ('integer', ARRAY['0', '-1', '1', '50', '100000', '2147483647', '-2147483648']),
    ('bigint', ARRAY['0', '9223372036854775807', '-9223372036854775808']),
    ('double precision', ARRAY['0', '-1', '1', '1e308', '-1e308', '5e-324', $$'NaN'$$, $$'infinity'$$, $$'-infinity'$$]),
    ('boolean', ARRAY['true', 'false']),
    ('text', ARRAY[$$''$$, $$' '$$, $$'"'$$, $$'%s%n検索\'$$, $$'at'$$, $$repeat('(', 100000)$$]),
    ('cstring', ARRAY[$$''$$, $$'='$$, $$'AA=A'$$, $$'UAE='$$, $$'TQEAAAAAAAAAAAAAAAAAAAAA'$$, $$'é'$$]),
    ('bytea', ARRAY[$$''$$, $$'\x01'$$, $$decode(repeat('ff', 99), 'hex')$$, $$decode(repeat('00', 99), 'hex')$$]),
    ('interval', ARRAY[$$'0'$$, $$'-1 us'$$, $$'178000000 years'$$, $$'-178000000 years'$$, $$'2562047788 hours'$$]),
    ('text[]', ARRAY[$$'{}'$$, $$'{NULL,""}'$$, $$'{{email,email},{search,NULL}}'$$, $$'[-9:-9]={email}'$$]),
    ('double precision[]', ARRAY[$$'{}'$$, $$'{NULL}'$$, $$'{NaN}'$$, $$'{1e308}'$$, $$'{{-1}}'$$]),
    ('jsonb', ARRAY[$$'null'$$, $$'[]'$$, $$'"a"'$$, $$'{"": []}'$$, $$'{"1": [1e400, null]}'$$, $$'{"1": [2, 1]}'$$,
                    $$repeat('{"a":', 3000) || '1' || repeat('}', 3000)$$]),
    ('record', ARRAY['NULL::sample', 'ROW()', 'ROW(x, clicked)', '(SELECT s FROM (SELECT r AS x, r AS clicked, point(1, 1) AS ad) s)',
                     '(SELECT s FROM (SELECT NULL AS x, NULL AS clicked) s)', 'CASE WHEN ad = 0 THEN r ELSE ROW(1, 2)::record END']),
    ('attrib.model[]', ARRAY[$$'{}'$$, $$'{NULL}'$$, format('ARRAY[[%s, NULL], [NULL, %1$s]]', stored('beta'))]
                       || ARRAY(SELECT format('ARRAY[%s, %s]', stored('logit'), stored(name)) FROM made WHERE model IS NOT NULL)),
    ('attrib.paths', ARRAY[$$SELECT attrib.path_agg(''::text, 0)$$, $$SELECT attrib.path_agg('a'::text, 0, 0, 1)$$,
                           $$SELECT attrib.path_agg('a > b > a'::text, 5e-324, -1e149, 9e14)$$]),
    ('source', ARRAY[$$'(SELECT)'$$, $$'(SELECT 1); SELECT 1'$$, $$'(DELETE FROM sample RETURNING *)'$$, $$'a.b.c.d'$$, $$'pg_class_oid_index'$$]),
    ('any', ARRAY[$$'a'$$, $$''::text$$, 'true', $$(-9223372036854775808)::bigint$$, $$'NaN'::float4$$, '1e1000', $$'NaN'::numeric$$,
                  $$'infinity'::timestamptz$$, $$'-infinity'::date$$, $$'5874897-12-31'::date$$,
                  $$CASE WHEN clicked THEN timestamptz '294276-12-31 00:00+00' ELSE '4713-01-01 00:00+00 BC' END$$,
                  'point(1, 1)', $$'{}'::json$$, $$'a'::name$$, $$'a'::cstring$$, 'r', 'ROW()', stored('logit'),
                  $$'{}'::date[]$$, $$'{{NULL}}'::timestamptz[]$$, $$'{infinity}'::date[]$$, $$'{1e308,-1e308}'::float8[]$$,
                  $$'{a}'::text[]$$, 'ARRAY[r]', $$'1 2'::int2vector$$]),
    ('columns', ARRAY[$$VARIADIC ARRAY[1, 2]$$, $$VARIADIC NULL::int[]$$])
) v (fits, expressions);

CREATE TABLE odd_option_values AS
SELECT value FROM jsonb_array_elements('[0, -1, 1, 100000, 1e18, 1e400, true, "", "x", "infinity", [], [[]], {"x": ["", "x"]}]');

-- No rows, one row, and rows in which some columns are odd.
CREATE TABLE odd_sources AS
SELECT format('(SELECT * FROM sample LIMIT %s)', n) AS source FROM unnest('{0, 1, 2}'::int[]) n
UNION ALL
SELECT format('(SELECT %s FROM sample)', string_agg(
           CASE WHEN attname ~ columns THEN format('(%s)::%s AS %I', format(change, attname), atttypid::regtype, attname)
                ELSE attname END, ', ' ORDER BY attnum))
FROM pg_attribute, (VALUES
    ('.', 'NULL'), ('^ad$', '0'), ('^ad$', 'hashfloat8(x)'), ('^device$', $$''$$), ('^(clicked|treated)$', 'true'),
    ('^(x|offer|cost|sales|rate|value)$', '0'), ('^(x|offer|cost|value)$', '%s * 1e300'), ('^(x|offer|cost|value)$', '%s * 1e-300'),
    ('^(x|offer|cost)$', 'CASE WHEN ad = 1 THEN 1e150 ELSE %s END'), ('^sales$', '%s * 1e300'), ('^(rate|sales)$', '%s * 1e-300'),
    ('^(day|at)$', $$'2026-01-01'$$), ('^(day|at)$', $$CASE ad WHEN 1 THEN %1$s + interval '290000 years' ELSE %1$s END$$)
) v (columns, change)
WHERE attrelid = 'sample'::regclass AND attnum > 0 GROUP BY columns, change;
