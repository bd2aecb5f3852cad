"""Puts the test database back as `migrate` left it.

Django's own flush empties every table and then makes the permissions anew, which costs more than
most tests do. This rewrites only the tables that a test has changed.
"""

from django.db import connection, transaction


def contents():
    with connection.cursor() as cursor:
        return {table: _rows(cursor, table) for table in connection.introspection.table_names()}


def restore(contents):
    # Keys are not reset, so a user, a task and a video rarely have the same one by chance.
    with (
        connection.constraint_checks_disabled(),
        transaction.atomic(),
        connection.cursor() as cursor,
    ):
        for table, rows in contents.items():
            if _rows(cursor, table, f"LIMIT {len(rows) + 1}") != rows:
                _rewrite(cursor, connection.ops.quote_name(table), rows)


def _rows(cursor, table, limit=""):
    cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)} {limit}")
    return cursor.fetchall()


def _rewrite(cursor, table, rows):
    cursor.execute(f"DELETE FROM {table}")
    if rows:
        values = ", ".join(["%s"] * len(rows[0]))
        cursor.executemany(f"INSERT INTO {table} VALUES ({values})", rows)
