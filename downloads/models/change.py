from datetime import datetime
from typing import ClassVar, Self

from django.db import models
from django.db.models import Q
from django.db.models.functions import Coalesce

from downloads.models.conditions import Change
from downloads.models.snapshot import Snapshot


class ChangeSetQuerySet(models.QuerySet["ChangeSet"]):
    def noticed_after(self, moment: datetime | models.OuterRef | None) -> Self:
        """Add `noticed`, the time at which the snapshot that found the changes ended, if it has."""
        dated = self.annotate(noticed=Coalesce("noticed_at", "snapshot__finished_at"))
        return dated.filter(noticed__gt=moment) if moment else dated

    def since(self, moment: datetime | models.OuterRef | None) -> Self:
        """Keep what differs from that moment. A comment that came and went since is no change."""
        found = self.noticed_after(moment)
        return found.filter(Q(new_at=None) | Q(new_at__lte=moment)) if moment else found


class ChangeSet(models.Model):
    """Comments of one page of a refresh that changed in one way. It commits with that page."""

    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="change_sets")
    kind = models.CharField(max_length=8, choices=Change)
    # Set if an earlier snapshot found them. Snapshots finish under one lock, so these times
    # ascend in the order in which pages show them.
    noticed_at = models.DateTimeField(null=True)
    new_at = models.DateTimeField(null=True)  # Of removed comments: when a watch found them new.
    count = models.PositiveIntegerField()
    # Keys of the snapshot's rows. Removed comments have none, and are [comment_id, parent_id].
    members = models.JSONField()

    objects: ClassVar = ChangeSetQuerySet.as_manager()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.count} {self.kind}"
