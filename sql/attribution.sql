-- A first look at attribution, on events few enough to check by hand.
SET timezone = 'UTC';
SET datestyle = 'ISO';

CREATE TABLE clicks (visitor text, at timestamptz, channel text, bought boolean, amount numeric);
INSERT INTO clicks VALUES
    ('ann', '2026-03-01 09:00', 'search', false, NULL),
    ('ann', '2026-03-01 09:20', NULL,     false, NULL),
    ('ann', '2026-03-02 18:00', 'email',  true,  60),
    ('bob', '2026-03-01 12:00', 'search', false, NULL),
    ('cy',  '2026-03-03 08:00', 'email',  false, NULL),
    ('cy',  '2026-03-03 08:05', NULL,     true,  30),
    ('dee', '2026-03-04 10:00', NULL,     true,  10);

-- Ann came twice.
SELECT * FROM unnest((SELECT attrib.session_agg(at) FROM clicks WHERE visitor = 'ann'));

-- One aggregate turns everyone's events into paths. Dee's order has no touch.
CREATE TABLE march AS SELECT attrib.journey_agg(visitor, at, channel, bought, amount) AS paths FROM clicks;
SELECT p.* FROM march, attrib.list_paths(paths) p;

-- The paths define a chain.
SELECT from_state, to_state, count, round(probability::numeric, 3) AS probability
FROM march, attrib.transitions(paths);

-- Without email the chain loses both of its conversions, and without search one.
SELECT attrib.summary(paths) FROM march;

-- Other models see it otherwise.
SELECT channel, model, round(value::numeric, 2) FROM march, attrib.credit(paths) \crosstabview

-- Two spellings may be two channels, so attrib keeps both and says so, once for all groups.
SELECT count(paths) FROM (
    SELECT attrib.path_agg('Email > email', 1) AS paths FROM generate_series(1, 3) n GROUP BY n) groups;

-- A new name can be such a spelling too.
SELECT path FROM attrib.list_paths(attrib.transform(
    (SELECT attrib.path_agg('fb > ig > social', 1)), '{"group": {"Social": ["fb", "ig"]}}'));

-- At order 1 the chain forgets how a journey reached the shop, so the banner earns what it never won.
CREATE TABLE unlike AS
SELECT attrib.path_agg(path, won, NULL, lost) AS paths
FROM (VALUES ('search > shop', 1, 0), ('banner > shop', 0, 1)) v (path, won, lost);
SELECT channel, round(conversions::numeric, 2) AS conversions FROM unlike, attrib.markov(paths);
SELECT channel, round(conversions::numeric, 2) AS conversions FROM unlike, attrib.markov(paths, memory => 2);

-- Mistakes come with a next step.
SELECT attrib.journey_agg(visitor, at, channel, amount) FROM clicks;
SELECT attrib.journey_agg(visitor, at, channel, bought, amount, '{"lookback": 30}') FROM clicks;
SELECT w.* FROM march, attrib.what_if(paths, '{emial}') w;
SELECT p.* FROM march, attrib.list_paths(attrib.transform(paths, '{"drop": ["search", "video"]}')) p;

DROP TABLE clicks, march, unlike;
