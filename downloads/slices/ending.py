"""Holds a fetch that has read its last page against YouTube's count."""

from django.db.models import Sum

from downloads.models import Snapshot
from downloads.reasons import Reason
from downloads.youtube.paging import Cursor
from downloads.youtube.records import is_far_short


def should_read_again(snapshot: Snapshot, cursor: Cursor) -> bool:
    """A second reading skips the stored threads, so it costs their pages and not their replies."""
    can_go_on = snapshot.gap in ("", Reason.REPLIES_MISSING) and not cursor.is_second_reading
    return can_go_on and _lacks_threads(snapshot, cursor)


def note_gap(snapshot: Snapshot, cursor: Cursor) -> None:
    """A small shortfall is partial only together with a page that showed a sign of it."""
    if snapshot.gap == Reason.REPLIES_MISSING and _lacks_threads(snapshot, cursor):
        snapshot.gap = ""  # The larger gap is the one to tell.
    if snapshot.gap:
        return
    count, given = snapshot.youtube_count, _given(snapshot, cursor)
    is_count_reached = count is not None and given >= count
    if cursor.met_empty_page and not is_count_reached:
        snapshot.gap = Reason.ENDED_EARLY
    elif _is_ranking_cut(snapshot, cursor):
        snapshot.gap = Reason.RELEVANCE_CUT
    elif cursor.met_short_page and not is_count_reached:
        snapshot.gap = Reason.LEFT_OUT
    elif is_far_short(count, given) and not cursor.reached_cutoff:
        snapshot.gap = Reason.BELOW_COUNT
    if snapshot.is_short and count and not cursor.reached_cutoff:
        snapshot.gap_counted, snapshot.gap_given = count, given


def _lacks_threads(snapshot: Snapshot, cursor: Cursor) -> bool:
    if cursor.reached_cutoff or _is_ranking_cut(snapshot, cursor):
        return False
    return is_far_short(snapshot.youtube_count, _listed(snapshot, cursor))


def _is_ranking_cut(snapshot: Snapshot, cursor: Cursor) -> bool:
    count = snapshot.youtube_count
    is_long_ranking = snapshot.relevance and cursor.page > 1
    return is_long_ranking and (count is None or _accounted_for(snapshot) < count)


def _given(snapshot: Snapshot, cursor: Cursor) -> int:
    """Its rows, if it was to store all that YouTube counts. A deleted thread is still counted."""
    takes_all = snapshot.replies and not (snapshot.scope.has_cutoff or snapshot.threads_gone)
    return snapshot.row_count if takes_all else _listed(snapshot, cursor)


def _listed(snapshot: Snapshot, cursor: Cursor) -> int:
    """The cursor counts one reading. Earlier ones may have stored more, which takes a query."""
    count = snapshot.youtube_count
    is_in_doubt = cursor.is_suspect or is_far_short(count, cursor.listed)
    return max(cursor.listed, _accounted_for(snapshot)) if is_in_doubt else cursor.listed


def _accounted_for(snapshot: Snapshot) -> int:
    """The stored threads, and the replies that YouTube says they have."""
    threads = snapshot.comments.filter(parent_id="")
    return snapshot.thread_count + int(threads.aggregate(n=Sum("reply_count", default=0))["n"])
