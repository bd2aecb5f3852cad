from django.db import models


class OutdatedFile(models.Model):
    """A stored file that tells more than it may, and must be written again before it is opened."""

    name = models.CharField(max_length=255, unique=True)  # In the storage.

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.name
