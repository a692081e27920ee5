"""Repeats every registered call through psycopg, and prints its rows as lines_of() does.

Usage: read.py view|bound text|binary. The connection comes from libpq's variables.
"""
import datetime
import math
import struct
import sys

import psycopg

EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.timezone.utc)


def cell(value):
    match value:
        case None:
            return "null"
        case bool():
            return str(value).lower()
        case float():
            return "nan" if math.isnan(value) else struct.pack(">d", value).hex()
        case datetime.datetime():
            return str((value - EPOCH) // datetime.timedelta(microseconds=1))
        case list():
            return ",".join(value)
        case _:
            return str(value)


def main(form, result_format):
    binary = result_format == "binary"
    with psycopg.connect(prepare_threshold=None) as connection:
        connection.read_only = True
        calls = connection.execute("SELECT name, query, arguments FROM calls ORDER BY name").fetchall()
        for name, query, arguments in calls:
            if form == "view":
                query, arguments = f"TABLE call_{name}", []
            query = query.replace("%", "%%").replace("?", "%b" if binary else "%t")
            cursor = connection.execute(query, arguments, binary=binary)
            assert cursor.pgresult.fformat(0) == binary
            for row in cursor:
                print(name, *map(cell, row), sep="|")
            connection.commit()


main(*sys.argv[1:])
