"""All that a person may see of the labels and notes of some comments."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from downloads.models import Codebook, Label, Mark, Memberships, Note
from downloads.models.mark import Subject


@dataclass
class Annotated:
    subject: Subject
    marks: list[Mark] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)

    def marks_in(self, codebook: Codebook) -> list[Mark]:
        return [each for each in self.marks if each.label.codebook_id == codebook.pk]

    def counting_in(self, codebook: Codebook) -> dict[Label, list[Mark]]:
        """Return the labels that the comment has. Settled ones count in place of the coders'."""
        marks, found = self.marks_in(codebook), defaultdict(list)
        for each in [each for each in marks if each.is_settled] or marks:
            found[each.label].append(each)
        return dict(found)

    def own_in(self, codebook: Codebook, user_id: int | None) -> set[Label]:
        marks = self.marks_in(codebook)
        return {e.label for e in marks if e.coder.user_id == user_id and not e.is_settled}

    def was_edited_since(self, mark: Mark) -> bool:
        return mark.wording != self.subject.wording


def read(memberships: Memberships, subjects: Iterable[Subject]) -> dict[Subject, Annotated]:
    found = {each.comment: Annotated(each) for each in subjects}
    for mark in memberships.marks_on(list(found)):
        found[mark.comment].marks.append(mark)
    for note in memberships.notes_on(list(found)):
        found[note.comment].notes.append(note)
    return {each.subject: each for each in found.values()}
