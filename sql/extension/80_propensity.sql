
-- Treatment effects when the covariates explain who is treated

CREATE FUNCTION attrib.propensity_final(internal) RETURNS attrib.model
    AS 'MODULE_PATHNAME', 'attrib_propensity_final' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION attrib.propensity_final IS 'final function of propensity_agg';

CREATE FUNCTION attrib.propensity_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_propensity_combine' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.propensity_combine IS 'combine function of propensity_agg';

CREATE FUNCTION attrib.propensity_add(internal, text, text, record) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_propensity_add' LANGUAGE C STABLE PARALLEL SAFE COST 5;
COMMENT ON FUNCTION attrib.propensity_add(internal, text, text, record) IS
    'transition function of propensity_agg';
CREATE AGGREGATE attrib.propensity_agg(treatment text, outcome text, input record) (
    SFUNC = attrib.propensity_add, STYPE = internal, SSPACE = 256, FINALFUNC = attrib.propensity_final,
    COMBINEFUNC = attrib.propensity_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.propensity_agg(text, text, record) IS
    'treatment effects by weighting, regression adjustment and both together';

CREATE FUNCTION attrib.propensity_add(internal, text, text, record, jsonb) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_propensity_add' LANGUAGE C STABLE PARALLEL SAFE COST 5;
COMMENT ON FUNCTION attrib.propensity_add(internal, text, text, record, jsonb) IS
    'transition function of propensity_agg';
CREATE AGGREGATE attrib.propensity_agg(treatment text, outcome text, input record, options jsonb) (
    SFUNC = attrib.propensity_add, STYPE = internal, SSPACE = 256, FINALFUNC = attrib.propensity_final,
    COMBINEFUNC = attrib.propensity_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.propensity_agg(text, text, record, jsonb) IS
    'treatment effects by weighting, regression adjustment and both together';

CREATE FUNCTION attrib.overlap(model attrib.model)
RETURNS TABLE (effect text, n float8, n_treated float8, e_min float8, e_max float8, n_outside float8,
               ess_treated float8, ess_control float8, max_weight float8)
    AS 'MODULE_PATHNAME', 'attrib_model_overlap' LANGUAGE C IMMUTABLE PARALLEL SAFE ROWS 2;
COMMENT ON FUNCTION attrib.overlap IS 'the range of the propensities, and what the weights leave of each arm';

CREATE FUNCTION attrib.balance(model attrib.model)
RETURNS TABLE (effect text, term text, level text, smd_before float8, smd_after float8, balanced boolean)
    AS 'MODULE_PATHNAME', 'attrib_model_balance' LANGUAGE C IMMUTABLE PARALLEL SAFE ROWS 30;
COMMENT ON FUNCTION attrib.balance IS 'how the arms differ in each covariate, before and after weighting';
