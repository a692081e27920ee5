-- What every function's options have in common.
BEGIN;
SELECT no_plan();

CREATE FUNCTION lows(options jsonb) RETURNS float8[] LANGUAGE sql AS $$
    SELECT array_agg(conversions_low ORDER BY channel)
    FROM unnest((SELECT attrib.markov_agg(n / 3, to_timestamp(n), n % 4, n % 7 = 0, 1, options) FROM generate_series(1, 300) n))
$$;

SELECT is(lows('{"resamples": " 20 ", "SEED": "1e18", "memory": null}'), lows('{"resamples": 20, "seed": 1000000000000000000}'),
          'numbers in quotes, keys in capitals and nulls mean the same');
SELECT isnt(lows('{"resamples": 20, "seed": 9007199254740993}'), lows('{"resamples": 20, "seed": 9007199254740992}'),
            'a seed keeps all its digits');

SELECT fails(format('SELECT lows(%L)', options), '22023', pattern, 'refused: ' || options) FROM (VALUES
    ('[]', 'must be a JSON object'), ('1', 'must be a JSON object'), ('{"sed": 1}', 'Did you mean "seed"'),
    ('{"esed": 1}', 'Did you mean "seed"'), ('{"lookback_window": 1}', 'Did you mean "lookback"'), ('{"sign": 1}', '^(?!.*Did you mean)'),
    ('{"seed": 1, "Seed": 1}', 'given twice'), ('{"seed": 1.5}', 'holds "1.5".*whole number'), ('{"seed": [1]}', 'holds a list'),
    ('{"lookback": {"days": 1}}', 'holds an object'), ('{"lookback": "soon"}', 'interval with its unit'),
    ('{"lookback": "-1 day"}', 'must not be negative'), ('{"since": 1700000000}', 'a date or time')
) v (options, pattern);

SELECT * FROM finish();
ROLLBACK;
