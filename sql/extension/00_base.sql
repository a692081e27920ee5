\echo Use "CREATE EXTENSION attrib" to load this file. \quit

-- The extension is trusted: this script runs as a superuser for whoever may create in the database.
-- Nothing that such a role has put in the schema may stand in for a name that we use.
SET LOCAL search_path = pg_catalog, pg_temp;

-- CREATE EXTENSION adopts an existing schema, whose owner could later overload our functions. So
-- that must be the installer or a superuser. A superuser takes over an unused schema instead of
-- failing, since restoring a dump first creates it for its former owner.
DO $$
DECLARE
    installer pg_roles := (SELECT r FROM pg_extension e JOIN pg_roles r ON r.oid = e.extowner
                           WHERE e.extname = 'attrib');
    home pg_namespace := (SELECT n FROM pg_namespace n WHERE n.nspname = 'attrib');
BEGIN
    IF home.nspowner = installer.oid OR (SELECT rolsuper FROM pg_roles WHERE oid = home.nspowner) THEN
        RETURN;
    END IF;
    IF NOT installer.rolsuper
       OR EXISTS (SELECT FROM pg_depend WHERE refclassid = 'pg_namespace'::regclass AND refobjid = home.oid
                                          AND classid <> 'pg_extension'::regclass)
       OR EXISTS (SELECT FROM aclexplode(home.nspacl) WHERE privilege_type = 'CREATE' AND grantee <> home.nspowner)
    THEN
        RAISE 'schema "attrib" belongs to another role' USING ERRCODE = 'insufficient_privilege',
            DETAIL = format('Its owner %s could put other functions in place of the extension''s.',
                            home.nspowner::regrole),
            HINT = 'Create the extension as that role, or drop or rename the schema.';
    END IF;
    EXECUTE format('ALTER SCHEMA attrib OWNER TO %I', installer.rolname);
END $$;

GRANT USAGE ON SCHEMA attrib TO PUBLIC;

-- What every aggregate shares

CREATE FUNCTION attrib.state_serialize(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'attrib_state_serialize' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION attrib.state_serialize IS 'packs an aggregate''s state for the leader';

CREATE FUNCTION attrib.state_deserialize(bytea, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'attrib_state_deserialize' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION attrib.state_deserialize IS 'hands a packed state to its combine function';

