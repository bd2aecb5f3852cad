"""A thread's replies, held against the number that the thread promises."""

from typing import NamedTuple

from downloads.youtube.client import Client
from downloads.youtube.counts import is_far_short
from downloads.youtube.errors import ThreadDeleted, Unavailable, Unexpected
from downloads.youtube.records import Comment, Replies, Thread

TRIES = 2


class Verdict(NamedTuple):
    replies: list[Comment]
    incomplete: bool  # Too few for a normal shortfall.
    # It has just been deleted, or so it seems. That is believed of only a few threads in a video.
    seems_gone: bool = False
    units_saved: int = 0  # If they are known from an earlier fetch.


def replies_of(client: Client, video_id: str, thread: Thread) -> Verdict:
    found = {reply.id: reply for reply in thread.replies}
    for _ in range(TRIES):
        given, was_cut = _ask(client, thread)
        found.update((reply.id, reply) for reply in given)
        denies_inline_replies = bool(thread.replies) and not given
        if not (denies_inline_replies or is_far_short(thread.reply_count, len(found))):
            break
    counted = thread.reply_count
    is_short = is_far_short(counted, len(found)) or (was_cut and len(found) < counted)
    if is_short and not _is_gone(client, video_id, thread):
        return Verdict(list(found.values()), incomplete=True)
    seems_gone = is_short or denies_inline_replies
    return Verdict(list(found.values()), incomplete=False, seems_gone=seems_gone)


def _ask(client: Client, thread: Thread) -> Replies:
    try:
        return client.replies(thread.comment.id)
    except ThreadDeleted:
        return Replies([], incomplete=False)


def _is_gone(client: Client, video_id: str, thread: Thread) -> bool:
    """All threads seem deleted once their video is, so the video must still be there."""
    try:
        return not client.has_thread(thread.comment.id) and bool(client.video(video_id))
    except (Unavailable, Unexpected):
        return False
