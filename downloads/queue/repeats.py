"""Tells whether a person has asked for the same comments before. Every front asks here."""

from datetime import datetime, timedelta

from django.db.models import Q

from downloads.models import UNFINISHED, DownloadTask, Sender, Status
from downloads.models.conditions import Conditions

# Only time tells a repeat, after a lost answer or the Back button, from a wish for a newer file.
REPEATS_WITHIN = timedelta(minutes=10)


def same_comments(asked: DownloadTask, *among: Q) -> list[DownloadTask]:
    """Return the owner's downloads of the same videos, purpose, filters and pseudonyms.

    A daily script leaves thousands, so `among` says which of them are worth reading.
    The newest comes first.
    """
    own = DownloadTask.objects.filter(
        *among,
        user=asked.user_id,
        fingerprint=asked.fingerprint,
        purpose=asked.purpose,
    )
    found = own.exclude(pk=asked.pk).select_related("snapshot").order_by("-task_create_time", "-pk")
    shown = _shown_by(asked)
    return [each for each in found if _shown_by(each) == shown and _takes_same_videos(each, asked)]


def _takes_same_videos(one: DownloadTask, other: DownloadTask) -> bool:
    """Both have the same links. A list is the same whatever is ticked in it."""
    return one.video_scope == other.video_scope and (
        one.lists_only or set(one.unticked) == set(other.unticked)
    )


def repeated(asked: DownloadTask, now: datetime) -> list[DownloadTask]:
    """Return the downloads that can stand in for one that is not saved yet, the best first."""
    is_current = Q(status__in=UNFINISHED) | Q(task_create_time__gt=now - REPEATS_WITHIN)
    found = [
        each
        for each in same_comments(asked, is_current)
        if _how_asked(each) == _how_asked(asked) and _answers(each, asked, now)
    ]
    return sorted(found, key=lambda each: each.conditions.scope != asked.conditions.scope)


def _shown_by(task: DownloadTask) -> tuple[object, ...]:
    conditions = task.readable_conditions or Conditions()
    return [each.as_typed() for each in conditions.all_filters], conditions.pseudonyms_of


def _how_asked(task: DownloadTask) -> tuple[object, ...]:
    return task.sender, task.refresh, task.quick, task.source_id, task.lost_links, task.chosen


def _answers(earlier: DownloadTask, asked: DownloadTask, now: datetime) -> bool:
    is_identical = earlier.valid_conditions == asked.conditions
    is_one_step = asked.source_id or asked.lists_only  # Back leads to its button.
    if asked.sender == Sender.API or (asked.sender == Sender.PAGE and is_one_step):
        is_recent = now - earlier.task_create_time < REPEATS_WITHIN
        has_result = is_recent and earlier.status == Status.SUCCESS
        return is_identical and (earlier.is_unfinished or has_result)
    if asked.sender == Sender.API_WITH_KEY:
        return False
    # A retry's earlier file has the options that it was made with.
    if not earlier.is_unfinished or earlier.file or not earlier.valid_conditions:
        return False
    if asked.sender == Sender.COMMAND or asked.refresh:
        return is_identical
    return _can_take(earlier, asked.conditions)


def _can_take(earlier: DownloadTask, conditions: Conditions) -> bool:
    """A person who sends the form again has changed their mind, but must lose nothing by it."""
    scope = earlier.conditions.scope
    has_begun = earlier.is_batch or earlier.comments_up_to
    return conditions.scope == scope if has_begun else conditions.scope.covers(scope)
