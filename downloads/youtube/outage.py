"""Tells an outage of YouTube's comments from the fault of one video or thread."""

from collections.abc import Sequence
from contextlib import suppress

from downloads.youtube.client import NO_THREAD, NO_VIDEO, Client
from downloads.youtube.errors import CommentsDown, ThreadDeleted, Transient, Unavailable, Unexpected

# These say nothing about whether comments can be read.
INCONCLUSIVE = (ThreadDeleted, Unavailable, Unexpected)


def probe_comments(client: Client, video_ids: Sequence[str]) -> None:
    """Raise CommentsDown if no video gives both threads and replies, and several fail."""
    faults = []
    # The unknown id gives a second answer where the site knows only one video.
    for video_id in [*video_ids, NO_VIDEO]:
        try:
            if _gives_comments(client, video_id):
                return
        except Transient as fault:
            faults.append(fault)
    if len(faults) > 1:
        raise CommentsDown(str(faults[0]), status=faults[0].status, reason=faults[0].reason)


def _gives_comments(client: Client, video_id: str) -> bool:
    with suppress(*INCONCLUSIVE):
        if threads := client.probe_threads(video_id):
            client.probe_replies(threads[-1].comment.id)
            return True
    if video_id == NO_VIDEO:
        with suppress(*INCONCLUSIVE):
            client.probe_replies(NO_THREAD)
    return False
