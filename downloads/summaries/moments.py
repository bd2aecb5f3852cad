"""The seconds of a video that comments name, one by one and along its length."""

from collections import Counter
from dataclasses import replace
from heapq import nlargest
from operator import attrgetter
from typing import NamedTuple

from django.utils.translation import gettext_lazy as _

from downloads.formats import Column, Kind
from downloads.formats.export import N_
from downloads.models import Video
from downloads.search import lines
from downloads.search.lines import By
from downloads.search.moments import spelled
from downloads.summaries.base import (
    VIDEO_ID,
    Line,
    Reading,
    Summary,
    Table,
    most_first,
    value_column,
)
from downloads.summaries.over_time import MOST_BARS

WIDTHS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200)  # Of a bar, in seconds.
PEAKS = 5

Place = tuple[str, int]  # A video's id, and the first second of a stretch.


class Naming(NamedTuple):
    video_id: str
    seconds: tuple[int, ...]
    likes: int
    pk: int


def _namings(reading: Reading) -> list[Naming]:
    return [
        Naming(each.video.youtube_id, tuple(seconds), block["likes"][at], block["id"][at])
        for each in reading.passages()
        for block in [each.hits.block]
        for at, seconds in each.seconds()
        if seconds
    ]


def _count(reading: Reading, width: int) -> tuple[Counter[Place], dict[Place, int]]:
    """Count the comments that name each stretch, and find the most liked of them."""
    counts: Counter[Place] = Counter()
    best: dict[Place, int] = {}
    for video_id, seconds, _likes, pk in sorted(reading.shared(_namings), key=attrgetter("likes")):
        for place in {(video_id, each - each % width) for each in seconds}:
            counts[place] += 1
            best[place] = pk
    return counts, best


def _line(video: Video, first: int, last: int, comments: int, example: int) -> Line:
    line = lines.joined(lines.of_seconds(first, last), By.VIDEO.of(video.youtube_id))
    facts = {"time": spelled(first), "video_id": video.youtube_id, "url": video.url_at(first)}
    more = {"video": video.name, "last": spelled(last) if last > first else ""}
    return Line(first, comments, {"line": line}, facts | more, example)


def _seconds(reading: Reading) -> Table:
    videos, (found, best) = reading.videos, _count(reading, width=1)
    counts, is_cut = most_first(found.items())
    return Table(
        [_line(videos[id_], at, at, n, best[id_, at]) for (id_, at), n in counts.items()], is_cut
    )


def _timeline(reading: Reading) -> Table:
    """Only the peaks have an example."""
    named = reading.shared(_seconds).lines
    if len(reading.videos) != 1 or not named:
        return Table([])
    [(id_, video)] = reading.videos.items()
    length = video.length_seconds or max(each.value for each in named)
    width = next((each for each in WIDTHS if length < each * MOST_BARS), WIDTHS[-1])
    found, best = _count(reading, width)
    bars = {start: found[id_, start] for start in range(0, length + 1, width)}
    tops = [at for at, n in bars.items() if bars.get(at - width, 0) < n >= bars.get(at + width, 0)]
    examples = {at: best[id_, at] for at in nlargest(PEAKS, tops, key=bars.__getitem__)}
    return Table(
        [
            _line(video, at, min(at + width - 1, length), n, examples.get(at, 0))
            for at, n in bars.items()
        ]
    )


MOMENTS = Summary(
    "moments",
    _("Moments"),
    lambda reading: reading.shared(_seconds),
    value_column(N_("Second"), 10, Kind.NUMBER),
    (
        Column("time", Kind.TEXT, 10, N_("Moment")),
        VIDEO_ID,
        Column("video", Kind.TEXT, 40, N_("Video")),
        Column("most_liked", Kind.LONG_TEXT, 70, N_("The most liked of them")),
        Column("url", Kind.TEXT, 50, N_("Link")),
    ),
    from_example=lambda comment: {"most_liked": comment.text},
)
TIMELINE = replace(MOMENTS, name="timeline", count=_timeline)
