"""Submitting downloads, and what can then be done with one."""

import re
from contextlib import suppress
from functools import partial
from typing import Annotated, Any

from django.http import FileResponse, Http404, HttpRequest
from django.utils.translation import gettext as _
from ninja import Header, Query, Router, Status
from pydantic import Field

from downloads import actions, own_downloads, queue
from downloads.access import download_or_404, find
from downloads.api import repeats, uploads
from downloads.api.errors import Problem, invalid, or_errors, valid
from downloads.api.inputs import Chosen, DownloadSearch, NewDownload, RefreshOptions
from downloads.api.outputs import Download, Paged, next_url
from downloads.comments.forms import DownloadSearchForm
from downloads.exports.writing import attachment
from downloads.forms import FileOptionsForm, OptionsForm
from downloads.keys import Key
from downloads.models import Purpose
from downloads.models.conditions import Conditions
from downloads.refusals import Refused
from project.accounts.people import person

ID = re.compile(r"(task|batch|watch)-([0-9]{1,18})")
FILE = {
    "description": "The file",
    "content": {"*/*": {"schema": {"type": "string", "format": "binary"}}},
}

Id = Annotated[str, Field(description="As in the page's address: task-7, batch-3 or watch-2.")]

router = Router(tags=["downloads"])

IDEMPOTENCY_KEY: Any = Header(
    "",
    alias="Idempotency-Key",
    max_length=255,
    description="For 24 hours, a request with the same key gets the same download.",
)


def key_of(id: str) -> Key:
    if not (match := ID.fullmatch(id)):
        raise Http404
    return Key(match[1], int(match[2]))


@router.post(
    "/downloads",
    response=or_errors({202: Download}),
    openapi_extra=uploads.schema_with(NewDownload),
)
def submit_links(request: HttpRequest, body: NewDownload, key: str = IDEMPOTENCY_KEY) -> Status:
    """One video becomes a task, and anything else a batch. Poll `url` until it has a `file_url`.

    To upload a list, send it as the part `file` of a form, and this JSON as the part `options`.

    With `choose`, it only lists the videos and gets no file. Poll its `status`, and then `fetch`.

    Without a key, the same request gets the same download for ten minutes, or until that ends.
    """
    user, form, found = person(request), valid(OptionsForm(body.given())), body.found()
    if body.strict and found.refused:
        raise invalid(found.refused[0].text, found.refused[0].message, found.refused[0].code)
    if body.quick and not body.fresh:
        raise invalid("quick", _("It needs the parameter fresh."))
    conditions = form.applied_to(Conditions(), user.pk)
    options = {
        "purpose": Purpose.LIST if body.choose else Purpose.FETCH,
        "video_scope": form.video_scope,
        "refresh": body.fresh,
        "quick": body.quick,
        "left_out": found.refused,
        "label": body.label,
    }
    submit = partial(queue.submit, user, found.links, conditions, **options)
    download = repeats.once(request, key, body.spelled(), lambda by: submit(sender=by).download)
    return Status(202, Download.of(request, download, left_out=found.refused))


@router.get("/downloads", response=or_errors({200: Paged[Download]}))
def list_downloads(request: HttpRequest, search: Query[DownloadSearch]) -> Paged[Download]:
    """The account's own, newest first."""
    form = valid(DownloadSearchForm(search.given()))
    own = own_downloads.of(person(request))
    page = own_downloads.page_of(own, form.cleaned_data["q"], search.before)
    items = [Download.of(request, each) for each in page.items]
    return Paged[Download](items=items, next=next_url(request, page.next))


@router.get("/downloads/{id}", response=or_errors({200: Download}))
def get_download(request: HttpRequest, id: Id) -> Download:
    """Also one that is shared with the account."""
    return Download.of(request, download_or_404(person(request), key_of(id)))


@router.delete("/downloads/{id}", response=or_errors({204: None}))
def delete_download(request: HttpRequest, id: Id) -> Status:
    actions.delete(person(request), find(key_of(id)))
    return Status(204, None)


@router.get(
    "/downloads/{id}/file", response=or_errors({}), openapi_extra={"responses": {200: FILE}}
)
def get_file(request: HttpRequest, id: Id) -> FileResponse:
    download = download_or_404(person(request), key_of(id))
    if download.has_file:
        with suppress(FileNotFoundError):
            return attachment(download)
    raise Refused(Problem.NO_FILE)


@router.post("/downloads/{id}/fetch", response=or_errors({202: Download}))
def fetch_chosen(
    request: HttpRequest, id: Id, body: Chosen | None = None, key: str = IDEMPOTENCY_KEY
) -> Status:
    """A new download, of the videos chosen from a list. Options default to the list's."""
    user, listing, asked = person(request), find(key_of(id)), body or Chosen()
    own = listing.readable_conditions or Conditions()
    options = {"layout": own.layout} | asked.model_dump(exclude_unset=True, exclude_none=True)
    conditions = valid(FileOptionsForm(options)).applied_to(own, user.pk)
    choice = {"only": asked.videos, "without": asked.without}
    fetch = partial(actions.fetch_chosen, user, listing, conditions, **choice)
    new = repeats.once(request, key, asked.model_dump_json(), lambda by: fetch(sender=by))
    return Status(202, Download.of(request, new))


@router.post("/downloads/{id}/cancel", response=or_errors({200: Download}))
def cancel_download(request: HttpRequest, id: Id) -> Download:
    """What was fetched is kept for a retry."""
    actions.cancel(person(request), download := find(key_of(id)))
    return Download.of(request, download)


@router.post("/downloads/{id}/retry", response=or_errors({202: Download}))
def retry_download(request: HttpRequest, id: Id) -> Status:
    """Poll its `status`: an earlier file stays."""
    actions.retry(person(request), download := find(key_of(id)))
    return Status(202, Download.of(request, download))


@router.post("/downloads/{id}/refresh", response=or_errors({202: Download}))
def refresh_download(
    request: HttpRequest, id: Id, body: RefreshOptions | None = None, key: str = IDEMPOTENCY_KEY
) -> Status:
    """The answer is a new download, whose comments can be filtered by `changes`."""
    user, old, quick = person(request), find(key_of(id)), bool(body and body.quick)
    new = repeats.once(
        request, key, "quick" * quick, lambda by: actions.refresh(user, old, quick=quick, sender=by)
    )
    return Status(202, Download.of(request, new))
