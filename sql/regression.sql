-- A first look at regression, on a table small enough to check by hand.
CREATE TABLE offers (discount int, device text, shown int, bought int);
INSERT INTO offers VALUES
    (0, 'desktop', 40, 8), (10, 'desktop', 40, 15), (20, 'desktop', 40, 24),
    (0, 'phone', 60, 6), (10, 'phone', 60, 13), (20, 'phone', 60, 21);

-- With one factor, a logit gives back the odds: 47 to 73 on desktops, and 40 to 140 on phones.
SELECT term, level, round(odds_ratio::numeric, 4) AS odds_ratio
FROM attrib.coefficients((SELECT attrib.logit_agg('bought ~ device', o, '{"trials": "shown"}') FROM offers o));

-- A model is a value to keep.
CREATE TABLE fit AS SELECT attrib.logit_agg('bought ~ discount + device', o, '{"trials": "shown"}') AS model FROM offers o;
\pset format unaligned
SELECT attrib.summary(model) FROM fit;
\pset format aligned

-- Each point of discount adds about a point and a half to the chance of a sale.
SELECT term, level, round(estimate::numeric, 4) AS estimate FROM fit, attrib.effects(model);

-- It works no differently on phones.
SELECT formula, k, versus, round(lr_p::numeric, 3) AS lr_p
FROM attrib.compare((SELECT model FROM fit),
                    (SELECT attrib.logit_agg('bought ~ discount * device', o, '{"trials": "shown"}') FROM offers o));

-- Predictions need only the columns of the terms.
SELECT discount, round(attrib.predict(model, plan)::numeric, 3) AS chance
FROM fit, (VALUES (5, 'phone'), (15, 'phone')) plan (discount, device);
SELECT attrib.predict(model, plan) FROM fit, (VALUES (5, 'Phone')) plan (discount, device);

-- Nobody buys on a watch, and "half" repeats the discount. The warnings say so, and the rest stands.
INSERT INTO offers VALUES (10, 'watch', 9, 0);
SELECT term, level, round(estimate::numeric, 4) AS estimate, note
FROM attrib.coefficients((SELECT attrib.logit_agg('bought ~ .', o, '{"trials": "shown"}')
                          FROM (SELECT *, discount / 2 AS half FROM offers) o));

-- A group that cannot be fitted need not stop the others.
SELECT device, round(estimate::numeric, 4) AS slope
FROM (SELECT device, attrib.logit_agg('bought ~ discount', o, '{"trials": "shown", "on_failure": "null"}') AS model
      FROM offers o GROUP BY device) fits
LEFT JOIN attrib.coefficients(model) c ON term = 'discount' ORDER BY device;

-- Levels that may be one are pointed out.
SELECT count(*) FROM attrib.coefficients((
    SELECT attrib.linear_agg('bought ~ device', o) FROM (TABLE offers UNION ALL VALUES (0, 'Phone', 5, 1)) o));

SELECT attrib.logit_agg('bought ~ discont', o) FROM offers o;

DROP TABLE offers, fit;
