from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

from django.db import OperationalError, transaction

P = ParamSpec("P")

MYSQL_DEADLOCK = 1213
RETRIES = 4


def retry_deadlocks(write: Callable[P, None]) -> Callable[P, None]:
    """A foreign key locks the person or video it names, which other code may hold in any order.

    MySQL rolls back the loser's whole transaction, so only an outermost one can start again.
    """

    @wraps(write)
    def retrying(*args: P.args, **kwargs: P.kwargs) -> None:
        for _ in range(RETRIES if transaction.get_autocommit() else 0):
            try:
                return write(*args, **kwargs)
            except OperationalError as error:
                if error.args[0] != MYSQL_DEADLOCK:
                    raise
        return write(*args, **kwargs)

    return retrying
