
-- The mixture logit, for any formula

CREATE FUNCTION attrib.fit_mixture(
    source text, formula text, unit_column text, components int DEFAULT NULL,
    chains int DEFAULT 4, seed bigint DEFAULT 1, options jsonb DEFAULT '{}')
RETURNS TABLE (part text, component int, term text, level text, mean float8, sd float8,
               low float8, high float8, rhat float8, ess float8, converged boolean,
               ess_tail float8, prior_low float8, prior_high float8)
    AS 'MODULE_PATHNAME', 'attrib_fit_mixture' LANGUAGE C VOLATILE PARALLEL UNSAFE ROWS 50;
COMMENT ON FUNCTION attrib.fit_mixture IS
    'fits a logit whose coefficients differ between users, and returns its posterior';

CREATE FUNCTION attrib.mixture_model(
    source text, formula text, unit_column text, components int DEFAULT NULL,
    chains int DEFAULT 4, seed bigint DEFAULT 1, options jsonb DEFAULT '{}')
RETURNS attrib.model
    AS 'MODULE_PATHNAME', 'attrib_mixture_model' LANGUAGE C VOLATILE PARALLEL UNSAFE;
COMMENT ON FUNCTION attrib.mixture_model IS 'fits a logit whose coefficients differ between users';

CREATE FUNCTION attrib.mixture_components(model attrib.model)
RETURNS TABLE (components int, held_out_log_likelihood float8, gain float8, std_error float8,
               log_likelihood float8, parameters int, bic float8,
               paper_log_likelihood float8, paper_bic float8, converged boolean, best boolean)
    AS 'MODULE_PATHNAME', 'attrib_model_mixture_components'
    LANGUAGE C IMMUTABLE PARALLEL SAFE ROWS 3;
COMMENT ON FUNCTION attrib.mixture_components IS
    'how well each number of segments that was tried predicts held-out users';

CREATE FUNCTION attrib.segments(model attrib.model)
RETURNS TABLE (user_id text, component int, probability float8)
    AS 'MODULE_PATHNAME', 'attrib_model_segments' LANGUAGE C IMMUTABLE PARALLEL SAFE ROWS 10000;
COMMENT ON FUNCTION attrib.segments IS 'the chance that each user belongs to each segment';

CREATE FUNCTION attrib.draws(model attrib.model)
RETURNS TABLE (draw int, chain int, part text, component int, term text, level text, value float8)
    AS 'MODULE_PATHNAME', 'attrib_model_draws' LANGUAGE C IMMUTABLE PARALLEL SAFE ROWS 50000;
COMMENT ON FUNCTION attrib.draws IS 'the kept draws of each quantity of the posterior';
