-- Helpers for the tests of sessions and attribution. Include it inside the test's transaction.

-- Counted paths, one a line, as 'a > b (conversions, value, non-conversions)'.
CREATE FUNCTION counted(VARIADIC lines text[]) RETURNS attrib.paths LANGUAGE sql AS $$
    SELECT attrib.path_agg(m[1], m[2]::float8, m[3]::float8, m[4]::float8)
    FROM unnest(lines) line, regexp_match(line, '^(.*)\((.+),(.+),(.+)\)$') m
$$;

-- The paths of a summary in the same notation.
CREATE FUNCTION listed(paths attrib.paths) RETURNS text[] LANGUAGE sql AS $$
    SELECT array_agg(ltrim(format('%s (%s, %s, %s)', array_to_string(path, ' > '), conversions, value, non_conversions))
                     ORDER BY path)
    FROM attrib.list_paths(paths)
$$;

-- Events of March 2024, as 'user day hh:mm channel $value'. A dash is no channel.
CREATE FUNCTION happened(VARIADIC lines text[])
RETURNS TABLE (user_id int, at timestamptz, channel text, converted boolean, value float8) LANGUAGE sql AS $$
    SELECT nullif(m[1], '-')::int, ('2024-03-' || nullif(m[2], '-'))::timestamptz, nullif(m[3], '-'),
           m[4] IS NOT NULL, m[4]::float8
    FROM unnest(lines) line, regexp_match(line, '^(\S+) (-|\d+ \S+) (\S+)(?: \$(\S+))?$') m
$$;

CREATE FUNCTION journeys(options jsonb, VARIADIC lines text[]) RETURNS attrib.paths LANGUAGE sql AS $$
    SELECT attrib.journey_agg(user_id, at, channel, converted, value, options) FROM happened(VARIADIC lines)
$$;

CREATE FUNCTION metric(paths attrib.paths, wanted text) RETURNS float8 LANGUAGE sql AS $$
    SELECT value FROM attrib.metrics(paths) WHERE name = wanted
$$;

-- Random events with many ties, repeat buyers, refunds, and NULLs in every column.
CREATE FUNCTION messy_events(count int, users int)
RETURNS TABLE (id int, user_id bigint, at timestamptz, channel text, converted boolean, value float8)
LANGUAGE sql AS $$
    SELECT n,
           CASE WHEN uniform(n, 1) > 0.02 THEN floor(users * uniform(n, 2) ^ 2)::bigint END,
           CASE WHEN uniform(n, 3) > 0.02 THEN timestamptz '2024-03-01' + floor(60 * uniform(n, 4)) * interval '7 hours' END,
           (ARRAY['direct', 'email', 'search', 'social', 'Video', 'b'])[1 + floor(7 * uniform(n, 5))],
           CASE WHEN uniform(n, 6) > 0.02 THEN uniform(n, 7) < 0.15 END,
           CASE WHEN uniform(n, 8) > 0.1 THEN round(10000 * uniform(n, 9) - 1000) / 100 END
    FROM generate_series(1, count) n
$$;
