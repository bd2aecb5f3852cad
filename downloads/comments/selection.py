"""The comments that a page shows or a file holds. Everything reads stored comments through it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from django.db.models import Case, CharField, Q, QuerySet, Sum, Value, When, Window
from django.db.models.functions import Left, RowNumber, StrIndex, Trim

from downloads.models import Comment, Excerpt, Snapshot, Work
from downloads.models.conditions import Conditions, Filters, Order
from downloads.models.excerpt import excerpts_of
from downloads.models.snapshot import fold
from project.paging import Pager

# Each follows an index of Comment.
ORDERINGS: dict[str, tuple[str, ...]] = {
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


@dataclass(frozen=True)
class Selection:
    """Snapshots as far as their excerpts go, narrowed by the conditions' scope and filters."""

    excerpts: list[Excerpt]
    conditions: Conditions

    @classmethod
    def of(cls, work: Work, conditions: Conditions, last_comment: int | None = None) -> Self:
        excerpts = excerpts_of(work, conditions.scope)
        return cls([each.up_to(last_comment) for each in excerpts], conditions)

    @property
    def snapshots(self) -> list[Snapshot]:
        return [each.snapshot for each in self.excerpts if each.snapshot]

    @property
    def last_comment(self) -> int:
        """Given to `of`, it brings this selection back, whatever has arrived since."""
        return max((each.last_comment for each in self.excerpts), default=0)

    @property
    def stored_rows(self) -> int:
        """How many a filter has to read."""
        return sum(each.row_count for each in self.snapshots)

    @property
    def is_filtered(self) -> bool:
        return bool(self.conditions.all_filters)

    @property
    def is_partial(self) -> bool:
        return any(each.shortfall for each in self.excerpts)

    def by_video(self) -> Iterator[tuple[Excerpt, Self]]:
        return ((each, replace(self, excerpts=[each])) for each in self.excerpts)

    def context(self) -> Self:
        """What may be shown around its comments: all that its fixed filters let through."""
        return replace(self, conditions=replace(self.conditions, filters=Filters()))

    def unfiltered(self) -> Self:
        return replace(
            self, conditions=replace(self.conditions, filters=Filters(), fixed_filters=())
        )

    def comments(self) -> QuerySet[Comment]:
        """Threads and replies alike, each judged by itself."""
        found = self._in_scope()
        for filters in self.conditions.all_filters:
            found = _filter(found, filters)
        return found

    def pager(self) -> Pager:
        """Its list: the threads, whose replies go under them, or else all that the filters pass."""
        ordering = ORDERINGS[self.conditions.order]
        if self.is_filtered:
            return Pager(self.comments(), ordering, is_scan=True)
        return Pager(Comment.objects.all(), ordering, self._threads(), self._thread_index())

    def replies_not_given(self) -> int:
        """How many replies its threads count beyond those stored, whatever the filters."""
        if not self.conditions.replies:
            return 0
        threads = Comment.objects.filter(self._threads(), reply_count__gt=0)
        replies = Comment.objects.filter(
            _within(self.excerpts), parent_id__in=threads.values("comment_id")
        )
        return int(threads.aggregate(all=Sum("reply_count", default=0))["all"]) - replies.count()

    def _in_scope(self) -> QuerySet[Comment]:
        if not self.conditions.replies:
            return Comment.objects.filter(self._threads())
        stored = Comment.objects.filter(_within(self.excerpts))
        if not self.conditions.scope.has_cutoff:
            return stored
        ids = Comment.objects.filter(self._threads()).values("comment_id")
        return stored.filter(Q(comment_id__in=ids) | Q(parent_id__in=ids))

    def _threads(self) -> Q:
        """A snapshot may hold more than was asked for."""
        since = self.conditions.since
        threads = Q(parent_id="", published_at__gte=since) if since else Q(parent_id="")
        within = _within(self.excerpts) & threads
        for excerpt in self.excerpts if self.conditions.newest else []:
            within &= self._newest_of(excerpt, threads)
        return within

    def _newest_of(self, excerpt: Excerpt, threads: Q) -> Q:
        """Leaves out the excerpt's older threads, and nothing of the other excerpts."""
        newest = self.conditions.newest
        if not (newest and excerpt.snapshot and newest < excerpt.snapshot.thread_count):
            return Q()
        by_time = Comment.objects.filter(_within([excerpt]), threads)
        by_time = by_time.order_by(*ORDERINGS[Order.TIME])
        for time, pk in by_time.values_list("published_at", "id")[newest - 1 : newest]:
            kept = Q(published_at__gte=time) & ~Q(published_at=time, id__lt=pk)
            return kept if len(self.excerpts) == 1 else kept | ~Q(snapshot=excerpt.snapshot)
        return Q()

    def _thread_index(self) -> str:
        order, scope = self.conditions.order, self.conditions.scope
        if order in (Order.TIME, Order.OLDEST):
            return "comment_by_time"
        # Sorting a few threads can beat looking for them among many.
        leaves_threads_out = scope.has_cutoff and any(
            (scope.newest, scope.since) != (each.newest, each.since) for each in self.snapshots
        )
        return "comment_by_likes" if order == Order.LIKES and not leaves_threads_out else ""


def _within(excerpts: list[Excerpt]) -> Q:
    within = Q(snapshot__in=[each.snapshot for each in excerpts if each.is_whole_snapshot])
    for each in excerpts:
        if each.snapshot and not each.is_whole_snapshot:
            within |= Q(snapshot=each.snapshot, id__lte=each.last_comment)
    return within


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
    found = found.filter(**{name: value for name, value in lookups.items() if value is not None})
    return _first_of_each_author(found) if filters.one_per_author else found


def _by_author(found: QuerySet[Comment], author: str) -> QuerySet[Comment]:
    name = fold(author).removeprefix("@")
    by_name = Q(name__in=[name, f"@{name}"])
    return found.alias(name=Trim("folded_author")).filter(by_name | Q(author_channel_id=author))


def _first_of_each_author(found: QuerySet[Comment]) -> QuerySet[Comment]:
    author = ("author_channel_id", NAME_IF_NO_CHANNEL)
    rank = Window(RowNumber(), partition_by=author, order_by=["published_at", "id"])
    firsts = found.annotate(rank=rank).filter(rank=1)
    return Comment.objects.filter(pk__in=firsts.values("pk"))
