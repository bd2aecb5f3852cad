"""One page of a selection: whole threads, or the comments that pass the filters."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from hashlib import sha256
from itertools import chain
from typing import Any

from django.http import QueryDict

from downloads.comments import layers
from downloads.comments.changes import Changes
from downloads.comments.matches import MatchPager
from downloads.comments.selection import ORDERINGS, Selection
from downloads.models import Comment
from downloads.models.conditions import Change, Order
from downloads.search.blocks import REPLY
from project.paging import Page, Pager, Params, number

PER_PAGE = 25
REPLIES_UNDER_A_THREAD = 3
REPLIES_PER_PAGE = 50
# A page comes `after` or `before` a comment, or else has the one whose key is `at`.
PLACES = ("after", "before", "at")
# A thread's page keeps the list's place in its address, so its own has other names.
OF_REPLIES = "replies_"
PSEUDONYMOUS_PLACE = re.compile(r"(?P<key>[0-9]{1,18})\.(?P<time>[0-9]{1,10})\.(?P<id>.+)")

# The ORM cannot join limited queries on SQLite, and its sliced prefetch reads every reply.
FIRST_REPLIES_OF_ONE_THREAD = f"""
    SELECT * FROM (
        SELECT * FROM {Comment._meta.db_table} WHERE snapshot_id = %s AND parent_id = %s
        ORDER BY {", ".join(ORDERINGS[Order.OLDEST])} LIMIT {REPLIES_UNDER_A_THREAD + 1}
    ) AS first_replies
"""


@dataclass(frozen=True)
class Entry:
    comment: Comment
    replies: Page[Comment] | None = None
    parent: Comment | None = None  # Shown for context, above a reply that matches.
    change: Change | None = None

    @property
    def comments(self) -> Iterator[Comment]:
        yield from filter(None, (self.comment, self.parent))
        yield from self.replies.items if self.replies else ()


@dataclass(frozen=True)
class Listing:
    page: Page[Entry]
    # Totals over all pages, where they are known.
    match_count: int | None = None
    thread_count: int | None = None
    reply_count: int | None = None

    @property
    def fingerprint(self) -> str:
        """The fingerprint changes when the page would look different. Comments never change."""
        shown = [(each.comment.pk, each.replies and each.replies.next) for each in self.page.items]
        return sha256(repr((shown, bool(self.page.next))).encode()).hexdigest()[:16]


def read(selection: Selection, params: QueryDict) -> Listing:
    """`params` may name one of the `PLACES`."""
    listing = (_threads if selection.is_threaded else _matches)(selection, params)
    return replace(listing, page=listing.page.showing(_shown(selection, listing.page.items)))


def replies(selection: Selection, thread: Comment, params: QueryDict) -> Entry:
    """A thread and its replies arrive together, so only filters can part them."""
    rows = Comment.objects.filter(snapshot=thread.snapshot_id, parent_id=thread.comment_id)
    pager: Pager | MatchPager = Pager(rows, ORDERINGS[Order.OLDEST], index="comment_by_time")
    if selection.is_filtered:
        pager = MatchPager(selection.matches.replies_to(thread.pk), pager.ordering)
    place = {name: params.get(OF_REPLIES + name) for name in PLACES}
    page = _page(selection, pager, place, REPLIES_PER_PAGE)
    page = replace(page, next=_of_replies(page.next), previous=_of_replies(page.previous))
    return _shown(selection, [Entry(thread, page)])[0]


def _of_replies(place: Params | None) -> Params | None:
    return place and {OF_REPLIES + name: value for name, value in place.items()}


def _shown(selection: Selection, entries: list[Entry]) -> list[Entry]:
    shown = selection.shown(each for entry in entries for each in entry.comments)
    return [
        Entry(
            shown[entry.comment.pk],
            entry.replies and entry.replies.showing([shown[e.pk] for e in entry.replies.items]),
            entry.parent and shown[entry.parent.pk],
            entry.change,
        )
        for entry in entries
    ]


def _threads(selection: Selection, params: QueryDict) -> Listing:
    page = _page(selection, selection.pager(), params, PER_PAGE)
    under = _first_replies(selection, page.items) if selection.conditions.replies else {}
    entries = [Entry(each, replies=under.get(each.comment_id)) for each in page.items]
    return Listing(page.showing(entries), None, *_totals(selection))


def _totals(selection: Selection) -> tuple[int | None, int | None]:
    """Counting is slow in a large video, so snapshots' own counts are used wherever they apply."""
    scope, snapshots = selection.conditions.scope, selection.snapshots
    if selection.is_filtered:
        replies = len(selection.matches.where(lambda block: block.flagged(REPLY)))
        return len(selection.matches) - replies, replies
    if any(each.is_outgrown for each in selection.excerpts):
        threads = selection.threads_only().count()
        return threads, selection.count() - threads
    if scope.since:
        return None, None
    stored = sum(each.thread_count for each in snapshots)
    threads = sum(min(each.thread_count, scope.newest or stored) for each in snapshots)
    has_all_replies = scope.replies and threads == stored
    return threads, selection.stored_rows - stored if has_all_replies else None


def _first_replies(selection: Selection, threads: list[Comment]) -> dict[str, Page[Comment]]:
    """Return the first replies under each thread's id, from one query."""
    if not (threads := [thread for thread in threads if thread.reply_count]):
        return {}
    found = _first_passing(selection, threads) if selection.is_filtered else _first_stored(threads)
    pages = {id_: _first_page(selection, e, REPLIES_UNDER_A_THREAD) for id_, e in found.items()}
    return {id_: replace(page, next=_of_replies(page.next)) for id_, page in pages.items()}


def _first_stored(threads: list[Comment]) -> dict[str, list[Comment]]:
    sql = "UNION ALL".join([FIRST_REPLIES_OF_ONE_THREAD] * len(threads))
    values = [value for thread in threads for value in (thread.snapshot_id, thread.comment_id)]
    return _by_thread(Comment.objects.raw(sql, values))


def _first_passing(selection: Selection, threads: list[Comment]) -> dict[str, list[Comment]]:
    under = (selection.matches.replies_to(each.pk) for each in threads)
    pagers = (MatchPager(each, ORDERINGS[Order.OLDEST]) for each in under)
    keys = [key[-1] for each in pagers for key in each.keys_after(None, REPLIES_UNDER_A_THREAD + 1)]
    return _by_thread(Comment.objects.in_bulk(keys).values())


def _by_thread(replies: Iterable[Comment]) -> dict[str, list[Comment]]:
    found = defaultdict(list)
    for reply in sorted(replies, key=lambda each: (each.published_at, each.pk)):
        found[reply.parent_id].append(reply)
    return found


def _matches(selection: Selection, params: QueryDict) -> Listing:
    page = _page(selection, selection.pager(), params, PER_PAGE)
    parents = Comment.objects.filter(
        snapshot__in={each.snapshot_id for each in page.items},
        comment_id__in={each.parent_id for each in page.items} - {""},
    )
    shown = {(e.snapshot_id, e.comment_id): e for e in selection.context().passing(parents)}
    changes = selection.changes if selection.conditions.asks_for_changes else Changes()
    entries = [
        Entry(each, None, shown.get((each.snapshot_id, each.parent_id)), changes.kind_of(each.pk))
        for each in page.items
    ]
    return Listing(page.showing(entries), selection.count())


def place_of(selection: Selection, shown: Comment) -> str:
    """Return a comment's name in a link. Its key may change at a retry or a watch's check.

    A pseudonym cannot be looked up, so the key, or else the time, finds the rows to try it on.
    """
    if not selection.pseudonyms:
        return shown.comment_id
    return f"{shown.pk}.{shown.published_at.timestamp():.0f}.{shown.comment_id}"


def thread_at(selection: Selection, place: str) -> Comment | None:
    found = _anchor(selection, place) if place else None
    return selection.thread(found.pk) if found else None


def _place(selection: Selection, stored: Comment) -> str:
    return place_of(selection, selection.shown([stored])[stored.pk])


def _anchor(selection: Selection, place: str) -> Comment | None:
    if not (pseudonyms := selection.pseudonyms):
        return next(_stored(selection, comment_id=place), None)
    if not (parts := PSEUDONYMOUS_PLACE.fullmatch(place)):
        return None
    time = datetime.fromtimestamp(int(parts["time"]), UTC)
    rows = chain(_stored(selection, pk=parts["key"]), _stored(selection, published_at=time))
    return next((each for each in rows if pseudonyms.comment(each.comment_id) == parts["id"]), None)


def _stored(selection: Selection, **fields: object) -> Iterator[Comment]:
    return layers.comments_in(selection.snapshots, **fields)


def _anchor_before(selection: Selection, pager: Any, key: str, size: int) -> Comment | None:
    """Return the comment before the one with that key, or None if that is on the first page."""
    pk = number(key)
    wanted = next(_stored(selection, pk=pk), None)
    earlier = pager.reversed().after(pager.key_of(wanted), size) if wanted else []
    return earlier[0] if len(earlier) == size else None


def _page(selection: Selection, pager: Any, params: Mapping[str, Any], size: int) -> Page[Comment]:
    place = params.get("after") or params.get("before")
    anchor = _anchor(selection, place) if place else None
    if not place and params.get("at"):
        anchor = _anchor_before(selection, pager, params["at"], size)
    if anchor and (params.get("after") or not place):
        found = pager.after(pager.key_of(anchor), size + 1)
        return _later_page(selection, found[:size], has_more=len(found) > size)
    if anchor and len(found := pager.reversed().after(pager.key_of(anchor), size + 1)) > size:
        return _later_page(selection, found[:size][::-1], has_more=True)
    # In full, not what is left of it.
    return _first_page(selection, pager.after(None, size + 1), size)


def _first_page(selection: Selection, found: list[Comment], size: int) -> Page[Comment]:
    following = {"after": _place(selection, found[size - 1])} if len(found) > size else None
    return Page(found[:size], next=following)


def _later_page(selection: Selection, shown: list[Comment], *, has_more: bool) -> Page[Comment]:
    following = {"after": _place(selection, shown[-1])} if has_more else None
    previous = {"before": _place(selection, shown[0])} if shown else None
    return Page(shown, False, following, previous)
