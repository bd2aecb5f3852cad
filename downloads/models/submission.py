from django.db import models

from downloads.models.task import DownloadTask


class Submission(models.Model):
    """A POST to the API with an Idempotency-Key, and the download that it was answered with."""

    # Hashes of the key, and of what was asked.
    key = models.CharField(max_length=64, db_index=True)
    digest = models.CharField(max_length=64)
    made_at = models.DateTimeField()
    task = models.ForeignKey(DownloadTask, models.CASCADE, related_name="+")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"submission {self.pk}"
