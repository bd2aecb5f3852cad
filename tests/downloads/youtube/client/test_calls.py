from datetime import UTC, datetime

import pytest

from downloads.demo.standin import FakeChannel, FakePlaylist, FakeVideo
from downloads.demo.standin.messages import json_response
from downloads.youtube.errors import Transient, Unavailable
from downloads.youtube.records import Comment, VideoDetails

from .conftest import BUSY, VIDEO

NOON = datetime(2020, 2, 3, 12, tzinfo=UTC)


def item(**snippet):
    return {"id": "c1", "snippet": {"publishedAt": "2020-02-03T12:00:00Z", **snippet}}


@pytest.fixture
def read_comment(api, client):
    def read(**snippet):
        api.inject(json_response({"items": [item(**snippet)]}), times=None)
        return client.replies("parent").comments[0]

    return read


@pytest.mark.parametrize("options", [{}, {"inline_replies": 2}, {"withheld_replies": 1}])
def test_a_whole_video_arrives_for_the_fewest_units(api, client, options):
    video = FakeVideo("video000002", 430, **options)
    api.add(video)
    client.video(video.id)
    pages = [client.threads(video.id)]
    while pages[-1].next_token:
        pages.append(client.threads(video.id, pages[-1].next_token))
    threads = [
        each._replace(replies=client.replies(each.comment.id).comments) if each.is_short else each
        for page in pages
        for each in page.threads
    ]
    assert threads == list(video.truth())
    assert client.units == api.count() == video.fewest_units()


def test_a_thread_is_short_only_when_replies_are_missing(client):
    threads = client.threads(VIDEO.id).threads[:4]
    assert [thread.is_short for thread in threads] == [True, False, True, False]


def test_a_repeated_inline_reply_does_not_make_a_thread_whole(api, client):
    snippet = {"topLevelComment": item(), "totalReplyCount": 2}
    thread = {"snippet": snippet, "replies": {"comments": [item(), item()]}}
    api.inject(json_response({"items": [thread]}))
    assert client.threads(VIDEO.id).threads[0].is_short


def test_threads_can_come_without_replies(client):
    assert client.threads(VIDEO.id, replies=False).threads[0] == BUSY._replace(replies=[])


def test_relevance_is_youtubes_order_and_is_cut_short(api, client):
    api.add(video := FakeVideo("video000002", 300, relevance_limit=40))
    threads, token = client.threads(video.id, relevance=True)
    likes = [thread.comment.likes for thread in threads]
    assert likes == sorted((thread.comment.likes for thread in video.truth()), reverse=True)[:40]
    assert token == ""


def test_video_details(client):
    facts = (VIDEO.id, VIDEO.title, VIDEO.channel_id, VIDEO.channel_title, 511)
    counts = {"view_count": VIDEO.threads * 310, "youtube_likes": VIDEO.threads * 12}
    own = {"published_at": VIDEO.published_at, "description": VIDEO.description}
    expected = VideoDetails(*facts, **counts, **own, length_seconds=570)
    assert client.video(VIDEO.id) == expected


@pytest.mark.parametrize(
    ("options", "count"), [({"count_absent": True}, None), ({"count_excess": 7}, 7), ({}, 0)]
)
def test_the_comment_count_is_youtubes_own(api, client, options, count):
    api.add(FakeVideo("video000002", 0, **options))
    assert client.video("video000002").comment_count == count


def test_a_video_without_a_snippet_does_not_spoil_the_call(api, client):
    api.inject(json_response({"items": [{"id": "bare", "statistics": {"commentCount": "3"}}]}))
    assert client.videos(["bare"]) == [VideoDetails("bare", "", "", "", 3)]


def test_videos_are_asked_for_fifty_at_a_time_and_once_each(api, client):
    ids = [f"video{number:06}" for number in range(100, 199)]
    api.add(*map(FakeVideo, ids))
    assert [video.id for video in client.videos([*ids, "unknown0000", *ids])] == ids
    assert client.units == 2


def test_a_playlist_keeps_its_private_entries(api, client):
    videos = [FakeVideo(f"video{number:06}", private=number == 1) for number in range(60)]
    api.add(FakePlaylist("PLlist", videos))
    first = client.playlist_page("PLlist")
    last = client.playlist_page("PLlist", first.next_token)
    assert [entry.video_id for entry in first.entries + last.entries] == [v.id for v in videos]
    assert first.entries[0][1:] == (videos[0].title, videos[0].published_at, True)
    assert first.entries[1][1:] == ("Private video", None, False)
    assert (len(first.entries), last.next_token) == (50, "")


def test_an_entry_that_merely_names_no_owner_is_available(api, client):
    snippet = {"title": "Knots", "resourceId": {"videoId": "video000009"}}
    api.inject(json_response({"items": [{"snippet": snippet}]}))
    assert client.playlist_page("PLlist").entries == [("video000009", "Knots", None, True)]


@pytest.mark.parametrize(
    ("kind", "value"), [("channel", "UCabc"), ("handle", "@厨房"), ("username", "kitchen")]
)
def test_uploads(api, client, kind, value):
    api.add(FakeChannel("UCabc", [VIDEO], handle="厨房", username="kitchen"))
    assert client.uploads(kind, value) == ("UUabc", 1, "A made-up channel")
    with pytest.raises(Unavailable) as caught:
        client.uploads(kind, f"{value}&id=UCabc")
    assert caught.value.code == "channel_not_found"


def test_a_comment_needs_only_an_id_and_a_time(read_comment):
    assert read_comment() == Comment("c1", "parent", "", "", "", 0, NOON, NOON, False)


@pytest.mark.parametrize(
    ("snippet", "text"),
    [
        ({"textOriginal": "typed", "textDisplay": "shown"}, "typed"),
        ({"textDisplay": "shown"}, "shown"),
        ({"textOriginal": " <b>&amp;\r\n\x00😀 "}, " <b>&amp;\r\n\x00😀 "),
    ],
)
def test_text_is_unchanged(read_comment, snippet, text):
    assert read_comment(**snippet).text == text


def test_lone_surrogates_are_replaced(api, client, read_comment):
    api.add(FakeVideo("video000002", title="cut \ud83d"))
    assert client.video("video000002").title == "cut \ufffd"
    comment = read_comment(textOriginal="😀\ud83d", authorDisplayName="\ude00x")
    assert (comment.text, comment.author) == ("😀\ufffd", "\ufffdx")


@pytest.mark.parametrize("ending", ["12:00:00.000Z", "12:00:00.75Z", "20:00:00+08:00", "12:00:00"])
def test_times_are_whole_seconds_in_utc(read_comment, ending):
    comment = read_comment(publishedAt=f"2020-02-03T{ending}")
    assert comment.published_at.isoformat() == "2020-02-03T12:00:00+00:00"


@pytest.mark.parametrize("snippet", [{"publishedAt": "x"}, {"textOriginal": 5}, {"likeCount": []}])
def test_a_field_of_the_wrong_type_is_a_passing_fault(read_comment, snippet):
    with pytest.raises(Transient):
        read_comment(**snippet)
