-- Time-varying coefficients

CREATE TYPE attrib.curve_point AS (
    term text, level text, t float8, day date, at timestamptz,
    estimate float8, std_error float8, low float8, high float8, extrapolated boolean);
COMMENT ON TYPE attrib.curve_point IS 'one coefficient at one time, with its band';

CREATE FUNCTION attrib.tvc_model(
    source text, formula text, time_column text, unit_column text DEFAULT NULL, knots int DEFAULT NULL,
    degree int DEFAULT 3, penalty_order int DEFAULT 1, family text DEFAULT 'gaussian', options jsonb DEFAULT '{}')
RETURNS attrib.model
    AS 'MODULE_PATHNAME', 'attrib_tvc_model' LANGUAGE C VOLATILE PARALLEL UNSAFE;
COMMENT ON FUNCTION attrib.tvc_model IS 'fits a regression whose coefficients are smooth curves in time';

CREATE FUNCTION attrib.fit_tvc(
    source text, formula text, time_column text, unit_column text DEFAULT NULL, knots int DEFAULT NULL,
    degree int DEFAULT 3, penalty_order int DEFAULT 1, family text DEFAULT 'gaussian', options jsonb DEFAULT '{}')
RETURNS SETOF attrib.curve_point
    AS 'MODULE_PATHNAME', 'attrib_fit_tvc' LANGUAGE C VOLATILE PARALLEL UNSAFE;
COMMENT ON FUNCTION attrib.fit_tvc IS 'the curves of tvc_model';

CREATE FUNCTION attrib.curves(model attrib.model, confidence float8 DEFAULT 0.95)
RETURNS SETOF attrib.curve_point
    AS 'MODULE_PATHNAME', 'attrib_model_curves' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.curves IS 'each coefficient at each fitted time';

CREATE FUNCTION attrib.curves_at(model attrib.model, times anyarray, confidence float8 DEFAULT 0.95)
RETURNS SETOF attrib.curve_point
    AS 'MODULE_PATHNAME', 'attrib_curves_at' LANGUAGE C IMMUTABLE PARALLEL SAFE ROWS 30;
COMMENT ON FUNCTION attrib.curves_at IS 'each coefficient at the given times';

CREATE FUNCTION attrib.curve_terms(model attrib.model)
RETURNS TABLE (term text, level text, shape text, lambda float8, edf float8,
               statistic float8, df float8, p_value float8)
    AS 'MODULE_PATHNAME', 'attrib_model_curve_terms' LANGUAGE C IMMUTABLE PARALLEL SAFE ROWS 10;
COMMENT ON FUNCTION attrib.curve_terms IS 'each curve''s smoothness, and the test of whether it varies';

CREATE FUNCTION attrib.unit_effects(model attrib.model) RETURNS TABLE (unit text, effect float8)
    AS 'MODULE_PATHNAME', 'attrib_model_unit_effects' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.unit_effects IS 'each unit''s own intercept';
