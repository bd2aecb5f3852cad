"""Making and changing codebooks, their labels and their members."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count

from downloads import limits
from downloads.labels.filled_in import comparable
from downloads.labels.marking import as_coder, delete_all, give
from downloads.models import Codebook, Coder, Label, Mark, Memberships
from downloads.models.codebook import Colour, Drawing, Role
from downloads.models.mark import Subject
from downloads.models.memberships import plain_name
from downloads.refusals import LabelRefusal, Refused
from project.accounts import names


@contextmanager
def as_owner(user_id: int | None, codebook_id: int) -> Iterator[Codebook]:
    with as_coder(user_id, codebook_id) as coder:
        if not coder.is_owner:
            raise Refused(LabelRefusal.OWNER_ONLY)
        yield coder.codebook


@transaction.atomic
def create(user: User, **settings: Any) -> Codebook:
    _require_free(user.pk, settings["name"])
    _require_room(user)
    codebook = Codebook.objects.create(**settings)
    codebook.coders.create(user=user, role=Role.OWNER)
    return codebook


@transaction.atomic
def create_with(
    user: User, labels: list[dict[str, Any]], members: list[str], **settings: Any
) -> Codebook:
    codebook = create(user, **settings)
    for fields in labels:
        save_label(user, codebook.pk, **fields)
    for name in members:
        add_member(user, codebook.pk, name)
    return codebook


def change(user: User, pk: int, **settings: Any) -> None:
    with as_owner(user.pk, pk) as codebook:
        if settings.get("name", codebook.name) != codebook.name:
            _require_free(user.pk, settings["name"], pk)
            settings["first_of"] = None
        if settings.get("takes_one") and not codebook.takes_one and _has_several(codebook):
            raise Refused(LabelRefusal.HAS_SEVERAL_LABELS)
        Codebook.objects.filter(pk=pk).update(**settings)


def delete(user: User, pk: int) -> None:
    with as_owner(user.pk, pk) as codebook:
        # From here on nobody sees it, so nobody sees it half deleted.
        codebook.coders.update(role=Role.FORMER)
        Codebook.objects.filter(pk=pk).update(first_of=None)
    _erase(codebook)


def save_label(user: User, codebook_id: int, pk: int | None = None, **fields: Any) -> Label:
    with as_owner(user.pk, codebook_id) as codebook:
        if not pk:
            return _add_label(codebook, **fields)
        if not (label := codebook.labels.filter(pk=pk).first()):
            raise Refused(LabelRefusal.LABEL_GONE)
        vars(label).update(fields, colour=fields.get("colour") or label.colour)
        _require_free_in(codebook, label)
        label.save()
        return label


def save_sample(
    user_id: int | None, codebook: Codebook, drawing: Drawing, members: list[Subject]
) -> Label:
    with as_coder(user_id, codebook.pk):
        record = drawing._replace(name="")._asdict()
        label = _add_label(codebook, name=drawing.name, colour=Colour.GREY, drawing=record)
    give(user_id, label, members)
    return label


def _add_label(codebook: Codebook, **fields: Any) -> Label:
    """The caller holds the codebook's lock."""
    if codebook.labels.count() >= limits.LABELS_PER_CODEBOOK:
        raise Refused(LabelRefusal.TOO_MANY_LABELS, limit=limits.LABELS_PER_CODEBOOK)
    label = Label(codebook=codebook, **fields)
    label.colour = fields.get("colour") or next_colour(codebook)
    _require_free_in(codebook, label)
    label.save()
    return label


def next_colour(codebook: Codebook) -> str:
    used = [each.colour for each in codebook.choices]
    return min(Colour.values, key=used.count)


def delete_label(user: User, label: Label) -> None:
    with as_owner(user.pk, label.codebook_id):
        marks = label.marks.all()
    delete_all(marks)
    with as_owner(user.pk, label.codebook_id):
        Label.objects.filter(pk=label.pk).delete()


def add_member(user: User, pk: int, name: str) -> None:
    member = names.find(name)
    with as_owner(user.pk, pk) as codebook:
        if codebook.first_of_id:  # A link would otherwise filter by each member's own.
            raise Refused(LabelRefusal.RENAME_FIRST)
        if not (member and member.is_active):
            raise Refused(LabelRefusal.NO_SUCH_PERSON, name=name)
        if not Coder.objects.current().filter(codebook=pk, user=member).exists():
            _require_room(member)
            codebook.coders.update_or_create(user=member, defaults={"role": Role.MEMBER})


def remove_member(user: User, pk: int, coder_id: int) -> None:
    """Anyone can leave, and the owner can remove anyone. Their labels and notes stay."""
    with as_coder(user.pk, pk) as own:
        if own.pk != coder_id and not own.is_owner:
            raise Refused(LabelRefusal.OWNER_ONLY)
        if not Coder.objects.current().filter(codebook=pk).exclude(pk=coder_id).exists():
            raise Refused(LabelRefusal.LAST_MEMBER)
        own.codebook.coders.filter(pk=coder_id).update(role=Role.FORMER)
        _keep_an_owner(own.codebook)


def after_deleting_an_account() -> None:
    """A codebook is its other members' work too, so it goes only with the last of them."""
    nameless = Coder.objects.filter(user=None).exclude(role=Role.FORMER)
    for codebook in Codebook.objects.select_for_update().filter(
        pk__in=list(nameless.values_list("codebook", flat=True))
    ):
        codebook.coders.filter(user=None).update(role=Role.FORMER)
        if not _keep_an_owner(codebook):
            codebook.delete()


def remove_abandoned() -> None:
    """Finish any deletion that was interrupted."""
    for each in Codebook.objects.exclude(pk__in=Coder.objects.current().values("codebook")):
        _erase(each)


def _erase(codebook: Codebook) -> None:
    delete_all(Mark.objects.filter(label__codebook=codebook))
    Codebook.objects.filter(pk=codebook.pk).delete()


def _keep_an_owner(codebook: Codebook) -> bool:
    """The member who joined first takes over. Return whether there is anyone."""
    members = Coder.objects.current().filter(codebook=codebook).order_by("-user__is_active", "pk")
    if not members.filter(role=Role.OWNER).exists() and (first := members.first()):
        Coder.objects.filter(pk=first.pk).update(role=Role.OWNER)
    return members.exists()


def _has_several(codebook: Codebook) -> bool:
    marks = Mark.objects.filter(label__in=codebook.choices)
    own = marks.filter(is_settled=False).values("comment", "coder")
    settled = marks.filter(is_settled=True).values("comment")
    return any(e.annotate(labels=Count("pk")).filter(labels__gt=1).exists() for e in (own, settled))


def _require_free(user_id: int, name: str, pk: int | None = None) -> None:
    others = (each for each in Memberships(user_id).codebooks if each.pk != pk)
    if plain_name(name) in (plain_name(each.title) for each in others):
        raise Refused(LabelRefusal.NAME_TAKEN, name=name)


def _require_free_in(codebook: Codebook, label: Label) -> None:
    others = codebook.labels.exclude(pk=label.pk or 0).values_list("name", flat=True)
    if comparable(label.name) in map(comparable, others):
        raise Refused(LabelRefusal.NAME_TAKEN, name=label.name)


def _require_room(user: User) -> None:
    if Coder.objects.current().filter(user=user).count() >= limits.CODEBOOKS_PER_PERSON:
        raise Refused(LabelRefusal.TOO_MANY_CODEBOOKS, limit=limits.CODEBOOKS_PER_PERSON)
