"""Videos or months as lines, with a count and a share for each of some searches."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import repeat
from typing import Any, TypeVar

from django.utils.translation import gettext_lazy as _

from downloads.comments.matches import Hits
from downloads.formats import Column, Kind
from downloads.formats.export import N_
from downloads.search.lines import By
from downloads.search.query import Query
from downloads.summaries import over_time
from downloads.summaries.base import (
    VIDEO_ID,
    Line,
    Reading,
    Summary,
    Table,
    number_column,
    value_column,
)

T = TypeVar("T")


def columns_for(searches: Iterable[str]) -> list[Column]:
    return [
        column
        for count, share in map(column_names, searches)
        for column in (number_column(count, ""), Column(share, Kind.DECIMAL, 13, ""))
    ]


def column_names(search: str) -> tuple[str, str]:
    return f"{search}: n", f"{search}: %"


def count(
    reading: Reading, places: Callable[[Hits], Iterable[T]]
) -> Callable[[T], tuple[int, dict[str, Any]]]:
    """`places` gives the line of each match. The result gives a line's comments and its facts."""
    totals = Counter(place for hits in reading.selection.matches.hits for place in places(hits))
    queries = {name: Query.parse(each) for name, each in reading.searches.items()}
    found: Mapping[str, Counter[T]] = defaultdict(Counter)
    for passage in reading.passages() if queries else ():
        for name, query in queries.items():
            found[name].update(places(passage.hits._replace(mask=passage.matching(query))))

    def figures(place: T) -> tuple[int, dict[str, Any]]:
        total, facts = totals[place], dict[str, Any]()
        for name in queries:
            share = round(100 * found[name][place] / total, 1) if total else None
            facts.update(zip(column_names(name), (found[name][place], share), strict=True))
        return total, facts

    return figures


def _by_video(reading: Reading) -> Table:
    """A video that was not read has no line, since 0 would be untrue."""
    figures = count(reading, lambda hits: repeat(hits.snapshot_id, hits.mask.bit_count()))
    found = []
    for excerpt in reading.selection.excerpts:
        if excerpt.snapshot_id:
            video, (total, facts) = excerpt.video, figures(excerpt.snapshot_id)
            facts |= {"video_id": video.youtube_id, "channel": video.channel_title}
            facts["is_whole"] = not excerpt.shortfall
            found.append(Line(video.name, total, {"line": By.VIDEO.of(video.youtube_id)}, facts))
    return Table(sorted(found, key=lambda each: -each.comments))


def _by_month(reading: Reading) -> Table:
    if not (matches := reading.selection.matches):
        return Table([])
    months = over_time.Bars.over(matches, reading.zone, over_time.MONTH)
    return Table(list(months.lines(count(reading, months.numbers))))


VIDEOS = Summary(
    "videos",
    _("Videos side by side"),
    _by_video,
    value_column(N_("Video"), 50),
    (
        VIDEO_ID,
        Column("channel", Kind.TEXT, 26, N_("Channel")),
        Column("is_whole", Kind.BOOLEAN, 12, N_("Complete")),
    ),
    is_pooled=False,
    compares=True,
)
MONTHS = Summary("months", _("Months"), _by_month, value_column(N_("Month"), 12), compares=True)
