
-- Models, and the readers that every kind of model shares

CREATE TYPE attrib.model;

CREATE FUNCTION attrib.model_in(cstring) RETURNS attrib.model
    AS 'MODULE_PATHNAME', 'attrib_model_in' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION attrib.model_in IS 'reads and checks the text of a model';

CREATE FUNCTION attrib.model_out(attrib.model) RETURNS cstring
    AS 'MODULE_PATHNAME', 'attrib_value_out' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION attrib.model_out IS 'writes a model as text';

CREATE FUNCTION attrib.model_recv(internal) RETURNS attrib.model
    AS 'MODULE_PATHNAME', 'attrib_model_recv' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION attrib.model_recv IS 'reads and checks the bytes of a model';

CREATE FUNCTION attrib.model_send(attrib.model) RETURNS bytea
    AS 'MODULE_PATHNAME', 'attrib_value_send' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION attrib.model_send IS 'writes a model as bytes';

-- Floats do not compress, and predict() reads the start of a model on every row.
CREATE TYPE attrib.model (
    INPUT = attrib.model_in, OUTPUT = attrib.model_out,
    RECEIVE = attrib.model_recv, SEND = attrib.model_send,
    STORAGE = external, ALIGNMENT = double);
COMMENT ON TYPE attrib.model IS 'a fitted model';

CREATE FUNCTION attrib.coefficients(model attrib.model, confidence float8 DEFAULT 0.95)
RETURNS TABLE (part text, term text, level text, estimate float8, std_error float8,
               statistic float8, p_value float8, low float8, high float8,
               odds_ratio float8, odds_low float8, odds_high float8,
               vif float8, adjusted_vif float8, note text)
    AS 'MODULE_PATHNAME', 'attrib_model_coefficients' LANGUAGE C IMMUTABLE PARALLEL SAFE ROWS 30;
COMMENT ON FUNCTION attrib.coefficients IS 'a model''s estimates, with their errors and tests';

CREATE FUNCTION attrib.effects(model attrib.model, confidence float8 DEFAULT 0.95)
RETURNS TABLE (effect text, method text, outcome text, term text, level text,
               estimate float8, std_error float8, low float8, high float8,
               statistic float8, p_value float8, probability_positive float8, delta float8,
               cpm float8, cpm_low float8, cpm_high float8, weak_instrument boolean, converged boolean)
    AS 'MODULE_PATHNAME', 'attrib_model_effects' LANGUAGE C IMMUTABLE PARALLEL SAFE ROWS 30;
COMMENT ON FUNCTION attrib.effects(attrib.model, float8) IS
    'a model''s average marginal effects or treatment effects';

CREATE FUNCTION attrib.metrics(model attrib.model) RETURNS TABLE (name text, value float8)
    AS 'MODULE_PATHNAME', 'attrib_model_metrics' LANGUAGE C IMMUTABLE PARALLEL SAFE ROWS 30;
COMMENT ON FUNCTION attrib.metrics(attrib.model) IS 'a model''s counts, measures of fit and tests';

CREATE FUNCTION attrib.warnings(model attrib.model) RETURNS TABLE (message text, detail text, hint text)
    AS 'MODULE_PATHNAME', 'attrib_model_warnings' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE ROWS 1;
COMMENT ON FUNCTION attrib.warnings IS 'the warnings that a model''s fit raised';

CREATE FUNCTION attrib.summary(model attrib.model) RETURNS text
    AS 'MODULE_PATHNAME', 'attrib_model_summary' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION attrib.summary(attrib.model) IS 'a model in words and a table, for people';

CREATE FUNCTION attrib.predict(model attrib.model, input record, kind text DEFAULT 'response',
                               unseen text DEFAULT 'error') RETURNS float8
    AS 'MODULE_PATHNAME', 'attrib_predict' LANGUAGE C STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION attrib.predict IS 'a model''s prediction or residual for one row';
