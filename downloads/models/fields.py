"""Text that compares exactly on every database. MySQL's default ignores case and accents."""

from typing import Any

from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper


def _collation(connection: BaseDatabaseWrapper) -> dict[str, str]:
    return {"collation": "utf8mb4_bin"} if connection.vendor == "mysql" else {}


class ExactCharField(models.CharField):
    def db_parameters(self, connection: BaseDatabaseWrapper) -> Any:
        return {**super().db_parameters(connection), **_collation(connection)}


class ExactTextField(models.TextField):
    def db_parameters(self, connection: BaseDatabaseWrapper) -> Any:
        return {**super().db_parameters(connection), **_collation(connection)}
