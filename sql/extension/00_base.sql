\echo Use "CREATE EXTENSION attrib" to load this file. \quit

GRANT USAGE ON SCHEMA attrib TO PUBLIC;

-- What every aggregate shares

CREATE FUNCTION attrib.state_serialize(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'attrib_state_serialize' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION attrib.state_serialize IS 'packs an aggregate''s state for the leader';

CREATE FUNCTION attrib.state_deserialize(bytea, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_state_deserialize' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION attrib.state_deserialize IS 'hands a packed state to its combine function';

