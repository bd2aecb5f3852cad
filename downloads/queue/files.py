"""Queues a file of comments that are stored already. It is a download of its own."""

from typing import Any

from django.contrib.auth.models import User

from downloads.links import Kind
from downloads.models import DownloadTask, Excerpt, ListTitle, Purpose, Sender
from downloads.models.conditions import Conditions, Order
from downloads.models.excerpt import WHOLE, Part, dates_of, excerpts_of, record_excerpts
from downloads.queue import repeats
from downloads.queue.control import locked
from downloads.queue.submitting import note_submission, require_room
from downloads.refusals import Refusal, Refused

# What a file says about the lists that its videos came from.
LIST_GAPS = ("expanded", "unread_lists", "videos_not_listed", "left_out")
WHICH_VIDEOS = ("video", "links", "stored_video_scope", "unticked", "chosen", "stored_searches")
INHERITED = ("snapshot", "label", "title_id", *WHICH_VIDEOS, *LIST_GAPS)


def submit_file(
    user: User,
    source: DownloadTask,
    conditions: Conditions,
    part: Part = WHOLE,
    *,
    sender: Sender = Sender.PAGE,
) -> DownloadTask:
    """Queue a file of the comments that `source` has now, or of a part of them."""
    with locked() as state:
        source.refresh_from_db()
        excerpts = _part_of(excerpts_of(source, conditions.scope), part, conditions)
        _require_stored(source, excerpts, conditions)
        asked = DownloadTask(
            user=user,
            task_conditions=conditions.to_json(),
            task_create_time=state.now,
            queued_at=state.now,
            purpose=Purpose.FILE,
            sender=sender,
            source=source.origin,
            # A watch's copies were each compared at another time, so its whole file has no changes.
            refresh=conditions.asks_for_changes if source.is_for_watch else source.refresh,
            **_inherited(source, excerpts, part),
            **dates_of(excerpts),
        )
        # A share may be a part of a private batch, whose links its reader must not learn.
        is_own = source.user_id == user.pk
        asked.fingerprint = source.download.fingerprint if is_own else asked.own_fingerprint
        if part.is_narrowed:
            asked.title = _title_of_part(excerpts, part)
        for earlier in repeats.repeated(asked, state.now):
            if earlier != source and _is_same_file(earlier, asked, excerpts):
                return earlier
        require_room(user.pk, 1)
        note_submission(user.pk, state.now)
        if part.is_narrowed and asked.title:
            asked.title.save()
        asked.save()
        record_excerpts(asked, excerpts)
        return asked


def _part_of(whole: list[Excerpt], part: Part, conditions: Conditions) -> list[Excerpt]:
    excerpts = part.of(whole)
    if part.is_narrowed and not any(each.snapshot for each in excerpts):
        raise Refused(Refusal.NO_STORED_COMMENTS)
    if conditions.is_indivisible and _extent(excerpts) != _extent(whole):
        raise Refused(Refusal.INDIVISIBLE)
    return excerpts


def _require_stored(source: DownloadTask, excerpts: list[Excerpt], conditions: Conditions) -> None:
    if source.has_expired or source.lists_only or not (source.is_batch or source.snapshot):
        raise Refused(Refusal.NO_STORED_COMMENTS)
    is_ranked = all(each.snapshot.relevance for each in excerpts if each.snapshot)
    if conditions.order == Order.RELEVANCE and not is_ranked:
        raise Refused(Refusal.NOT_RANKED)


def _extent(excerpts: list[Excerpt]) -> list[object]:
    return [(each.snapshot_id, each.last_comment, each.shortfall) for each in excerpts]


def _is_same_file(earlier: DownloadTask, asked: DownloadTask, excerpts: list[Excerpt]) -> bool:
    """A video's file and its channel's may have the same comments, and only one lack something."""
    if any(getattr(earlier, name) != getattr(asked, name) for name in ("name", *LIST_GAPS)):
        return False
    return _extent(excerpts_of(earlier, asked.conditions.scope)) == _extent(excerpts)


def _inherited(source: DownloadTask, excerpts: list[Excerpt], part: Part) -> dict[str, Any]:
    if not part.is_narrowed:
        return {name: getattr(source, name) for name in INHERITED}
    # A part names no other video, and a retry fetches only these.
    links = [[Kind.VIDEO, e.video.youtube_id] for e in excerpts if not e.has_nothing_to_give]
    # A list that was not read to its end may have had more of the channel's videos.
    gaps = {"expanded": True} if part.video else {name: getattr(source, name) for name in LIST_GAPS}
    return {"links": links, **gaps}


def _title_of_part(excerpts: list[Excerpt], part: Part) -> ListTitle | None:
    video = next(each.video for each in excerpts if each.snapshot)
    text = video.title if part.video else video.channel_title
    if not (text and video.refreshed_at):
        return None
    return ListTitle(text=text, read_at=video.refreshed_at)
