from django.contrib.auth.management.commands import createsuperuser
from django.core.exceptions import ValidationError

from project.accounts import names
from project.management.base import NeedsDatabase


class Command(NeedsDatabase, createsuperuser.Command):
    def _validate_username(self, username: str, *args: str) -> str | None:
        """Django would look for the name as it was typed, and then store it normalized."""
        name = names.as_stored(username)
        if refusal := super()._validate_username(name, *args):  # type: ignore[misc]
            return str(refusal)
        try:
            names.require_free(name)
        except ValidationError as error:
            return "; ".join(error.messages)
        return None
