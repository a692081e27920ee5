-- Runs the query of one pass, which is in QUERY_FILE, with its request changed or cut short.
\set query `cat "$QUERY_FILE"`
SET client_min_messages = error;
SET log_min_messages = fatal;

CREATE FUNCTION pg_temp.outcome(query text, request bytea) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE regexp_replace(query, 'E''.*''::bytea', '$1') USING request;
    RETURN 'answered';
EXCEPTION WHEN data_exception OR syntax_error_or_access_rule_violation OR feature_not_supported OR program_limit_exceeded THEN
    RETURN 'refused';
END $$;

SELECT setseed(0.5) \g /dev/null
SELECT count(DISTINCT pg_temp.outcome(query, CASE WHEN n % 10 = 0 THEN substr(request, 1, place)
                                                  ELSE set_byte(request, place, floor(256 * random())::int) END)) = 2
FROM (SELECT :'query' AS query, decode(substring(:'query' FROM 'x([0-9a-f]+)''::bytea'), 'hex') AS request OFFSET 0) q,
     generate_series(1, 400) n, LATERAL (SELECT floor(length(request) * random() ^ 3 + 0 * n)::int AS place) p;
