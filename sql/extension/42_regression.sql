
-- Regression. Enum labels make the transition functions stable, not immutable.

CREATE FUNCTION attrib.regression_final(internal) RETURNS attrib.model
    AS 'MODULE_PATHNAME', 'attrib_regression_final' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION attrib.regression_final IS 'final function of the regression aggregates';

-- logit_agg

CREATE FUNCTION attrib.logit_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_logit_combine' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.logit_combine IS 'combine function of logit_agg';

CREATE FUNCTION attrib.logit_add(internal, text, record) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_logit_add' LANGUAGE C STABLE PARALLEL SAFE COST 5;
COMMENT ON FUNCTION attrib.logit_add(internal, text, record) IS 'transition function of logit_agg';
CREATE AGGREGATE attrib.logit_agg(formula text, input record) (
    SFUNC = attrib.logit_add, STYPE = internal, SSPACE = 256, FINALFUNC = attrib.regression_final,
    COMBINEFUNC = attrib.logit_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.logit_agg(text, record) IS 'logistic regression';

CREATE FUNCTION attrib.logit_add(internal, text, record, jsonb) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_logit_add' LANGUAGE C STABLE PARALLEL SAFE COST 5;
COMMENT ON FUNCTION attrib.logit_add(internal, text, record, jsonb) IS 'transition function of logit_agg';
CREATE AGGREGATE attrib.logit_agg(formula text, input record, options jsonb) (
    SFUNC = attrib.logit_add, STYPE = internal, SSPACE = 256, FINALFUNC = attrib.regression_final,
    COMBINEFUNC = attrib.logit_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.logit_agg(text, record, jsonb) IS 'logistic regression';

-- probit_agg

CREATE FUNCTION attrib.probit_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_probit_combine' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.probit_combine IS 'combine function of probit_agg';

CREATE FUNCTION attrib.probit_add(internal, text, record) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_probit_add' LANGUAGE C STABLE PARALLEL SAFE COST 5;
COMMENT ON FUNCTION attrib.probit_add(internal, text, record) IS 'transition function of probit_agg';
CREATE AGGREGATE attrib.probit_agg(formula text, input record) (
    SFUNC = attrib.probit_add, STYPE = internal, SSPACE = 256, FINALFUNC = attrib.regression_final,
    COMBINEFUNC = attrib.probit_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.probit_agg(text, record) IS 'probit regression';

CREATE FUNCTION attrib.probit_add(internal, text, record, jsonb) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_probit_add' LANGUAGE C STABLE PARALLEL SAFE COST 5;
COMMENT ON FUNCTION attrib.probit_add(internal, text, record, jsonb) IS 'transition function of probit_agg';
CREATE AGGREGATE attrib.probit_agg(formula text, input record, options jsonb) (
    SFUNC = attrib.probit_add, STYPE = internal, SSPACE = 256, FINALFUNC = attrib.regression_final,
    COMBINEFUNC = attrib.probit_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.probit_agg(text, record, jsonb) IS 'probit regression';

-- linear_agg

CREATE FUNCTION attrib.linear_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_linear_combine' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.linear_combine IS 'combine function of linear_agg';

CREATE FUNCTION attrib.linear_add(internal, text, record) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_linear_add' LANGUAGE C STABLE PARALLEL SAFE COST 5;
COMMENT ON FUNCTION attrib.linear_add(internal, text, record) IS 'transition function of linear_agg';
CREATE AGGREGATE attrib.linear_agg(formula text, input record) (
    SFUNC = attrib.linear_add, STYPE = internal, SSPACE = 256, FINALFUNC = attrib.regression_final,
    COMBINEFUNC = attrib.linear_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.linear_agg(text, record) IS 'linear regression';

CREATE FUNCTION attrib.linear_add(internal, text, record, jsonb) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_linear_add' LANGUAGE C STABLE PARALLEL SAFE COST 5;
COMMENT ON FUNCTION attrib.linear_add(internal, text, record, jsonb) IS 'transition function of linear_agg';
CREATE AGGREGATE attrib.linear_agg(formula text, input record, options jsonb) (
    SFUNC = attrib.linear_add, STYPE = internal, SSPACE = 256, FINALFUNC = attrib.regression_final,
    COMBINEFUNC = attrib.linear_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.linear_agg(text, record, jsonb) IS 'linear regression';

-- beta_agg

CREATE FUNCTION attrib.beta_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_beta_combine' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.beta_combine IS 'combine function of beta_agg';

CREATE FUNCTION attrib.beta_add(internal, text, record) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_beta_add' LANGUAGE C STABLE PARALLEL SAFE COST 5;
COMMENT ON FUNCTION attrib.beta_add(internal, text, record) IS 'transition function of beta_agg';
CREATE AGGREGATE attrib.beta_agg(formula text, input record) (
    SFUNC = attrib.beta_add, STYPE = internal, SSPACE = 256, FINALFUNC = attrib.regression_final,
    COMBINEFUNC = attrib.beta_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.beta_agg(text, record) IS 'beta regression of a rate';

CREATE FUNCTION attrib.beta_add(internal, text, record, jsonb) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_beta_add' LANGUAGE C STABLE PARALLEL SAFE COST 5;
COMMENT ON FUNCTION attrib.beta_add(internal, text, record, jsonb) IS 'transition function of beta_agg';
CREATE AGGREGATE attrib.beta_agg(formula text, input record, options jsonb) (
    SFUNC = attrib.beta_add, STYPE = internal, SSPACE = 256, FINALFUNC = attrib.regression_final,
    COMBINEFUNC = attrib.beta_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.beta_agg(text, record, jsonb) IS 'beta regression of a rate';

-- lasso_agg

CREATE FUNCTION attrib.lasso_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_lasso_combine' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.lasso_combine IS 'combine function of lasso_agg';

CREATE FUNCTION attrib.lasso_add(internal, text, record) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_lasso_add' LANGUAGE C STABLE PARALLEL SAFE COST 5;
COMMENT ON FUNCTION attrib.lasso_add(internal, text, record) IS 'transition function of lasso_agg';
CREATE AGGREGATE attrib.lasso_agg(formula text, input record) (
    SFUNC = attrib.lasso_add, STYPE = internal, SSPACE = 256, FINALFUNC = attrib.regression_final,
    COMBINEFUNC = attrib.lasso_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.lasso_agg(text, record) IS 'logistic regression with an L1 penalty';

CREATE FUNCTION attrib.lasso_add(internal, text, record, jsonb) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_lasso_add' LANGUAGE C STABLE PARALLEL SAFE COST 5;
COMMENT ON FUNCTION attrib.lasso_add(internal, text, record, jsonb) IS 'transition function of lasso_agg';
CREATE AGGREGATE attrib.lasso_agg(formula text, input record, options jsonb) (
    SFUNC = attrib.lasso_add, STYPE = internal, SSPACE = 256, FINALFUNC = attrib.regression_final,
    COMBINEFUNC = attrib.lasso_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.lasso_agg(text, record, jsonb) IS 'logistic regression with an L1 penalty';

-- Readers

CREATE FUNCTION attrib.compare(VARIADIC models attrib.model[])
RETURNS TABLE (model int, kind text, formula text, n float8, k int, log_likelihood float8,
               aic float8, bic float8, versus int, lr_statistic float8, lr_df int, lr_p float8)
    AS 'MODULE_PATHNAME', 'attrib_compare' LANGUAGE C IMMUTABLE PARALLEL SAFE ROWS 3;
COMMENT ON FUNCTION attrib.compare IS 'regressions side by side, with tests of those that are nested';

CREATE FUNCTION attrib.lasso_path(model attrib.model)
RETURNS TABLE (index int, lambda float8, nonzero int, deviance float8, deviance_se float8,
               auc float8, auc_se float8, chosen boolean)
    AS 'MODULE_PATHNAME', 'attrib_model_lasso_path' LANGUAGE C IMMUTABLE PARALLEL SAFE ROWS 100;
COMMENT ON FUNCTION attrib.lasso_path IS 'each lambda of a LASSO, with its held-out scores';

CREATE FUNCTION attrib.coefficient_path(model attrib.model)
RETURNS TABLE (index int, lambda float8, term text, level text, estimate float8)
    AS 'MODULE_PATHNAME', 'attrib_model_coefficient_path' LANGUAGE C IMMUTABLE PARALLEL SAFE ROWS 3000;
COMMENT ON FUNCTION attrib.coefficient_path IS 'a LASSO''s estimates at each lambda';
