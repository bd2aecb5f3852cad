"""Every write. Each is safe to repeat. A relation, its counts and its cache job commit together."""

from collections.abc import Callable, Collection, Iterator
from functools import wraps
from typing import Any, NamedTuple, ParamSpec

from django.contrib.auth.models import User
from django.db import OperationalError, transaction
from django.db.models import Model, QuerySet

from downloads.comments.labelled import blind_codebooks
from downloads.models import DownloadTask, Video
from downloads.refusals import LabelRefusal, Refusal, Refused
from social import cache, counts
from social.cache import keys
from social.models import Audience, Control, Follow, Like, Relation, Share

P = ParamSpec("P")

MYSQL_DEADLOCK = 1213
RETRIES = 4


class Kind(NamedTuple):
    """A relation's own cache key, and the counts at its two ends."""

    key: Callable[[int, int], str]
    actor: counts.Tally
    subject: counts.Tally

    def keys(self, pairs: list[tuple[int, int]]) -> Iterator[str]:
        for actor, subject in pairs:
            yield from (self.key(actor, subject), self.actor.key(actor), self.subject.key(subject))


KINDS: dict[type[Relation], Kind] = {
    Follow: Kind(keys.follow, counts.FOLLOWING, counts.FOLLOWERS),
    Like: Kind(keys.like, counts.LIKES_GIVEN, counts.LIKES_RECEIVED),
}


def retry_deadlocks(write: Callable[P, None]) -> Callable[P, None]:
    """A foreign key locks the person or video it names, which other code may hold in any order.

    MySQL rolls back the loser's whole transaction, so only an outermost one can start again.
    """

    @wraps(write)
    def retrying(*args: P.args, **kwargs: P.kwargs) -> None:
        for _ in range(RETRIES if transaction.get_autocommit() else 0):
            try:
                return write(*args, **kwargs)
            except OperationalError as error:
                if error.args[0] != MYSQL_DEADLOCK:
                    raise
        return write(*args, **kwargs)

    return retrying


def follow(user: User, target: User) -> None:
    if user.pk == target.pk:
        raise Refused(Refusal.SELF_FOLLOW)
    _add(Follow, user, target)


def unfollow(user: User, target: User) -> None:
    _remove(Follow, user, target)


def like(user: User, video: Video) -> None:
    _add(Like, user, video)


def unlike(user: User, video: Video) -> None:
    _remove(Like, user, video)


@retry_deadlocks
def share(task: DownloadTask, audience: str, people: Collection[User] = ()) -> None:
    """Open a download or a watch to an Audience, in place of any earlier one and its people."""
    audience = Audience(audience)
    chosen = [each.pk for each in people] if audience == Audience.CHOSEN else []
    with transaction.atomic():
        # Locked, so that it cannot expire between this check and the share.
        current = DownloadTask.objects.select_for_update().filter(pk=task.pk).first()
        if not (current and is_shareable(current)):
            raise Refused(Refusal.NOT_SHAREABLE)
        if blind_codebooks(current.readable_conditions).exists():
            raise Refused(LabelRefusal.BLIND_EXPORT)
        stored, _is_new = Share.objects.update_or_create(
            task=current, defaults={"audience": audience}
        )
        # They are read again, since an account may have been deleted meanwhile.
        stored.people.set(User.objects.filter(pk__in=chosen))


def is_shareable(task: DownloadTask) -> bool:
    return task.is_check or task.has_file


@retry_deadlocks
def unshare(task: DownloadTask) -> None:
    Share.objects.filter(task=task.pk).delete()


def discount(rows: QuerySet[Any, Any]) -> None:
    """Take rows that are about to be deleted out of the counts and the cache."""
    _tally(rows, counts.Tally.subtract)


@retry_deadlocks
def set_active(user: User) -> None:
    """Store `user.is_active`. If it is news, the person enters or leaves everyone's counts."""
    change = counts.Tally.add if user.is_active else counts.Tally.subtract
    with Control.locked():
        outdated = User.objects.filter(pk=user.pk, is_active=not user.is_active)
        if outdated.update(is_active=user.is_active):
            for tally in (counts.FOLLOWING, counts.FOLLOWERS, counts.LIKES_RECEIVED):
                owners = tally.owners_that_count(user.pk)
                change(tally, owners)
                cache.invalidate(map(tally.key, owners))


def _tally(rows: QuerySet[Any, Any], change: Callable[[counts.Tally, list[int]], None]) -> None:
    """Change the count at each end of these rows, wherever it includes the row."""
    kind = KINDS[rows.model]
    columns = kind.actor.end, kind.subject.end, kind.actor.is_counted, kind.subject.is_counted
    found = set(rows.order_by().values_list(*columns))
    change(kind.actor, [actor for actor, _, is_counted, _ in found if is_counted])
    change(kind.subject, [subject for _, subject, _, is_counted in found if is_counted])
    cache.invalidate(kind.keys([row[:2] for row in found]))


@retry_deadlocks
def _add(model: type[Relation], actor: User, subject: Model) -> None:
    ends = _ends(model, actor, subject)
    with Control.locked():
        if model._default_manager.filter(**ends).exists():
            _repeat(KINDS[model], actor, subject)
        elif _still_exists(actor) and _still_exists(subject):
            model._default_manager.create(**ends)
            _tally(model._default_manager.filter(**ends), counts.Tally.add)


@retry_deadlocks
def _remove(model: type[Relation], actor: User, subject: Model) -> None:
    deleted, _by_model = model._default_manager.filter(**_ends(model, actor, subject)).delete()
    if not deleted:
        _repeat(KINDS[model], actor, subject)


def _repeat(kind: Kind, actor: User, subject: Model) -> None:
    """The write being repeated may have committed and not yet have deleted its keys."""
    cache.delete_at_commit(list(kind.keys([(actor.pk, subject.pk)])))


def _ends(model: type[Relation], actor: User, subject: Model) -> dict[str, Model]:
    kind = KINDS[model]
    return {kind.actor.end: actor, kind.subject.end: subject}


def _still_exists(row: Model) -> bool:
    """Deleting it would have taken the relation along, so coming second changes nothing."""
    return row._meta.base_manager.filter(pk=row.pk).exists()
