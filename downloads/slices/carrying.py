"""Spares a refresh the reply pages of threads that look as they did last time."""

from collections import defaultdict
from datetime import datetime
from math import ceil
from typing import Any

from downloads.models import Comment, Snapshot
from downloads.youtube import records
from downloads.youtube.client import COMMENTS_PER_PAGE
from downloads.youtube.prefetching import ThreadReplies
from downloads.youtube.records import Thread, is_far_short
from project.database.index_hints import using_index


def recall(previous: Snapshot | None, threads: list[Thread]) -> dict[str, ThreadReplies]:
    """Return the earlier copy's replies for those threads of a page that need no request."""
    if not (previous and threads):
        return {}
    stored = previous.comments.filter(comment_id__in=[each.comment.id for each in threads])
    heads = {
        each.comment_id: each
        for each in stored.only("snapshot", "comment_id", "reply_count", "inline_key")
    }
    alike = [each for each in threads if _looks_the_same(each, heads.get(each.comment.id))]
    replies = _replies(previous, [each.comment.id for each in alike])
    if not previous.is_still_stored():
        return {}
    return {
        each.comment.id: _joined(each, replies[each.comment.id])
        for each in alike
        if _are_reliable(previous, each, replies[each.comment.id])
    }


def source_for(snapshot: Snapshot, now: datetime) -> Snapshot | None:
    """A refresh may have waited for so long that its previous snapshot is too old by now."""
    previous = snapshot.previous if snapshot.carries else None
    return previous if previous and not previous.is_short and now < previous.half_life_at else None


def _looks_the_same(thread: Thread, head: Comment | None) -> bool:
    """A thread that an older version stored has no key."""
    if not head or head.reply_count != thread.reply_count:
        return False
    return head.inline_key in (None, records.key_of(thread.replies))


def _are_reliable(previous: Snapshot, thread: Thread, stored: dict[str, records.Comment]) -> bool:
    """YouTube counts hidden replies too, so a few less are suspect only after a troubled fetch."""
    is_short = previous.threads_gone and len(stored) < thread.reply_count
    if is_short or is_far_short(thread.reply_count, len(stored)):
        return False
    return all(each.id in stored and stored[each.id].text == each.text for each in thread.replies)


def _joined(thread: Thread, stored: dict[str, records.Comment]) -> ThreadReplies:
    replies = stored | {each.id: each for each in thread.replies}
    pages = max(ceil(len(replies) / COMMENTS_PER_PAGE), 1)
    return ThreadReplies(list(replies.values()), incomplete=False, units_saved=pages)


def _replies(previous: Snapshot, thread_ids: list[str]) -> dict[str, dict[str, records.Comment]]:
    """Replies keep the order of their arrival, which decides between those of the same second."""
    with using_index(Comment, "comment_by_time"):
        rows: list[Any] = list(
            previous.comments.filter(parent_id__in=thread_ids).values_list(named=True)
        )
    by_thread: dict[str, dict[str, records.Comment]] = defaultdict(dict)
    for row in sorted(rows):
        by_thread[row.parent_id][row.comment_id] = records.Comment(
            row.comment_id,
            row.parent_id,
            row.author,
            row.author_channel_id,
            row.text,
            row.likes,
            row.published_at,
            row.updated_at,
            row.has_image,
            row.read_at or previous.started_at,
        )
    return by_thread
