-- What every fit shares

CREATE FUNCTION attrib.scan_add(internal, bigint, VARIADIC "any") RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_scan_add' LANGUAGE C STABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION attrib.scan_add IS 'transition function of scan_agg';

CREATE FUNCTION attrib.scan_serialize(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'attrib_scan_serialize' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION attrib.scan_serialize IS 'serial function of scan_agg';

CREATE FUNCTION attrib.scan_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_scan_combine' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.scan_combine IS 'combine function of scan_agg';

CREATE FUNCTION attrib.scan_final(internal) RETURNS void
    AS 'MODULE_PATHNAME', 'attrib_scan_final' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION attrib.scan_final IS 'final function of scan_agg';

CREATE AGGREGATE attrib.scan_agg(scan bigint, VARIADIC columns "any") (
    SFUNC = attrib.scan_add, STYPE = internal, FINALFUNC = attrib.scan_final,
    COMBINEFUNC = attrib.scan_combine, SERIALFUNC = attrib.scan_serialize,
    DESERIALFUNC = attrib.state_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE attrib.scan_agg(bigint, VARIADIC "any") IS 'reads the source of a fit; not to be called directly';

CREATE VIEW attrib.progress AS
SELECT a.pid, a.usename, a.query_start, part[1] AS fit, part[2] AS stage, part[3]::int AS percent,
       pg_catalog.make_interval(secs => part[4]::float8) AS time_left,
       (SELECT pg_catalog.count(*) FROM pg_catalog.pg_stat_activity w
        WHERE w.leader_pid OPERATOR(pg_catalog.=) a.pid) AS workers
FROM pg_catalog.pg_stat_activity a,
     pg_catalog.regexp_match(a.application_name, '^attrib (\w+): ([^,]+)(?:, (\d\d?)%(?:, (\d{1,9}) s)?)?') part
WHERE part IS NOT NULL;
COMMENT ON VIEW attrib.progress IS 'the fits that are running, each with its stage and the time left in that';
GRANT SELECT ON attrib.progress TO PUBLIC;
