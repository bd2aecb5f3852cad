"""Each of our own files gives back exactly its videos."""

from dataclasses import replace
from io import BytesIO

import pytest
from openpyxl import load_workbook

from downloads import limits, queue
from downloads.demo.standin import ChangingVideo, FakePlaylist, FakeVideo
from downloads.links import Found, Kind, Link, LinkError
from downloads.models.conditions import ANY_CHANGE, Conditions, Filters
from tests.downloads.links.test_lists import read, saved
from tests.helpers import content_of, submit_links, work_off

ELSEWHERE = "https://youtu.be/pR3v_Yk6TdE"
TEXTS = (ELSEWHERE, f"soup\0\nvideo id,{ELSEWHERE}", "@ann", "Video id")
FIRST, SECOND, CLOSED = "-t4RbN8vWzQ", "Description", "closedVideo"
FILES = [
    {"format": "csv"},
    {"format": "jsonl"},
    {"format": "xlsx"},
    *({"format": each, "video_columns": True} for each in ("csv", "jsonl", "xlsx")),
    {"format": "html"},
    {"format": "graphml"},
    *({"format": "xlsx", "layout": "reading", "language": each} for each in ("en", "zh-hans")),
    *({"format": "zip", "language": each} for each in ("en", "zh-hans")),
]


@pytest.fixture(autouse=True)
def _may_derive(settings):
    settings.DERIVED_DATA = True


def videos_in(work, **conditions):
    made = queue.submit_file(work.user, work, replace(work.conditions, **conditions))
    work_off()
    return read(content_of(made), f"export.{conditions['format']}")


def just(*ids):
    return Found([Link(Kind.VIDEO, each) for each in ids], [])


@pytest.mark.parametrize("kind", ["whole", "pseudonyms", "filtered", "changes"])
@pytest.mark.parametrize("is_batch", [False, True])
def test_every_file_gives_back_exactly_its_videos(api, owner, is_batch, kind):
    videos = [ChangingVideo(each, 6, title=ELSEWHERE, texts=TEXTS) for each in (SECOND, FIRST)]
    api.add(FakePlaylist("PLthreeVideos", [*videos, FakeVideo(CLOSED, comments_off=True)]))
    link = Link(Kind.PLAYLIST, "PLthreeVideos") if is_batch else Link(Kind.VIDEO, SECOND)
    work = submit_links(owner, [link], Conditions(format="jsonl"))
    work_off()
    if kind == "changes":
        for video in videos:
            video.remove(video.thread(1).comment.id)
        work = submit_links(owner, [link], Conditions(format="jsonl"), refresh=True)
        work_off()
    options = {
        "pseudonyms": {"pseudonyms_of": owner.pk},
        "filtered": {"filters": Filters(query=ELSEWHERE)},
        "changes": {"filters": Filters(changes=ANY_CHANGE)},
    }.get(kind, {})
    for file in FILES:
        # CSV and JSON Lines hold only rows, so they cannot name a video that has none.
        closed = [CLOSED] * (file["format"] not in {"csv", "jsonl"})
        expected = just(SECOND, FIRST, *closed) if is_batch else just(SECOND)
        assert videos_in(work, **file, **options) == expected, file


def test_its_comments_do_not_count_towards_the_limits_of_a_list(api, owner, monkeypatch):
    api.add(FakeVideo(FIRST, 600))
    work = submit_links(owner, just(FIRST).links, Conditions(format="jsonl"))
    work_off()
    monkeypatch.setattr(limits, "CELLS_PER_LIST", 500)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100_000)
    monkeypatch.setattr(limits, "STEPS_PER_LIST", 20_000)
    for file in FILES:
        assert videos_in(work, **file) == just(FIRST), file


@pytest.mark.parametrize("is_batch", [False, True])
def test_so_does_a_workbook_that_was_worked_on_and_saved_elsewhere(api, owner, is_batch):
    videos = [FakeVideo(each, 6, texts=TEXTS) for each in (SECOND, FIRST)]
    api.add(FakePlaylist("PLsomeVideos0", videos))
    link = Link(Kind.PLAYLIST, "PLsomeVideos0") if is_batch else Link(Kind.VIDEO, SECOND)
    work = submit_links(owner, [link], Conditions(format="jsonl"))
    work_off()
    for file in (each for each in FILES if each["format"] == "xlsx"):
        made = queue.submit_file(owner, work, replace(work.conditions, **file))
        work_off()
        book = load_workbook(BytesIO(content_of(made)))
        book.properties.creator = None
        book.create_sheet("Totals").append(["Comments", 12])
        assert read(saved(book), "mine.xlsx") == just(SECOND, *[FIRST] * is_batch), file


def test_parquet_is_refused_and_not_read_for_the_links_that_show_in_it(api, owner):
    api.add(FakeVideo(FIRST, 3, texts=[ELSEWHERE]))
    work = submit_links(owner, just(FIRST).links, Conditions(format="jsonl"))
    work_off()
    with pytest.raises(LinkError, match="Parquet is not read"):
        videos_in(work, format="parquet")
