-- What the tests of regression share.

-- Fits `call`, in which the row is t, on a source written as after FROM.
CREATE FUNCTION fit(call text, source text) RETURNS attrib.model LANGUAGE plpgsql AS $$
DECLARE
    fitted text;
BEGIN
    -- Only a statement of its own gets a parallel plan.
    EXECUTE format('CREATE TEMP TABLE fitted AS SELECT attrib.%s AS model FROM %s t', call, source);
    SELECT model::text INTO fitted FROM pg_temp.fitted;
    DROP TABLE pg_temp.fitted;
    RETURN fitted::attrib.model;
END $$;

CREATE FUNCTION metric(model attrib.model, wanted text) RETURNS float8 LANGUAGE sql
RETURN (SELECT value FROM attrib.metrics(model) WHERE name = wanted);

CREATE FUNCTION estimate_of(model attrib.model, wanted text, wanted_level text DEFAULT NULL) RETURNS float8 LANGUAGE sql
RETURN (SELECT estimate FROM attrib.coefficients(model)
        WHERE part = 'mean' AND term = wanted AND level IS NOT DISTINCT FROM wanted_level);

-- The estimates and their errors, in the order of the coefficients, and then the named metrics.
CREATE FUNCTION figures(model attrib.model, VARIADIC names text[] DEFAULT '{}') RETURNS float8[] LANGUAGE sql
RETURN ARRAY(SELECT unnest(ARRAY[estimate, std_error]) FROM attrib.coefficients(model))
       || ARRAY(SELECT metric(model, name) FROM unnest(names) name);

CREATE FUNCTION numbers_agree(have float8[], want float8[], description text, tolerance float8 DEFAULT 1e-9)
RETURNS text LANGUAGE sql
RETURN rows_agree(format('SELECT n, x FROM unnest(%L::float8[]) WITH ORDINALITY u (x, n)', have),
                  format('SELECT n, x FROM unnest(%L::float8[]) WITH ORDINALITY u (x, n)', want),
                  description, tolerance);

-- Every figure of a model, but for those that count the rows as they were laid out.
CREATE FUNCTION everything(model attrib.model) RETURNS TABLE (name text, value float8) LANGUAGE sql AS $$
    SELECT concat_ws(' ', part, term, level, what), value
    FROM attrib.coefficients(model), unnest('{estimate, error}'::text[], ARRAY[estimate, std_error]) u (what, value)
    UNION ALL
    SELECT concat_ws(' ', 'effect', outcome, term, level, what), value
    FROM attrib.effects(model), unnest('{estimate, error}'::text[], ARRAY[estimate, std_error]) u (what, value)
    UNION ALL
    SELECT * FROM attrib.metrics(model) WHERE name NOT IN ('input_rows', 'log_binomial_coefficients')
$$;

CREATE FUNCTION models_agree(have attrib.model, want attrib.model, description text, tolerance float8 DEFAULT 1e-7)
RETURNS text LANGUAGE sql AS $$
    SELECT ok(count(*) = 0, description) || coalesce(E'\n' || diag(left(string_agg(
               format('    %s: have %s, want %s', name, h.value, w.value), E'\n'), 1000)), '')
    FROM everything(have) h FULL JOIN everything(want) w USING (name)
    WHERE have IS NULL OR NOT (agrees(h.value, w.value, tolerance) OR coalesce(abs(h.value - w.value) < 1e-11, false))
$$;

-- Visits whose purchase, rate and spend follow known models.
CREATE FUNCTION sample_visits(count int)
RETURNS TABLE (id int, x float8, z float8, pages int, device text, region text, member boolean, w int,
               bought boolean, rate float8, spend float8) LANGUAGE sql AS $$
    SELECT id, x, z, pages, device, 'r' || region, member, 1 + floor(3 * uniform(id, 7))::int,
           uniform(id, 8) < 1 / (1 + exp(-eta)), 1 / (1 + exp(-eta - noise * (1 + z / 4))), 10 + 3 * eta + noise
    FROM (SELECT id, 2 * uniform(id, 1) - 1 AS x, 1 + uniform(id, 2) AS z, floor(-4 * ln(uniform(id, 3)))::int AS pages,
                 (ARRAY['desktop', 'phone', 'tablet'])[1 + floor(3 * uniform(id, 4))] AS device,
                 floor(20 * uniform(id, 5))::int AS region, uniform(id, 6) < 0.3 AS member,
                 uniform(id, 9) - uniform(id, 10) AS noise
          FROM generate_series(1, count) id) draws,
         LATERAL (SELECT x - 1.5 + 0.4 * ln(1 + pages) + 0.5 * member::int - 0.4 * (device = 'phone')::int
                         + 0.3 * sin(region) AS eta) e
$$;
