"""The labels and notes of a download's comments, its samples, and how far its coders agree."""

from datetime import datetime
from typing import Self

from django.http import Http404, HttpRequest
from django.utils.translation import gettext as _
from ninja import Query, Router, Status
from pydantic import BaseModel, Field

from downloads import limits
from downloads.api.codebooks import Sample
from downloads.api.comments import next_page, page_of, select, with_comments_or_404
from downloads.api.downloads import Id
from downloads.api.errors import invalid, or_errors, valid
from downloads.api.inputs import CommentFilters, CommentPlace, Input
from downloads.api.outputs import Paged
from downloads.comments.matches import MatchPager
from downloads.comments.selection import Selection
from downloads.exports import pages, samples
from downloads.labels import agreement, marking, reading, subjects
from downloads.labels.forms import LabelForm, NoteForm
from downloads.models import Comment, Memberships
from downloads.models import Note as StoredNote
from downloads.refusals import Refusal, Refused
from project.accounts.people import person

router = Router(tags=["labels"])


class Given(BaseModel):
    codebook: str
    label: str
    coder: str
    created_at: datetime
    is_settled: bool = Field(description="It counts in place of the coders' own labels.")
    was_edited_since: bool


class Note(BaseModel):
    id: int
    codebook: str
    coder: str
    created_at: datetime
    text: str

    @classmethod
    def of(cls, note: StoredNote, memberships: Memberships) -> Self:
        codebook = memberships.own[note.codebook_id].codebook
        return cls(
            id=note.pk,
            codebook=codebook.title,
            coder=note.user.username,
            created_at=note.created_at,
            text=note.text,
        )


class LabelledComment(BaseModel):
    comment_id: str
    labels: list[Given]
    notes: list[Note]


class Labelling(Input):
    label: str = Field(description="Such as Handled, or Inbox: Handled.")
    comment_ids: list[str] | None = Field(
        default=None,
        max_length=limits.LABELLED_AT_ONCE,
        description="Default: all that pass the filters.",
    )
    remove: bool = Field(default=False, description="Take the account's own label off.")
    settle: bool = Field(default=False, description="It counts in place of the coders' labels.")


class Labelled(BaseModel):
    changed: int
    not_found: list[str] = Field(description="The ids that no comment that passes the filters has.")
    undo: int | None = Field(description="After labelling all that pass, for `/labels/undo`.")


class Undo(Input):
    undo: int = Field(ge=0)


class NewNote(Input):
    codebook: str
    comment_id: str
    text: str


class NewSample(Input):
    codebook: str
    name: str


class OfCodebook(CommentFilters):
    codebook: str


class Figures(BaseModel):
    percent: float
    alpha: float | None = Field(description="Krippendorff's. Null if all always said the same.")


class Agreement(BaseModel):
    comments: int = Field(default=0, description="Those with two or more coders.")
    disputed: int = 0
    settled: int = 0
    overall: Figures | None = None
    by_label: dict[str, Figures] = {}


def _selected(
    request: HttpRequest, id: str, asked: CommentFilters
) -> tuple[Selection, Memberships]:
    whole, part = select(person(request), with_comments_or_404(request, id), asked)
    return whole.part(part), Memberships(request.user.pk)


@router.get("/downloads/{id}/labels", response=or_errors({200: Paged[LabelledComment]}))
def list_labels(request: HttpRequest, id: Id, asked: Query[CommentPlace]) -> Paged[LabelledComment]:
    """Of the comments that pass the filters, those with a label or a note that the account sees."""
    memberships = Memberships(request.user.pk)

    def listing(selection: Selection) -> pages.Listed:
        matches = selection.matches.labelled(memberships.annotated())
        return pages.Listed(selection, MatchPager(matches, ["id"]))

    page = page_of(request, id, asked, listing)
    shown = page.selection.shown(Comment.objects.in_bulk(page.keys).values())
    stored = dict(subjects.stored(list(shown)))
    annotated = reading.read(memberships, stored.values())

    def item(pk: int) -> LabelledComment:
        own = annotated[stored[pk]]
        labels = [
            Given(
                codebook=each.label.codebook.title,
                label=each.label.name,
                coder=each.coder.name,
                created_at=each.created_at,
                is_settled=each.is_settled,
                was_edited_since=own.was_edited_since(each),
            )
            for each in own.marks
        ]
        notes = [Note.of(each, memberships) for each in own.notes]
        return LabelledComment(comment_id=shown[pk].comment_id, labels=labels, notes=notes)

    # A label may have been taken off since the walk was kept.
    items = [each for each in map(item, sorted(stored)) if each.labels or each.notes]
    return Paged[LabelledComment](items=items, next=next_page(request, page))


@router.post("/downloads/{id}/labels", response=or_errors({200: Labelled}))
def give_label(
    request: HttpRequest, id: Id, filters: Query[CommentFilters], body: Labelling
) -> Labelled:
    """Without `comment_ids`, it replaces none of the account's labels, so that it can be undone."""
    selection, memberships = _selected(request, id, filters)
    label, user_id = memberships.label(body.label), request.user.pk
    if body.comment_ids is None:
        if body.remove or body.settle:
            raise invalid("comment_ids", _("Removing and settling need them."))
        bulk = marking.give_to_all(user_id, label, selection)
        return Labelled(changed=bulk.comments, not_found=[], undo=bulk.code)
    found = subjects.with_ids(selection, body.comment_ids)
    action = marking.take if body.remove else marking.give
    changed = action(user_id, label, list(found.values()), settles=body.settle)
    missing = [each for each in body.comment_ids if each not in found]
    return Labelled(changed=changed, not_found=missing, undo=None)


@router.post("/labels/undo", response=or_errors({200: Labelled}))
def undo_labels(request: HttpRequest, body: Undo) -> Labelled:
    return Labelled(changed=marking.undo(request.user.pk, body.undo), not_found=[], undo=None)


@router.post("/downloads/{id}/notes", response=or_errors({200: Note}))
def add_note(request: HttpRequest, id: Id, body: NewNote) -> Note:
    selection, memberships = _selected(request, id, CommentFilters())
    codebook, text = (
        memberships.codebook(body.codebook),
        valid(NoteForm(body.given())).cleaned_data["text"],
    )
    if not (subject := subjects.with_ids(selection, [body.comment_id]).get(body.comment_id)):
        raise Refused(Refusal.COMMENT_GONE)
    return Note.of(marking.add_note(request.user.pk, codebook, subject, text), memberships)


@router.delete("/notes/{number}", response=or_errors({204: None}))
def delete_note(request: HttpRequest, number: int) -> Status:
    """Only the account's own."""
    if not marking.delete_note(request.user.pk, number):
        raise Http404
    return Status(204, None)


@router.post("/downloads/{id}/samples", response=or_errors({201: Sample}))
def save_sample(
    request: HttpRequest, id: Id, filters: Query[CommentFilters], body: NewSample
) -> Status:
    """Save the sample that the filters draw. The filter `label` then finds it by its name."""
    selection, memberships = _selected(request, id, filters)
    name = valid(LabelForm(body.given())).cleaned_data["name"]
    saved = samples.save(person(request).pk, memberships.codebook(body.codebook), name, selection)
    return Status(201, Sample(**saved.drawn._asdict()))


@router.get("/downloads/{id}/agreement", response=or_errors({200: Agreement}))
def get_agreement(request: HttpRequest, id: Id, asked: Query[OfCodebook]) -> Agreement:
    """The filter `disputed` lists the disagreements."""
    selection, memberships = _selected(request, id, asked)
    if not (
        found := agreement.measure(selection, memberships.codebook(asked.codebook), memberships)
    ):
        return Agreement()
    by_label = {label.name: each._asdict() for label, each in found.by_label.items()}
    return Agreement.model_validate(
        found._asdict() | {"overall": found.overall._asdict(), "by_label": by_label}
    )
