import re
from datetime import UTC, datetime
from itertools import pairwise

from downloads.demo.samples import SAMPLE_CHANNEL, SAMPLES, demo_api
from downloads.demo.standin import FakeVideo
from downloads.youtube.client import Client

VIDEO = FakeVideo("video000001", 3000)
THREADS = list(VIDEO.truth())
COMMENTS = [each for thread in THREADS for each in (thread.comment, *thread.replies)]


def test_comments_depend_only_on_the_video():
    assert list(FakeVideo(VIDEO.id, 3000).truth()) == THREADS
    assert FakeVideo(VIDEO.id.upper(), 3000).thread(0).comment.id != THREADS[0].comment.id
    assert len({comment.id for comment in COMMENTS}) == len(COMMENTS) == VIDEO.comment_count


def test_the_reply_mix():
    counts = [VIDEO.reply_count(index) for index in range(40_000)]
    assert 0.84 < counts.count(0) / 40_000 < 0.86
    assert 0.022 < sum(count > 5 for count in counts) / 40_000 < 0.028
    assert 250 < max(counts) <= 300


def test_times_are_ordered_and_past():
    assert all(a.comment.published_at > b.comment.published_at for a, b in pairwise(THREADS))
    for thread in THREADS:
        conversation = [thread.comment, *thread.replies]
        assert all(a.published_at < b.published_at for a, b in pairwise(conversation))
    now = datetime.now(UTC)
    assert all(VIDEO.published_at < c.published_at <= c.updated_at < now for c in COMMENTS)


def test_comments_vary():
    channels = [comment.author_channel_id for comment in COMMENTS]
    assert {"", VIDEO.channel_id} < set(channels)
    assert 1000 < len(set(channels)) < len(channels)
    assert any(comment.has_image for comment in COMMENTS)
    assert any(comment.updated_at > comment.published_at for comment in COMMENTS)


def test_explicit_texts_set_the_threads():
    video = FakeVideo("video000002", texts=["one", ""])
    assert [thread.comment.text for thread in video.truth()] == ["one", ""]


def test_the_demo_serves_its_samples_and_says_that_they_are_made_up():
    assert all(re.fullmatch(r"demo\w{7}", v.id) for v in (*SAMPLES, *SAMPLE_CHANNEL.videos))
    with demo_api() as api, Client(api.url, "demo") as client:
        titles = [video.title for video in client.videos(video.id for video in SAMPLES)]
        uploads = client.uploads("handle", "threadsheet-demo")
        entries = client.playlist_page(uploads.playlist_id).entries
    assert ["made up" in title for title in titles] == [True] * 5
    assert [entry.available for entry in entries].count(False) == 1
