"""What people have said of comments. It holds only keyed hashes of them, so it never expires."""

from functools import cache
from hashlib import blake2b
from typing import NamedTuple, Self

from django.conf import settings
from django.db import models

from downloads.models.codebook import Codebook, Coder, Label


class LabelSecret(models.Model):
    """One row, which a migration makes. With SECRET_KEY, changing that would lose every label."""

    value = models.CharField(max_length=64)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return "the key of labels"


@cache
def _keyed() -> blake2b:
    return blake2b(key=bytes.fromhex(LabelSecret.objects.get().value), digest_size=8)


def label_key(text: str) -> int:
    """Labels are stored under this, so the way in which it is made must never change."""
    hashed = _keyed().copy()
    hashed.update(text.encode())
    return int.from_bytes(hashed.digest(), signed=True)


class Subject(NamedTuple):
    """A comment, as a label knows it."""

    comment: int
    video: int  # It tells which labelled comments a later fetch should have given.
    wording: int  # It tells whether the comment was edited since.

    @classmethod
    def of(cls, comment_id: str, video_id: str, text: str) -> Self:
        return cls(label_key(comment_id), label_key(video_id), label_key(f"{comment_id} {text}"))


class Mark(models.Model):
    """One coder has given one label to one comment."""

    label = models.ForeignKey(Label, models.CASCADE, related_name="marks", db_index=False)
    coder = models.ForeignKey(Coder, models.CASCADE, related_name="marks")
    comment = models.BigIntegerField()
    video = models.BigIntegerField()
    wording = models.BigIntegerField()
    created_at = models.DateTimeField()
    # It is no coder's own judgement, and counts in place of theirs.
    is_settled = models.BooleanField(default=False)
    # It was given to all the matches of a page. Those share their time, and are undone together.
    in_bulk = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(
                fields=["label", "is_settled", "comment", "coder"], name="mark_once"
            )
        ]
        indexes = [
            models.Index(fields=["comment"], name="mark_by_comment"),
            models.Index(fields=["video", "created_at"], name="mark_by_video"),
        ]

    def __str__(self) -> str:
        return f"mark {self.pk}"


class Note(models.Model):
    """A note is added or deleted but never changed, so two tabs cannot overwrite each other's."""

    codebook = models.ForeignKey(Codebook, models.CASCADE, related_name="notes")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    comment = models.BigIntegerField(db_index=True)
    text = models.TextField()
    created_at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"note {self.pk}"


class KeptAnswers(models.Model):
    """The comments that a file's filters by label stood for. See `downloads.comments.labelled`."""

    digest = models.CharField(max_length=64, primary_key=True)
    data = models.BinaryField()
    codebooks = models.JSONField()  # The keys of those whose labels it tells of.
    asked_at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"answers {self.digest[:8]}"
