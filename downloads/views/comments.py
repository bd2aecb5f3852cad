"""What goes with the comments on a page: refreshing, and replies."""

from http import HTTPStatus

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.html import format_html
from django.utils.translation import gettext as _

from downloads.access import COPY, OPEN, conditions_for, download_or_404
from downloads.comments import listing
from downloads.comments.section import Section
from downloads.keys import Key
from project.accounts.people import person
from project.web.browsers import is_for_fragment


def section_or_404(
    request: HttpRequest, key: Key, data: QueryDict, permission: str = OPEN
) -> Section:
    user = person(request)
    download = download_or_404(user, key, permission)
    return Section(download, conditions_for(user, download), data, user.pk)


def refresh(request: HttpRequest, key: Key) -> HttpResponse:
    """Render the section again, unless no comment has been stored beyond the `seen` ones."""
    section = section_or_404(request, key, request.GET)
    if section.is_arriving and request.GET.get("seen", "0") == str(section.stored):
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    return _render(
        request, "section", section, may_copy=request.user.has_perm(COPY, section.download)
    )


def replies(request: HttpRequest, key: Key, thread_pk: int) -> HttpResponse:
    section = section_or_404(request, key, request.GET)
    if not (section.selection and section.conditions.replies):
        return _back_to_the_page(section)
    context = section.selection.context()
    place = request.GET.get("thread", "")
    if not (thread := context.thread(thread_pk) or listing.thread_at(context, place)):
        return _thread_is_gone(request, section)
    entry = listing.replies(section.without_muted(context), thread, request.GET)
    template = "more_replies" if is_for_fragment(request) else "thread_page"
    shown = {"thread": entry.comment, "replies": entry.replies}
    return _render(
        request, template, section, **shown, kept=section.page_params | {"thread": place}
    )


def _thread_is_gone(request: HttpRequest, section: Section) -> HttpResponse:
    """Only a watch's page loses threads that it has shown."""
    if not section.watch:
        raise Http404
    message = _("The latest copy no longer has this thread.")
    if is_for_fragment(request):
        return HttpResponse(format_html('<li><p role="status">{}</p></li>', message))
    messages.info(request, message)
    return _back_to_the_page(section)


def _render(request: HttpRequest, name: str, section: Section, **more: object) -> HttpResponse:
    context = {"download": section.download, "section": section, **more}
    return render(request, f"downloads/comments/{name}.html", context)


def _back_to_the_page(section: Section) -> HttpResponse:
    """The download's page says why there is nothing to show."""
    return redirect(section.page_address)
