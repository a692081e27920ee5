
-- Scores of held-out predictions

CREATE TYPE attrib.decile AS (
    decile int, n bigint, events bigint, predicted float8, observed float8, lift float8);
COMMENT ON TYPE attrib.decile IS 'the predicted and the observed rate in a tenth of the rows';

CREATE TYPE attrib.score AS (
    auc float8, log_loss float8, brier float8, calibration attrib.decile[], n bigint, events bigint,
    dropped_rows bigint, predicted float8, observed float8, hl_statistic float8, hl_p float8);
COMMENT ON TYPE attrib.score IS 'how well probabilities match what happened';

CREATE FUNCTION attrib.score_add(internal, "any", float8) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_score_add' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.score_add IS 'transition function of score_agg';

CREATE FUNCTION attrib.score_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_score_combine' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.score_combine IS 'combine function of score_agg';

CREATE FUNCTION attrib.score_final(internal) RETURNS attrib.score
    AS 'MODULE_PATHNAME', 'attrib_score_final' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION attrib.score_final IS 'final function of score_agg';

CREATE AGGREGATE attrib.score_agg(actual "any", predicted float8) (
    SFUNC = attrib.score_add, STYPE = internal, SSPACE = 128, FINALFUNC = attrib.score_final,
    COMBINEFUNC = attrib.score_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.score_agg("any", float8)
    IS 'AUC, log loss, Brier score and calibration of predicted probabilities';
