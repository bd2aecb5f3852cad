"""Which stored comments a task's conditions select. Pages and files both read them from here."""

from django.db.models import Case, CharField, Q, QuerySet, Value, When, Window
from django.db.models.functions import Left, RowNumber, StrIndex, Trim

from downloads import keyset
from downloads.models import Comment, Snapshot
from downloads.models.conditions import Filters, Order
from downloads.models.snapshot import fold
from downloads.youtube.scope import Scope

# Each follows an index of Comment.
THREAD_ORDERINGS: dict[str, tuple[str, ...]] = {
    Order.TIME: ("-published_at", "-id"),
    Order.OLDEST: ("published_at", "id"),
    Order.LIKES: ("-likes", "-published_at", "-id"),
    Order.RELEVANCE: ("id",),
}

# An author is a channel. Where the API gave none, the name stands in. MySQL ignores trailing
# spaces when it compares, hence the trimming, and groups text of unlimited length on disk.
NAME_IF_NO_CHANNEL = Case(
    When(author_channel_id="", then=Left(Trim("author"), 100)), output_field=CharField()
)


def threads(snapshot: Snapshot, scope: Scope) -> QuerySet[Comment]:
    """The top-level comments in scope. A snapshot may hold more than a task asked for."""
    found = Comment.objects.filter(snapshot=snapshot, parent_id="")
    if scope.since:
        found = found.filter(published_at__gte=scope.since)
    if scope.newest and scope.newest < snapshot.thread_count:
        by_time = found.order_by(*THREAD_ORDERINGS[Order.TIME]).values_list("published_at", "id")
        for time, pk in by_time[scope.newest - 1 : scope.newest]:
            found = found.filter(published_at__gte=time).exclude(published_at=time, id__lt=pk)
    return found


def threads_to_page(snapshot: Snapshot, scope: Scope, order: str) -> QuerySet[Comment]:
    """`threads`, for `keyset.after` with this order's ordering."""
    found = threads(snapshot, scope)
    if order in (Order.TIME, Order.OLDEST):
        return keyset.along(found, "comment_by_time")
    if order == Order.LIKES and not _leaves_threads_out(snapshot, scope):
        return keyset.along(found, "comment_by_likes")
    return found  # Sorting a few threads can beat looking for them among many.


def comments(snapshot: Snapshot, scope: Scope, filters: Filters) -> QuerySet[Comment]:
    """The threads and replies in scope that pass the filters, each judged by itself."""
    found = _filter(_in_scope(snapshot, scope), filters)
    return _first_of_each_author(found) if filters.one_per_author else found


def _leaves_threads_out(snapshot: Snapshot, scope: Scope) -> bool:
    return scope.has_cutoff and (scope.newest, scope.since) != (snapshot.newest, snapshot.since)


def _in_scope(snapshot: Snapshot, scope: Scope) -> QuerySet[Comment]:
    if not scope.replies:
        return threads(snapshot, scope)
    stored = Comment.objects.filter(snapshot=snapshot)
    if not scope.has_cutoff:
        return stored
    ids = threads(snapshot, scope).values("comment_id")
    return stored.filter(Q(comment_id__in=ids) | Q(parent_id__in=ids))


def _filter(found: QuerySet[Comment], filters: Filters) -> QuerySet[Comment]:
    if filters.search:
        position = StrIndex("folded_text", Value(fold(filters.search)))
        found = found.alias(position=position).filter(position__gt=0)
    if filters.author:
        found = _by_author(found, filters.author.strip())
    lookups = {
        "published_at__gte": filters.start,
        "published_at__lte": filters.until,
        "likes__gte": filters.least_likes,
        "parent_id": "" if filters.top_level_only else None,
        "by_uploader": False if filters.without_uploader else None,
    }
    return found.filter(**{name: value for name, value in lookups.items() if value is not None})


def _by_author(found: QuerySet[Comment], author: str) -> QuerySet[Comment]:
    name = fold(author).removeprefix("@")
    by_name = Q(name__in=[name, f"@{name}"])
    return found.alias(name=Trim("folded_author")).filter(by_name | Q(author_channel_id=author))


def _first_of_each_author(found: QuerySet[Comment]) -> QuerySet[Comment]:
    author = ("author_channel_id", NAME_IF_NO_CHANNEL)
    rank = Window(RowNumber(), partition_by=author, order_by=["published_at", "id"])
    firsts = found.annotate(rank=rank).filter(rank=1)
    return Comment.objects.filter(pk__in=firsts.values("pk"))
