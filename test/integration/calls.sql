-- A register of stored values and of calls on them, which the integration tests repeat elsewhere.

-- Each value comes from the view make_NAME. A sampler's draws depend on the CPU's last bits.
-- Most models can predict for the rows of the table visits.
CREATE TABLE stored (name text PRIMARY KEY, sampled boolean, takes_visits boolean, paths attrib.paths, model attrib.model);

-- Each call is a query with a ? for each argument. It is also the view call_NAME, and the rows that
-- it first gave are the table rows_NAME. A reader that simulates does so with other draws on another CPU.
CREATE TABLE calls (name text PRIMARY KEY, query text, arguments jsonb, simulation_error float8);

CREATE PROCEDURE add_value(name text, query text, sampled boolean = false, takes_visits boolean = true)
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE VIEW %I (value) AS %s', 'make_' || name, query);
    EXECUTE format('INSERT INTO stored (name, sampled, takes_visits, %I) SELECT $1, $2, $3, value FROM %I',
                   (SELECT typname FROM pg_attribute JOIN pg_type ON oid = atttypid
                    WHERE attrelid = ('make_' || name)::regclass), 'make_' || name)
        USING name, sampled, takes_visits;
END $$;

CREATE PROCEDURE add_call(name text, query text, arguments jsonb, simulation_error float8 = 0) LANGUAGE plpgsql AS $$
DECLARE
    filled text := format(replace(replace(query, '%', '%%'), '?', '%L'),
                          VARIADIC ARRAY(SELECT jsonb_array_elements_text(arguments)));
BEGIN
    EXECUTE format('CREATE VIEW %I AS %s', 'call_' || name, filled);
    EXECUTE format('CREATE TABLE %I AS TABLE %I', 'rows_' || name, 'call_' || name);
    INSERT INTO calls VALUES (name, query, arguments, simulation_error);
END $$;

-- A plain reader takes a value, perhaps a row, and arguments that have defaults.
CREATE VIEW plain_readers AS
SELECT p.oid, proname AS name, typname AS takes, 'record'::regtype = ANY (proargtypes) AS takes_row
FROM pg_proc p JOIN pg_type t ON t.oid = proargtypes[0]
WHERE pronamespace = 'attrib'::regnamespace AND prokind = 'f' AND typname IN ('paths', 'model')
  AND p.oid NOT IN (typoutput, typsend) AND prorettype <> t.oid
  AND pronargs - pronargdefaults = 1 + ('record'::regtype = ANY (proargtypes))::int;

-- A function's defaults, as placeholders and as the values to bind to them.
CREATE FUNCTION defaults_of(reader oid, OUT placeholders text, OUT arguments jsonb, simulation_error float8 = 0) LANGUAGE plpgsql AS $$
DECLARE
    argument record;
    value jsonb;
BEGIN
    SELECT '', '[]' INTO placeholders, arguments;
    FOR argument IN
        SELECT type::regtype, type::regtype = ANY ('{int, bigint, float8, text, boolean}'::regtype[]) AS native,
               pg_get_function_arg_default(reader, n::int) AS expression
        FROM pg_proc, unnest(proargtypes) WITH ORDINALITY a (type, n)
        WHERE oid = reader AND n > pronargs - pronargdefaults ORDER BY n
    LOOP
        EXECUTE format('SELECT jsonb_build_array((%s)::%s)', argument.expression,
                       CASE WHEN argument.native THEN argument.type ELSE 'text' END) INTO value;
        placeholders := placeholders || ', ?' || CASE WHEN argument.native THEN '' ELSE '::' || argument.type END;
        arguments := arguments || value;
    END LOOP;
END $$;

-- Calls each plain reader on each stored value whose kind has that reader.
CREATE PROCEDURE add_readers() LANGUAGE plpgsql AS $$
DECLARE
    pair record;
BEGIN
    FOR pair IN
        SELECT r.name AS reader, s.name AS value, takes_visits, takes, takes_row, d.*
        FROM plain_readers r JOIN stored s ON (takes = 'paths') = (paths IS NOT NULL), defaults_of(oid) d
    LOOP
        CONTINUE WHEN pair.takes_row AND NOT pair.takes_visits;
        CONTINUE WHEN pair.reader = 'warnings' AND NOT EXISTS (SELECT FROM stored s, attrib.warnings(model) WHERE s.name = pair.value);
        BEGIN
            CALL add_call(pair.reader || '_of_' || pair.value,
                format('SELECT result.* FROM stored s, %s attrib.%I(s.%I %s %s) result WHERE s.name = ? LIMIT 200',
                       CASE WHEN pair.takes_row THEN '(TABLE visits LIMIT 5) v,' END, pair.reader, pair.takes,
                       CASE WHEN pair.takes_row THEN ', v' END, pair.placeholders),
                pair.arguments || to_jsonb(pair.value));
        EXCEPTION WHEN datatype_mismatch THEN
            IF SQLERRM NOT LIKE '% cannot read a model of kind %' THEN RAISE; END IF;
        END;
    END LOOP;
END $$;

-- The functions meant for users that no view calls. One overload stands for all, but for plain readers.
CREATE VIEW uncalled AS
WITH called AS (
    SELECT p.oid, proname FROM pg_depend JOIN pg_proc p ON p.oid = refobjid
    WHERE classid = 'pg_rewrite'::regclass AND refclassid = 'pg_proc'::regclass AND pronamespace = 'attrib'::regnamespace)
SELECT oid::regprocedure FROM pg_proc
WHERE pronamespace = 'attrib'::regnamespace AND proname <> 'scan_agg'
  AND NOT (proargtypes::oid[] || prorettype)::regtype[] && '{internal, cstring, bytea}'
  AND CASE WHEN oid IN (SELECT oid FROM plain_readers) THEN oid NOT IN (SELECT oid FROM called)
           ELSE proname NOT IN (SELECT proname FROM called) END;

-- A call's first rows, in the form in which clients/ prints them: floats as their bits, times as
-- microseconds. A column of any other type than these is not plain enough for a BI tool.
CREATE FUNCTION lines_of(name text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY EXECUTE format('SELECT array_to_string(ARRAY[%L, %s], ''|'', ''null'') FROM %I', name, (
        SELECT string_agg(format(CASE
                   WHEN atttypid = 'float8'::regtype THEN 'CASE %1$I WHEN ''NaN'' THEN ''nan'' ELSE encode(float8send(%1$I), ''hex'') END'
                   WHEN atttypid = 'timestamptz'::regtype THEN '(extract(epoch FROM %I) * 1000000)::bigint::text'
                   WHEN atttypid = 'text[]'::regtype THEN 'array_to_string(%I, '','')'
                   WHEN atttypid::regtype = ANY ('{text, int, bigint, boolean, date}'::regtype[]) THEN '%I::text'
                   ELSE '''not a plain type: %s''' END, attname), ', ' ORDER BY attnum)
        FROM pg_attribute WHERE attrelid = ('rows_' || name)::regclass AND attnum > 0), 'rows_' || name);
END $$;

-- The calls whose rows now differ from their first ones, with the differences. This needs pgTAP.
-- It leaves fits to remake_values, and compares a test's statistic but not its p-value: far in
-- the tail, that magnifies rounding a hundredfold. Of a picture it compares all but the
-- coordinates, which can round the other way where multiplication and addition are fused.
CREATE FUNCTION changed_calls(tolerance float8) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM no_plan();
    RETURN QUERY SELECT verdict
    FROM calls,
         LATERAL (SELECT 'SELECT ' || string_agg(format(CASE WHEN name ~ '^(plot|report)_'
                                                            THEN $q$ regexp_replace(%I, '="[^"]*\d\.\d[^"]*"', '', 'g') $q$
                                                            ELSE '%I' END, attname), ', ' ORDER BY attnum)
                         || ' FROM %I' AS query
                  FROM pg_attribute
                  WHERE attrelid = ('rows_' || name)::regclass AND attnum > 0 AND attname <> 'p_value') columns,
         rows_agree(format(columns.query, 'call_' || name), format(columns.query, 'rows_' || name), name,
                    tolerance + simulation_error) verdict
    WHERE name NOT LIKE 'fit\_%' AND verdict NOT LIKE 'ok%';
END $$;

-- Makes every value again. A sampler need only succeed, and keeps its first value. The calls that
-- print numbers as text are dropped, since 1 and a hair less are printed differently.
CREATE PROCEDURE remake_values() LANGUAGE plpgsql AS $$
DECLARE
    old stored;
BEGIN
    DELETE FROM calls WHERE name ~ '^(summary|plot|report)_';
    FOR old IN TABLE stored LOOP
        EXECUTE format(CASE WHEN old.sampled THEN 'TABLE %2$I' ELSE 'UPDATE stored SET %I = (TABLE %I) WHERE name = $1' END,
                       CASE WHEN old.paths IS NULL THEN 'model' ELSE 'paths' END, 'make_' || old.name)
            USING old.name;
    END LOOP;
END $$;
