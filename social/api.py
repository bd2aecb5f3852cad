"""Who can open a download or a watch, for its owner's scripts."""

from typing import Any, Literal

from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja import Router
from pydantic import Field

from downloads.access import find, own_or_404
from downloads.api.downloads import Id, key_of
from downloads.api.errors import invalid, or_errors, valid
from downloads.api.inputs import Input
from project.accounts.people import person
from social.forms import MOST_PEOPLE, ShareForm
from social.models import Audience

router = Router(tags=["sharing"])

AudienceName: Any = Literal[(ShareForm.PRIVATE, *Audience.values)]


class Sharing(Input):
    audience: AudienceName
    people: list[str] = Field(
        default=[], max_length=MOST_PEOPLE, description="With CHOSEN, all their names."
    )


@router.get("/downloads/{id}/share", response=or_errors({200: Sharing}))
def get_share(request: HttpRequest, id: Id) -> Sharing:
    """Only the owner can read it."""
    form = ShareForm(own_or_404(person(request), find(key_of(id))))
    return Sharing(audience=form.stored_audience, people=form.stored_names)


@router.put("/downloads/{id}/share", response=or_errors({200: Sharing}))
def set_share(request: HttpRequest, id: Id, body: Sharing) -> Sharing:
    """It replaces the earlier audience and its people. PRIVATE takes the share back."""
    download = own_or_404(person(request), find(key_of(id)))
    if body.people and body.audience != Audience.CHOSEN:  # The script meant something narrower.
        raise invalid("people", _("It needs the audience CHOSEN."))
    typed = {"audience": body.audience, "people": ", ".join(body.people)}
    valid(ShareForm(download, typed)).save()
    return get_share(request, id)
