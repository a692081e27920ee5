#!/usr/bin/env bash
# What the readers of an ad model say about a part that was not fitted.
set -euo pipefail
source test/tap.sh

sql --command "SET client_min_messages = error;
    CREATE TABLE plain AS SELECT attrib.ad_response_model(
        '(SELECT ad, day, 1 + 9 * uniform(100 * ad + day, 1) AS sales, 1 + 9 * uniform(100 * ad + day, 2) AS cost
          FROM generate_series(1, 10) ad, generate_series(1, 20) day)',
        'ad', 'day', 'sales', 'cost', knots => 1, degree => 1, options => '{\"compare\": false}') AS model"

# said FROM_ITEM: its messages and then its number of rows, on one line.
said() {
    sql --command 'SET client_min_messages = notice' --command "SELECT count(*) FROM plain, $1" 2>&1 | tr -s '\n ' ' '
}

expect 'first_stage asks for instruments' "$(said 'attrib.first_stage(model)')" \
    'NOTICE: this model has no first stage HINT: .*"instruments"\. 0 '
expect 'compare_degrees asks for its option' "$(said 'attrib.compare_degrees(model)')" \
    'NOTICE: this model has no comparison of degrees HINT: .*"compare".* 0 '
expect 'reading the model as text says neither' "$(said 'attrib.summary(model::text::attrib.model)')" '1 '

done_testing
