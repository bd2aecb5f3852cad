"""The account's watches."""

from django.http import HttpRequest
from ninja import Router, Status

from downloads import actions, queue
from downloads.access import own_watch_or_404
from downloads.api import uploads
from downloads.api.errors import or_errors, valid
from downloads.api.inputs import NewWatch, WatchChanges
from downloads.api.outputs import Paged, WatchState
from downloads.forms import OptionsForm, WatchForm
from downloads.models import Watch
from downloads.models.conditions import Conditions
from project.accounts.people import person

router = Router(tags=["watches"])


@router.post(
    "/watches",
    response=or_errors({200: WatchState, 201: WatchState}),
    openapi_extra=uploads.schema_with(NewWatch),
)
def add_watch(request: HttpRequest, body: NewWatch) -> Status:
    """One watch of all the links. Asked for again with the same options, it only sets `every`."""
    user, form, found = person(request), valid(OptionsForm(body.given())), body.found()
    watch, is_new = queue.add_watch(
        user,
        found.links,
        body.every.value,
        weekday=body.weekday.value if body.weekday else "",
        like=form.applied_to(Conditions(), user.pk),
        video_scope=form.video_scope,
        left_out=found.refused,
        label=body.label,
    )
    return Status(201 if is_new else 200, WatchState.of(request, watch, found.refused))


@router.get("/watches", response=or_errors({200: Paged[WatchState]}))
def list_watches(request: HttpRequest) -> Paged[WatchState]:
    items = [WatchState.of(request, each) for each in Watch.objects.of(request.user.pk)]
    return Paged[WatchState](items=items, next=None)


@router.get("/watches/{number}", response=or_errors({200: WatchState}))
def get_watch(request: HttpRequest, number: int) -> WatchState:
    return WatchState.of(request, own_watch_or_404(person(request), number))


@router.patch("/watches/{number}", response=or_errors({200: WatchState}))
def change_watch(request: HttpRequest, number: int, body: WatchChanges) -> WatchState:
    """What is left out stays as it is, and so do the two of mails on a site that sends none."""
    watch = own_watch_or_404(person(request), number)
    present = {name: getattr(watch, name) for name in WatchForm.base_fields}
    form = valid(WatchForm(present | body.given()))
    actions.change_watch(person(request), watch, **form.cleaned_data)
    return get_watch(request, number)


@router.delete("/watches/{number}", response=or_errors({204: None}))
def remove_watch(request: HttpRequest, number: int) -> Status:
    actions.remove_watch(person(request), own_watch_or_404(person(request), number))
    return Status(204, None)


@router.post("/watches/{number}/check", response=or_errors({202: WatchState}))
def check_watch(request: HttpRequest, number: int) -> Status:
    """Poll it until its `status` is neither WAITING nor DOING."""
    actions.check(person(request), own_watch_or_404(person(request), number))
    return Status(202, get_watch(request, number))


@router.post("/watches/{number}/pause", response=or_errors({200: WatchState}))
def pause_watch(request: HttpRequest, number: int) -> WatchState:
    actions.pause_watch(person(request), own_watch_or_404(person(request), number))
    return get_watch(request, number)


@router.post("/watches/{number}/resume", response=or_errors({200: WatchState}))
def resume_watch(request: HttpRequest, number: int) -> WatchState:
    actions.resume_watch(person(request), own_watch_or_404(person(request), number))
    return get_watch(request, number)
