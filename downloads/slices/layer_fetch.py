"""A watch's read of a video that it has a copy of. It stores only the threads that have changed."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import datetime

from downloads.models import Comment, DownloadTask, Replacement
from downloads.models.snapshot import IDS_PER_QUERY
from downloads.slices import removals, storing
from downloads.slices.api_use import ApiUse
from downloads.slices.comparing import Keyed
from downloads.slices.news import NewsFilter, Reading, reading_of
from downloads.slices.video_fetch import Prepared, VideoFetch
from downloads.youtube.paging import Cursor, ScopeFilter
from downloads.youtube.prefetching import Checkpoint
from project.chunks import in_chunks
from project.database.index_hints import using_index

FROM_ITS_BASE = ("row_count", "thread_count", "last_comment", "threads_gone")
# If nothing needs to be read, the layer is as old as its base, and was read as that was.
READ_AS_ITS_BASE = (
    *("started_at", "advanced_at", "counted_at", "youtube_count"),
    *("carried_threads", "carried_count", "carried_from"),
)


class LayerFetch(VideoFetch):
    """Its changes are found at the end, since its base may have more than its watch has seen."""

    saved_fields = (*VideoFetch.saved_fields, *READ_AS_ITS_BASE, "layers", "base")

    def __init__(self, task: DownloadTask, now: datetime, *, has_failed_before: bool) -> None:
        super().__init__(task, now, has_failed_before=has_failed_before)
        assert self.snapshot.base
        self.base = self.reply_source = self.snapshot.base
        self.changes: Keyed = []
        if not self.snapshot.has_begun:
            self._begin(now)

    def _begin(self, now: datetime) -> None:
        """Nothing is saved before the first page, so until then a claim can choose another base."""
        self.snapshot.started_at = now
        self._take_from_base(*FROM_ITS_BASE)
        if self._is_base_current():
            self._take_from_base(*READ_AS_ITS_BASE)
            reading = asdict(reading_of(self.base))
            self.snapshot.cursor = asdict(Cursor(is_at_end=True, reading=reading))

    def _is_base_current(self) -> bool:
        layer, base = self.snapshot, self.base
        is_later = layer.counted_at and base.counted_at and layer.counted_at <= base.counted_at
        return layer.video_checked and bool(is_later or layer.youtube_count == base.youtube_count)

    def _take_from_base(self, *fields: str) -> None:
        for name in fields:
            setattr(self.snapshot, name, getattr(self.base, name))

    def page_filter(self, cursor: Cursor) -> ScopeFilter:
        return NewsFilter(self.snapshot, cursor, self.stored_ids)

    def prepare(self, page: Checkpoint) -> Prepared:
        return Prepared(page, storing.pack(self.snapshot, page.threads), {})

    def store(self, prepared: Prepared, keys: Mapping[str, int], now: datetime) -> None:
        page, layer = prepared.page, self.snapshot
        self._take_out([*page.missing, *(each.comment.id for each in page.threads)])
        if keys:
            self._add_to_layers()
        reading = Reading(**page.cursor.reading) if page.cursor else reading_of(layer)
        threads, replies = self._take_out(self._too_old() if page.last else [])
        self._note_unread(reading.threads_met + threads, reading.replies_met + replies)
        super().store(prepared, keys, now)

    @property
    def has_last_step(self) -> bool:
        return True

    def find_removals(self, use: ApiUse) -> removals.Removals:
        if self.comparison:
            self.changes = self.comparison.examine_layers(use.check)
        return super().find_removals(use)

    def finish(self, found: removals.Removals, now: datetime) -> None:
        if self.comparison:
            self.comparison.save(self.changes)
        self.snapshot.base = None
        super().finish(found, now)

    def _too_old(self) -> list[str]:
        """Return the threads that new ones have pushed out of "the newest N"."""
        if not (newest := self.snapshot.newest):
            return []
        threads = self.snapshot.all_comments.filter(parent_id="").order_by("-published_at", "-id")
        return list(threads.values_list("comment_id", flat=True)[newest:])

    def _take_out(self, thread_ids: Sequence[str]) -> tuple[int, int]:
        """Take the base's rows of these threads out of the copy, and count threads and replies."""
        layer, threads, replies = self.snapshot, list[int](), list[int]()
        for some in in_chunks(thread_ids, IDS_PER_QUERY):
            below = layer.all_comments.exclude(snapshot=layer)
            found = dict(below.filter(comment_id__in=some).values_list("pk", "comment_id"))
            threads += found
            with using_index(Comment, "comment_by_time"):
                replies += below.filter(parent_id__in=found.values()).values_list("pk", flat=True)
        if keys := threads + replies:
            Replacement.objects.bulk_create(Replacement(layer=layer, comment=each) for each in keys)
            layer.row_count -= len(keys)
            layer.thread_count -= len(threads)
            self._add_to_layers()
        return len(threads), len(replies)

    def _add_to_layers(self) -> None:
        """A layer that changes nothing is not one of the copy's, so it need not be kept."""
        self.snapshot.layers = [*self.base.layer_ids, self.snapshot.pk]

    def _note_unread(self, threads_met: int, replies_met: int) -> None:
        layer, base = self.snapshot, self.base
        layer.carried_threads = max(base.thread_count - threads_met, 0)
        layer.carried_count = max(base.row_count - base.thread_count - replies_met, 0)
        has_unread = layer.carried_threads or layer.carried_count
        layer.carried_from = base.read_in_full_at if has_unread else None
