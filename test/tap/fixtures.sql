-- Every release opens the values that earlier ones stored, and reads the same from them.
BEGIN;
SELECT no_plan();

\ir ../fixtures/load.sql

-- The stored rows that the query no longer gives. It may give more rows and columns, in any order.
CREATE FUNCTION lost_rows(want jsonb, have jsonb, tolerance float8) RETURNS jsonb LANGUAGE sql AS $$
    SELECT jsonb_agg(w) FROM jsonb_array_elements(want) w
    WHERE NOT EXISTS (
        SELECT FROM jsonb_array_elements(have) h
        WHERE NOT EXISTS (
            SELECT FROM jsonb_each(w)
            WHERE NOT CASE WHEN jsonb_typeof(value) = 'number' AND jsonb_typeof(h -> key) = 'number'
                           THEN abs((h -> key)::float8 - value::float8) <= tolerance * (abs(value::float8) + 1e-5)
                           ELSE h -> key IS NOT DISTINCT FROM value END))
$$;

-- A mixture's predictions are simulated, with other draws on another CPU.
SELECT is(lost_rows(rows, CASE WHEN model IS NULL THEN rows_of(query, paths) ELSE rows_of(query, model) END,
                    CASE WHEN kind_of(model) IN ('mixture', 'journey') AND query ~ 'predict|next_click' THEN 0.02 ELSE 1e-8 END),
          NULL, format('%s of %s from %s', substring(query FROM 'attrib\.(\w+)'), name, release))
FROM fixture_results JOIN fixtures USING (release, name);

SELECT ok(CASE WHEN model IS NULL THEN attrib.summary(paths) <> '' AND attrib.report(paths) ~ '<svg'
               ELSE attrib.summary(model) <> '' AND attrib.report(model) ~ '<svg' END,
          format('summary and report of %s from %s', name, release))
FROM fixtures;

-- A value of a kind from the future is refused with the list of the present ones.
CREATE FUNCTION known_kinds() RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    detail text;
BEGIN
    PERFORM 'TQELfJ+IjWI1Che0BJeYV3OfBmZ1dHVyZQA='::text::attrib.model;
EXCEPTION WHEN feature_not_supported THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
    RETURN QUERY SELECT (regexp_matches(detail, '"(\w+)"|(\d+ more)', 'g'))[1];
END $$;
SELECT set_eq('SELECT kind_of(model) FROM fixtures WHERE model IS NOT NULL', 'SELECT known_kinds()',
              'every kind of model has a fixture');

SELECT * FROM finish();
ROLLBACK;
