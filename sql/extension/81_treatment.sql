
-- Treatment effects under self-selection

CREATE FUNCTION attrib.treatment_model(
    source text, treatment text, outcome text, next_outcome text DEFAULT NULL,
    price float8 DEFAULT NULL, delta float8 DEFAULT 0, copula text DEFAULT 'clayton',
    theta float8 DEFAULT NULL, seed bigint DEFAULT 1, options jsonb DEFAULT '{}')
RETURNS attrib.model
    AS 'MODULE_PATHNAME', 'attrib_treatment_model' LANGUAGE C VOLATILE PARALLEL UNSAFE;
COMMENT ON FUNCTION attrib.treatment_model IS
    'a copula model of who takes a treatment and what follows, for selection that is not observed';

CREATE FUNCTION attrib.fit_treatment(
    source text, treatment text, outcome text, next_outcome text DEFAULT NULL,
    price float8 DEFAULT NULL, delta float8 DEFAULT 0, copula text DEFAULT 'clayton',
    theta float8 DEFAULT NULL, seed bigint DEFAULT 1, options jsonb DEFAULT '{}')
RETURNS TABLE (effect text, method text, outcome text, term text, level text,
               estimate float8, std_error float8, low float8, high float8,
               statistic float8, p_value float8, probability_positive float8, delta float8,
               cpm float8, cpm_low float8, cpm_high float8, weak_instrument boolean, converged boolean)
    AS 'MODULE_PATHNAME', 'attrib_fit_treatment' LANGUAGE C VOLATILE PARALLEL UNSAFE ROWS 50;
COMMENT ON FUNCTION attrib.fit_treatment IS 'the effects of treatment_model';

CREATE FUNCTION attrib.sensitivity(model attrib.model)
RETURNS TABLE (outcome text, tau float8, theta float8, ate float8, att float8, log_density float8)
    AS 'MODULE_PATHNAME', 'attrib_model_sensitivity' LANGUAGE C IMMUTABLE PARALLEL SAFE ROWS 30;
COMMENT ON FUNCTION attrib.sensitivity IS
    'a treatment model''s effects at each of several degrees of selection';
