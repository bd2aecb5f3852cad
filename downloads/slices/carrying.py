"""Spares a refresh the reply pages of threads that look as they did last time."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from math import ceil
from typing import Any

from downloads.models import Comment, Snapshot
from downloads.models.snapshot import IDS_PER_QUERY
from downloads.youtube import records
from downloads.youtube.client import COMMENTS_PER_PAGE
from downloads.youtube.prefetching import ThreadReplies
from downloads.youtube.records import Thread, is_far_short
from project.chunks import in_chunks
from project.database.index_hints import using_index


def recall(previous: Snapshot | None, threads: list[Thread]) -> dict[str, ThreadReplies]:
    """Return the earlier copy's replies for those threads of a page that need no request."""
    if not (previous and threads):
        return {}
    stored = stored_threads(previous, [each.comment.id for each in threads])
    if not previous.is_still_stored():
        return {}
    return {
        each.comment.id: _joined(each, old)
        for each in threads
        if (old := stored.get(each.comment.id)) and can_carry(previous, each, old)
    }


def source_for(snapshot: Snapshot, now: datetime) -> Snapshot | None:
    """A refresh may have waited for so long that its previous snapshot is too old by now."""
    previous = snapshot.previous if snapshot.carries else None
    return previous if previous and not previous.is_short and now < previous.half_life_at else None


def can_carry(previous: Snapshot, new: Thread, old: Thread) -> bool:
    """A thread that an older version stored has no key."""
    is_alike = old.inline_key in (None, records.key_of(new.replies))
    if not is_alike or old.reply_count != new.reply_count:
        return False
    # YouTube counts hidden replies too, so a few less are suspect only after a troubled fetch.
    if (previous.threads_gone and old.is_short) or is_far_short(old.reply_count, len(old.replies)):
        return False
    texts = {each.id: each.text for each in old.replies}
    return all(texts.get(each.id) == each.text for each in new.replies)


def stored_threads(copy: Snapshot, ids: Sequence[str]) -> dict[str, Thread]:
    """Replies keep the order of their arrival, which decides between those of the same second."""
    read_at = copy.all_threads_read_at
    found = {}
    for some in in_chunks(ids, IDS_PER_QUERY):
        heads = _rows(copy, comment_id__in=some)
        parents = [each.comment_id for each in heads if each.reply_count]
        with using_index(Comment, "comment_by_time"):
            rows = _rows(copy, parent_id__in=parents)
        replies = defaultdict(list)
        for row in rows:
            replies[row.parent_id].append(_record(row, read_at))
        for row in heads:
            parts = row.reply_count, replies[row.comment_id], row.inline_key
            found[row.comment_id] = Thread(_record(row, read_at), *parts)
    return found


def _rows(copy: Snapshot, **fields: list[str]) -> list[Any]:
    rows: list[Any] = list(copy.all_comments.filter(**fields).values_list(named=True))
    return sorted(rows)


def _joined(new: Thread, old: Thread) -> ThreadReplies:
    replies = {each.id: each for each in (*old.replies, *new.replies)}
    pages = max(ceil(len(replies) / COMMENTS_PER_PAGE), 1)
    return ThreadReplies(list(replies.values()), incomplete=False, units_saved=pages)


def _record(row: Any, read_at: datetime) -> records.Comment:
    return records.Comment(
        row.comment_id,
        row.parent_id,
        row.author,
        row.author_channel_id,
        row.text,
        row.likes,
        row.published_at,
        row.updated_at,
        row.has_image,
        row.read_at or read_at,
    )
