"""Answers what filters ask about labels.

A page gets the answers of this moment, as its viewer may see them. A file keeps those that it was
made with, or a share would open other comments whenever someone changed a label.
"""

import json
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Self

import zstandard
from django.db.models import QuerySet

from downloads import clock
from downloads.comments.matches import Matches
from downloads.models import Codebook, KeptAnswers, Label, Memberships
from downloads.models.codebook import Drawing
from downloads.models.conditions import Conditions, Filters
from downloads.refusals import LabelRefusal, Refused
from downloads.search import lines
from project.database.bulk import upsert

ANY = ""  # As a name, it stands for all of a person's labels.


@dataclass
class Answers:
    holders: dict[str, set[int]] = field(default_factory=dict)  # By the name that was asked for.
    disputed: set[int] = field(default_factory=set)
    samples: list[Drawing] = field(default_factory=list)  # The saved ones that it keeps to.
    codebooks: set[int] = field(default_factory=set)

    @classmethod
    def to(cls, filters: Filters, user_id: int | None) -> Self:
        if filters.kept_answers:
            return cls._read(KeptAnswers.objects.get(pk=filters.kept_answers))
        answers, memberships = cls(), Memberships(user_id)
        wanted = _wanted(filters)
        for name in {*wanted, *filter(None, [filters.without_label])}:
            labels = labels_named(name, filters.labelled_by, memberships)
            holders = memberships.holders(labels, filters.labelled_by)
            answers.holders[name] = set[int]().union(*holders.values())
            answers.codebooks |= {each.codebook_id for each in labels if not each.drawing}
            if name in wanted:
                answers.samples += [e.drawn for e in labels if e.drawing]
        if filters.disputed:
            codebook = memberships.codebook(filters.disputed)
            answers.codebooks.add(codebook.pk)
            codings = memberships.codings(codebook).items()
            answers.disputed = {
                key for key, e in codings if len(set(map(frozenset, e.values()))) > 1
            }
        return answers

    def narrow(self, found: Matches, filters: Filters) -> Matches:
        if filters.label or ANY in self.holders:
            found = found.labelled(self.holders[filters.label])
        if filters.without_label:
            found = found.labelled(self.holders[filters.without_label], are_kept=False)
        return found.labelled(self.disputed) if filters.disputed else found

    def keep(self) -> str:
        """The same answers get the same digest, so that a repeated request is known as one."""
        holders = {name: sorted(keys) for name, keys in sorted(self.holders.items())}
        codebooks = sorted(self.codebooks)
        data = json.dumps([holders, sorted(self.disputed), self.samples, codebooks]).encode()
        row = KeptAnswers(
            sha256(data).hexdigest(), zstandard.compress(data), codebooks, clock.now()
        )
        upsert(KeptAnswers, [row], "asked_at")
        return row.digest

    @classmethod
    def _read(cls, row: KeptAnswers) -> Self:
        holders, disputed, samples, _ = json.loads(zstandard.decompress(bytes(row.data)))
        by_name = {name: set(keys) for name, keys in holders.items()}
        return cls(by_name, set(disputed), [Drawing(*each) for each in samples])


def _wanted(filters: Filters) -> list[str]:
    """By itself, `labelled_by` asks for any label of that coder's."""
    is_alone = filters.labelled_by and not (filters.label or filters.without_label)
    return [filters.label] * bool(filters.label or is_alone) + lines.labels_in(filters.line)


def labels_named(name: str, by: str, memberships: Memberships) -> list[Label]:
    """Refuse to look for labels that blindness hides, since finding none would be untrue."""
    named = [memberships.named(name)] if name else memberships.codebooks
    labels = [e for each in named for e in (each.choices if isinstance(each, Codebook) else [each])]
    coders = memberships.coders_named(by) if by else []
    others = {each.codebook_id for each in coders if each.user_id != memberships.user_id}
    for each in labels:
        if each.codebook.is_blind and each.codebook_id in others and not each.drawing:
            raise Refused(LabelRefusal.STILL_BLIND, name=each.codebook.title)
    return labels


def for_a_file(conditions: Conditions, user_id: int) -> Conditions:
    def kept(filters: Filters) -> Filters:
        if not filters.reads_present_labels:
            return filters
        return replace(filters, kept_answers=Answers.to(filters, user_id).keep())

    fixed = tuple(map(kept, conditions.fixed_filters))
    return replace(conditions, filters=kept(conditions.filters), fixed_filters=fixed)


def blind_codebooks(conditions: Conditions | None) -> QuerySet[Codebook]:
    """Return the blind codebooks whose labels a file tells of, by its filters or its columns."""
    conditions = conditions or Conditions()
    digests = [each.kept_answers for each in conditions.all_filters if each.kept_answers]
    kept = KeptAnswers.objects.filter(pk__in=digests).values_list("codebooks", flat=True)
    keys = [*conditions.label_columns, *(key for each in kept for key in each)]
    return Codebook.objects.filter(pk__in=keys, is_blind=True)
