from datetime import datetime, tzinfo

from django.utils import timezone


def with_zone(moment: datetime, zone: tzinfo | None = None) -> str:
    """A time that reads the same in any language, in the current zone unless one is given."""
    local = timezone.localtime(moment, zone)
    return f"{local:%Y-%m-%d %H:%M} {local.tzinfo}"
