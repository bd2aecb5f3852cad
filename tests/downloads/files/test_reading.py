"""The reading layout, from the form to the workbook."""

from io import BytesIO

import lxml.html
import openpyxl
import pytest

from downloads.demo.standin import ChangingVideo
from downloads.models import DownloadTask
from downloads.models.conditions import Conditions
from tests.downloads.files.steps import made_by
from tests.downloads.refreshing.steps import refreshed, thread_id
from tests.helpers import add_video, content_of, exported, sheets_of, true_ids


def workbook_of(work):
    return openpyxl.load_workbook(BytesIO(content_of(work)))


def fields_of(page, form):
    return dict(lxml.html.fromstring(page.text).xpath(form)[0].form_values())


def test_a_combined_file_names_each_comments_video_and_lists_the_videos(batch_of):
    batch, (first, second, _) = batch_of(layout="reading"), batch_of.videos
    sheets = sheets_of(content_of(batch))
    assert list(sheets) == ["Comments", "Videos", "About"]
    header, *rows = sheets["Comments"]
    assert [row[header.index("Comment id")] for row in rows] == true_ids(first) + true_ids(second)
    assert (header[5], rows[0][5], rows[-1][5]) == ("Video", first.title, second.title)
    published = first.published_at.replace(tzinfo=None)
    assert [row[:6] for row in sheets["Videos"][:2]] == [
        ["Title", "Date", "Views", "Likes", "Comments", "Outcome"],
        [first.title, published, 9300, 360, first.comment_count, "Complete"],
    ]
    assert sheets["Videos"][3][4:6] == ["", "Missing. Comments are turned off for this video."]
    workbook = workbook_of(batch)
    assert workbook.active.title == "Comments"
    assert workbook["Videos"]["A2"].data_type == "s"
    assert workbook["Videos"]["G3"].hyperlink.target.endswith("v=secondVideo")


def test_without_comments_it_opens_on_the_sheet_that_says_why(api, owner):
    task = exported(owner, add_video(api, 0), format="xlsx", layout="reading")
    assert workbook_of(task).active.title == "About"


def test_it_is_all_in_the_persons_language(batch_of):
    sheets = sheets_of(content_of(batch_of(layout="reading", language="zh-hans", replies=False)))
    assert list(sheets) == ["评论", "视频", "说明"]
    about = dict(row[:2] for row in sheets["说明"] if row[0])
    assert [
        each for each in (*sheets["评论"][0], *sheets["视频"][0], *about) if each.isascii()
    ] == []
    assert (about["状态"], about["排序"]) == ("完整", "最新的在前")
    assert "这个视频已关闭评论" in sheets["视频"][3][5]


def test_a_file_of_changes_names_each_kind(api, owner):
    api.add(video := ChangingVideo("testVideo01", 5, replies=lambda index: 0))
    exported(owner, video)
    gone = thread_id(video, 2)
    video.remove(thread_id(video, 2))
    video.post()
    task = refreshed(owner, video, changes=True, format="xlsx", layout="reading")
    header, new, removed = sheets_of(content_of(task))["Comments"]
    assert (header[5], new[5]) == ("Change", "New")
    assert list(filter(None, removed)) == ["Removed", gone, video.id]


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_the_form_offers_it_first(api, owner, signed_in, language):
    client = signed_in(owner)
    client.post("/language/", {"language": language})
    fields = fields_of(client.get("/"), "//form[@id='submit']") | {"links": add_video(api).id}
    task = made_by(client.post("/", fields))
    assert task.conditions == Conditions(layout="reading", language=language)


def test_a_route_that_is_given_no_layout_writes_the_released_one(api, owner, signed_in):
    client, video = signed_in(owner), add_video(api)
    client.post("/language/", {"language": "zh-hans"})
    reading = made_by(client.post("/", {"links": video.id, "layout": "reading"}))
    other = made_by(client.post(reading.get_absolute_url() + "export/", {"format": "xlsx"}))
    plain = made_by(client.post("/", {"links": video.id}))
    assert other.task_conditions == plain.task_conditions == {"order": "time", "format": "xlsx"}


def test_only_a_workbook_has_a_layout(api, owner, signed_in):
    signed_in(owner).post("/", {"links": add_video(api).id, "format": "csv", "layout": "reading"})
    assert DownloadTask.objects.get().conditions == Conditions(format="csv")
