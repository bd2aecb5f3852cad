from typing import Any

from django.contrib.auth.management.commands import changepassword

from project.accounts import names
from project.management.base import NeedsDatabase


class Command(NeedsDatabase, changepassword.Command):
    def handle(self, *args: Any, username: str | None, **options: Any) -> str | None:
        done = super().handle(*args, username=names.as_stored(username or ""), **options)
        return f"{done}. Any API tokens of that account are revoked."
