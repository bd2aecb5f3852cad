"""What scripts get."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Generic, Self, TypeVar

from django.http import HttpRequest
from django.urls import reverse
from pydantic import BaseModel, Field

from downloads import queue, reasons
from downloads.comments.changes import Counts, unseen_by_watch
from downloads.exports.descriptions import stated_filters
from downloads.exports.names import download_name
from downloads.links import LeftOut
from downloads.models import DownloadTask, Status, Watch
from downloads.models.conditions import Conditions, Layout, Order
from downloads.models.video_scope import SearchOrder
from downloads.models.watch import Every, Outcome, PausedBy, Weekday

T = TypeVar("T")


class Paged(BaseModel, Generic[T]):
    items: list[T]
    next: str | None = Field(description="The address of the next page, if there is one.")


def next_url(request: HttpRequest, place: Mapping[str, object] | None) -> str | None:
    if not place:
        return None
    query = request.GET.copy()
    for name, value in place.items():
        query[name] = str(value)
    return request.build_absolute_uri(f"?{query.urlencode()}")


def url_of(request: HttpRequest, name: str, download: DownloadTask) -> str:
    return request.build_absolute_uri(reverse(f"api:{name}", args=[str(download.key)]))


class Reason(BaseModel):
    code: str
    message: str


class UnusedLink(Reason):
    text: str


def unused(refused: Sequence[LeftOut]) -> list[UnusedLink]:
    return [UnusedLink(**each._asdict()) for each in refused]


class Options(BaseModel):
    format: str
    layout: Layout
    language: str
    pseudonyms: bool
    summaries: bool
    video_columns: bool
    per_coder: bool
    time_zone: str
    order: Order
    newest: int | None
    since: datetime | None
    no_replies: bool
    newest_videos: int | None
    published_after: datetime | None
    published_before: datetime | None
    video_kinds: list[str]
    most_videos: int
    search_order: SearchOrder
    search_language: str
    region: str
    choose: bool = Field(description="It is a list of videos to choose from, and gets no file.")
    filters: list[dict[str, Any]]

    @classmethod
    def of(cls, download: DownloadTask, conditions: Conditions, viewer_id: int | None) -> Self:
        stated = stated_filters(conditions, for_owner=viewer_id == download.user_id)
        own = {
            "pseudonyms": bool(conditions.pseudonyms_of),
            "no_replies": not conditions.replies,
            "choose": download.lists_only,
            "filters": [each.to_json() for each in stated],
        }
        return cls.model_validate(vars(conditions) | vars(download.video_scope) | own)


class Progress(BaseModel):
    activity: str = Field(description="A few words, in English.")
    comments: int = Field(description="Fetched so far.")
    expected: int | None = Field(description="In all, by YouTube's estimate.")


class Download(BaseModel):
    id: str
    url: str
    name: str
    links: list[str]
    status: Status = Field(description="WAITING and DOING are the two that are not final.")
    is_partial: bool = Field(description="Its file lacks comments, or its list lacks videos.")
    reason: Reason | None = Field(description="Why it waits, failed or is partial.")
    retried_by_staff: bool = Field(description="Its latest retry was not its owner's.")
    row_count: int | None = Field(description="Of its file.")
    file_url: str | None = Field(
        description="Null until there is a file. During a retry, the earlier one."
    )
    file_name: str | None
    comments_url: str
    videos_url: str
    page_url: str
    submitted_at: datetime
    finished_at: datetime | None
    comments_up_to: datetime | None
    expires_at: datetime
    options: Options | None = Field(description="Null if they are no longer valid.")
    left_out: list[UnusedLink] = Field(description="The entries of links that were not used.")
    progress: Progress | None = Field(description="Null once it has ended.")

    @classmethod
    def of(
        cls, request: HttpRequest, download: DownloadTask, left_out: Sequence[LeftOut] = ()
    ) -> Self:
        is_past_its_date = download.status == Status.SUCCESS and download.has_expired
        conditions = download.valid_conditions
        return cls(
            id=str(download.key),
            url=url_of(request, "get_download", download),
            name=download.name,
            links=[each.url for each in download.sources],
            status=Status.EXPIRED if is_past_its_date else Status(download.status),
            is_partial=download.is_partial,
            reason=_reason(download, download.reason),
            retried_by_staff=download.retried_by_staff,
            row_count=download.row_count if download.has_file else None,
            file_url=url_of(request, "get_file", download) if download.has_file else None,
            file_name=download_name(download) if download.has_file else None,
            comments_url=url_of(request, "list_comments", download),
            videos_url=url_of(request, "list_videos", download),
            page_url=request.build_absolute_uri(download.get_absolute_url()),
            submitted_at=download.task_create_time,
            finished_at=download.finished_at,
            comments_up_to=download.comments_up_to,
            expires_at=download.expires_at,
            options=Options.of(download, conditions, request.user.pk) if conditions else None,
            left_out=unused(left_out or download.links_left_out),
            progress=_progress(download),
        )


def _progress(download: DownloadTask) -> Progress | None:
    return Progress(**queue.activity_of(download)._asdict()) if download.is_unfinished else None


def _reason(download: DownloadTask, code: str) -> Reason | None:
    if download.status == Status.WAITING and (pause := queue.pause_on_task(download, queue.peek())):
        return Reason(code=pause.code, message=pause.message)
    return Reason(code=code, message=reasons.explain(code)) if code else None


class Unseen(BaseModel):
    new: int
    edited: int
    removed: int


class WatchState(BaseModel):
    id: int
    url: str
    name: str
    links: list[str]
    every: Every
    weekday: Weekday = Field(description="Of a weekly check, in the account's zone.")
    paused_by: PausedBy | None
    status: Status = Field(description="Of its latest check.")
    outcome: Outcome | None = Field(
        description="Whether that check read everything, a part, or none of its lists or videos. "
        "Null during a check or a pause."
    )
    reason: Reason | None = Field(description="Why it waits, or its outcome is not ok.")
    left_out: list[UnusedLink] = Field(description="Links that were not used, or not read whole.")
    unseen: Unseen = Field(description="The changes found since its owner last opened its page.")
    checked_at: datetime
    next_check_at: datetime | None
    units: int = Field(description="The quota that it has spent in all.")
    mails: bool
    mail_query: str
    download_url: str = Field(description="Its comments, as a download that has no file.")
    comments_url: str
    page_url: str

    @classmethod
    def of(cls, request: HttpRequest, watch: Watch, left_out: Sequence[LeftOut] = ()) -> Self:
        task = watch.task
        unseen = unseen_by_watch(Watch.objects.filter(pk=watch.pk)).get(watch.pk, Counts())
        unread = [LeftOut(url, reasons.explain(code), code) for url, code in task.unread_lists]
        return cls(
            id=watch.pk,
            url=request.build_absolute_uri(reverse("api:get_watch", args=[watch.pk])),
            name=task.name,
            links=[each.url for each in task.sources],
            every=Every(watch.every),
            weekday=Weekday(watch.weekday),
            paused_by=PausedBy(watch.paused_by) if watch.paused_by else None,
            status=Status(task.status),
            outcome=watch.outcome,
            reason=_reason(task, watch.reason),
            left_out=unused([*(left_out or task.links_left_out), *unread]),
            unseen=Unseen(**unseen._asdict()),
            checked_at=watch.checked_at,
            next_check_at=None if watch.paused_by else watch.next_check_at,
            units=watch.units,
            mails=watch.mails,
            mail_query=watch.mail_query,
            download_url=url_of(request, "get_download", task),
            comments_url=url_of(request, "list_comments", task),
            page_url=request.build_absolute_uri(watch.get_absolute_url()),
        )
