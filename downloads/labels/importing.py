"""Labels that were filled in elsewhere: what they would change, and then that change."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from django.core import signing
from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from downloads import limits
from downloads.comments.selection import Selection
from downloads.labels import marking, reading, subjects
from downloads.labels.filled_in import FilledRow, comparable
from downloads.labels.reading import Annotated
from downloads.models import Codebook, Label, Memberships
from downloads.models.mark import Subject
from downloads.models.memberships import plain_name
from downloads.refusals import LabelRefusal, Refused

STEPS = ("given", "taken", "copied")
Steps = dict[str, dict[str, list[Subject]]]  # The comments, by step and then by a label's key.


class Unused(TextChoices):
    """Why a row changes nothing."""

    NO_SUCH_COMMENT = "no_such_comment", _("No comment of this download has that id.")
    UNKNOWN_LABEL = "unknown_label", _("The codebook has no such label.")
    SEVERAL_LABELS = "several_labels", _("A comment takes only one label.")
    LISTED_TWICE = "listed_twice", _("Another row gives this comment other labels.")
    OTHER_CODER = "other_coder", _("It is another coder's row.")


class Change(NamedTuple):
    row: FilledRow
    subject: Subject
    given: list[Label]
    taken: list[Label]
    # An export's column has colleagues' labels in it, and nothing tells whether the person agrees.
    copied: list[Label]


@dataclass
class Plan:
    changes: list[Change] = field(default_factory=list)
    unused: list[tuple[FilledRow, Unused]] = field(default_factory=list)
    unchanged: int = 0

    @classmethod
    def of(
        cls,
        rows: list[FilledRow],
        codebook: Codebook,
        selection: Selection,
        memberships: Memberships,
    ) -> Self:
        if not rows:
            raise Refused(LabelRefusal.NOTHING_FILLED_IN)
        plan = cls()
        found = subjects.with_ids(selection, {each.comment_id for each in rows})
        usable = plan._usable(rows, found, codebook, memberships)
        annotated = reading.read(memberships, usable)
        for subject, same in usable.items():
            (row, wanted), *others = same
            if any(labels != wanted for _row, labels in others):
                plan.unused += [(each, Unused.LISTED_TWICE) for each, _labels in same]
            else:
                plan._add(row, wanted, annotated[subject], codebook, memberships.user_id)
        plan.unused.sort(key=lambda each: each[0].number)
        return plan

    def _usable(
        self,
        rows: list[FilledRow],
        found: dict[str, Subject],
        codebook: Codebook,
        memberships: Memberships,
    ) -> dict[Subject, list[tuple[FilledRow, set[Label]]]]:
        labels = {comparable(each.name): each for each in codebook.choices}
        own_name = memberships.coders[memberships.own[codebook.pk].pk].name
        usable = defaultdict(list)
        for row in rows:
            names = set(map(comparable, row.labels))
            if row.coder and plain_name(row.coder) != plain_name(own_name):
                self.unused.append((row, Unused.OTHER_CODER))
            elif row.comment_id not in found:
                self.unused.append((row, Unused.NO_SUCH_COMMENT))
            elif not names <= labels.keys():
                self.unused.append((row, Unused.UNKNOWN_LABEL))
            else:
                usable[found[row.comment_id]].append((row, {labels[each] for each in names}))
        return usable

    def _add(
        self,
        row: FilledRow,
        wanted: set[Label],
        annotated: Annotated,
        codebook: Codebook,
        user_id: int | None,
    ) -> None:
        own = annotated.own_in(codebook, user_id)
        if row.exported is None:  # The labels of this moment are the best guess.
            exported = own if row.coder else set(annotated.counting_in(codebook))
        else:
            names = set(map(comparable, row.exported))
            exported = {each for each in codebook.choices if comparable(each.name) in names}
        is_as_exported, has_too_many = wanted == exported, codebook.takes_one and len(wanted) > 1
        if has_too_many and not is_as_exported:
            self.unused.append((row, Unused.SEVERAL_LABELS))
        elif wanted == own or (is_as_exported and (own or has_too_many)):
            self.unchanged += 1
        else:
            # One label that was typed in place of two is the person's choice, whoever else gave it.
            is_choice = codebook.takes_one and row.exported is not None and not is_as_exported
            copied = set() if is_choice else (wanted - own) & exported
            given = wanted - own - copied
            if codebook.takes_one:
                parts = given, own if given else set(), copied
            else:
                parts = given, own & (exported - wanted), copied
            in_order = ([each for each in codebook.choices if each in part] for part in parts)
            self.changes.append(Change(row, annotated.subject, *in_order))

    @property
    def totals(self) -> dict[str, int]:
        return {name: sum(len(getattr(e, name)) for e in self.changes) for name in STEPS}

    def steps(self) -> Steps:
        found: Steps = {name: defaultdict(list) for name in STEPS}
        for change in self.changes:
            for name in STEPS:
                for label in getattr(change, name):
                    found[name][str(label.pk)].append(change.subject)
        return found


def sealed(plan: Plan, user_id: int | None) -> str:
    """The form that confirms a plan carries it, so exactly what was shown is done."""
    if sum(plan.totals.values()) > limits.CHANGES_PER_UPLOAD:
        raise Refused(LabelRefusal.TOO_MANY_CHANGES, limit=f"{limits.CHANGES_PER_UPLOAD:,}")
    return signing.dumps(plan.steps(), salt=f"{__name__}.{user_id}", compress=True)


def unsealed(text: str, user_id: int | None) -> Steps:
    try:
        steps: Steps = signing.loads(text, salt=f"{__name__}.{user_id}")
    except signing.BadSignature as error:
        raise Refused(LabelRefusal.LABEL_GONE) from error
    return steps


def apply(steps: Steps, memberships: Memberships, *, with_copied: bool) -> None:
    """A label is given before the one that it replaces is taken."""
    if not {int(pk) for each in steps.values() for pk in each} <= memberships.labels.keys():
        raise Refused(LabelRefusal.LABEL_GONE)
    actions = {"given": marking.give, "copied": marking.give, "taken": marking.take}
    for name, action in actions.items():
        for pk, comments in steps[name].items() if with_copied or name != "copied" else ():
            action(
                memberships.user_id, memberships.labels[int(pk)], [Subject(*e) for e in comments]
            )
