"""Submitting downloads, and what can then be done with one."""

import re
from contextlib import suppress
from functools import partial
from typing import Annotated, Any

from django.http import FileResponse, Http404, HttpRequest
from django.utils import timezone
from ninja import Header, Query, Router, Status
from pydantic import Field

from downloads import queue
from downloads.access import CONTROL, OPEN, own_or_404, work_or_404
from downloads.api import repeats
from downloads.api.errors import Problem, or_errors, valid
from downloads.api.inputs import DownloadSearch, NewDownload, RefreshOptions
from downloads.api.outputs import Download, Paged, next_url
from downloads.comments.forms import DownloadSearchForm
from downloads.models import Batch, DownloadTask, Work
from downloads.refusals import Refused
from downloads.views import lists
from downloads.views.work import attachment
from project.accounts.people import person

ID = re.compile(r"(task|batch)-([0-9]{1,18})")
FILE = {
    "description": "The file",
    "content": {"*/*": {"schema": {"type": "string", "format": "binary"}}},
}

Id = Annotated[str, Field(description="Such as task-7 or batch-3, as in the page's address.")]

router = Router(tags=["downloads"])

IDEMPOTENCY_KEY: Any = Header(
    "",
    alias="Idempotency-Key",
    max_length=255,
    description="For 24 hours, a request with the same key gets the same download.",
)


def kind_and_key(id: str) -> tuple[type[Work], int]:
    if not (match := ID.fullmatch(id)):
        raise Http404
    return Batch if match[1] == "batch" else DownloadTask, int(match[2])


@router.post("/downloads", response=or_errors({202: Download}))
def submit_links(request: HttpRequest, body: NewDownload, key: str = IDEMPOTENCY_KEY) -> Status:
    """One video becomes a task, and anything else a batch. Poll `url` until it has a `file_url`.

    Without a key, the same request gets the same download for ten minutes, or until that ends.
    """
    with timezone.override(body.time_zone or timezone.get_current_timezone()):  # For `since`.
        form = body.checked(time_zone=body.time_zone, language=body.language)
    submit = partial(form.submit, person(request), may_update=False)
    work = repeats.once(request, key, body.model_dump_json(), lambda: submit().work)
    return Status(202, Download.of(request, work, left_out=form.found.refused))


@router.get("/downloads", response=or_errors({200: Paged[Download]}))
def list_downloads(request: HttpRequest, search: Query[DownloadSearch]) -> Paged[Download]:
    """The account's own, newest first."""
    form = valid(DownloadSearchForm(search.form_data()))
    page = lists.page_of(person(request), form, search.before)
    items = [Download.of(request, each) for each in page.items]
    return Paged[Download](items=items, next=next_url(request, page.next))


@router.get("/downloads/{id}", response=or_errors({200: Download}))
def get_download(request: HttpRequest, id: Id) -> Download:
    """Also one that is shared with the account."""
    return Download.of(request, work_or_404(request, *kind_and_key(id), OPEN))


@router.delete("/downloads/{id}", response=or_errors({204: None}))
def delete_download(request: HttpRequest, id: Id) -> Status:
    queue.delete(own_or_404(request, *kind_and_key(id)))
    return Status(204, None)


@router.get(
    "/downloads/{id}/file", response=or_errors({}), openapi_extra={"responses": {200: FILE}}
)
def get_file(request: HttpRequest, id: Id) -> FileResponse:
    work = work_or_404(request, *kind_and_key(id), OPEN)
    if work.has_file:
        with suppress(FileNotFoundError):
            return attachment(work)
    raise Refused(Problem.NO_FILE)


@router.post("/downloads/{id}/cancel", response=or_errors({200: Download}))
def cancel_download(request: HttpRequest, id: Id) -> Download:
    """What was fetched is kept for a retry."""
    queue.cancel(work := work_or_404(request, *kind_and_key(id), CONTROL))
    return Download.of(request, work)


@router.post("/downloads/{id}/retry", response=or_errors({202: Download}))
def retry_download(request: HttpRequest, id: Id) -> Status:
    """The answer is the download that goes on. Poll its `status`: an earlier file stays."""
    work = queue.retry(work_or_404(request, *kind_and_key(id), CONTROL))
    return Status(202, Download.of(request, work))


@router.post("/downloads/{id}/refresh", response=or_errors({202: Download}))
def refresh_download(
    request: HttpRequest, id: Id, body: RefreshOptions | None = None, key: str = IDEMPOTENCY_KEY
) -> Status:
    """The answer is a new download, whose comments can be filtered by `changes`."""
    old, quick = own_or_404(request, *kind_and_key(id)), bool(body and body.quick)
    refresh = partial(queue.refresh, old, quick=quick, may_update=False)
    new = repeats.once(request, key, "quick" * quick, lambda: refresh().work)
    return Status(202, Download.of(request, new))
