"""A batch's page, its table of videos and its combined file agree."""

import csv
import io
from collections import Counter
from dataclasses import replace
from zipfile import ZipFile

import lxml.html
import pytest

from downloads import queue
from downloads.comments import selection
from downloads.demo.standin import FakeVideo
from downloads.exports import contents
from downloads.models.conditions import Filters
from tests.downloads.queue.batches import links_to, submit_batch
from tests.helpers import content_of, ids_of, reloaded, rows_of, sheets_of, work_off

from .pages import all_shown, export_these, visit

# Their comments are of the same days.
VIDEOS = [
    FakeVideo(f"video{n:06}", threads, texts=texts, replies=lambda index: index % 3)
    for n, (threads, texts) in enumerate([(6, ["cats", "how?"]), (9, ["dogs"]), (4, ["cats"])])
]
CLOSED = FakeVideo("closedVideo", 0, comments_off=True)


@pytest.fixture
def batch(api, owner, monkeypatch):
    monkeypatch.setattr(contents, "ROWS_PER_CHUNK", 5)
    batch = submit_batch(owner, links_to(api, [*VIDEOS, CLOSED]))
    work_off()
    return reloaded(batch)


def file_of(batch, **conditions):
    made = queue.submit_file(batch.user, batch, replace(batch.conditions, **conditions))
    work_off()
    return reloaded(made)


def column(page, name):
    cells = lxml.html.fromstring(page).xpath("//*[@id='videos']//td[@class=$name]", name=name)
    return [each.text_content() for each in cells]


@pytest.mark.parametrize(
    "params",
    [
        {"sort": "likes"},
        {"sort": "likes", "q": "-dogs"},
    ],
    ids=str,
)
def test_the_file_is_in_the_pages_order(client, batch, short_pages, params):
    made = export_these(client, visit(client, batch, **params))
    assert ids_of(made) == all_shown(client, batch, **params)
    in_file = Counter(row["video_id"] for row in rows_of(made))
    recorded = made.excerpts.exclude(snapshot=None).values_list("video__youtube_id", "row_count")
    assert Counter(dict(recorded)) == in_file
    assert made.row_count == in_file.total()


def test_every_format_has_that_order(client, batch):
    ids = all_shown(client, batch, sort="likes")
    for layout, place in (("data", 0), ("reading", 8)):
        made = file_of(batch, order="likes", format="xlsx", layout=layout)
        assert [row[place] for row in sheets_of(content_of(made))["Comments"][1:]] == ids
    package = ZipFile(io.BytesIO(content_of(file_of(batch, order="likes", format="zip"))))
    for table in (
        package.read("comments.csv"),
        content_of(file_of(batch, order="likes", format="csv")),
    ):
        assert [row[0] for row in csv.reader(io.StringIO(table.decode()))][1:] == ids


@pytest.mark.parametrize("scope", [{"newest": 2}, {"replies": False}], ids=str)
def test_the_order_changes_no_rows(batch, scope):
    by_likes, by_video = (ids_of(file_of(batch, order=e, **scope)) for e in ("likes", "time"))
    assert by_likes != by_video
    assert sorted(by_likes) == sorted(by_video)


def test_the_table_has_the_files_matches_beside_the_totals(client, batch, monkeypatch):
    totals = [*(str(each.comment_count) for each in VIDEOS), ""]
    assert column(visit(client, batch), "matches") == []
    scans, scan = [], selection.scan
    monkeypatch.setattr(selection, "scan", lambda *args: scans.append(args) or scan(*args))
    page = visit(client, batch, q="cats")
    assert (column(page, "matches"), column(page, "comments")) == (["3", "0", "4", ""], totals)
    assert len(scans) == 1
    by_matches = visit(client, batch, q="cats", video_sort="-matches")
    assert column(by_matches, "matches") == ["4", "3", "0", ""]

    made = export_these(client, page)
    assert [each.row_count for each in made.excerpts.order_by("pk")] == [3, 0, 4, None]
    for params, matches in (({}, ["3", "0", "4", ""]), ({"q": "dogs"}, ["0", "9", "0", ""])):
        page = visit(client, made, **params)
        assert (column(page, "matches"), column(page, "comments")) == (matches, totals)


def test_a_video_that_was_not_searched_has_no_count_of_matches(client, batch):
    page = visit(client, batch, q="cats", video=VIDEOS[2].id)
    assert column(page, "matches") == ["", "", "4", ""]


def test_a_filtered_share_tells_of_no_more_than_it_opens(batch, staff, signed_in):
    page = visit(signed_in(staff), file_of(batch, filters=Filters(query="cats")), q="-cats")
    assert column(page, "comments") == ["3", "0", "4", ""]
    assert column(page, "matches") == ["0", "0", "0", ""]
