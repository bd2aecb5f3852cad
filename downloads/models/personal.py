"""What a person keeps for all their downloads. None of it is YouTube's data, so none expires."""

from dataclasses import replace
from typing import Any

from django.conf import settings
from django.db import models

from downloads.models.conditions import Conditions, Filters
from downloads.models.fields import ExactCharField

NO_PSEUDONYMS = 0


class Mute(models.Model):
    """An author or a text, by the hash that blocks have for it."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    key = models.BigIntegerField()
    # Among another person's pseudonyms, only what was muted among those counts. Otherwise muting
    # a name elsewhere would show whose pseudonym it is.
    pseudonyms_of = models.BigIntegerField(default=NO_PSEUDONYMS)

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["user", "pseudonyms_of", "key"], name="mute_once")
        ]

    def __str__(self) -> str:
        return f"mute {self.pk}"

    @staticmethod
    def place(user_id: int | None, conditions: Conditions) -> dict[str, Any]:
        """Return the fields of the mutes that count for this person under these conditions."""
        is_others = conditions.has_others_pseudonyms(user_id)
        owner = conditions.pseudonyms_of if is_others else NO_PSEUDONYMS
        return {"user_id": user_id, "pseudonyms_of": owner}

    @classmethod
    def keys_of(cls, user_id: int | None, conditions: Conditions) -> tuple[int, ...]:
        own = cls.objects.filter(**cls.place(user_id, conditions))
        return tuple(own.order_by("key").values_list("key", flat=True))

    @classmethod
    def filled_in(cls, filters: Filters, user_id: int | None, conditions: Conditions) -> Filters:
        """Give filters that ask about muted comments the person's mutes of this moment."""
        return (
            replace(filters, mutes=cls.keys_of(user_id, conditions)) if filters.muted else filters
        )


class SavedSearch(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    name = ExactCharField(max_length=40)
    query = models.TextField()

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["user", "name"], name="search_once")]

    def __str__(self) -> str:
        return f"saved search {self.pk}"

    @classmethod
    def of(cls, user_id: int | None) -> dict[str, str]:
        """Return the person's queries by name, in the order in which they were saved."""
        return dict(cls.objects.filter(user=user_id).order_by("pk").values_list("name", "query"))
