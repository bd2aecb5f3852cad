"""The comments that a page shows or a file holds. Everything reads stored comments through it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple, Self

from django.db.models import Q

from downloads.comments import earlier_copies, layers, rereading, sampling
from downloads.comments.changes import Changes, Counts, Provenance, Removed
from downloads.comments.labelled import Answers
from downloads.comments.matches import Hits, Matches, MatchPager
from downloads.comments.mentions import Commenters, Names
from downloads.comments.pseudonyms import Pseudonyms
from downloads.comments.scanning import Extent, scan
from downloads.models import Comment, DownloadTask, Excerpt, Snapshot
from downloads.models.codebook import Drawing
from downloads.models.conditions import ANY_CHANGE, Change, Conditions, Filters, Keep, Order
from downloads.models.excerpt import Part, excerpts_of
from downloads.search import lines
from project.database import write_ahead_log
from project.paging import Pager

# Each follows an index of Comment.
ORDERINGS: dict[str, tuple[str, ...]] = {
    Order.TIME: ("-published_at", "-id"),
    Order.OLDEST: ("published_at", "id"),
    Order.LIKES: ("-likes", "-published_at", "-id"),
    Order.RELEVANCE: ("id",),
}


class Outcome(NamedTuple):
    matches: Matches
    drawings: list[Drawing]


@dataclass(frozen=True)
class Selection:
    """Snapshots as far as their excerpts go, narrowed by the conditions' scope and filters.

    The threads of one fetch are read through an index. Everything else is a scan of blocks.
    """

    excerpts: list[Excerpt]
    conditions: Conditions
    # If it is a part, what it was cut from. Fixed filters are judged there, or an author's first
    # comment in the part could be one that the share does not open.
    whole: list[Excerpt] | None = None
    download: DownloadTask | None = None  # The download that it is of.
    viewer_id: int | None = None  # Who typed its filters, and whose labels those ask about.

    @classmethod
    def of(cls, download: DownloadTask, conditions: Conditions) -> Self:
        return cls(excerpts_of(download, conditions.scope), conditions, download=download)

    def part(self, part: Part) -> Self:
        return replace(self, excerpts=part.of(self.excerpts), whole=self.excerpts)

    @cached_property
    def snapshots(self) -> list[Snapshot]:
        return [each.snapshot for each in self.excerpts if each.snapshot]

    @property
    def channels(self) -> dict[str, str]:
        """Return by id the titles of the channels that have comments here."""
        stored = (each for each in self.excerpts if each.snapshot and each.snapshot.row_count)
        return {each.video.channel_id: each.video.channel_title for each in stored}

    @property
    def last_comment(self) -> int:
        """A `Part` with this key brings the selection back, whatever has arrived since."""
        return max((each.last_comment for each in self.excerpts), default=0)

    @property
    def stored_rows(self) -> int:
        """Count the rows that a scan has to read."""
        return sum(each.row_count for each in self.snapshots)

    @property
    def has_comments(self) -> bool:
        """Return whether any comments are stored or known to be removed, whatever the filters."""
        return any((e.row_count or e.tells_removals) and not e.discarded for e in self.snapshots)

    @property
    def orders(self) -> list[Order]:
        """YouTube's ranking is among the possible orders only if it was fetched."""
        is_ranked = all(each.relevance for each in self.snapshots)
        offers_ranking = is_ranked and not self.conditions.scope.has_cutoff
        return [order for order in Order if offers_ranking or order != Order.RELEVANCE]

    def order_for(self, wish: str | None) -> str:
        """Return the order wished for if possible, or else the download's, or else by time."""
        orders = self.orders
        return str(next(e for e in (wish, self.conditions.order, Order.TIME) if e in orders))

    @property
    def is_filtered(self) -> bool:
        return bool(self.conditions.all_filters)

    @property
    def is_threaded(self) -> bool:
        """Return whether a page lists threads with their replies. Muting alone leaves them so."""
        return not (self.conditions.fixed_filters or self.conditions.filters.unmuted())

    @property
    def is_scanned(self) -> bool:
        """Return whether even one page of the list takes a scan."""
        return self.is_filtered or len(self.excerpts) != 1 or self.has_layers

    @property
    def has_layers(self) -> bool:
        return any(each.layers for each in self.snapshots)

    @property
    def is_partial(self) -> bool:
        return any(each.lacks_comments for each in self.excerpts)

    @property
    def may_hide_answers(self) -> bool:
        """Threads may pass for unanswered if their replies were not fetched."""
        asks = any(each.unanswered for each in self.conditions.all_filters)
        return asks and not all(each.replies for each in self.snapshots)

    @cached_property
    def pseudonyms(self) -> Pseudonyms | None:
        user_id = self.conditions.pseudonyms_of
        return Pseudonyms(user_id) if user_id else None

    @cached_property
    def names(self) -> Names:
        return Names.read_by(self.commenters)

    def commenters(self) -> Commenters:
        """Return all the download's commenters, whichever comments are selected."""
        return Commenters.of(self._snapshots_of_download())

    def _snapshots_of_download(self) -> list[Snapshot]:
        """A file of one video of a batch must hide the names that the batch's page hides."""
        excerpts = self.whole or self.excerpts
        origin = self.download.origin.download if self.download else None
        if origin and origin != self.download:
            excerpts = excerpts + excerpts_of(origin, self.conditions.scope)
        return [each.snapshot for each in excerpts if each.snapshot]

    def shown(self, comments: Iterable[Comment]) -> dict[int, Comment]:
        """Return comments by key, as people may see them. Every page gets its comments here."""
        key = self.pseudonyms
        return {each.pk: key.copy_of(each, self.names) if key else each for each in comments}

    def context(self) -> Self:
        """Whatever the fixed filters let through may be shown around the selected comments."""
        return self._with(filters=Filters())

    def unfiltered(self) -> Self:
        return self._with(filters=Filters(), fixed_filters=())

    def with_filters(self, filters: Filters) -> Self:
        return self._with(filters=filters)

    def hiding(self, mutes: tuple[int, ...]) -> Self:
        """Leave out what is muted, unless the filters already say what to do with it."""
        filters = self.conditions.filters
        if filters.muted or not mutes:
            return self
        hidden = self.with_filters(replace(filters, muted=Keep.HIDE, mutes=mutes))
        unmuted = self.matches.muted(mutes, are_kept=False)
        vars(hidden)["_outcome"] = self._outcome._replace(matches=unmuted)  # It saves a scan.
        return hidden

    def threads_only(self) -> Self:
        return self._with(replies=False)

    @property
    def matches(self) -> Matches:
        """The filters judge each thread and each reply by itself."""
        return self._outcome.matches

    @property
    def drawings(self) -> list[Drawing]:
        """Tell how each sample that it keeps to was drawn."""
        stages = self.conditions.all_filters
        found = self._outcome.drawings if any(e.sample or e.reads_labels for e in stages) else []
        return [each.shown(has_pseudonyms=bool(self.pseudonyms)) for each in found]

    @cached_property
    def _outcome(self) -> Outcome:
        found, stages = None, self.conditions.all_filters
        if self.whole and self.conditions.is_indivisible:
            found = replace(self.context(), excerpts=self.whole, whole=None)._outcome
            stages = (self.conditions.filters,)
        for filters in stages or [Filters()]:
            found = self._stage(filters, found)
        assert found is not None
        return found

    def _stage(self, filters: Filters, earlier: Outcome | None) -> Outcome:
        """Of the comments that earlier filters have passed, return those that these pass."""
        found = Matches(list(self.hits_passing(filters)))
        answers = Answers.to(filters, self.viewer_id)
        drawings = [*(earlier.drawings if earlier else ()), *answers.samples]
        if earlier:
            found = found.also_in(earlier.matches.hits)
        if filters.repeats:
            every = earlier.matches if earlier else Matches(list(self.hits_passing(Filters())))
            found = found.repeating(every, are_kept=filters.repeats == Keep.ONLY)
        found = answers.narrow(found, filters)
        if filters.one_per_author:
            found = found.first_of_each_author()
        # The rest come last, so that they keep exactly what a page has counted for them.
        before, within = lines.around_sample(filters.line)
        found = self._of_line(before, found, filters, answers)
        if filters.muted:
            found = found.muted(filters.mutes, are_kept=filters.muted == Keep.ONLY)
        if filters.sample:
            population, found = len(found), sampling.draw(found, filters)
            rule = filters.sample, filters.seed, filters.sample_per
            drawings.append(
                Drawing(*rule, population, len(found), len(self.snapshots), self.is_partial)
            )
        return Outcome(self._of_line(within, found, filters, answers), drawings)

    def _of_line(
        self, line: list[lines.Condition], found: Matches, filters: Filters, answers: Answers
    ) -> Matches:
        if not line:
            return found
        key = Pseudonyms(filters.pseudonyms_of) if filters.pseudonyms_of else None
        return rereading.of_line(line, self.passages(found.hits, key), answers.holders)

    def passages(
        self, found: Iterable[Hits], key: Pseudonyms | None
    ) -> Iterator[rereading.Passage]:
        videos = {pk: each.video for pk, each in self._extents.items()}
        return rereading.passages(found, videos, key, self.names)

    def count(self) -> int:
        """Count the rows that a file of the selection has."""
        return self.count_by_snapshot().total()

    def count_by_snapshot(self) -> Counter[int]:
        if self._takes_all and not any(each.is_outgrown for each in self.excerpts):
            return Counter({each.pk: each.row_count for each in self.snapshots})
        counts = Counter(each.snapshot_id for each in self.removed)
        counts.update({pk: len(some) for pk, some in self.matches.by_snapshot().items()})
        return counts

    def hits(self) -> Iterable[Hits]:
        """Without filters the matches are read as they are needed, and are not kept."""
        return self.matches.hits if self.is_filtered else self.hits_passing(Filters())

    @cached_property
    def changes(self) -> Changes:
        """Read all changes since the time that the filters name, whatever else they say."""
        return Changes.read(self.excerpts, self._changed_after)

    @property
    def _changed_after(self) -> datetime | None:
        return max(
            filter(None, (each.changed_after for each in self.conditions.all_filters)), default=None
        )

    @cached_property
    def removed(self) -> list[Removed]:
        removed = [each for each, passes in self._removals.items() if passes]
        if not self.pseudonyms:
            return removed
        return [Removed(pk, *map(self.pseudonyms.comment, ids)) for pk, *ids in removed]

    @property
    def hides_removals(self) -> bool:
        return self.provenance.hides_removals or self.has_unjudged_removals

    @property
    def has_unjudged_removals(self) -> bool:
        return None in self._removals.values()

    @cached_property
    def _removals(self) -> dict[Removed, bool | None]:
        """Tell for each removal whether it passed the filters, or None if that is unknown."""
        stages = self.conditions.all_filters
        is_asked = self.conditions.asks_for_changes and all(e.takes(Change.REMOVED) for e in stages)
        is_sample = any(each.sample for each in stages)  # It is drawn from stored comments.
        removed = self.changes.removed if is_asked and not is_sample else []
        # A removal shows no text, so there is nothing in it to mute.
        conditions = self.conditions.unmuted().without_changes()
        if not (removed and conditions.all_filters):
            return dict.fromkeys(removed, True)
        owner_id = self.download.user_id if self.download else None
        asker_id = self.viewer_id if conditions.filters and self.viewer_id else owner_id
        copies = earlier_copies.before(self.whole or self.excerpts, asker_id)
        keys = earlier_copies.keys_of(removed, copies)
        needs_all = any(each.compares_comments for each in stages)
        wanted = {e.pk for e in self.snapshots} if needs_all else {e.snapshot_id for e in keys}
        part = [copy for pk, copy in copies.items() if pk in wanted]
        matches = Selection(
            part, conditions, list(copies.values()), viewer_id=self.viewer_id
        ).matches
        passing = set(matches.among(set(keys.values())).column("id"))
        return {each: keys[each] in passing if each in keys else None for each in removed}

    def count_kinds(self) -> Counts:
        """Count the changes of each kind. The selection must ask for changes."""
        new, edited, filters = self.changes.new, self.changes.edited, self.conditions.filters
        is_plain = (
            filters.changes == ANY_CHANGE
            and self._with(filters=filters.without_changes())._takes_all
        )
        if (new or edited) and not is_plain:
            passing = set(self.matches.column("id"))
            new, edited = new & passing, edited & passing
        is_unknown = not self.removed and self.has_unjudged_removals
        found = Counts(len(new), len(edited), None if is_unknown else len(self.removed))
        if self.is_partial:
            return found.of_a_part()
        return self.provenance.counts(found, self._changed_after)

    def changed_after(self, moment: datetime | None) -> Self:
        """Select the changes of every kind, among the comments that the other filters pass."""
        return self._with(
            filters=replace(self.conditions.filters, changes=ANY_CHANGE, changed_after=moment)
        )

    @property
    def provenance(self) -> Provenance:
        return Provenance(self.snapshots)

    @property
    def _takes_all(self) -> bool:
        scope = self.conditions.scope
        is_wide = all(scope.covers(each.scope) and not each.newest for each in self.snapshots)
        return is_wide and not self.is_filtered

    def pager(self) -> Pager | MatchPager:
        """The list has the threads, with their replies under them, or all that the filters pass."""
        if not self.is_scanned:
            return self.thread_pager()
        listed = (self if self.is_filtered else self.threads_only()).matches
        listed = listed.threads() if self.is_filtered and self.is_threaded else listed
        return MatchPager(listed, ORDERINGS[self.conditions.order])

    def thread_pager(self) -> Pager:
        """Page the threads of a selection of one fetch, whatever the filters."""
        [excerpt], ordering = self.excerpts, ORDERINGS[self.conditions.order]
        return Pager(Comment.objects.all(), ordering, self._threads(excerpt), self._thread_index())

    def thread(self, pk: int) -> Comment | None:
        """Return the selected top-level comment with that key, if there is one."""
        stored = Comment.objects.filter(pk=pk).values_list("snapshot", flat=True).first()
        if not (excerpt := layers.by_layer(self.excerpts).get(stored or 0)):
            return None
        return next(iter(self.passing(Comment.objects.filter(self._threads(excerpt), pk=pk))), None)

    def passing(self, comments: Iterable[Comment]) -> list[Comment]:
        """Of some comments that are in scope, return those that the filters let through."""
        found = {each.pk: each for each in comments}
        if found and self.is_filtered:
            return [found[each] for each in self.matches.among(found).column("id")]
        return list(found.values())

    def replies_not_given(self) -> int:
        """Count the replies that threads have beyond those stored, whatever the filters."""
        if not self.conditions.replies:
            return 0
        return sum(sum(hits.column("replies_not_given")) for hits in self.hits_passing(Filters()))

    def _with(self, **changes: Any) -> Self:
        """A selection that stays the same keeps its matches."""
        conditions = replace(self.conditions, **changes)
        return self if conditions == self.conditions else replace(self, conditions=conditions)

    def hits_passing(self, filters: Filters) -> Iterator[Hits]:
        """Judge each comment in scope by itself, and by these filters in place of its own."""
        write_ahead_log.before_reading(self.stored_rows)
        if not filters.changes:
            return scan(self._extents, filters, self.names)
        is_usual = filters.changed_after == self._changed_after
        changes = self.changes if is_usual else Changes.read(self.excerpts, filters.changed_after)
        extents = {pk: each for pk, each in self._extents.items() if pk in changes.snapshot_ids}
        passing = Matches(list(scan(extents, filters, self.names)))
        return iter(passing.among(changes.keys(filters)).hits)

    @cached_property
    def _extents(self) -> dict[int, Extent]:
        replies, replaced = self.conditions.replies, layers.replaced_in(self.snapshots)
        return {
            each.snapshot.pk: Extent(
                each.last_comment,
                self._oldest_thread(each),
                replies,
                each.video,
                replaced.get(each.snapshot.pk, ()),
            )
            for each in self.excerpts
            if each.snapshot
        }

    def _threads(self, excerpt: Excerpt) -> Q:
        threads = _stored_threads(excerpt)
        if oldest := self._oldest_thread(excerpt):
            time, pk = oldest
            threads &= Q(published_at__gte=time) & ~Q(published_at=time, id__lt=pk)
        return threads

    def _oldest_thread(self, excerpt: Excerpt) -> tuple[datetime, int] | None:
        """Return where the scope ends, since a snapshot may hold more than was asked for."""
        newest, since = self.conditions.newest, self.conditions.since
        ends = [(since, 0)] if since else []
        if newest and excerpt.snapshot and newest < excerpt.snapshot.thread_count:
            by_time = Comment.objects.filter(_stored_threads(excerpt))
            by_time = by_time.order_by(*ORDERINGS[Order.TIME])
            ends += by_time.values_list("published_at", "id")[newest - 1 : newest]
        return max(ends, default=None)

    def _thread_index(self) -> str:
        order, scope = self.conditions.order, self.conditions.scope
        if order in (Order.TIME, Order.OLDEST):
            return "comment_by_time"
        # Sorting a few threads can beat looking for them among many.
        leaves_threads_out = scope.has_cutoff and any(
            (scope.newest, scope.since) != (each.newest, each.since) for each in self.snapshots
        )
        return "comment_by_likes" if order == Order.LIKES and not leaves_threads_out else ""


def _stored_threads(excerpt: Excerpt) -> Q:
    threads = Q(excerpt.snapshot.in_copy if excerpt.snapshot else Q(snapshot=0), parent_id="")
    return threads if excerpt.is_whole_snapshot else threads & Q(id__lte=excerpt.last_comment)
