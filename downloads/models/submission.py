from django.conf import settings
from django.db import models

from downloads.models.batch import Batch
from downloads.models.task import DownloadTask
from downloads.models.work import Work


class Submission(models.Model):
    """A POST to the API and the download that it made, for a repeat to find."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    # Hashes of its Idempotency-Key, if it had one, and of what it asked.
    key = models.CharField(max_length=64, blank=True)
    digest = models.CharField(max_length=64)
    made_at = models.DateTimeField()
    task = models.ForeignKey(DownloadTask, models.CASCADE, null=True, related_name="+")
    batch = models.ForeignKey(Batch, models.CASCADE, null=True, related_name="+")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"submission {self.pk}"

    @property
    def work(self) -> Work:
        work = self.task or self.batch
        assert work
        return work
