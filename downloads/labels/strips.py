"""What a page shows under a comment: one codebook's buttons, other labels, and notes."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from downloads.labels import reading, subjects
from downloads.labels.reading import Annotated
from downloads.models import Codebook, Comment, Label, Mark, Memberships


class Chip(NamedTuple):
    label: Label
    is_on: bool  # Pressing it takes the label off.
    marks: list[Mark]  # Those that count.
    others: list[str]  # The names of whoever else gave it.
    is_outdated: bool


@dataclass
class Strip:
    annotated: Annotated
    memberships: Memberships
    codebook: Codebook
    settles: bool

    @cached_property
    def ticket(self) -> str:
        return subjects.ticket(self.annotated.subject, self.memberships.user_id)

    @property
    def buttons(self) -> list[Chip]:
        counting = self.annotated.counting_in(self.codebook)
        return [self._chip(each, counting.get(each, [])) for each in self.codebook.choices]

    @property
    def elsewhere(self) -> list[Chip]:
        others = (each for each in self.memberships.codebooks if each != self.codebook)
        return [self._chip(*e) for each in others for e in self.annotated.counting_in(each).items()]

    def _chip(self, label: Label, counting: list[Mark]) -> Chip:
        given = [each for each in self.annotated.marks if each.label == label]
        user_id = self.memberships.user_id
        if self.settles:
            is_on = any(each.is_settled for each in given)
            others = [each for each in given if not each.is_settled]
        else:
            is_on = any(e.coder.user_id == user_id and not e.is_settled for e in given)
            others = [e for e in counting if e.coder.user_id != user_id and not e.is_settled]
        is_outdated = any(map(self.annotated.was_edited_since, counting))
        return Chip(label, is_on, counting, [each.coder.name for each in others], is_outdated)


def under(
    comments: Iterable[Comment], memberships: Memberships, codebook: Codebook, *, settles: bool
) -> dict[int, Strip]:
    """The comments may have pseudonyms, so their real ids and texts are read again."""
    found = dict(subjects.stored([each.pk for each in comments]))
    annotated = reading.read(memberships, found.values())
    return {pk: Strip(annotated[e], memberships, codebook, settles) for pk, e in found.items()}
