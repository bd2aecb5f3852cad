"""The page of a download or a watch, and its head, which updates by itself."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import trigger_client_event

from downloads import clock, queue, reasons
from downloads.access import CONTROL, COPY, OPEN, may_view_all
from downloads.comments.file_forms import FileForm
from downloads.comments.section import Section
from downloads.comments.videos import VideoList
from downloads.keys import Key
from downloads.models import UNFINISHED, DownloadTask, Status
from downloads.models.conditions import Conditions
from downloads.views import watches
from downloads.views.comments import section_or_404
from downloads.views.forms import EveryForm, NameForm
from project.accounts.preferences import PAGE_ZONE, in_zone, time_zone_of


def detail(request: HttpRequest, key: Key) -> HttpResponse:
    section = section_or_404(request, key, request.GET)
    if PAGE_ZONE in request.GET and PAGE_ZONE not in section.params:  # There is no period to keep.
        return redirect(in_zone(request.get_full_path(), time_zone_of(request.user.pk)))
    if section.watch:
        section = watches.opened(request, section.watch, section)
    return _render(request, "{}.html", section)


def status(request: HttpRequest, key: Key) -> HttpResponse:
    section = section_or_404(request, key, request.GET)
    response = _render(request, "{}_status.html", section)
    if not section.download.is_unfinished:
        trigger_client_event(response, "task-ended")  # The comments then catch up at once.
    return response


def _render(request: HttpRequest, template: str, section: Section) -> HttpResponse:
    download, user = section.download, request.user
    may_control = user.has_perm(CONTROL, download)
    context = {
        "download": download,
        "section": section,
        "progress": queue.progress_of(download),
        "may_control": may_control,
        "may_copy": may_control or user.has_perm(COPY, download),
        "may_retry": may_control and queue.may_retry(download),
        "may_see_errors": may_view_all(user),
        "is_own": download.user_id == user.pk,
        "source": download.source
        if download.source and user.has_perm(OPEN, download.source)
        else None,
    }
    if (
        download.user_id == user.pk
        and download.status == Status.SUCCESS
        and not download.is_for_watch
    ):
        context |= _ways_to_follow(download, section)
    if download.is_batch:
        name, own = "batch", _of_batch(request, download, section)
    else:
        name, own = "task", _of_task(request, download)
    return render(request, f"downloads/{template.format(name)}", context | own)


def _ways_to_follow(download: DownloadTask, section: Section) -> dict[str, Any]:
    videos = [each.video for each in section.excerpts]
    return {
        "refresh_cost": queue.likely_cost(download, videos, clock.now()),
        "its_watch": queue.watch_like(download),
        "every_form": EveryForm(),
    }


def _file_form(request: HttpRequest, download: DownloadTask, *, ranked: bool = False) -> FileForm:
    conditions = download.readable_conditions or Conditions()
    form = FileForm.like(conditions, request.user.pk, is_file=not download.is_for_watch)
    return form if ranked else form.without_ranking()


def _of_task(request: HttpRequest, task: DownloadTask) -> dict[str, Any]:
    batch = task.batch
    is_fetching = task.status != Status.SUCCESS and not task.stored_only
    return {
        "task": task,
        "file_form": _file_form(
            request, task, ranked=bool(task.snapshot and task.snapshot.relevance)
        ),
        "offers_so_far": task.has_comments and is_fetching,
        "is_in_batch": bool(batch),
        "owning_batch": batch if batch and request.user.has_perm(OPEN, batch) else None,
    }


def _of_batch(request: HttpRequest, batch: DownloadTask, section: Section) -> dict[str, Any]:
    videos = VideoList(batch, section, request.GET)
    is_fetch = not (batch.stored_only or batch.is_for_watch)
    is_cut_short = is_fetch and batch.status in (*UNFINISHED, Status.CANCEL)
    return (watches.context_of(request, batch.watch) if batch.is_for_watch else {}) | {
        "batch": batch,
        "videos": videos,
        "kept_params": section.params | videos.params,
        "file_form": _file_form(request, batch),
        "name_form": NameForm(initial={"name": batch.label}),
        # A share opens the batch, and none of its tasks.
        "opens_tasks": batch.user_id == request.user.pk or may_view_all(request.user),
        "offers_so_far": is_cut_short and section.has_comments,
        "unread_lists": [(address, reasons.explain(code)) for address, code in batch.unread_lists],
    }
