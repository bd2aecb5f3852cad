"""How far coders agree. Labels are nominal, and a comment needs two coders to count."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple, Self

from downloads.comments.selection import Selection
from downloads.models import Codebook, Label, Memberships

Unit = Sequence[Hashable]  # What each of its coders said of one comment.


class Figures(NamedTuple):
    percent: float  # Of a comment's pairs of coders that agree, on average.
    alpha: float | None  # Krippendorff's. It is undefined if everyone always said the same.

    @classmethod
    def of(cls, units: Iterable[Unit]) -> Self:
        values: Counter[Hashable] = Counter()
        comments, shares, coincidences = 0, 0.0, 0.0
        for unit, times in Counter(tuple(each) for each in units if len(each) > 1).items():
            counts, coders = Counter(unit), len(unit)
            agreeing = _pairs(counts.values())
            comments += times
            shares += times * agreeing / _pairs([coders])
            coincidences += times * agreeing / (coders - 1)
            values.update({value: count * times for value, count in counts.items()})
        total = values.total()
        expected = (_pairs([total]) - _pairs(values.values())) / (total - 1)
        return cls(
            100 * shares / comments, 1 - (total - coincidences) / expected if expected else None
        )


def _pairs(counts: Iterable[int]) -> int:
    return sum(each * (each - 1) for each in counts)


class Agreement(NamedTuple):
    comments: int
    disputed: int
    settled: int  # Of the disputed.
    overall: Figures  # Two coders agree if they gave the very same labels.
    by_label: dict[Label, Figures]  # They agree if both gave it, or neither did.


def measure(selection: Selection, codebook: Codebook, memberships: Memberships) -> Agreement | None:
    """Return None if no selected comment has two coders. Settling changes no figure."""
    codings = memberships.codings(codebook)
    keys = codings.keys() & selection.matches.column("label_key") if codings else set()
    units = {key: list(map(frozenset, codings[key].values())) for key in keys}
    if not units:
        return None
    here = selection.matches.labelled(memberships.disputed(codebook, codings))
    disputed = set(here.column("label_key"))
    by_label = {
        label: Figures.of([label.pk in each for each in unit] for unit in units.values())
        for label in codebook.choices
    }
    settled = len(disputed & memberships.settled(codebook))
    return Agreement(len(units), len(disputed), settled, Figures.of(units.values()), by_label)
