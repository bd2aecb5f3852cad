from collections.abc import Sequence

from django.db import models
from django.utils.translation import gettext_lazy as _

from downloads.models.fields import ExactCharField
from project.chunks import in_chunks
from project.database.loading import QuicklyLoaded

# What the API says of a video.
DETAILS = (
    "title",
    "channel_id",
    "channel_title",
    "comment_count",
    "view_count",
    "youtube_likes",
    "published_at",
    "length_seconds",
)


class Video(QuicklyLoaded):
    youtube_id = ExactCharField(_("YouTube id"), max_length=32, unique=True)
    title = models.CharField(_("title"), max_length=255, blank=True)
    channel_id = ExactCharField(_("channel id"), max_length=64, blank=True)
    channel_title = models.CharField(_("channel"), max_length=255, blank=True)
    comment_count = models.PositiveIntegerField(_("YouTube's comment count"), null=True, blank=True)
    view_count = models.PositiveBigIntegerField(_("views"), null=True, blank=True)
    youtube_likes = models.PositiveBigIntegerField(_("likes on YouTube"), null=True, blank=True)
    published_at = models.DateTimeField(_("published"), null=True, blank=True)
    length_seconds = models.PositiveIntegerField(_("length in seconds"), null=True, blank=True)
    # When the API gave the fields above. They are blanked once they are too old to keep.
    refreshed_at = models.DateTimeField(_("refreshed"), null=True, blank=True, db_index=True)

    SEARCHED = ("youtube_id", "title", "channel_title")

    class Meta:
        verbose_name = _("video")
        verbose_name_plural = _("videos")

    def __str__(self) -> str:
        # Not the title: the admin log keeps this text for longer than API data may be kept.
        return self.youtube_id

    @property
    def name(self) -> str:
        return self.title or self.youtube_id

    @property
    def searched_text(self) -> str:
        return " ".join(getattr(self, name) for name in self.SEARCHED)

    @property
    def url(self) -> str:
        return f"https://www.youtube.com/watch?v={self.youtube_id}"

    def url_at(self, second: int) -> str:
        return f"{self.url}&t={second}s"

    @property
    def comment_url_prefix(self) -> str:
        """A comment's id after this prefix makes the address of that comment."""
        return f"{self.url}&lc="


class Description(models.Model):
    """What an uploader wrote about a video. It is too long to be read along with the video's row.

    Rows are added and erased but never changed, as comments are, so that SQLite keeps no old text.
    """

    video = models.ForeignKey(Video, models.CASCADE, related_name="+")
    text = models.TextField()
    tags = models.TextField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"description of video {self.video_id}"

    @classmethod
    def latest_of(cls, videos: Sequence[Video]) -> dict[int, "Description"]:
        found = (cls.objects.filter(video__in=some).order_by("pk") for some in in_chunks(videos))
        return {each.video_id: each for some in found for each in some}
