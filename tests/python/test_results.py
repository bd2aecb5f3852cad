"""The functions and the client give the same results."""

import pickle
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest

import threadsheet
from downloads import formats
from downloads.demo.standin import ChangingVideo, FakePlaylist, FakeVideo
from downloads.models import DownloadTask
from tests.downloads.files.test_package import HARD_TEXTS
from tests.downloads.refreshing.steps import thread_id
from tests.helpers import add_video, true_ids

pytestmark = pytest.mark.slow

PLAYLIST = "https://www.youtube.com/playlist?list=PLthreeVideos"
TEXTS = [*HARD_TEXTS, "a\0b", "None", "NaN", "<NA>"]


@pytest.fixture
def videos(api):
    found = [
        FakeVideo("-firstVideo", 12, title="007", texts=["red wine", "blue sky"]),
        FakeVideo("secondVideo", 4, title="第二个", texts=["red car"]),
    ]
    api.add(FakePlaylist("PLthreeVideos", [*found, FakeVideo("privateVid1", private=True)]))
    return found


def ids_of(result):
    return [each["comment_id"] for each in result]


def test_rows_and_frames_have_real_types_and_exact_texts(either, api):
    video, zone = add_video(api, len(TEXTS), texts=TEXTS), ZoneInfo("Asia/Shanghai")
    result = either.comments(f"youtu.be/{video.id}", time_zone="asia/shanghai")
    truth = [e for thread in video.truth() for e in (thread.comment, *thread.replies)]
    told = [(e["comment_id"], e["text"], e["likes"], e["published_at"]) for e in result]
    assert told == [(each.id, each.text, each.likes, each.published_at) for each in truth]
    assert next(iter(result))["published_at"].tzinfo == zone

    frame = result.to_pandas()
    assert tuple(frame) == formats.COLUMNS
    assert frame.text.tolist() == [each.text for each in truth]
    assert frame.published_at.tolist() == [each.published_at for each in truth]
    assert frame.parent_id.isna().sum() == video.threads
    kinds = [str(frame[name].dtype) for name in ("likes", "by_uploader", "updated_at")]
    assert kinds == ["int64", "bool", "datetime64[us, Asia/Shanghai]"]

    assert (len(result), result.warnings, result.is_partial) == (len(truth), [], False)
    assert result.date == DownloadTask.objects.get().comments_up_to.replace(microsecond=0)
    [own] = result.videos
    assert (own["title"], own["row_count"], own["is_whole"]) == (video.title, len(truth), True)
    assert own["published_at"].tzinfo == zone


def test_the_options_are_those_of_export(either, videos):
    result = either.comments(
        PLAYLIST,
        search="-blue",
        top_level_only=True,
        start=date(2020, 1, 1),
        until=datetime(2999, 1, 1, tzinfo=UTC),
        order="oldest",
        pseudonyms=True,
        video_columns=True,
        questions=False,
        sample=None,
    )
    frame = result.to_pandas()
    assert frame.groupby(["video_title", "text"]).size().to_dict() == {
        ("007", "red wine"): 6,
        ("第二个", "red car"): 4,
    }
    assert frame.published_at[:6].is_monotonic_increasing
    assert frame.comment_id.str.startswith("comment-").all()
    assert [each.code for each in result.warnings] == ["fetched_too_early"]


def test_a_day_is_one_of_the_named_zone(either, api):
    newest = datetime(2025, 6, 1, 20, tzinfo=UTC)
    video = add_video(api, 1, newest=newest, replies=lambda index: 0)
    assert len(either.comments(video.id, start="2025-06-02", time_zone="Asia/Shanghai")) == 1
    empty = either.comments(video.id, start="2025-06-02").to_pandas()
    assert (len(empty), tuple(empty), empty.likes.dtype) == (0, formats.COLUMNS, "int64")
    assert isinstance(empty.published_at.dtype, pd.DatetimeTZDtype)


def test_a_list_of_videos_fetches_nothing_and_is_taken_as_links(either, api, videos):
    listed = either.videos(PLAYLIST)
    frame = listed.to_pandas()
    assert tuple(frame) == formats.ListedVideo._fields
    assert frame.title.tolist() == ["007", "第二个"]
    assert frame.comment_count.tolist() == [each.comment_count for each in videos]
    assert (listed.videos, api.count("commentThreads")) == (list(listed), 0)
    assert ids_of(either.comments(frame[:1])) == true_ids(videos[0])
    assert ids_of(either.comments(listed)) == [*true_ids(videos[0]), *true_ids(videos[1])]


def test_a_path_is_a_list_of_links(either, videos, tmp_path):
    path = tmp_path / "清单.csv"
    path.write_text("link\nyoutu.be/-firstVideo\nhttps://example.com/a\n", "utf-8")
    result = either.comments(path)
    assert ids_of(result) == true_ids(videos[0])
    assert ["example.com" in each.message for each in result.warnings] == [True]
    with pytest.raises(threadsheet.Refused, match="Cannot read"):
        either.comments(tmp_path / "missing.csv")


def test_a_summary_is_a_table(either, videos):
    words = either.summary("words", PLAYLIST, top_level_only=True, search="red")
    assert next(iter(words)) == {"value": "red", "comments": 10}
    assert words.to_pandas().comments.dtype == "int64"
    assert len(words.videos) == 3


def test_with_pseudonyms_a_summarys_filters_go_by_the_real_names(either, api):
    video = add_video(api, 3, replies=lambda index: 0)
    name = video.thread(0).comment.author
    authors = either.summary("authors", video.id, author=f'"{name}"', pseudonyms=True)
    assert [each["value"][:6] for each in authors] == ["@anon-"]
    [own] = authors.videos
    assert (own["row_count"], own["channel_id"][:10]) == (1, "publisher-")


def test_changes_have_missing_values(either, api):
    api.add(video := ChangingVideo("testVideo01", 5, replies=lambda index: 0))
    either.comments(video.id)
    video.remove(thread_id(video, 2))
    video.post()
    frame = either.comments(video.id, changes=True).to_pandas()
    assert frame.change.tolist() == ["new", "removed"]
    assert [str(frame[name].dtype) for name in ("likes", "has_image")] == ["Int64", "boolean"]
    assert frame[["text", "likes", "published_at"]].isna().sum().tolist() == [1, 1, 1]
    assert not either.comments(video.id, changes=True), "Each change is told once."
    assert not either.comments(video.id, changes=True, quick=True)


def test_a_partial_result_raises_unless_it_is_allowed(either, videos):
    links = ["secondVideo", "privateVid1"]
    with pytest.raises(threadsheet.Partial) as raised:
        either.comments(links, allow_partial=np.False_, no_replies=0)
    assert raised.value.code == "videos_missing"
    assert ids_of(pickle.loads(pickle.dumps(raised.value)).result) == true_ids(videos[1])
    allowed = either.summary("words", links, allow_partial=True)
    assert (allowed.is_partial, allowed.missing.code) == (True, "videos_missing")
    assert [each["reason"] for each in allowed.videos] == [None, "video_not_found"]


def test_the_end_of_quota_gives_what_there_is(either, api):
    video, api.quota = add_video(api, 500, replies=lambda index: 0), 3
    with pytest.raises(threadsheet.Partial) as raised:
        either.comments(video.id)
    assert raised.value.code == "quota_ended"
    assert ids_of(raised.value.result) == true_ids(video)[:200]
    assert DownloadTask.objects.first().is_unfinished


def test_errors_have_the_codes_of_the_command_and_the_api(either, api):
    def error_of(*links, **options):
        with pytest.raises(threadsheet.Error) as raised:
            either.comments(*links, **options)
        return type(raised.value), raised.value.code

    video = add_video(api, comments_off=True)
    assert error_of("no link at all") == (threadsheet.Refused, "no_links")
    assert error_of([video.id, "typo"]) == (threadsheet.Refused, "no_links")
    assert error_of(video.id, newest=0) == (threadsheet.Refused, "invalid_input")
    assert not DownloadTask.objects.exists()
    assert error_of(video.id) == (threadsheet.Failed, "comments_disabled")
    api.key = "another"
    assert error_of(add_video(api, id="otherVideo1").id) == (threadsheet.Refused, "paused_key")
