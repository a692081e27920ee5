
-- Sharded tables

CREATE FUNCTION attrib.regression_model(source text, formula text, family text, options jsonb DEFAULT '{}')
RETURNS attrib.model
    AS 'MODULE_PATHNAME', 'attrib_regression_model' LANGUAGE C VOLATILE PARALLEL UNSAFE;
COMMENT ON FUNCTION attrib.regression_model IS 'fits a linear, logit, probit or beta regression to a table, which may be sharded';

CREATE FUNCTION attrib.fit_regression(source text, formula text, family text, options jsonb DEFAULT '{}')
RETURNS TABLE (part text, term text, level text, estimate float8, std_error float8,
               statistic float8, p_value float8, low float8, high float8,
               odds_ratio float8, odds_low float8, odds_high float8,
               vif float8, adjusted_vif float8, note text)
    AS 'MODULE_PATHNAME', 'attrib_fit_regression' LANGUAGE C VOLATILE PARALLEL UNSAFE ROWS 30;
COMMENT ON FUNCTION attrib.fit_regression IS 'the coefficients of regression_model';

CREATE FUNCTION attrib.shard_add(internal, bytea, VARIADIC "any") RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_shard_add' LANGUAGE C STABLE PARALLEL SAFE COST 5;
COMMENT ON FUNCTION attrib.shard_add IS 'transition function of shard_agg';

CREATE FUNCTION attrib.shard_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_shard_combine' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.shard_combine IS 'combine function of shard_agg';

-- A pass adds other shards' levels to the state's dictionaries.
CREATE FUNCTION attrib.shard_final(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'attrib_shard_final' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION attrib.shard_final IS 'final function of shard_agg';

CREATE AGGREGATE attrib.shard_agg(request bytea, VARIADIC columns "any") (
    SFUNC = attrib.shard_add, STYPE = internal, FINALFUNC = attrib.shard_final, FINALFUNC_MODIFY = READ_WRITE,
    COMBINEFUNC = attrib.shard_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.shard_agg(bytea, VARIADIC "any") IS 'one pass of a fit over one shard; not to be called directly';
