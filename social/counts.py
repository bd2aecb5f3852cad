"""Which relation each stored count counts. Whoever changes one holds `Control.locked()`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import F, Model, QuerySet, Value
from django.db.models.functions import Greatest

from project.chunks import in_chunks
from social.cache import keys
from social.models import Follow, Like, PersonCounts, Relation, VideoCounts


@dataclass(frozen=True)
class Tally:
    """`table.column` holds the number of `relation` rows whose `end` is the row's owner.

    Like the lists, it leaves out a row whose `person`, at the other end, is inactive.
    """

    table: type[Model]
    column: str
    relation: type[Relation]
    end: str
    person: str | None
    key: Callable[[int], str]

    @property
    def is_counted(self) -> F | Value:
        return F(f"{self.person}__is_active") if self.person else Value(True)

    def counted(self) -> QuerySet[Any]:
        active = {f"{self.person}__is_active": True} if self.person else {}
        return self.relation._default_manager.filter(**active)

    def owners_that_count(self, user_id: int) -> list[int]:
        """Those whose count includes this person while the person is active."""
        rows = self.relation._default_manager.filter(**{str(self.person): user_id})
        return list(rows.values_list(self.end, flat=True))

    def add(self, owners: list[int]) -> None:
        """One for each owner."""
        rows = self.table._default_manager
        for some in in_chunks(owners):
            if rows.filter(pk__in=some).update(**{self.column: F(self.column) + 1}) < len(some):
                firsts = [self.table(pk=owner, **{self.column: 1}) for owner in some]
                rows.bulk_create(firsts, ignore_conflicts=True)

    def subtract(self, owners: Iterable[int]) -> None:
        """One for each time that an owner is named. A drifted count stops at zero."""
        by_amount = defaultdict(list)
        for owner, amount in Counter(owners).items():
            by_amount[amount].append(owner)
        for amount, ids in by_amount.items():
            less = {self.column: Greatest(F(self.column) - amount, 0)}
            for some in in_chunks(ids):
                self.table._default_manager.filter(pk__in=some).update(**less)


FOLLOWING = Tally(PersonCounts, "following", Follow, "follower", "target", keys.person)
FOLLOWERS = Tally(PersonCounts, "followers", Follow, "target", "follower", keys.person)
LIKES_GIVEN = Tally(PersonCounts, "likes", Like, "user", None, keys.person)
LIKES_RECEIVED = Tally(VideoCounts, "likes", Like, "video", "user", keys.video)
