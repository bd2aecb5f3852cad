"""Replies, oldest first. One thread can have any number, so every read has a limit."""

from collections import defaultdict

from downloads import keyset
from downloads.comments import paging
from downloads.comments.paging import Page, Place
from downloads.models import Comment

ORDERING = ("published_at", "id")
UNDER_A_THREAD = 3
PER_PAGE = 50

# The ORM cannot join limited queries on SQLite, and its sliced prefetch reads every reply.
FIRST_OF_ONE_THREAD = f"""
    SELECT * FROM (
        SELECT * FROM {Comment._meta.db_table} WHERE snapshot_id = %s AND parent_id = %s
        ORDER BY {", ".join(ORDERING)} LIMIT {UNDER_A_THREAD + 1}
    ) AS first_replies
"""


def first_few(threads: list[Comment]) -> dict[str, Page]:
    """By the id of each thread that has any, in one query."""
    found = defaultdict(list)
    for reply in _read_first([thread for thread in threads if thread.reply_count]):
        found[reply.parent_id].append(reply)
    return {
        thread_id: Page(replies[:UNDER_A_THREAD], False, has_next=len(replies) > UNDER_A_THREAD)
        for thread_id, replies in found.items()
    }


def page(thread: Comment, place: Place) -> Page:
    replies = Comment.objects.filter(snapshot=thread.snapshot_id, parent_id=thread.comment_id)
    return paging.read(keyset.along(replies, "comment_by_time"), ORDERING, place, PER_PAGE)


def _read_first(threads: list[Comment]) -> list[Comment]:
    if not threads:
        return []
    sql = "UNION ALL".join([FIRST_OF_ONE_THREAD] * len(threads))
    params = [value for thread in threads for value in (thread.snapshot_id, thread.comment_id)]
    return sorted(Comment.objects.raw(sql, params), key=lambda each: (each.published_at, each.pk))
