from django.db import models
from django.utils.translation import gettext_lazy as _

from downloads.models.fields import ExactCharField

# What the API says of a video.
DETAILS = (
    "title",
    "channel_id",
    "channel_title",
    "comment_count",
    "view_count",
    "youtube_likes",
    "published_at",
)


class Video(models.Model):
    youtube_id = ExactCharField(_("YouTube id"), max_length=32, unique=True)
    title = models.CharField(_("title"), max_length=255, blank=True)
    channel_id = ExactCharField(_("channel id"), max_length=64, blank=True)
    channel_title = models.CharField(_("channel"), max_length=255, blank=True)
    comment_count = models.PositiveIntegerField(_("YouTube's comment count"), null=True, blank=True)
    view_count = models.PositiveBigIntegerField(_("views"), null=True, blank=True)
    youtube_likes = models.PositiveBigIntegerField(_("likes on YouTube"), null=True, blank=True)
    published_at = models.DateTimeField(_("published"), null=True, blank=True)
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

    @property
    def comment_url_prefix(self) -> str:
        """A comment's id after this prefix makes the address of that comment."""
        return f"{self.url}&lc="
