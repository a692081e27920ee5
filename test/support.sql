-- Helpers for the pgTAP scripts.

CREATE EXTENSION dblink;

-- Whether two numbers agree to a relative tolerance. An expected 0 must be 0, and NULL be NULL.
CREATE FUNCTION agrees(have float8, want float8, tolerance float8 DEFAULT 1e-12) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN have IS NOT DISTINCT FROM want OR coalesce(abs(have - want) <= tolerance * abs(want), false);

-- Like results_eq for rows in any order, but floats need only agree. The leading columns must
-- identify the row, and there must be at least one row.
CREATE FUNCTION rows_agree(have text, want text, description text, tolerance float8 DEFAULT 1e-12)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    cells constant text := $q$
        SELECT array_agg(cells ORDER BY cells) FROM (
            SELECT (SELECT jsonb_agg(value::jsonb ORDER BY ordinality)
                    FROM json_each(row_to_json(r)) WITH ORDINALITY) AS cells
            FROM (%s) r) rows $q$;
    haves jsonb[];
    wants jsonb[];
    faults text;
BEGIN
    EXECUTE format(cells, have) INTO haves;
    EXECUTE format(cells, want) INTO wants;
    SELECT string_agg(format(E'    have %s\n    want %s', h, w), E'\n') INTO faults
    FROM unnest(haves, wants) pair (h, w)
    WHERE jsonb_array_length(h) IS DISTINCT FROM jsonb_array_length(w) OR EXISTS (
        SELECT FROM generate_series(0, jsonb_array_length(h) - 1) i
        WHERE NOT CASE WHEN jsonb_typeof(h -> i) = 'number' AND jsonb_typeof(w -> i) = 'number'
                       THEN agrees((h -> i)::float8, (w -> i)::float8, tolerance)
                       ELSE h -> i = w -> i END);
    RETURN ok(faults IS NULL AND wants IS NOT NULL, description)
        || coalesce(E'\n' || diag(left(faults, 2000)), '');
END $$;

-- The statement fails with this SQLSTATE and a hint, and message, detail and hint match a pattern.
CREATE FUNCTION fails(statement text, want_state text, pattern text, description text)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    state text;
    message text;
    detail text;
    hint text;
    passed boolean;
BEGIN
    EXECUTE statement;
    RETURN fail(description) || E'\n' || diag('    no error was raised');
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS state = RETURNED_SQLSTATE, message = MESSAGE_TEXT,
        detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
    message := concat_ws(' | ', message, detail, hint);
    passed := state = want_state AND hint <> '' AND message ~ pattern;
    RETURN ok(passed, description)
        || CASE WHEN passed THEN '' ELSE E'\n' || diag(format('    %s: %s', state, message)) END;
END $$;

-- For the rest of the transaction, plan with this many workers, however small the table.
CREATE PROCEDURE use_workers(workers int) LANGUAGE sql AS $$
    SELECT set_config('max_parallel_workers_per_gather', workers::text, true),
           set_config('parallel_setup_cost', '0', true),
           set_config('parallel_tuple_cost', '0', true),
           set_config('min_parallel_table_scan_size', '0', true)
$$;

CREATE FUNCTION plan_of(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    plan text;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT yaml, COSTS off) ' || query INTO plan;
    RETURN plan;
END $$;

-- A seeded uniform number in (0, 1), the same under every plan and server version.
CREATE FUNCTION uniform(n bigint, stream int) RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ((hashint8extended(n, stream) & 4503599627370495) + 0.5)::float8 / 4503599627370496;

-- Valgrind makes the server some 50 times slower, and counts against its memory.
CREATE FUNCTION under_valgrind() RETURNS boolean LANGUAGE sql RETURN current_setting('test.valgrind', true) IS NOT NULL;
CREATE FUNCTION stretched(span interval) RETURNS interval LANGUAGE sql RETURN span * CASE WHEN under_valgrind() THEN 50 ELSE 1 END;

-- Gives up on a statement that takes longer.
CREATE PROCEDURE allow(span interval) LANGUAGE sql AS $$
    SELECT set_config('statement_timeout', extract(epoch FROM stretched(span)) || 's', false)
$$;

-- For the rest of the connection, this backend works alone, in 1 GB, and gives up on a long statement.
CREATE PROCEDURE confine() LANGUAGE plpgsql AS $$
BEGIN
    IF NOT under_valgrind() THEN
        EXECUTE format('COPY (SELECT WHERE false) TO PROGRAM %L', format('prlimit --pid %s --data=%s', pg_backend_pid(), 1 << 30));
    END IF;
    SET max_parallel_workers = 0;
    CALL allow('10 s');
END $$;

-- A model's kind follows the envelope and its own length.
CREATE FUNCTION kind_of(model attrib.model) RETURNS text LANGUAGE sql
RETURN convert_from(substring(attrib.model_send(model) FROM 20 FOR get_byte(attrib.model_send(model), 18)), 'UTF8');

-- Returns a query's first answer that is not NULL, within 30 seconds.
CREATE FUNCTION await(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    answer text;
BEGIN
    FOR attempt IN 1 .. 6000 LOOP
        PERFORM pg_stat_clear_snapshot(), pg_sleep(0.005);
        EXECUTE query INTO answer;
        EXIT WHEN answer IS NOT NULL;
    END LOOP;
    RETURN answer;
END $$;
