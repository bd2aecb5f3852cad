"""One person's codebooks, and what they may see in them. Labels and notes are read here."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from itertools import count

from django.db import IntegrityError, transaction
from django.db.models import Count, Max, Q, QuerySet
from django.utils.translation import gettext as _

from downloads.models.codebook import Codebook, Coder, Colour, Label, Role
from downloads.models.mark import Mark, Note
from downloads.refusals import LabelRefusal, Refused
from project.chunks import in_chunks
from project.database.index_hints import using_index

Codings = dict[int, dict[int, set[int]]]  # The labels, by comment and then by coder.


def plain_name(name: str) -> str:
    """Names are the same whatever their case, width and spacing."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


class Memberships:
    def __init__(self, user_id: int | None) -> None:
        self.user_id = user_id

    @cached_property
    def own(self) -> dict[int, Coder]:
        """Return the person's place in each codebook, by that codebook's key."""
        found = self._read()
        if self.user_id and not any(each.is_owner for each in found):
            _start(self.user_id)
            found = self._read()
        # Nobody else's choice of a name may change what the person's own are called.
        found.sort(key=lambda each: (not each.is_owner, each.pk))
        _give_titles(each.codebook for each in found)
        return {each.codebook_id: each for each in found}

    def _read(self) -> list[Coder]:
        own = Coder.objects.current().filter(user=self.user_id or 0)
        return list(own.select_related("codebook").prefetch_related("codebook__labels"))

    @property
    def codebooks(self) -> list[Codebook]:
        return [each.codebook for each in self.own.values()]

    @cached_property
    def labels(self) -> dict[int, Label]:
        return {label.pk: label for each in self.codebooks for label in each.labels.all()}

    @property
    def choices(self) -> list[Label]:
        """Return the labels that can be given, which samples cannot."""
        return [label for each in self.codebooks for label in each.choices]

    @cached_property
    def coders(self) -> dict[int, Coder]:
        found = Coder.objects.filter(codebook__in=self.own).select_related("user").order_by("pk")
        return {each.pk: each for each in found}

    @property
    def last_used(self) -> Codebook:
        used = [each for each in self.own.values() if each.labelled_at]
        latest = max(used, key=lambda each: each.labelled_at or 0, default=None)
        return latest.codebook if latest else self.codebooks[0]

    def codebook(self, name: str) -> Codebook:
        for each in self.codebooks:
            if plain_name(each.title) == plain_name(name):
                return each
        raise Refused(LabelRefusal.NO_SUCH_CODEBOOK, name=name)

    def named(self, name: str) -> Codebook | Label:
        """A label's own name will do, if no other has it."""
        wanted, labels = plain_name(name), self.labels.values()
        every: list[Codebook | Label] = [*self.codebooks, *labels]
        found = [each for each in every if plain_name(each.title) == wanted]
        found = found or [each for each in labels if plain_name(each.name) == wanted]
        if not found:
            raise Refused(LabelRefusal.NO_SUCH_LABEL, name=name)
        if len(found) > 1:
            raise Refused(LabelRefusal.AMBIGUOUS_LABEL, names="; ".join(e.title for e in found))
        return found[0]

    def label(self, name: str) -> Label:
        """Return a label that can be given."""
        if isinstance(found := self.named(name), Codebook) or found.drawing:
            raise Refused(LabelRefusal.NO_SUCH_LABEL, name=name)
        return found

    def members(self, codebook: Codebook) -> list[Coder]:
        own = (each for each in self.coders.values() if each.codebook_id == codebook.pk)
        return [each for each in own if each.role != Role.FORMER]

    def coders_named(self, name: str) -> list[Coder]:
        found = [e for e in self.coders.values() if e.user and e.name.casefold() == name.casefold()]
        if not found:
            raise Refused(LabelRefusal.NO_SUCH_PERSON, name=name)
        return found

    @property
    def marks(self) -> QuerySet[Mark]:
        """A blind codebook shows only its samples, and the person's own labels."""
        labels = self.labels.values()
        shown = Q(label__in=[e.pk for e in labels if e.drawing or not e.codebook.is_blind])
        own = [each.pk for each in self.own.values() if each.codebook.is_blind]
        return Mark.objects.filter(shown | Q(coder__in=own, is_settled=False))

    @property
    def notes(self) -> QuerySet[Note]:
        shown = Q(codebook__in=[each.pk for each in self.codebooks if not each.is_blind])
        return Note.objects.filter(shown | Q(codebook__in=self.own, user=self.user_id))

    def marks_on(self, comments: Sequence[int]) -> Iterator[Mark]:
        """Yield the labels of some comments, without their samples."""
        for some in in_chunks(comments):
            with using_index(Mark, "mark_by_comment"):
                found = list(self.marks.filter(comment__in=some))
            for each in sorted(found, key=lambda each: (each.label_id, each.pk)):
                each.label, each.coder = self.labels[each.label_id], self._coder(each.coder_id)
                if not each.label.drawing:
                    yield each

    def _coder(self, pk: int) -> Coder:
        """Someone may have joined, and labelled, since the coders were read."""
        if pk not in self.coders:
            del self.coders
        return self.coders.get(pk) or Coder(pk=pk)

    def notes_on(self, comments: Sequence[int]) -> Iterator[Note]:
        for some in in_chunks(comments):
            yield from self.notes.filter(comment__in=some).select_related("user").order_by("pk")

    def annotated(self) -> set[int]:
        """Return the comments that have a label or a note."""
        return _comments(self.marks.filter(label__in=self.choices)) | set(
            self.notes.values_list("comment", flat=True)
        )

    def holders(self, labels: Iterable[Label], by: str = "") -> dict[Label, set[int]]:
        """Return the comments that have each label, or that one coder has given it to."""
        found, settled = {}, dict[int, set[int]]()
        for label in labels:
            marks = self.marks.filter(label=label)
            if label.drawing:
                found[label] = _comments(marks)
            elif by:
                found[label] = _comments(
                    marks.filter(coder__in=self.coders_named(by), is_settled=False)
                )
            else:
                if label.codebook_id not in settled:
                    settled[label.codebook_id] = self.settled(label.codebook)
                overruled = settled[label.codebook_id]
                kept = _comments(marks.filter(is_settled=True)) if overruled else set()
                found[label] = _comments(marks) - overruled | kept
        return found

    def settled(self, codebook: Codebook) -> set[int]:
        return _comments(self.marks.filter(label__in=codebook.choices, is_settled=True))

    def coded(self, codebook: Codebook) -> set[int]:
        """Return the comments that the person has given any of its labels."""
        own = self.marks.filter(label__in=codebook.choices, coder=self.own[codebook.pk])
        return _comments(own.filter(is_settled=False))

    def codings(self, codebook: Codebook) -> Codings:
        """Return the comments that at least two coders have labelled."""
        marks = self.marks.filter(label__in=codebook.opened().choices, is_settled=False)
        shared = marks.values("comment").alias(coders=Count("coder", distinct=True))
        wanted = set(shared.filter(coders__gt=1).values_list("comment", flat=True))
        found: Codings = defaultdict(lambda: defaultdict(set))
        for comment, coder, label in (
            marks.values_list("comment", "coder", "label") if wanted else ()
        ):
            if comment in wanted:
                found[comment][coder].add(label)
        return found

    def disputed(self, codebook: Codebook, codings: Codings) -> set[int]:
        """A settled comment stays among them, so that its settlement can be changed."""
        differing = {key for key, e in codings.items() if len(set(map(frozenset, e.values()))) > 1}
        return differing | self.settled(codebook)

    def state(self) -> str:
        """It changes whenever anything that the person may see does, since no key is used twice."""
        totals = [each.aggregate(Count("pk"), Max("pk")) for each in (self.marks, self.notes)]
        labels = [(e.pk, e.title, e.colour, e.definition) for e in self.labels.values()]
        rules = [(each.takes_one, each.is_blind) for each in self.codebooks]
        names = [each.user_id for each in self.coders.values()]
        return sha256(repr((totals, labels, rules, names)).encode()).hexdigest()[:16]


def _comments(marks: QuerySet[Mark]) -> set[int]:
    return set(marks.values_list("comment", flat=True))


def _give_titles(codebooks: Iterable[Codebook]) -> None:
    """Colleagues may have chosen the same name."""
    taken = set()
    for each in codebooks:
        titles = (f"{each.name} ({n})" if n > 1 else each.name for n in count(1))
        each.title = next(title for title in titles if plain_name(title) not in taken)
        taken.add(plain_name(each.title))


def _start(user_id: int) -> None:
    with suppress(IntegrityError), transaction.atomic():
        codebook = Codebook.objects.create(name=_("Inbox"), first_of_id=user_id)
        codebook.coders.create(user_id=user_id, role=Role.OWNER)
        handled, starred = _("It needs nothing more."), _("It is worth coming back to.")
        codebook.labels.create(name=_("Handled"), colour=Colour.GREEN, definition=handled)
        codebook.labels.create(name=_("Starred"), colour=Colour.YELLOW, definition=starred)
