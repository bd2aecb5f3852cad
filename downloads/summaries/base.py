"""What a summary is: a table that is counted from a selection, and whose lines are filters."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from heapq import nsmallest
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar
from zoneinfo import ZoneInfo

from downloads import limits
from downloads.comments.matches import Hits, Matches
from downloads.comments.rereading import Passage
from downloads.comments.selection import Selection
from downloads.formats import Column, Kind
from downloads.formats.export import N_
from downloads.models import Comment, Video
from downloads.models.conditions import Conditions, Filters
from downloads.refusals import Refusal

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

T = TypeVar("T")

ROWS_TO_HOLD = 120_000  # The texts of so many are read once, and held for all summaries.

COMMENTS = Column("comments", Kind.NUMBER, 13, N_("Comments"))
VIDEO_ID = Column("video_id", Kind.TEXT, 15, N_("Video id"))


class Line(NamedTuple):
    """It is kept as JSON, so it has a comment's key in place of that comment's name or text."""

    value: Any
    comments: int
    filters: Mapping[str, str]  # Added to the selection's, they give the comments that it counts.
    facts: Mapping[str, Any] = {}  # The other columns, with times as seconds since 1970.
    example: int = 0


class Table(NamedTuple):
    lines: list[Line]
    is_cut: bool = False


def most_first(counts: Iterable[tuple[T, int]]) -> tuple[dict[T, int], bool]:
    """Return the greatest counts that a table has room for, and whether there are more."""
    found = nsmallest(limits.LINES_PER_SUMMARY + 1, counts, key=lambda each: (-each[1], each[0]))
    return dict(found[: limits.LINES_PER_SUMMARY]), len(found) > limits.LINES_PER_SUMMARY


@dataclass
class Reading:
    """What summaries are counted from."""

    selection: Selection
    zone: ZoneInfo
    searches: Mapping[str, str] = field(default_factory=dict)  # Queries to compare, by name.
    on_block: Callable[[int], None] = lambda rows: None  # It stops the count by raising.
    _shared: dict[object, Any] = field(default_factory=dict, init=False)

    def passages(self, others: Iterable[Hits] | None = None) -> Iterator[Passage]:
        """Go through the selection's comments, or through some others of its videos."""
        if others is None and self.selection.stored_rows <= ROWS_TO_HOLD:
            found: Iterable[Passage] = self._held
        else:
            found = self._read(self.selection.matches.hits if others is None else others)
        for each in found:
            self.on_block(each.hits.block.count)
            yield each

    @cached_property
    def _held(self) -> list[Passage]:
        return list(self._read(self.selection.matches.hits))

    def _read(self, found: Iterable[Hits]) -> Iterator[Passage]:
        return self.selection.passages(found, self.selection.pseudonyms)

    @cached_property
    def videos(self) -> dict[str, Video]:
        return {e.video.youtube_id: e.video for e in self.selection.excerpts if e.snapshot}

    def narrowed(self, **filters: Any) -> Matches:
        """Return the matches that also pass these filters."""
        return self.selection.matches.also_in(self.selection.hits_passing(Filters(**filters)))

    def shared(self, work: Callable[["Reading"], T]) -> T:
        """Do the work once, for all the summaries that need it."""
        if work not in self._shared:
            self._shared[work] = work(self)
        done: T = self._shared[work]
        return done


@dataclass(frozen=True)
class Summary:
    name: str
    title: "StrOrPromise"
    count: Callable[[Reading], Table]
    value: Column
    facts: tuple[Column, ...] = ()
    # What a line takes from its example, as that may be shown: its `value`, or some facts.
    from_example: Callable[[Comment], Mapping[str, Any]] = lambda comment: {}
    refusal: Callable[[Conditions], Refusal | None] = lambda conditions: None
    is_pooled: bool = True  # Its lines add up the comments of several videos.
    compares: bool = False  # It has two more columns for each search.


def value_column(label: str, width: int = 30, kind: Kind = Kind.TEXT) -> Column:
    return Column("value", kind, width, label)


def number_column(name: str, label: str) -> Column:
    return Column(name, Kind.NUMBER, 13, label)
