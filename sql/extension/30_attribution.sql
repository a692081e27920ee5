-- Attribution. NULL for an optional argument means its default, so few of these are strict.

CREATE TYPE attrib.markov_row AS (
    channel text, conversions float8, value float8, share float8, removal_effect float8,
    value_removal_effect float8, conversions_low float8, conversions_high float8,
    journeys float8, converting_journeys float8);
COMMENT ON TYPE attrib.markov_row IS 'one channel''s Markov credit';

CREATE FUNCTION attrib.markov(paths attrib.paths, memory int = 1, resamples int = 0,
                              confidence float8 = 0.95, seed bigint = 1)
    RETURNS SETOF attrib.markov_row
    AS 'MODULE_PATHNAME', 'attrib_markov' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10000 ROWS 20;
COMMENT ON FUNCTION attrib.markov IS 'each channel''s credit and removal effect in a Markov chain';

CREATE FUNCTION attrib.credit(paths attrib.paths, model text = NULL, options jsonb = '{}')
    RETURNS TABLE (model text, channel text, conversions float8, value float8, share float8)
    AS 'MODULE_PATHNAME', 'attrib_credit' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10000 ROWS 100;
COMMENT ON FUNCTION attrib.credit IS 'each channel''s credit under one attribution model, or under all';

CREATE FUNCTION attrib.transitions(paths attrib.paths, memory int = 1)
    RETURNS TABLE (from_state text, to_state text, count float8, probability float8)
    AS 'MODULE_PATHNAME', 'attrib_transitions' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10000 ROWS 200;
COMMENT ON FUNCTION attrib.transitions IS 'the transitions of the Markov chain';

CREATE FUNCTION attrib.markov_orders(paths attrib.paths, max_memory int = 4, seed bigint = 1,
                                     held_out attrib.paths = NULL)
    RETURNS TABLE (memory int, states bigint, log_likelihood float8, auc float8, best boolean)
    AS 'MODULE_PATHNAME', 'attrib_markov_orders' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10000 ROWS 4;
COMMENT ON FUNCTION attrib.markov_orders IS 'how well the chain of each order predicts held-out journeys';

CREATE FUNCTION attrib.what_if(paths attrib.paths, without text[], memory int = 1)
    RETURNS TABLE (conversions float8, value float8, lost_conversions float8, lost_value float8)
    AS 'MODULE_PATHNAME', 'attrib_what_if' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10000 ROWS 1;
COMMENT ON FUNCTION attrib.what_if IS 'what the Markov chain keeps and loses without some channels';

CREATE FUNCTION attrib.transform(paths attrib.paths, options jsonb) RETURNS attrib.paths
    AS 'MODULE_PATHNAME', 'attrib_transform' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION attrib.transform
    IS 'the paths with channels renamed, dropped or pooled, and touches trimmed';

CREATE FUNCTION attrib.list_paths(paths attrib.paths)
    RETURNS TABLE (path text[], conversions float8, value float8, non_conversions float8)
    AS 'MODULE_PATHNAME', 'attrib_list_paths' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION attrib.list_paths IS 'each distinct path and its outcomes';

CREATE FUNCTION attrib.metrics(paths attrib.paths) RETURNS TABLE (name text, value float8)
    AS 'MODULE_PATHNAME', 'attrib_paths_metrics' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 1000 ROWS 16;
COMMENT ON FUNCTION attrib.metrics(attrib.paths) IS 'the totals of a summary, and the rows that it left out';

CREATE FUNCTION attrib.summary(paths attrib.paths) RETURNS text
    AS 'MODULE_PATHNAME', 'attrib_paths_summary' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION attrib.summary(attrib.paths) IS 'totals and Markov credit, to read at a prompt';

-- Window functions

CREATE FUNCTION attrib.journey_last(x anyelement, at "any", channel "any", converted "any", options jsonb = '{}')
    RETURNS anyelement
    AS 'MODULE_PATHNAME', 'attrib_journey_last' LANGUAGE C WINDOW STABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.journey_last IS 'x on the last row of this row''s journey';

CREATE FUNCTION attrib.touch_credit(at "any", channel "any", converted "any", value "any" = 1,
                                    model text = 'linear', paths attrib.paths = NULL, options jsonb = '{}')
    RETURNS float8
    AS 'MODULE_PATHNAME', 'attrib_touch_credit' LANGUAGE C WINDOW STABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.touch_credit IS 'this row''s part of its journey''s conversion';

-- From events to Markov credit in one aggregate

CREATE FUNCTION attrib.markov_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_markov_combine' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.markov_combine(internal, internal) IS 'combine function of markov_agg';

CREATE FUNCTION attrib.markov_final(internal) RETURNS attrib.markov_row[]
    AS 'MODULE_PATHNAME', 'attrib_markov_final' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION attrib.markov_final(internal) IS 'final function of markov_agg';

CREATE FUNCTION attrib.markov_add(internal, "any", "any", "any", "any") RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_markov_add' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.markov_add(internal, "any", "any", "any", "any")
    IS 'transition function of markov_agg';
CREATE AGGREGATE attrib.markov_agg(user_id "any", at "any", channel "any", converted "any") (
    SFUNC = attrib.markov_add, STYPE = internal, SSPACE = 128, FINALFUNC = attrib.markov_final,
    COMBINEFUNC = attrib.markov_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.markov_agg("any", "any", "any", "any")
    IS 'each channel''s Markov credit, straight from events';

CREATE FUNCTION attrib.markov_add(internal, "any", "any", "any", "any", "any") RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_markov_add' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.markov_add(internal, "any", "any", "any", "any", "any")
    IS 'transition function of markov_agg';
CREATE AGGREGATE attrib.markov_agg(user_id "any", at "any", channel "any", converted "any", value "any") (
    SFUNC = attrib.markov_add, STYPE = internal, SSPACE = 128, FINALFUNC = attrib.markov_final,
    COMBINEFUNC = attrib.markov_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.markov_agg("any", "any", "any", "any", "any")
    IS 'each channel''s Markov credit, straight from events';

CREATE FUNCTION attrib.markov_add(internal, "any", "any", "any", "any", "any", jsonb) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_markov_add' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.markov_add(internal, "any", "any", "any", "any", "any", jsonb)
    IS 'transition function of markov_agg';
CREATE AGGREGATE attrib.markov_agg(user_id "any", at "any", channel "any", converted "any", value "any", options jsonb) (
    SFUNC = attrib.markov_add, STYPE = internal, SSPACE = 128, FINALFUNC = attrib.markov_final,
    COMBINEFUNC = attrib.markov_combine, SERIALFUNC = attrib.state_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.markov_agg("any", "any", "any", "any", "any", jsonb)
    IS 'each channel''s Markov credit, straight from events';

