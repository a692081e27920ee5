
-- The reader that the Bayesian fits share

CREATE FUNCTION attrib.posterior(model attrib.model, confidence float8 DEFAULT 0.95)
RETURNS TABLE (part text, component int, term text, level text, mean float8, sd float8,
               low float8, high float8, rhat float8, ess float8, converged boolean,
               ess_tail float8, prior_low float8, prior_high float8)
    AS 'MODULE_PATHNAME', 'attrib_model_posterior' LANGUAGE C IMMUTABLE PARALLEL SAFE ROWS 50;
COMMENT ON FUNCTION attrib.posterior IS
    'the posterior of each quantity of a Bayesian model, and whether its sampler converged';
