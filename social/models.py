"""Only `social.services` writes these rows.

A relation's keys to people and videos are DO_NOTHING, because Django's cascade would load every row
and leave the counts behind. `social.signals` removes the rows in bulk instead.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

from django.conf import settings
from django.db import models, transaction
from django.db.models import F, Q
from django.dispatch import Signal
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from downloads.models import DownloadTask, Video
from project.database.bulk import upsert

Deleted = tuple[int, dict[str, int]]

# Sent under the lock, with the queryset as `rows`. Django's pre_delete would load every row.
pre_bulk_delete = Signal()


class RelationQuerySet(models.QuerySet):
    def delete(self) -> Deleted:
        with Control.locked():
            pre_bulk_delete.send(self.model, rows=self)
            return super().delete()

    # As in Django's own, this keeps it off the manager and out of templates.
    delete.queryset_only = delete.alters_data = True  # type: ignore[attr-defined]


class Relation(models.Model):
    """A follow or a like. However it is deleted, the counts and the cache follow."""

    created_at = models.DateTimeField(_("created"), default=timezone.now)

    objects: ClassVar = RelationQuerySet.as_manager()

    class Meta:
        abstract = True

    def delete(self, *args: Any, **kwargs: Any) -> Deleted:
        return type(self)._default_manager.filter(pk=self.pk).delete()


class Follow(Relation):
    follower = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.DO_NOTHING,
        related_name="follows",
        db_index=False,
        verbose_name=_("follower"),
    )
    target = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.DO_NOTHING,
        related_name="followed_by",
        db_index=False,
        verbose_name=_("person followed"),
    )

    class Meta:
        verbose_name = _("follow")
        verbose_name_plural = _("follows")
        constraints = [
            models.UniqueConstraint(fields=["follower", "target"], name="follow_once"),
            models.CheckConstraint(condition=~Q(follower=F("target")), name="no_self_follow"),
        ]
        indexes = [
            models.Index(fields=["follower", "id"], name="follow_by_follower"),
            models.Index(fields=["target", "id"], name="follow_by_target"),
        ]

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} {self.pk}"


class Like(Relation):
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.DO_NOTHING,
        related_name="likes",
        db_index=False,
        verbose_name=_("person"),
    )
    video = models.ForeignKey(
        Video, models.DO_NOTHING, related_name="likes", db_index=False, verbose_name=_("video")
    )

    class Meta:
        verbose_name = _("like")
        verbose_name_plural = _("likes")
        constraints = [models.UniqueConstraint(fields=["user", "video"], name="like_once")]
        indexes = [
            models.Index(fields=["user", "id"], name="like_by_user"),
            models.Index(fields=["video", "id"], name="like_by_video"),
        ]

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} {self.pk}"


class Audience(models.TextChoices):
    CHOSEN = "CHOSEN", _("Chosen people")
    FRIENDS = "FRIENDS", _("Friends")
    EVERYONE = "EVERYONE", _("Everyone signed in")


class Share(models.Model):
    """A watch is shared through its row of the queue, which lasts for as long as it does."""

    task = models.OneToOneField(
        DownloadTask, models.CASCADE, related_name="share", verbose_name=_("task")
    )
    audience = models.CharField(_("audience"), max_length=8, choices=Audience)
    # Only the owner may know them. As the field is not editable, the admin leaves it out.
    people = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="+", editable=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now)

    class Meta:
        verbose_name = _("share")
        verbose_name_plural = _("shares")

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} {self.pk}"


class PersonCounts(models.Model):
    """A missing row means zeros."""

    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.DO_NOTHING, primary_key=True, related_name="counts"
    )
    # Signed, since MySQL refuses to even compute 0 - 1 from an unsigned column.
    followers = models.IntegerField(default=0)
    following = models.IntegerField(default=0)
    likes = models.IntegerField(default=0)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"counts of person {self.pk}"


class VideoCounts(models.Model):
    """A missing row means zero."""

    video = models.OneToOneField(Video, models.DO_NOTHING, primary_key=True, related_name="counts")
    likes = models.IntegerField(default=0)

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["likes", "video"], name="most_liked")]

    def __str__(self) -> str:
        return f"counts of video {self.pk}"


class Control(models.Model):
    """The single row that every change to follows, likes and counts locks first."""

    locked_at = models.DateTimeField(auto_now=True)
    # Set while a failed cache delete has yet to be made good: when the next try is due.
    cache_retry_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return "social control"

    @classmethod
    @contextmanager
    def locked(cls) -> Iterator[None]:
        """One lock leaves no order to get wrong, even in a cascade that cannot be retried."""
        with transaction.atomic():
            # On MySQL, rivals that found the row missing would deadlock in get_or_create.
            upsert(cls, [cls(pk=1)], "locked_at")
            yield
