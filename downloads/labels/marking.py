"""Gives labels and notes, and takes them back. Each of these is safe to repeat."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import NamedTuple, TypeVar

from django.db import transaction
from django.db.models import Count, Q, QuerySet

from downloads import clock, limits
from downloads.comments.selection import Selection
from downloads.labels import subjects
from downloads.models import Codebook, Coder, Label, Mark, Memberships, Note
from downloads.models.mark import Subject
from downloads.refusals import LabelRefusal, Refused
from project.chunks import in_chunks
from project.database import write_ahead_log
from project.database.bulk import let_others_write
from project.database.index_hints import using_index
from project.paging import EPOCH, MICROSECOND

T = TypeVar("T")

LAST_CODE = 10**17  # Python has no dates much later.
MARKS_PER_STEP = 3_000  # Each step is one short transaction.


class Bulk(NamedTuple):
    """All the labels that one press gave."""

    label: Label
    created_at: datetime
    comments: int

    @property
    def code(self) -> int:
        return (self.created_at - EPOCH) // MICROSECOND


@contextmanager
def as_coder(user_id: int | None, codebook_id: int) -> Iterator[Coder]:
    """Every write to a codebook locks it first, and then finds out who is still in it."""
    with transaction.atomic():
        list(Codebook.objects.select_for_update().filter(pk=codebook_id).values_list("pk"))
        own = Coder.objects.current().filter(user=user_id or 0, codebook=codebook_id)
        if not (coder := own.select_related("codebook").first()):
            raise Refused(LabelRefusal.LABEL_GONE)
        yield coder


def give(
    user_id: int | None,
    label: Label,
    comments: Sequence[Subject],
    *,
    settles: bool = False,
    in_bulk_at: datetime | None = None,
) -> int:
    """Return how many comments gained the label.

    Where a comment takes only one, it replaces the person's own. In bulk it replaces nothing, so
    that undoing it puts everything back.
    """
    given, now = 0, in_bulk_at or clock.now()
    for step in _steps(comments):
        with as_coder(user_id, label.codebook_id) as coder:
            own = _own(coder, label, settles=settles)
            rivals = (
                coder.codebook.choices
                if coder.codebook.takes_one and not label.drawing
                else [label]
            )
            held = _among(own.filter(label__in=rivals), step)
            replaced = [] if in_bulk_at else [e for e in held if e.label_id != label.pk]
            _delete(replaced)
            kept = {each.comment for each in set(held) - set(replaced)}
            facts = {"created_at": now, "is_settled": settles, "in_bulk": bool(in_bulk_at)}
            new = [
                Mark(label_id=label.pk, coder_id=coder.pk, **each._asdict(), **facts)
                for each in step
                if each.comment not in kept
            ]
            given += len(Mark.objects.bulk_create(new))
            if not label.drawing:
                Coder.objects.filter(pk=coder.pk).update(labelled_at=now)
    return given


def take(
    user_id: int | None, label: Label, comments: Sequence[Subject], *, settles: bool = False
) -> int:
    """Return how many comments lost it. Nobody can take a colleague's label off."""
    taken = 0
    for step in _steps(comments):
        with as_coder(user_id, label.codebook_id) as coder:
            _delete(held := _among(_own(coder, label, settles=settles).filter(label=label), step))
            taken += len(held)
    return taken


def give_to_all(user_id: int | None, label: Label, selection: Selection) -> Bulk:
    now = clock.now()
    return Bulk(label, now, give(user_id, label, all_of(selection), in_bulk_at=now))


def all_of(selection: Selection) -> list[Subject]:
    if len(selection.matches) > limits.LABELLED_AT_ONCE:
        raise Refused(LabelRefusal.TOO_MANY_TO_LABEL, limit=f"{limits.LABELLED_AT_ONCE:,}")
    return [each for _, each in subjects.stored(list(selection.matches.column("id")))]


def bulks(memberships: Memberships, codebook: Codebook, code: int | None = None) -> list[Bulk]:
    """Return what the person can undo in a codebook, the latest first."""
    marks = memberships.own[codebook.pk].marks.filter(_in_bulk(code), label__in=codebook.choices)
    groups = marks.values_list("label", "created_at").annotate(Count("pk")).order_by("-created_at")
    return [Bulk(memberships.labels[label], at, count) for label, at, count in groups]


def undo(user_id: int | None, code: int) -> int:
    own = list(Coder.objects.current().filter(user=user_id or 0))
    return delete_all(Mark.objects.filter(_in_bulk(code), coder__in=own))


def _in_bulk(code: int | None) -> Q:
    if code is None:
        return Q(in_bulk=True)
    return Q(in_bulk=True, created_at=EPOCH + min(code, LAST_CODE) * MICROSECOND)


def delete_all(marks: QuerySet[Mark]) -> int:
    """One long delete would hold up every other writer on SQLite."""
    deleted = 0
    for step in _paced(list(marks.values_list("pk", flat=True))):
        with transaction.atomic():
            deleted += sum(Mark.objects.filter(pk__in=e).delete()[0] for e in in_chunks(step))
    return deleted


def add_note(user_id: int | None, codebook: Codebook, subject: Subject, text: str) -> Note:
    with as_coder(user_id, codebook.pk):
        own = {"codebook": codebook, "user_id": user_id, "comment": subject.comment}
        # MySQL would compare the texts without regard to case.
        same = next((each for each in Note.objects.filter(**own) if each.text == text), None)
        return same or Note.objects.create(**own, text=text, created_at=clock.now())


def delete_note(user_id: int | None, pk: int) -> bool:
    return bool(Note.objects.filter(user=user_id or 0, pk=pk).delete()[0])


def _own(coder: Coder, label: Label, *, settles: bool) -> QuerySet[Mark]:
    """A settlement is the codebook's, so any member can change it."""
    if not Label.objects.filter(pk=label.pk).exists():
        raise Refused(LabelRefusal.LABEL_GONE)
    if not settles:
        return Mark.objects.filter(coder=coder, is_settled=False)
    coder.codebook.title = label.codebook.title
    coder.codebook.opened()
    return Mark.objects.filter(is_settled=True)


def _among(marks: QuerySet[Mark], comments: list[Subject]) -> list[Mark]:
    keys = in_chunks([each.comment for each in comments])
    with using_index(Mark, "mark_by_comment"):
        return [
            each
            for some in keys
            for each in marks.filter(comment__in=some).only("label", "comment")
        ]


def _delete(marks: list[Mark]) -> None:
    for some in in_chunks([each.pk for each in marks]):
        Mark.objects.filter(pk__in=some).delete()


def _steps(comments: Sequence[Subject]) -> Iterator[list[Subject]]:
    """In the order of their hashes, a step writes to few pages of an index."""
    return _paced(sorted({each.comment: each for each in comments}.values()))


def _paced(items: list[T]) -> Iterator[list[T]]:
    for number, step in enumerate(in_chunks(items, MARKS_PER_STEP)):
        if number:
            let_others_write()
            write_ahead_log.before_writing()
        yield step
