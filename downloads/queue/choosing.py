"""Ticking the videos of a list, and fetching those that are ticked as a new download."""

import hashlib
from collections.abc import Collection, Iterable

from downloads.links import Kind
from downloads.models import DownloadTask, Sender
from downloads.models.conditions import Conditions
from downloads.queue import submitting
from downloads.queue.control import locked
from downloads.queue.submitting import Receipt
from downloads.reasons import Reason
from downloads.refusals import Refusal, Refused


def tick(listing: DownloadTask, on: Collection[str] = (), off: Collection[str] = ()) -> None:
    """Only the videos that are named change, so two tabs never undo each other's other ticks."""
    with locked():
        listed = _listed(listing, named=[*on, *off])
        unticked = set(listing.unticked).union(off).difference(on)
        listing.unticked = [each for each in listed if each in unticked]
        listing.save(update_fields=["unticked"])


def digest_of(ticked: Iterable[str]) -> str:
    """A page sends this back, so that nothing is fetched but what it gave the cost of."""
    return hashlib.sha256(" ".join(ticked).encode()).hexdigest()[:16]


def fetch_chosen(
    listing: DownloadTask,
    conditions: Conditions,
    *,
    only: Collection[str] | None = None,
    without: Collection[str] = (),
    digest: str = "",
    sender: Sender = Sender.PAGE,
) -> Receipt:
    """Fetch `only` these videos, or else the ticked ones. The list stays as it is."""
    with locked():
        listed = _listed(listing, named=[*(only or ()), *without])
        wanted = set(listed).difference(listing.unticked) if only is None else set(only)
        wanted.difference_update(without)
        chosen = [each for each in listed if each in wanted]
        if digest and digest != digest_of(chosen):
            raise Refused(Refusal.CHOICE_CHANGED)
        if not chosen:
            raise Refused(Refusal.NOTHING_TICKED)
        options = listing.to_repeat | {
            "unticked": [each for each in listed if each not in wanted],
            "unread_lists": _unread_lists(listing),
            **{
                name: getattr(listing, name)
                for name in ("title_id", "refresh", "videos_not_listed")
            },
        }
        return submitting.submit(
            listing.user,
            listing.sources,
            conditions,
            chosen=chosen,
            source=listing,
            sender=sender,
            **options,
        )


def _listed(listing: DownloadTask, named: Iterable[str]) -> list[str]:
    """Read the list again under the lock. Refuse a video that it does not have."""
    listing.refresh_from_db()
    if not listing.lists_only or listing.has_expired:
        raise Refused(Refusal.NOT_A_LIST)
    listed = list(listing.excerpts.order_by("pk").values_list("video__youtube_id", flat=True))
    if unknown := set(named).difference(listed):
        raise Refused(Refusal.NOT_IN_THE_LIST, id=min(unknown)[:40])
    return listed


def _unread_lists(listing: DownloadTask) -> list[list[str]]:
    if listing.expanded:
        return list(listing.unread_lists)
    lists = [each for each in listing.sources if each.kind != Kind.VIDEO] or listing.sources[-1:]
    return [[each.url, Reason.CHOSEN_EARLY.value] for each in lists]
