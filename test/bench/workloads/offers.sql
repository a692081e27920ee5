-- Ad impressions whose users choose whether to see an incentive, with known effects.
--
-- The errors follow Clayton's copula with theta -0.35, so those who choose the incentive are less
-- keen to click and install. The true ATE is 0.075325 for clicks and 0.018239 for installs.
-- `strength` is the instrument's coefficient: -3 is strong, and -0.09 as weak as in Chiong, Chen
-- and Yang (2017). `rarity` is subtracted from the log-odds of both outcomes.

CREATE FUNCTION offers(count int, strength float8, seed int, rarity float8 DEFAULT 0)
RETURNS TABLE (volume float8, wifi int, version int, resolution int, language text, brand text,
               region text, incentive boolean, click boolean, install boolean)
LANGUAGE sql IMMUTABLE AS $$
    WITH draws AS MATERIALIZED (
        SELECT ARRAY(SELECT ((hashint8extended(i, 16 * seed + k) & 4503599627370495) + 0.5)::float8
                            / 4503599627370496
                     FROM generate_series(1, 10) k) AS u
        FROM generate_series(1, count) i),
    users AS MATERIALIZED (
        SELECT floor(11 * u[1]) / 10 AS z, (u[2] < 0.8)::int AS wifi, floor(3 * u[3])::int - 1 AS ver,
               floor(3 * u[4])::int - 1 AS res, floor(6 * u[5])::int AS lang,
               floor(6 * u[6])::int AS brand, floor(7 * u[7])::int AS region,
               w1, w2, 1 + (w1 + w2 - 1) * (u[10] ^ (0.35 / 0.3) - 1) AS w3
        FROM draws, LATERAL (SELECT u[8] ^ 0.35 AS w1) a,
             LATERAL (SELECT 1 + w1 * (u[9] ^ (0.35 / 0.65) - 1) AS w2) b)
    SELECT z, wifi, ver, res, 'l' || lang, 'b' || brand, 'r' || region, d, c,
           c AND -1.5 - rarity + 0.5 * s + 0.3 * d::int - ln(w3 ^ (-1 / 0.35) - 1) >= 0
    FROM users,
         LATERAL (SELECT sign(lang) * (1 - lang % 2 * 2) AS l, sign(brand) * (1 - brand % 2 * 2) AS b,
                         sign(region) * (1 - region % 2 * 2) AS r) signs,
         LATERAL (SELECT 0.6 + strength * (z - 0.5) + 0.35 * wifi + 0.15 * ver + 0.2 * (l + b + r)
                             - ln(w1 ^ (-1 / 0.35) - 1) >= 0 AS d,
                         -0.2 * wifi - 0.3 * ver + 0.2 * res + 0.15 * (b - l) AS s OFFSET 0) first,
         LATERAL (SELECT -1.5 - rarity + s + (0.5 + 0.1 * l) * d::int
                             - ln(w2 ^ (-1 / 0.35) - 1) >= 0 AS c OFFSET 0) second
$$;
