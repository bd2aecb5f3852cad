from django.conf import settings
from django.db import models

from downloads.models.task import DownloadTask


class Tally(models.Model):
    """Some summaries of one selection, which a worker is to count or which are kept.

    It holds words of comments, so it is erased with them. See `downloads.summaries.keeping`.
    """

    download = models.ForeignKey(DownloadTask, models.CASCADE, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)  # Of who asked for what.
    request = models.JSONField()
    extent = models.CharField(max_length=64, blank=True)  # A hash of which comments were counted.
    changed_at = models.DateTimeField()  # When it was asked for, and then when it was done.
    kept_from = models.DateTimeField()  # That of its oldest snapshot.
    attempts = models.PositiveSmallIntegerField(default=0)
    percent = models.PositiveSmallIntegerField(default=0, db_index=True)
    tables = models.BinaryField(null=True)  # It comes with 100 percent.

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"tally {self.pk}"
