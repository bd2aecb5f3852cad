"""A quicker way from a row to an instance, for the models that a page reads thousands of."""

from collections.abc import Collection
from typing import Any, Self

from django.db import models
from django.db.models.base import ModelState


class QuicklyLoaded(models.Model):
    """Rows become instances without `__init__`, as pickles do, so `post_init` is not sent."""

    class Meta:
        abstract = True

    @classmethod
    def from_db(  # type: ignore[override]  # The stubs are those of a later Django.
        cls, db: str | None, field_names: Collection[str], values: Collection[Any]
    ) -> Self:
        instance, state = cls.__new__(cls), ModelState()
        state.adding, state.db = False, db
        vars(instance).update(zip(field_names, values, strict=True), _state=state)
        return instance
