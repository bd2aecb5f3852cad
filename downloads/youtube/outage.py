"""Tells an outage of YouTube's comments from the fault of one video or thread."""

from collections.abc import Sequence
from contextlib import suppress

from .client import NO_VIDEO, Client
from .errors import CommentsDown, ThreadDeleted, Transient, Unavailable, Unexpected

# These say nothing about whether comments can be read.
INCONCLUSIVE = (ThreadDeleted, Unavailable, Unexpected)


def probe_comments(client: Client, video_ids: Sequence[str]) -> None:
    """Raise CommentsDown if no video gives both threads and replies, and several requests fail."""
    faults: list[Transient] = []
    # The unknown id is a second witness where the site knows only one video.
    if any(_gives_comments(client, each, faults) for each in [*video_ids, NO_VIDEO]):
        return
    if len(faults) > 1:
        raise CommentsDown(str(faults[0]), status=faults[0].status, reason=faults[0].reason)


def _gives_comments(client: Client, video_id: str, faults: list[Transient]) -> bool:
    try:
        with suppress(*INCONCLUSIVE):
            threads = client.probe_threads(video_id)
            return any(_gives_replies(client, each.comment.id, faults) for each in threads)
    except Transient as fault:
        faults.append(fault)
    return False


def _gives_replies(client: Client, thread_id: str, faults: list[Transient]) -> bool:
    try:
        client.probe_replies(thread_id)
    except Transient as fault:
        faults.append(fault)
        return False
    return True
