"""Django has no way to name an index, and both databases sometimes pick a slow one.

When a range covers much of the table, MariaDB walks to a page's key instead of seeking it. MySQL
prefers a unique index, and sorts all that it finds there.
"""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from django.db import connection
from django.db.models import Model


def using_index(model: type[Model], index: str) -> AbstractContextManager[None]:
    """Make the block's queries on the model read through the index, but not its subqueries."""
    quote = connection.ops.quote_name
    hint = "FORCE INDEX ({})" if connection.vendor == "mysql" else "INDEXED BY {}"
    table = f"FROM {quote(model._meta.db_table)}"
    without_alias = re.compile(rf"{table}(?! [A-Z]+\d)")

    def add_hint(execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
        return execute(without_alias.sub(f"{table} {hint.format(quote(index))}", sql), *arguments)

    return connection.execute_wrapper(add_hint)
