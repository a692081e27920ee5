"""Prints the least seconds that glum takes for a logit and its standard errors, on rows in memory.

Usage: glum_logit.py RUNS VISITS_CSV
"""
import sys
import timeit

import glum
import pandas

visits = pandas.read_csv(sys.argv[2], true_values=["t"], false_values=["f"])
response = visits["bought"].to_numpy(float)
columns = visits.drop(columns=["bought", "rate"])
columns = columns.astype({name: "category" for name in columns if name.startswith("f")})


def fit():
    model = glum.GeneralizedLinearRegressor(alpha=0, family="binomial", drop_first=True)
    model.fit(columns, response).std_errors(columns, response, robust=False)


print(min(timeit.repeat(fit, number=1, repeat=int(sys.argv[1]))))
