"""The page of a download, and its head, which updates by itself."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import trigger_client_event

from downloads import clock, queue, reasons
from downloads.access import COPY, OPEN, may_view_all
from downloads.comments.section import Section
from downloads.forms import EveryForm
from downloads.keys import Key
from downloads.models import Status
from downloads.video_tables.fetched import VideoList
from downloads.views import choosing, headers, lists
from downloads.views.comments import section_or_404
from project.accounts.preferences import PAGE_ZONE, in_zone, time_zone_of


def detail(request: HttpRequest, key: Key) -> HttpResponse:
    section = section_or_404(request, key, request.GET)
    if moved := _to_its_watch(request, section) or in_own_zone(request, section):
        return moved
    if (download := section.download).lists_only:
        return choosing.page(request, download)
    context = _context(request, section)
    if context["is_own"] and not download.batch_id:
        context |= lists.history_beside(download)
    return render(request, "downloads/page.html", context)


def status(request: HttpRequest, key: Key) -> HttpResponse:
    section = section_or_404(request, key, request.GET)
    return _to_its_watch(request, section) or render_status(request, _context(request, section))


def in_own_zone(request: HttpRequest, section: Section) -> HttpResponse | None:
    """An address needs its zone only while it has a period."""
    if PAGE_ZONE in request.GET and PAGE_ZONE not in section.params:
        return redirect(in_zone(request.get_full_path(), time_zone_of(request.user.pk)))
    return None


def render_status(request: HttpRequest, context: dict[str, Any]) -> HttpResponse:
    response = render(request, "downloads/status.html", context)
    if not context["download"].is_unfinished:
        trigger_client_event(response, "task-ended")  # The comments then catch up at once.
    return response


def shared_context(request: HttpRequest, section: Section, reason_said: str = "") -> dict[str, Any]:
    """The pages of a download and of a watch both show these values."""
    download, user = section.download, request.user
    context = headers.facts(request, download)
    context |= {"section": section, "may_copy": user.has_perm(COPY, download)}
    if not download.is_batch:
        return context
    videos = VideoList(download, section, request.GET)
    return context | {
        "videos": videos,
        "kept_params": section.params | videos.params,
        # A share opens none of its batch's tasks.
        "opens_tasks": context["is_own"] or may_view_all(user),
        "unread_lists": [
            (address, reasons.explain(code))
            for address, code in download.unread_lists
            if code != reason_said
        ],
    }


def _context(request: HttpRequest, section: Section) -> dict[str, Any]:
    download, user = section.download, request.user
    source, batch = download.source, download.batch
    context = shared_context(request, section) | {
        **headers.controls(request, download),
        "source": source if source and user.has_perm(OPEN, source) else None,
        "batch": batch if batch and user.has_perm(OPEN, batch) else None,
    }
    # One of a watch's videos has this page too, and only the watch fetches it again.
    if context["is_own"] and download.status == Status.SUCCESS and not download.is_for_watch:
        context |= {
            "refresh_cost": queue.likely_cost(download, section.excerpts, clock.now()),
            "its_watch": queue.watch_like(download),
            "every_form": EveryForm(),
        }
    return context


def _to_its_watch(request: HttpRequest, section: Section) -> HttpResponse | None:
    """Bookmarks and mails may have a watch's address under /batches/."""
    if not section.watch:
        return None
    query = request.GET.urlencode()
    return redirect(f"{section.watch.get_absolute_url()}{'?' * bool(query)}{query}")
