-- Sessions

CREATE TYPE attrib.session AS (number int, started_at timestamptz, ended_at timestamptz, events bigint);
COMMENT ON TYPE attrib.session IS 'one visit of a user';

CREATE FUNCTION attrib.session_number(at "any", gap interval = '30 min', max_length interval = NULL,
                                      campaign text = NULL, midnight_in text = NULL) RETURNS bigint
    AS 'MODULE_PATHNAME', 'attrib_session_number' LANGUAGE C WINDOW IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.session_number IS 'the number of this row''s session, from 1';

CREATE FUNCTION attrib.session_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_session_combine' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.session_combine(internal, internal) IS 'combine function of session_agg';

CREATE FUNCTION attrib.campaign_session_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_campaign_session_combine' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.campaign_session_combine(internal, internal)
    IS 'combine function of session_agg with a campaign';

CREATE FUNCTION attrib.session_final(internal) RETURNS attrib.session[]
    AS 'MODULE_PATHNAME', 'attrib_session_final' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION attrib.session_final(internal) IS 'final function of session_agg';

CREATE FUNCTION attrib.session_add(internal, "any") RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_session_add' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.session_add(internal, "any") IS 'transition function of session_agg';
CREATE AGGREGATE attrib.session_agg(at "any") (
    SFUNC = attrib.session_add, STYPE = internal, SSPACE = 256, FINALFUNC = attrib.session_final,
    COMBINEFUNC = attrib.session_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.session_agg("any") IS 'one user''s sessions, in time order';

CREATE FUNCTION attrib.session_add(internal, "any", interval) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_session_add' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.session_add(internal, "any", interval) IS 'transition function of session_agg';
CREATE AGGREGATE attrib.session_agg(at "any", gap interval) (
    SFUNC = attrib.session_add, STYPE = internal, SSPACE = 256, FINALFUNC = attrib.session_final,
    COMBINEFUNC = attrib.session_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.session_agg("any", interval) IS 'one user''s sessions, in time order';

CREATE FUNCTION attrib.session_add(internal, "any", interval, jsonb) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_session_add' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.session_add(internal, "any", interval, jsonb)
    IS 'transition function of session_agg';
CREATE AGGREGATE attrib.session_agg(at "any", gap interval, options jsonb) (
    SFUNC = attrib.session_add, STYPE = internal, SSPACE = 256, FINALFUNC = attrib.session_final,
    COMBINEFUNC = attrib.session_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.session_agg("any", interval, jsonb) IS 'one user''s sessions, in time order';

CREATE FUNCTION attrib.session_add(internal, "any", interval, text, jsonb) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_session_add' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.session_add(internal, "any", interval, text, jsonb)
    IS 'transition function of session_agg';
CREATE AGGREGATE attrib.session_agg(at "any", gap interval, campaign text, options jsonb) (
    SFUNC = attrib.session_add, STYPE = internal, SSPACE = 256, FINALFUNC = attrib.session_final,
    COMBINEFUNC = attrib.campaign_session_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.session_agg("any", interval, text, jsonb)
    IS 'one user''s sessions, in time order';

