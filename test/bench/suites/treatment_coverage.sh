# shellcheck shell=bash
# Twenty data sets with a strong instrument, in which the treatment helps but seems to harm.
source test/bench/offers.sh

run_sql --command 'CREATE TABLE study AS SELECT 0::float8 AS asked, * FROM attrib.effects(NULL::attrib.model)'
for seed in {1..20}; do
    run_sql --command "CREATE TEMP TABLE impressions AS SELECT * FROM offers(30000, -3, $seed)" \
        --command "INSERT INTO study SELECT asked, e.* FROM unnest('{0, 0.25}'::float8[]) asked,
                   attrib.effects($(offer_fit impressions 'delta => asked')) e WHERE effect = 'ate' AND term IS NULL"
done

heading 'Treatment effects with a known truth: 20 data sets of 30,000 rows'
run_sql --no-align --tuples-only --command "
    SELECT format('delta %s, %s: %s', asked, outcome, claim), count(*) FILTER (WHERE holds), goal
    FROM study JOIN (VALUES ('click', 0.075325), ('install', 0.018239)) truths (outcome, truth) USING (outcome),
         LATERAL (VALUES ('the naive sign is wrong', method = 'naive' AND estimate < 0, 20),
                         ('the model''s sign is right', method = 'clayton' AND estimate > 0, 20),
                         ('the 95% interval covers', method = 'clayton' AND truth BETWEEN low AND high, 17))
             claims (claim, holds, goal)
    GROUP BY asked, outcome, claim, goal ORDER BY asked, outcome, claim DESC" |
    while IFS='|' read -r label count goal; do show_ratio "$label" "$count" 1 at_least "$goal"; done
run_sql --command 'DROP TABLE study'
