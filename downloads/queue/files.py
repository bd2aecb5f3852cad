"""Queues a file of comments that are stored already. It is a request of its own."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet

from downloads.links import Kind
from downloads.models import DownloadTask, Excerpt, ListTitle, Status, Video, Work
from downloads.models.conditions import Conditions, Order
from downloads.models.excerpt import WHOLE, Part, dates_of, excerpts_of, record_excerpts
from downloads.queue.control import locked
from downloads.queue.submitting import asked_now, note_submission, require_room
from downloads.refusals import Refusal, Refused

# What another file of a batch says about the lists that its videos came from.
LIST_GAPS = ("expanded", "unread_lists", "videos_not_listed", "left_out")
LIST_FIELDS = ("links", "label", "title_id", "newest_videos", *LIST_GAPS)


def submit_file(user: User, source: Work, conditions: Conditions, part: Part = WHOLE) -> Work:
    """Queue a file of the comments that `source` has now, or of a part of them."""
    with locked() as state:
        source.refresh_from_db()
        excerpts = _part_of(excerpts_of(source, conditions.scope), part, conditions)
        _require_stored(source, excerpts, conditions)
        works: QuerySet[Work] = type(source)._default_manager.all()
        same = {"user": user, "stored_only": True, "source": source.source or source}
        for work in works.filter(**same, status=Status.WAITING):
            if _is_file_of(work, excerpts, conditions):
                return work
        require_room(user.pk, 1)
        note_submission(user.pk, state.now)
        inherited = _inherited(source, excerpts, part)
        # A watch's copies were each compared at another time, so its whole file tells no changes.
        inherited["refresh"] = conditions.asks_for_changes if source.for_watch else source.refresh
        work = works.create(**same, **asked_now(conditions, state.now), **inherited)
        record_excerpts(work, excerpts)
        return work


def _part_of(whole: list[Excerpt], part: Part, conditions: Conditions) -> list[Excerpt]:
    excerpts = part.of(whole)
    if part.is_narrowed and not any(each.snapshot for each in excerpts):
        raise Refused(Refusal.NO_STORED_COMMENTS)
    if conditions.is_indivisible and _extent(excerpts) != _extent(whole):
        raise Refused(Refusal.INDIVISIBLE)
    return excerpts


def _require_stored(source: Work, excerpts: list[Excerpt], conditions: Conditions) -> None:
    has_no_copy = isinstance(source, DownloadTask) and not source.snapshot
    if source.has_expired or has_no_copy:
        raise Refused(Refusal.NO_STORED_COMMENTS)
    is_ranked = all(each.snapshot.relevance for each in excerpts if each.snapshot)
    if conditions.order == Order.RELEVANCE and not is_ranked:
        raise Refused(Refusal.NOT_RANKED)


def _is_file_of(work: Work, excerpts: list[Excerpt], conditions: Conditions) -> bool:
    is_alike = work.valid_conditions == conditions
    return is_alike and _extent(excerpts_of(work, conditions.scope)) == _extent(excerpts)


def _extent(excerpts: list[Excerpt]) -> list[object]:
    return [(each.snapshot_id, each.last_comment, each.shortfall) for each in excerpts]


def _inherited(source: Work, excerpts: list[Excerpt], part: Part) -> dict[str, Any]:
    if isinstance(source, DownloadTask):
        return {"video": source.video, "snapshot": source.snapshot}
    lists = {name: getattr(source, name) for name in LIST_FIELDS}
    if part.is_narrowed:  # It names no other video, and a retry fetches only these.
        video = next(each.video for each in excerpts if each.snapshot)
        links = [
            [Kind.VIDEO, each.video.youtube_id] for each in excerpts if not each.has_nothing_to_give
        ]
        # A list that was not read to its end may have had more of the channel's videos.
        gaps = {"expanded": True} if part.video else {name: lists[name] for name in LIST_GAPS}
        lists = {"links": links, "title": _title_of_part(video, part), **gaps}
    return lists | dates_of(excerpts)


def _title_of_part(video: Video, part: Part) -> ListTitle | None:
    text = video.title if part.video else video.channel_title
    if not (text and video.refreshed_at):
        return None
    return ListTitle.objects.create(text=text, read_at=video.refreshed_at)
