from collections.abc import Sequence
from typing import Any

from django.core import checks
from django.db import connection


@checks.register(checks.Tags.database)
def database_holds_emoji(
    *, databases: Sequence[str] | None = None, **kwargs: Any
) -> list[checks.Error]:
    if not databases or connection.vendor != "mysql":
        return []
    with connection.cursor() as cursor:
        cursor.execute("SELECT @@character_set_database")
        (charset,) = cursor.fetchone()
    if charset == "utf8mb4":
        return []
    return [
        checks.Error(
            f"The database's character set is {charset}, which cannot hold every comment.",
            hint="Run ALTER DATABASE … CHARACTER SET utf8mb4 before the first migrate.",
            id="project.E001",
        )
    ]
