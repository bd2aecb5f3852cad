"""Each row can name its video's title and channel."""

import csv
from io import StringIO

import pytest

from downloads.demo.standin import ChangingVideo
from downloads.exports.names import download_name
from downloads.formats import COLUMNS
from downloads.models.conditions import Conditions
from tests.downloads.api.conftest import Script
from tests.downloads.files.steps import table
from tests.downloads.formats import tsv_example
from tests.downloads.labels.steps import export
from tests.downloads.refreshing.steps import refreshed, thread_id
from tests.helpers import content_of, exported, rows_of, sheets_of, work_off

ADDED = ("video_title", "video_channel_id", "video_channel_title")


def test_each_row_gets_its_own_videos(batch_of):
    rows = rows_of(batch_of(format="jsonl", video_columns=True, order="likes"))
    assert tuple(rows[0]) == (*COLUMNS, *ADDED)
    assert {tuple(map(each.get, ("video_id", *ADDED))) for each in rows} == {
        (each.id, each.title, each.channel_id, each.channel_title) for each in batch_of.videos[:2]
    }


def test_a_title_is_no_formula_in_a_spreadsheet(batch_of):
    text = content_of(batch_of(format="csv", video_columns=True)).decode("utf-8-sig")
    assert next(csv.DictReader(StringIO(text, newline="")))["video_title"] == "'=First | *one*"
    header, first, *_ = sheets_of(content_of(batch_of(video_columns=True)))["Comments"]
    assert (tuple(header[-3:]), first[-3]) == (ADDED, "=First | *one*")


def test_the_channels_id_does_not_undo_the_uploaders_pseudonym(batch_of, owner):
    package = batch_of(format="zip", video_columns=True, pseudonyms_of=owner.pk)
    [channel] = {each["video_channel_id"] for each in table(package)}
    assert channel == table(package, "videos.csv")[0]["channel_id"]
    assert channel.startswith("publisher-")


def test_a_removed_comment_has_them_too(api, owner):
    api.add(video := ChangingVideo("testVideo01", 5, replies=lambda index: 0))
    exported(owner, video)
    video.remove(thread_id(video, 2))
    [row] = rows_of(refreshed(owner, video, changes=True, video_columns=True))
    assert (row["change"], row["video_title"]) == ("removed", video.title)


def test_the_site_and_the_api_offer_them(batch_of, owner, signed_in):
    made = export(signed_in(owner), batch_of(format="jsonl"), video_columns="on")
    assert tuple(rows_of(made)[0])[-3:] == ADDED
    assert download_name(made).endswith(" titles.jsonl")
    script = Script(owner)
    asked = script.submit("firstVideo1", format="jsonl", video_columns=True)
    work_off()
    assert asked["options"]["video_columns"] is True
    assert b'"video_title"' in script.send("get", f"{asked['url']}/file").getvalue()


@pytest.mark.parametrize("other", [{"layout": "reading"}, {"format": "html"}])
def test_files_for_reading_name_their_videos_anyway(other):
    assert Conditions(video_columns=True, **other) == Conditions(**other)


def test_an_added_format_still_reads_rows_by_name(batch_of, settings):
    settings.EXPORT_FORMATS = settings.EXPORT_FORMATS | {"tsv": f"{tsv_example.__name__}.write_tsv"}
    batch = batch_of(format="tsv", video_columns=True)
    assert content_of(batch).startswith(b"published_at\tlikes\ttext\r\n2025-")
