"""Which stored comments a task's conditions select. Pages and files both read them from here."""

from django.db.models import Case, F, Q, QuerySet, Value, When, Window
from django.db.models.functions import RowNumber, StrIndex

from downloads.conditions import Filters, Order
from downloads.models import Comment, Snapshot
from downloads.models.snapshot import fold
from downloads.youtube.scope import Scope

# Each follows an index of Comment.
THREAD_ORDERINGS: dict[str, tuple[str, ...]] = {
    Order.TIME: ("-published_at", "-id"),
    Order.OLDEST: ("published_at", "id"),
    Order.LIKES: ("-likes", "-published_at", "-id"),
    Order.RELEVANCE: ("id",),
}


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


def comments(snapshot: Snapshot, scope: Scope, filters: Filters) -> QuerySet[Comment]:
    """The threads and replies in scope that pass the filters, each judged by itself."""
    found = _filter(_in_scope(snapshot, scope), filters)
    return _first_of_each_author(found) if filters.one_per_author else found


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
        name = fold(filters.author).removeprefix("@")
        by_name = Q(folded_author__in=[name, f"@{name}"])
        found = found.filter(by_name | Q(author_channel_id=filters.author))
    lookups = {
        "published_at__gte": filters.start,
        "published_at__lte": filters.until,
        "likes__gte": filters.least_likes,
        "parent_id": "" if filters.top_level_only else None,
        "by_uploader": False if filters.without_uploader else None,
    }
    return found.filter(**{name: value for name, value in lookups.items() if value is not None})


def _first_of_each_author(found: QuerySet[Comment]) -> QuerySet[Comment]:
    """An author is a channel. Where the API gave none, the name stands in."""
    name = Case(When(author_channel_id="", then=F("author")))
    rank = Window(
        RowNumber(), partition_by=[F("author_channel_id"), name], order_by=["published_at", "id"]
    )
    firsts = found.annotate(rank=rank).filter(rank=1)
    return Comment.objects.filter(pk__in=firsts.values("pk"))
