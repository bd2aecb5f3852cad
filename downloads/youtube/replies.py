"""A thread's replies, held against the number that the thread promises."""

from .client import Client
from .errors import ThreadDeleted, Unavailable, Unexpected
from .records import Comment, Replies, Thread

# Up to this many, all of a thread's replies may well be hidden or deleted.
FEW_REPLIES = 20


def replies_of(client: Client, video_id: str, thread: Thread) -> Replies:
    """They are incomplete if they are too few to be a normal shortfall."""
    found = {reply.id: reply for reply in thread.replies}
    was_cut = _add_replies(client, thread, found)
    if _is_far_short(thread, len(found)):
        was_cut = _add_replies(client, thread, found)
    is_short = _is_far_short(thread, len(found)) or (was_cut and len(found) < thread.reply_count)
    return Replies(list(found.values()), is_short and not _is_gone(client, video_id, thread))


def _add_replies(client: Client, thread: Thread, found: dict[str, Comment]) -> bool:
    """Return whether the pages showed signs of being cut."""
    try:
        fetched = client.replies(thread.comment.id)
    except ThreadDeleted:
        return False
    found.update((reply.id, reply) for reply in fetched.comments)
    return fetched.incomplete


def _is_far_short(thread: Thread, found: int) -> bool:
    return thread.reply_count > FEW_REPLIES and found < thread.reply_count / 2


def _is_gone(client: Client, video_id: str, thread: Thread) -> bool:
    """All threads seem deleted once their video is, so that must still be there."""
    try:
        return not client.has_thread(thread.comment.id) and bool(client.video(video_id))
    except (Unavailable, Unexpected):
        return False
