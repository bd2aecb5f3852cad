"""Which relation each stored count counts. Whoever changes one holds `Control.locked()`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from django.db.models import F, Model
from django.db.models.functions import Greatest

from social.cache import keys
from social.models import Follow, Like, PersonCounts, Relation, VideoCounts

ROWS_PER_UPDATE = 900


@dataclass(frozen=True)
class Tally:
    """`table.column` holds the number of `relation` rows whose `end` is the row's owner."""

    table: type[Model]
    column: str
    relation: type[Relation]
    end: str
    key: Callable[[int], str]

    def add_one(self, owner: int) -> None:
        rows = self.table._default_manager
        if not rows.filter(pk=owner).update(**{self.column: F(self.column) + 1}):
            rows.create(pk=owner, **{self.column: 1})

    def subtract(self, owners: Iterable[int]) -> None:
        """One for each time that an owner is named. A drifted count stops at zero."""
        by_amount = defaultdict(list)
        for owner, amount in Counter(owners).items():
            by_amount[amount].append(owner)
        for amount, ids in by_amount.items():
            less = {self.column: Greatest(F(self.column) - amount, 0)}
            for start in range(0, len(ids), ROWS_PER_UPDATE):
                some = ids[start : start + ROWS_PER_UPDATE]
                self.table._default_manager.filter(pk__in=some).update(**less)


FOLLOWING = Tally(PersonCounts, "following", Follow, "follower", keys.person)
FOLLOWERS = Tally(PersonCounts, "followers", Follow, "target", keys.person)
LIKES_GIVEN = Tally(PersonCounts, "likes", Like, "user", keys.person)
LIKES_RECEIVED = Tally(VideoCounts, "likes", Like, "video", keys.video)
