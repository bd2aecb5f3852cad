"""Applies the migrations named as `app.name` to an empty database, and prints its tables' SQL.

It runs on a release's code as well as on today's.
"""

import json
import sys

import django
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

django.setup()
executor = MigrationExecutor(connection)
executor.migrate([tuple(each.split(".")) for each in sys.argv[1:]])
with connection.cursor() as cursor:
    if connection.vendor == "sqlite":
        schema = dict(cursor.execute("SELECT name, sql FROM sqlite_master").fetchall())
    else:
        schema = {}
        for table in connection.introspection.table_names():
            cursor.execute(f"SHOW CREATE TABLE `{table}`")
            schema[table] = cursor.fetchone()[1]
print(json.dumps(schema))
