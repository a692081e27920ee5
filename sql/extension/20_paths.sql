-- The type attrib.paths, and the aggregates that make it

CREATE TYPE attrib.paths;

CREATE FUNCTION attrib.paths_in(cstring) RETURNS attrib.paths
    AS 'MODULE_PATHNAME', 'attrib_paths_in' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION attrib.paths_in(cstring) IS 'text input of attrib.paths';

CREATE FUNCTION attrib.paths_out(attrib.paths) RETURNS cstring
    AS 'MODULE_PATHNAME', 'attrib_value_out' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION attrib.paths_out(attrib.paths) IS 'text output of attrib.paths';

CREATE FUNCTION attrib.paths_recv(internal) RETURNS attrib.paths
    AS 'MODULE_PATHNAME', 'attrib_paths_recv' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION attrib.paths_recv(internal) IS 'binary input of attrib.paths';

CREATE FUNCTION attrib.paths_send(attrib.paths) RETURNS bytea
    AS 'MODULE_PATHNAME', 'attrib_value_send' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION attrib.paths_send(attrib.paths) IS 'binary output of attrib.paths';

CREATE TYPE attrib.paths (
    INPUT = attrib.paths_in, OUTPUT = attrib.paths_out, RECEIVE = attrib.paths_recv, SEND = attrib.paths_send,
    INTERNALLENGTH = VARIABLE, STORAGE = extended, ALIGNMENT = double);
COMMENT ON TYPE attrib.paths
    IS 'each distinct path of channels, with its conversions, value and non-conversions';

-- From events. Enum labels and the times in options make these stable, not immutable.

CREATE FUNCTION attrib.journey_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_journey_combine' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.journey_combine(internal, internal) IS 'combine function of journey_agg';

CREATE FUNCTION attrib.journey_final(internal) RETURNS attrib.paths
    AS 'MODULE_PATHNAME', 'attrib_journey_final' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION attrib.journey_final(internal) IS 'final function of journey_agg';

CREATE FUNCTION attrib.journey_add(internal, "any", "any", "any", "any") RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_journey_add' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.journey_add(internal, "any", "any", "any", "any")
    IS 'transition function of journey_agg';
CREATE AGGREGATE attrib.journey_agg(user_id "any", at "any", channel "any", converted "any") (
    SFUNC = attrib.journey_add, STYPE = internal, SSPACE = 128, FINALFUNC = attrib.journey_final,
    COMBINEFUNC = attrib.journey_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.journey_agg("any", "any", "any", "any") IS 'the paths of all users'' journeys';

CREATE FUNCTION attrib.journey_add(internal, "any", "any", "any", "any", "any") RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_journey_add' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.journey_add(internal, "any", "any", "any", "any", "any")
    IS 'transition function of journey_agg';
CREATE AGGREGATE attrib.journey_agg(user_id "any", at "any", channel "any", converted "any", value "any") (
    SFUNC = attrib.journey_add, STYPE = internal, SSPACE = 128, FINALFUNC = attrib.journey_final,
    COMBINEFUNC = attrib.journey_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.journey_agg("any", "any", "any", "any", "any")
    IS 'the paths of all users'' journeys';

CREATE FUNCTION attrib.journey_add(internal, "any", "any", "any", "any", "any", jsonb) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_journey_add' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.journey_add(internal, "any", "any", "any", "any", "any", jsonb)
    IS 'transition function of journey_agg';
CREATE AGGREGATE attrib.journey_agg(user_id "any", at "any", channel "any", converted "any", value "any", options jsonb) (
    SFUNC = attrib.journey_add, STYPE = internal, SSPACE = 128, FINALFUNC = attrib.journey_final,
    COMBINEFUNC = attrib.journey_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.journey_agg("any", "any", "any", "any", "any", jsonb)
    IS 'the paths of all users'' journeys';

-- From other summaries

CREATE FUNCTION attrib.path_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_path_combine' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.path_combine(internal, internal) IS 'combine function of path_agg and merge_agg';

CREATE FUNCTION attrib.path_final(internal) RETURNS attrib.paths
    AS 'MODULE_PATHNAME', 'attrib_path_final' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION attrib.path_final(internal) IS 'final function of path_agg and merge_agg';

CREATE FUNCTION attrib.merge_add(internal, attrib.paths) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_merge_add' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.merge_add(internal, attrib.paths) IS 'transition function of merge_agg';
CREATE AGGREGATE attrib.merge_agg(paths attrib.paths) (
    SFUNC = attrib.merge_add, STYPE = internal, SSPACE = 8192, FINALFUNC = attrib.path_final,
    COMBINEFUNC = attrib.path_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.merge_agg(attrib.paths) IS 'the sum of several summaries';

-- From counted paths, as text or as arrays. Reading money makes these stable, not immutable.

CREATE FUNCTION attrib.path_add(internal, text, "any") RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_path_add' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.path_add(internal, text, "any") IS 'transition function of path_agg';
CREATE AGGREGATE attrib.path_agg(path text, conversions "any") (
    SFUNC = attrib.path_add, STYPE = internal, SSPACE = 8192, FINALFUNC = attrib.path_final,
    COMBINEFUNC = attrib.path_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.path_agg(text, "any") IS 'the sum of counted paths';

CREATE FUNCTION attrib.path_add(internal, text, "any", "any") RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_path_add' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.path_add(internal, text, "any", "any") IS 'transition function of path_agg';
CREATE AGGREGATE attrib.path_agg(path text, conversions "any", value "any") (
    SFUNC = attrib.path_add, STYPE = internal, SSPACE = 8192, FINALFUNC = attrib.path_final,
    COMBINEFUNC = attrib.path_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.path_agg(text, "any", "any") IS 'the sum of counted paths';

CREATE FUNCTION attrib.path_add(internal, text, "any", "any", "any") RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_path_add' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.path_add(internal, text, "any", "any", "any")
    IS 'transition function of path_agg';
CREATE AGGREGATE attrib.path_agg(path text, conversions "any", value "any", non_conversions "any") (
    SFUNC = attrib.path_add, STYPE = internal, SSPACE = 8192, FINALFUNC = attrib.path_final,
    COMBINEFUNC = attrib.path_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.path_agg(text, "any", "any", "any") IS 'the sum of counted paths';

CREATE FUNCTION attrib.path_add(internal, text, "any", "any", "any", jsonb) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_path_add' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.path_add(internal, text, "any", "any", "any", jsonb)
    IS 'transition function of path_agg';
CREATE AGGREGATE attrib.path_agg(path text, conversions "any", value "any", non_conversions "any", options jsonb) (
    SFUNC = attrib.path_add, STYPE = internal, SSPACE = 8192, FINALFUNC = attrib.path_final,
    COMBINEFUNC = attrib.path_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.path_agg(text, "any", "any", "any", jsonb) IS 'the sum of counted paths';

CREATE FUNCTION attrib.path_add(internal, text[], "any") RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_path_add' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.path_add(internal, text[], "any") IS 'transition function of path_agg';
CREATE AGGREGATE attrib.path_agg(path text[], conversions "any") (
    SFUNC = attrib.path_add, STYPE = internal, SSPACE = 8192, FINALFUNC = attrib.path_final,
    COMBINEFUNC = attrib.path_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.path_agg(text[], "any") IS 'the sum of counted paths';

CREATE FUNCTION attrib.path_add(internal, text[], "any", "any") RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_path_add' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.path_add(internal, text[], "any", "any") IS 'transition function of path_agg';
CREATE AGGREGATE attrib.path_agg(path text[], conversions "any", value "any") (
    SFUNC = attrib.path_add, STYPE = internal, SSPACE = 8192, FINALFUNC = attrib.path_final,
    COMBINEFUNC = attrib.path_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.path_agg(text[], "any", "any") IS 'the sum of counted paths';

CREATE FUNCTION attrib.path_add(internal, text[], "any", "any", "any") RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_path_add' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.path_add(internal, text[], "any", "any", "any")
    IS 'transition function of path_agg';
CREATE AGGREGATE attrib.path_agg(path text[], conversions "any", value "any", non_conversions "any") (
    SFUNC = attrib.path_add, STYPE = internal, SSPACE = 8192, FINALFUNC = attrib.path_final,
    COMBINEFUNC = attrib.path_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.path_agg(text[], "any", "any", "any") IS 'the sum of counted paths';

CREATE FUNCTION attrib.path_add(internal, text[], "any", "any", "any", jsonb) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_path_add' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.path_add(internal, text[], "any", "any", "any", jsonb)
    IS 'transition function of path_agg';
CREATE AGGREGATE attrib.path_agg(path text[], conversions "any", value "any", non_conversions "any", options jsonb) (
    SFUNC = attrib.path_add, STYPE = internal, SSPACE = 8192, FINALFUNC = attrib.path_final,
    COMBINEFUNC = attrib.path_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.path_agg(text[], "any", "any", "any", jsonb) IS 'the sum of counted paths';

