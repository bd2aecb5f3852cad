"""One page of a task's comments: whole threads, or the rows that match the filters."""

from dataclasses import dataclass
from hashlib import sha256

from downloads import keyset
from downloads.comments import paging, replies, selection
from downloads.comments.paging import Page, Place
from downloads.models import Comment, Snapshot
from downloads.models.conditions import Conditions
from downloads.youtube.scope import Scope
from project.database import write_ahead_log

PER_PAGE = 25


@dataclass(frozen=True)
class Entry:
    comment: Comment
    replies: Page | None = None
    parent: Comment | None = None  # Shown for context, above a reply that matches.


@dataclass(frozen=True)
class Listing:
    page: Page
    entries: list[Entry]
    # Totals over all pages, where they are known.
    match_count: int | None = None
    thread_count: int | None = None
    reply_count: int | None = None

    @property
    def fingerprint(self) -> str:
        """Changes when the page would look different. Stored comments never change."""
        shown = [(each.comment.pk, each.replies and each.replies.after) for each in self.entries]
        return sha256(repr((shown, self.page.has_next)).encode()).hexdigest()[:16]


def read(snapshot: Snapshot, conditions: Conditions, place: Place) -> Listing:
    return (_matches if conditions.filters else _threads)(snapshot, conditions, place)


def _threads(snapshot: Snapshot, conditions: Conditions, place: Place) -> Listing:
    """Follows an index and counts nothing, so it costs the same for a video of any size."""
    scope, ordering = conditions.scope, selection.THREAD_ORDERINGS[conditions.order]
    threads = selection.threads_to_page(snapshot, scope, conditions.order)
    page = paging.read(threads, ordering, place, PER_PAGE)
    under = replies.first_few(page.comments) if scope.replies else {}
    entries = [Entry(each, replies=under.get(each.comment_id)) for each in page.comments]
    return Listing(page, entries, None, _thread_count(snapshot, scope), _replies(snapshot, scope))


def _thread_count(snapshot: Snapshot, scope: Scope) -> int | None:
    if scope.since:
        return None
    return min(snapshot.thread_count, scope.newest or snapshot.thread_count)


def _replies(snapshot: Snapshot, scope: Scope) -> int | None:
    has_every_thread = _thread_count(snapshot, scope) == snapshot.thread_count
    stored = snapshot.row_count - snapshot.thread_count
    return stored if scope.replies and has_every_thread else None


def _matches(snapshot: Snapshot, conditions: Conditions, place: Place) -> Listing:
    write_ahead_log.before_reading(snapshot.row_count)
    matches = selection.comments(snapshot, conditions.scope, conditions.filters)
    ordering = selection.THREAD_ORDERINGS[conditions.order]
    page = paging.read(matches, ordering, place, PER_PAGE, keyset.after_in_one_pass)
    parent_ids = {each.parent_id for each in page.comments} - {""}
    parents = {
        each.comment_id: each for each in snapshot.comments.filter(comment_id__in=parent_ids)
    }
    entries = [Entry(each, parent=parents.get(each.parent_id)) for each in page.comments]
    is_all = not (page.has_previous or page.has_next)
    return Listing(page, entries, match_count=len(entries) if is_all else matches.count())
