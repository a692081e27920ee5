-- Tables and models for the survey of the Bayesian fits. Takes the variables size, users and rows.

\set touches touches_ :size
\set skewed skewed_ :size
\set wide wide_ :size
\set offers offers_ :size
\set mixtures mixtures_ :size
\set scored scored_ :size
\set histories histories_ :size

CREATE TABLE :touches AS
SELECT md5(user_id::text)::uuid AS person, at::date AS day, 'c' || floor(200 ^ chance(hashtext(t::text), 1, 2)) AS campaign,
       converted AND user_id % 8 = 0 OR user_id = 1 AS rare, t.*
FROM simulated_touches(:users, 2) t;

-- The same number of rows, of which one robot has a fifth.
CREATE TABLE :skewed AS
SELECT 'cookie ' || CASE WHEN chance(hashtext(t::text), 2, 2) < 0.2 THEN 0 ELSE user_id END AS cookie, t.* FROM :touches t;

CREATE TABLE :wide AS SELECT user_id, converted, 'l' || abs(hashtext(t::text)) % 60 AS level FROM :touches t;

CREATE TABLE :offers AS
SELECT *, gaussian(n, 1, 2) AS age, 'city ' || floor(100 ^ chance(n, 2, 2)) AS city, click AND chance(n, 3, 2) < 0.03 AS rare, n % 20 AS market
FROM (SELECT row_number() OVER () AS n, * FROM offers(:rows, -3, 2)) o;

CREATE TABLE :mixtures AS
SELECT attrib.journey_model(:'touches', 'person', 'at', 'channel', 'converted', 'clicks', 'seconds', 'brand', 1, 2,
                            options => '{"warmup": 20, "max_iterations": 20, "allow_unconverged": true}') AS journeys,
       attrib.mixture_model(:'touches', 'converted ~ channel + log1p(clicks)', 'person', 2, 2,
                            options => '{"warmup": 20, "max_iterations": 500, "allow_unconverged": true}') AS mixture,
       attrib.treatment_model(:'offers', 'incentive ~ volume + wifi', 'click ~ incentive * language + wifi',
                              options => '{"allow_unconverged": true}') AS treatment;

CREATE TABLE :scored AS
SELECT * FROM attrib.journey_covariates(:'touches', 'person', 'at', 'channel', 'converted', 'clicks', 'seconds', 'brand');

CREATE TABLE :histories AS
SELECT by_user, array_agg(at) AS times, array_agg(channel) AS channels, array_agg(converted) AS converted,
       array_agg(clicks) AS clicks, array_agg(seconds) AS seconds, array_agg(brand) AS brand
FROM :touches, (VALUES (true), (false)) v (by_user) GROUP BY by_user, CASE WHEN by_user THEN user_id END;

ANALYZE :touches, :skewed, :wide, :offers, :mixtures, :scored, :histories;
