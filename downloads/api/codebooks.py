"""The account's codebooks."""

from typing import Self

from django.forms import model_to_dict
from django.http import Http404, HttpRequest
from ninja import Router, Status
from pydantic import BaseModel, Field

from downloads import limits
from downloads.api.errors import or_errors, valid
from downloads.api.inputs import Input
from downloads.api.outputs import Paged
from downloads.labels import codebooks
from downloads.labels.forms import CodebookForm, LabelForm, MemberForm
from downloads.models import Memberships
from downloads.models.codebook import Colour
from project.accounts.people import person

router = Router(tags=["labels"])


class Label(Input):
    name: str
    colour: Colour | None = None
    definition: str = ""


class Settings(Input):
    name: str | None = None
    takes_one: bool | None = Field(default=None, description="A comment takes only one label.")
    is_blind: bool | None = Field(default=None, description="Members see only their own labels.")


class NewCodebook(Settings):
    name: str
    labels: list[Label] = Field(default=[], max_length=limits.LABELS_PER_CODEBOOK)
    members: list[str] = Field(default=[], max_length=100, description="Beside the account itself.")


class Sample(BaseModel):
    name: str
    size: int
    seed: str
    per: str
    drawn_from: int
    drawn: int
    drawn_at: str


class Codebook(BaseModel):
    id: int
    name: str = Field(description="Filters and other requests know it by this.")
    takes_one: bool
    is_blind: bool
    owner: str
    members: list[str]
    labels: list[Label]
    samples: list[Sample]

    @classmethod
    def of(cls, memberships: Memberships, pk: int) -> Self:
        if pk not in memberships.own:
            raise Http404
        members = memberships.members(codebook := memberships.own[pk].codebook)
        return cls(
            id=pk,
            name=codebook.title,
            takes_one=codebook.takes_one,
            is_blind=codebook.is_blind,
            owner=next(each.name for each in members if each.is_owner),
            members=[each.name for each in members],
            labels=[Label(**model_to_dict(each, Label.model_fields)) for each in codebook.choices],
            samples=[Sample(**each.drawn._asdict()) for each in codebook.samples],
        )


@router.get("/codebooks", response=or_errors({200: Paged[Codebook]}))
def list_codebooks(request: HttpRequest) -> Paged[Codebook]:
    memberships = Memberships(request.user.pk)
    return Paged[Codebook](
        items=[Codebook.of(memberships, pk) for pk in memberships.own], next=None
    )


@router.post("/codebooks", response=or_errors({201: Codebook}))
def make_codebook(request: HttpRequest, body: NewCodebook) -> Status:
    labels = [valid(LabelForm(each.given())).cleaned_data for each in body.labels]
    members = [valid(MemberForm({"member": e})).cleaned_data["member"] for e in body.members]
    settings = valid(CodebookForm(body.given())).cleaned_data
    made = codebooks.create_with(person(request), labels, members, **settings)
    return Status(201, Codebook.of(Memberships(request.user.pk), made.pk))


@router.patch("/codebooks/{number}", response=or_errors({200: Codebook}))
def change_codebook(request: HttpRequest, number: int, body: Settings) -> Codebook:
    """What is left out stays as it is. `is_blind: false` opens it."""
    present = Codebook.of(Memberships(request.user.pk), number).model_dump()
    cleaned = valid(CodebookForm(present | body.given())).cleaned_data
    codebooks.change(person(request), number, **{name: cleaned[name] for name in body.given()})
    return Codebook.of(Memberships(request.user.pk), number)
