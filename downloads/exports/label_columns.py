"""The labels and notes in a file, as its owner may see them when it is written."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from django.utils.translation import gettext as _

from downloads import formats
from downloads.comments.selection import Selection
from downloads.exports.finding import Fact
from downloads.labels import reading
from downloads.labels.reading import Annotated
from downloads.models import Codebook, Label, Mark, Memberships, Note
from downloads.models.mark import Subject

Cells = tuple[Any, ...]


class LabelColumns:
    def __init__(self, selection: Selection, user_id: int) -> None:
        self._selection, self._memberships = selection, Memberships(user_id)
        self._per_coder, asked = selection.conditions.per_coder, selection.conditions.label_columns
        own = self._memberships.codebooks if asked else []
        self.codebooks = [each for each in own if each.pk in asked]
        self._lost = len(asked) - len(self.codebooks)

    @property
    def columns(self) -> tuple[formats.Column, ...]:
        own = (
            column
            for each in self.codebooks
            for column in formats.label_columns(each.title, per_coder=self._per_coder)
        )
        return (*(formats.CODER_COLUMNS if self._per_coder else ()), *own)

    def cells(self, subjects: list[Subject]) -> list[list[Cells]]:
        """Return the ends of each comment's rows. A comment has at least one row."""
        found = reading.read(self._memberships, subjects)
        make = self._for_each_coder if self._per_coder else self._for_all
        return [
            make(e) if e.marks or e.notes else self.blank for e in map(found.__getitem__, subjects)
        ]

    @property
    def blank(self) -> list[Cells]:
        count = len(self.codebooks)
        return [("", None, *["", ""] * count) if self._per_coder else ("", "", "") * count]

    def _for_all(self, annotated: Annotated) -> list[Cells]:
        cells: list[str] = []
        for each in self.codebooks:
            notes = [note for note in annotated.notes if note.codebook_id == each.pk]
            signed = (f"{note.user.username}: {self._text(note)}" for note in notes)
            counting = annotated.counting_in(each)
            givers = (f"{', '.join(map(_giver, e))}: {label.name}" for label, e in counting.items())
            cells += _names(counting), "; ".join(givers), "\n".join(signed)
        return [tuple(cells)]

    def _for_each_coder(self, annotated: Annotated) -> list[Cells]:
        work: dict[str, list[Mark | Note]] = defaultdict(list)
        for codebook in self.codebooks:
            for mark in annotated.marks_in(codebook):
                work[_giver(mark)].append(mark)
            for note in annotated.notes:
                if note.codebook_id == codebook.pk:
                    work[note.user.username].append(note)
        return [self._of_one(name, work[name]) for name in sorted(work)] or self.blank

    def _of_one(self, name: str, work: list[Mark | Note]) -> Cells:
        cells: list[object] = [name, max(each.created_at for each in work).replace(microsecond=0)]
        labels = [each.label for each in work if isinstance(each, Mark)]
        notes = [each for each in work if isinstance(each, Note)]
        for each in self.codebooks:
            cells.append(_names(e for e in labels if e.codebook_id == each.pk))
            cells.append("\n".join(self._text(e) for e in notes if e.codebook_id == each.pk))
        return tuple(cells)

    def _text(self, note: Note) -> str:
        key = self._selection.pseudonyms
        return key.text(note.text, self._selection.names) if key else note.text

    def facts(self) -> Iterator[Fact]:
        for each in self.codebooks:
            yield _("Codebook of labels"), f"{each.title}. {_rules(each)}"
        if self._lost:
            yield (
                _("Warning"),
                _("A codebook is missing: it was deleted, or this file's owner left it."),
            )

    def definitions(self) -> list[formats.LabelRow]:
        return [
            formats.LabelRow(
                e.title, label.name, label.definition, label.colour, e.takes_one, e.is_blind
            )
            for e in self.codebooks
            for label in e.choices
        ]


def _giver(mark: Mark) -> str:
    return formats.SETTLED if mark.is_settled else mark.coder.name


def _names(labels: Iterable[Label]) -> str:
    return "; ".join(each.name for each in labels)


def _rules(codebook: Codebook) -> str:
    if codebook.is_blind:
        return _("It is blind, so only the labels of this file's owner are here.")
    return _("The labels of all its members are here.")
