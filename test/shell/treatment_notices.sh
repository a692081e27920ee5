#!/usr/bin/env bash
# What the treatment estimators say about the rows and columns that they leave out.
set -euo pipefail
source test/tap.sh

rows='(VALUES (0, 1, 5), (0, 0, 1), (0, 0, 2), (0, 0, 3), (1, 1, 8), (1, 1, 9), (1, 1, 10), (1, 0, 8),
              (2, 1, 7), (2, 1, 9)) v (x, d, y)'

# said QUERY: its messages and then its rows, on one line.
said() {
    sql --command 'SET client_min_messages = notice' --command "$1" 2>&1 | tr -s '\n ' ' '
}

# ate TERMS SOURCE OPTIONS
ate() {
    said "SELECT round(estimate::numeric, 6)
          FROM attrib.effects((SELECT attrib.propensity_agg('d ~ $1', 'y ~ $1', s, '$3') FROM ($2) s))
          WHERE method = 'aipw' AND effect = 'ate'"
}

expect 'trimming says how many rows it left out' "$(ate 'factor(x)' "SELECT * FROM $rows" '{"trim": 0.01}')" \
    'NOTICE: 2 rows were left out by trimming, and the estimates are for the rest 2.000000 '
expect 'a copied covariate is named for each model' \
    "$(ate 'x + twice' "SELECT *, 2 * x AS twice FROM $rows WHERE x < 2" '{}')" \
    'NOTICE: .*"twice" is left out of the model of "d".*"twice" is left out of the model of "y".* 2.000000 '
expect 'nothing is said where nothing is left out' "$(ate x "SELECT * FROM $rows WHERE x < 2" '{}')" '2.000000 '
expect 'fit_treatment names a copied covariate too' "$(said "
    SELECT bool_and(converged) FROM attrib.fit_treatment(
        '(SELECT i % 7 AS x, 2 * (i % 7) AS twice, i % 2 AS d, i % 3 = 0 AS y FROM generate_series(1, 420) i)',
        'd ~ x', 'y ~ x + twice', theta => 0)")" 'NOTICE: "twice" is left out of the model of "y".* t '
done_testing
