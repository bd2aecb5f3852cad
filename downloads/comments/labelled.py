"""Answers what filters ask about labels.

A page gets the answers of this moment, as its viewer may see them. A file keeps those that it was
made with, or a share would open other comments whenever someone changed a label.
"""

import json
from dataclasses import dataclass, field, replace
from hashlib import sha256
from itertools import chain
from typing import Self

import zstandard
from django.db.models import QuerySet

from downloads import clock
from downloads.comments.matches import Matches
from downloads.models import Codebook, DownloadTask, KeptAnswers, Label, Memberships
from downloads.models.codebook import Drawing
from downloads.models.conditions import Conditions, Filters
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
        for name, labels in labels_asked_for(filters, memberships).items():
            holders = memberships.holders(labels, filters.labelled_by)
            answers.holders[name] = set[int]().union(*holders.values())
            answers.codebooks |= {each.codebook_id for each in labels if not each.drawing}
            if name != filters.without_label:
                answers.samples += [each.drawn for each in labels if each.drawing]
        if filters.disputed:
            codebook = memberships.codebook(filters.disputed)
            answers.codebooks.add(codebook.pk)
            answers.disputed = memberships.disputed(codebook, memberships.codings(codebook))
        return answers

    def narrow(self, found: Matches, filters: Filters) -> Matches:
        for name in self.holders.keys() & {ANY, filters.label}:
            found = found.labelled(self.holders[name])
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


def labels_asked_for(filters: Filters, memberships: Memberships) -> dict[str, list[Label]]:
    """Return the labels under each name in the filters, or refuse.

    Finding none would be untrue if they are a colleague's, and blindness hides them.
    """
    named = list(filter(None, [filters.label, filters.without_label]))
    found = {
        name: _labels_of(memberships.named(name))
        for name in [*named, *lines.labels_in(filters.line)]
    }
    if not filters.labelled_by:
        return found
    if all(each.drawing for name in named for each in found[name]):  # Nobody gives a sample.
        found[ANY] = memberships.choices
    coders = memberships.coders_named(filters.labelled_by)
    others = {each.codebook_id for each in coders if each.user_id != memberships.user_id}
    for each in chain.from_iterable(found.values()):
        if each.codebook_id in others and not each.drawing:
            each.codebook.opened()
    return found


def _labels_of(named: Codebook | Label) -> list[Label]:
    return named.choices if isinstance(named, Codebook) else [named]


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


def is_blind_to(user_id: int | None, download: DownloadTask) -> bool:
    """Neither a share nor staff's powers show a member what a blind codebook hides from them."""
    if download.user_id == user_id:
        return False
    return blind_codebooks(download.readable_conditions).filter(coders__user=user_id or 0).exists()


def blind_to(user_id: int | None) -> list[int]:
    """Return the keys of others' downloads whose very size would tell a member of their labels."""
    if not Codebook.objects.filter(is_blind=True, coders__user=user_id or 0).exists():
        return []
    return [each.pk for each in with_kept_answers() if is_blind_to(user_id, each)]


def with_kept_answers() -> QuerySet[DownloadTask]:
    tasks: QuerySet[DownloadTask] = DownloadTask.objects.downloads().only("user", "task_conditions")
    return tasks.filter(task_conditions__icontains='"kept_answers"')
