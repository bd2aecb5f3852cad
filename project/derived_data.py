"""Whether the operator's Google project may derive data. As with the key, the environment wins."""

from django.conf import settings

from project.database.bulk import upsert
from project.models import DerivedData


def is_allowed() -> bool:
    if settings.DERIVED_DATA is not None:
        return bool(settings.DERIVED_DATA)
    return DerivedData.objects.filter(is_allowed=True).exists()


def store(*, allowed: bool) -> DerivedData:
    row = DerivedData(pk=1, is_allowed=allowed)
    upsert(DerivedData, [row], "is_allowed")
    return row
