from collections.abc import Callable
from datetime import datetime, timedelta

from django.conf import settings
from django.db import models
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from downloads.models.fields import ExactCharField, ExactTextField
from downloads.models.video import Video
from downloads.reasons import Reason, explain
from downloads.youtube.paging import Cursor
from downloads.youtube.scope import Scope
from project.chunks import VALUES_PER_QUERY
from project.database.loading import QuicklyLoaded

# Of `Snapshot.all_comments`, which takes the other values for the keys of its layers.
IDS_PER_QUERY = VALUES_PER_QUERY // 2


def retention() -> timedelta:
    return timedelta(days=settings.RETENTION_DAYS)


def kept_from(snapshot: str) -> Coalesce:
    """This is `Snapshot.kept_from` in SQL. Give the path to the snapshot, such as "snapshot__"."""
    return Coalesce(f"{snapshot}oldest_data_at", f"{snapshot}started_at")


class Snapshot(QuicklyLoaded):
    """One fetch of one video. It only grows, and holds the comments up to `started_at`.

    A watch's check stores only the threads that have changed, as a layer over an earlier copy.
    Its counts are those of the whole copy, whose rows are `all_comments`.
    """

    video = models.ForeignKey(Video, models.CASCADE, related_name="snapshots")

    relevance = models.BooleanField(default=False)
    newest = models.PositiveIntegerField(null=True)
    since = models.DateTimeField(null=True)
    replies = models.BooleanField(default=True)

    started_at = models.DateTimeField(default=timezone.now, db_index=True)
    advanced_at = models.DateTimeField(null=True)  # When a page was last stored.
    finished_at = models.DateTimeField(null=True)
    cursor = models.JSONField(default=dict)
    gap = models.CharField(max_length=32, blank=True)  # A Reason, if comments are missing.
    # The size of that gap, where it is known: in the video, or in the threads that lack replies.
    gap_counted = models.PositiveIntegerField(default=0)
    gap_given = models.PositiveIntegerField(default=0)
    # No task can join a discarded snapshot, and its comments are being deleted.
    discarded = models.BooleanField(default=False)

    video_checked = models.BooleanField(default=False)
    youtube_count = models.PositiveIntegerField(null=True)
    counted_at = models.DateTimeField(null=True)
    thread_count = models.PositiveIntegerField(default=0)
    # These threads were listed, but were gone when their replies were asked for.
    threads_gone = models.PositiveIntegerField(default=0)
    row_count = models.PositiveIntegerField(default=0)
    last_comment = models.BigIntegerField(default=0)  # The id of the row that arrived last.
    units = models.PositiveIntegerField(default=0)

    # A refresh records how it differs from its owner's last snapshot. Without one, all is new.
    is_refresh = models.BooleanField(default=False)
    previous = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    compared_with = models.DateTimeField(null=True)  # When `previous` began, kept after it.
    # A comment that the previous one cannot have had is new if it was posted since. None: all are.
    new_since = models.DateTimeField(null=True)
    tells_removals = models.BooleanField(default=False)
    # A watch's snapshot also keeps the earlier changes that were noticed after this.
    unseen_since = models.DateTimeField(null=True)
    # A quick refresh takes the replies of unchanged threads from the previous snapshot.
    carries = models.BooleanField(default=False)
    carried_count = models.PositiveIntegerField(default=0)
    carried_from = models.DateTimeField(null=True)  # When the oldest of those was read.
    units_saved = models.PositiveIntegerField(default=0)
    oldest_data_at = models.DateTimeField(null=True)  # If it has data of an earlier one.

    # Keys of the snapshots whose rows make up its copy, oldest first. Empty: it has them all.
    layers = models.JSONField(default=list)
    # Until it is finished, the copy that it adds to.
    base = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    carried_threads = models.PositiveIntegerField(default=0)  # Those that a layer did not read.

    class Meta:
        verbose_name = _("snapshot")
        verbose_name_plural = _("snapshots")
        indexes = [
            models.Index(fields=["finished_at", "started_at"], name="snapshot_unfinished"),
            models.Index(fields=["finished_at", "oldest_data_at"], name="snapshot_unfinished_data"),
        ]

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} {self.pk}"

    @property
    def scope(self) -> Scope:
        return Scope(self.relevance, self.newest, self.since, self.replies)

    @property
    def layer_ids(self) -> list[int]:
        return list(self.layers) or [self.pk]

    @property
    def in_copy(self) -> models.Q:
        """Return SQL for the rows of Comment that make up the copy."""
        if not self.layers:
            return models.Q(snapshot=self.pk)
        replaced = Replacement.objects.filter(layer__in=self.layers).values("comment")
        return models.Q(snapshot__in=self.layers) & ~models.Q(pk__in=replaced)

    @property
    def all_comments(self) -> "models.QuerySet[Comment]":
        return Comment.objects.filter(self.in_copy)

    def has_rows_of(self, other: "Snapshot") -> bool:
        """Return whether it is the other copy with more layers, or with none."""
        return set(other.layer_ids) <= set(self.layer_ids)

    def comments_apart_from(self, other: "Snapshot | None") -> "models.QuerySet[Comment]":
        """Return its rows but those that the other copy shares, which are the same in both."""
        own, others = set(self.layer_ids), set(other.layer_ids if other else ())
        if own <= others:
            replaced = Replacement.objects.filter(layer__in=others - own)
            return self.all_comments.filter(pk__in=replaced.values("comment"))
        return self.all_comments.filter(snapshot__in=own - others)

    @property
    def read_in_full_at(self) -> datetime:
        """Every comment of the copy was read at this time or later."""
        return self.carried_from or self.started_at

    @property
    def all_threads_read_at(self) -> datetime:
        """A quick refresh reads every thread, and a layer may not."""
        return self.read_in_full_at if self.layers else self.started_at

    @property
    def threads_read(self) -> int:
        return self.thread_count - self.carried_threads

    @property
    def has_begun(self) -> bool:
        return bool(self.cursor or self.row_count)

    @property
    def shortfall(self) -> str:
        """Return the Reason why the snapshot is partial as it stands, or "" if it is complete."""
        return self.gap if self.finished_at else Reason.UNFINISHED

    @property
    def is_short(self) -> bool:
        """A short snapshot lacks, or is likely to lack, comments that another fetch could get."""
        is_suspect = not self.finished_at and Cursor(**self.cursor).is_suspect
        return is_suspect or self.gap not in ("", Reason.RELEVANCE_CUT)

    @property
    def hides_removals(self) -> bool:
        return bool(self.compared_with and not self.tells_removals)

    @property
    def may_have_older_rows(self) -> bool:
        """Carried replies were read before the snapshot began, and more may come until it ends."""
        return bool(self.layers or self.carried_count or (self.carries and not self.finished_at))

    def explain(self, reason: str) -> str:
        """The sentence for the snapshot's own gap also gives the gap's size."""
        if reason != self.gap or self.gap_counted <= self.gap_given:
            return explain(reason)
        sentences = gettext("%(reason)s YouTube counts %(counted)s and gave %(given)s.")
        figures = {"counted": f"{self.gap_counted:,}", "given": f"{self.gap_given:,}"}
        return sentences % {"reason": explain(reason), **figures}

    def period(self) -> Callable[[datetime], bool]:
        """Return a test of whether the finished snapshot reaches back to a thread of some time."""
        edge = None
        if self.newest:  # Of threads from the same second as the last, some may be beyond it.
            times = self.all_comments.filter(parent_id="").values_list("published_at", flat=True)
            edge = times.order_by("-published_at")[self.newest - 1 :].first()
        return lambda time: not (edge and time <= edge) and not (self.since and time < self.since)

    def is_still_stored(self) -> bool:
        """Ask after reading its comments: they are deleted only once this has turned false."""
        return Snapshot.objects.filter(pk=self.pk, discarded=False).exists()

    def note_data_from(self, read_at: datetime) -> None:
        self.oldest_data_at = min(self.kept_from, read_at)

    @property
    def kept_from(self) -> datetime:
        """Copying data into a snapshot gives it no longer a life."""
        return self.oldest_data_at or self.started_at

    @property
    def half_life_at(self) -> datetime:
        """A refresh takes nothing from a snapshot after this, or it would soon expire as well."""
        return self.kept_from + retention() / 2

    @property
    def expires_at(self) -> datetime:
        return self.kept_from + retention()


class Comment(models.Model):
    id = models.BigAutoField(primary_key=True)  # Also the order of arrival.
    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="comments", db_index=False)
    comment_id = ExactCharField(max_length=160)
    parent_id = ExactCharField(max_length=160, blank=True)  # Empty for a thread's first comment.
    author = ExactTextField(blank=True)
    author_channel_id = ExactCharField(max_length=64, blank=True)
    text = ExactTextField(blank=True)
    likes = models.IntegerField(default=0)
    reply_count = models.IntegerField(default=0)
    published_at = models.DateTimeField()
    updated_at = models.DateTimeField()
    by_uploader = models.BooleanField(default=False)
    has_image = models.BooleanField(default=False)
    read_at = models.DateTimeField(null=True)  # Only for a reply that was carried over.
    inline_key = models.IntegerField(null=True)  # See `Thread.inline_key`.

    class Meta:
        verbose_name = _("comment")
        verbose_name_plural = _("comments")
        constraints = [
            models.UniqueConstraint(fields=["snapshot", "comment_id"], name="comment_once")
        ]
        indexes = [
            models.Index(fields=["snapshot", "parent_id", "published_at"], name="comment_by_time"),
            models.Index(
                fields=["snapshot", "parent_id", "likes", "published_at"], name="comment_by_likes"
            ),
        ]

    def __str__(self) -> str:
        return self.comment_id


class Replacement(models.Model):
    """A row of a lower layer that a layer takes out of its copy. A thread's rows go together."""

    layer = models.ForeignKey(Snapshot, models.CASCADE, related_name="replacements")
    # With a foreign key, each comment that is erased would be looked for here.
    comment = models.BigIntegerField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"comment {self.comment} in snapshot {self.layer_id}"


class Block(models.Model):
    """A run of a snapshot's comments as filters read them. See `downloads.search.blocks`."""

    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="blocks")
    data = models.BinaryField()  # One column, since InnoDB gives each long value pages of its own.

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"block {self.pk}"
