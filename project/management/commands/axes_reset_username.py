from typing import Any

from axes.management.commands import axes_reset_username

from project.accounts import names
from project.management.base import NeedsDatabase


class Command(NeedsDatabase, axes_reset_username.Command):
    def handle(self, *args: Any, username: list[str], **options: Any) -> None:
        stored = [names.as_stored(name) for name in username]
        super().handle(*args, username=stored, **options)  # type: ignore[no-untyped-call]
