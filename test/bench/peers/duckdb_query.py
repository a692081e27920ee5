"""Prints the least seconds that DuckDB takes for a query on events that it holds in memory.

Usage: duckdb_query.py EVENTS_CSV QUERY RUNS
"""

import sys
import timeit

import duckdb


def main(events_csv: str, query: str, runs: int) -> None:
    database = duckdb.connect()
    database.read_csv(events_csv).to_table("events")
    statement = f"CREATE OR REPLACE TABLE answer AS {query}"
    print(min(timeit.repeat(lambda: database.execute(statement), number=1, repeat=runs)))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
